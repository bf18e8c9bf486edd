PYTHON ?= python3
VENV = .venv
BIN = $(VENV)/bin
UV = $(BIN)/uv

export AWS_EC2_METADATA_DISABLED = true
export SAM_CLI_TELEMETRY = 0
# The tests start hundreds of processes, which would each compile the library again.
unexport PYTHONDONTWRITEBYTECODE

# `make help` prints each line that starts with two hashes as a heading, and each target that ends in such a comment.
.DEFAULT_GOAL := help

## Everyday

.PHONY: help demo test test-long test-slow lint setup lock

help: ## List the targets
	@awk -F ':.*## ' '/^## / { printf "%s%s\n", gap, substr($$0, 4); gap = "\n" } \
		/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' Makefile

demo: setup ## Follow a small shop through a price cut and a redesign
	@$(BIN)/gossamer demo

test: setup ## Run the tests, on every core
	$(BIN)/pytest -n auto -q

test-long: setup ## Run the whole crawls on moto, and the other long tests
	$(BIN)/pytest -n auto -q -m 'long and not slow'

test-slow: setup ## Run the further spellings and larger sizes of those tests
	$(BIN)/pytest -n auto -q -m slow --ignore tests/proofs --ignore tests/ui/test_stack.py

lint: setup ## Check style, types and the layers of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(VENV)/.installed ## Install Gossamer and its tools in .venv

# The lock holds names and versions but no addresses, so it works behind any mirror.
lock: | $(UV) ## Bring requirements.lock into line with pyproject.toml
	$(UV) pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate pyproject.toml -o requirements.lock

$(UV):
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv

$(VENV)/.installed: requirements.lock pyproject.toml | $(UV)
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	@touch $@

## Proofs

.PHONY: prove-install prove-floors prove-limits prove-cost prove-apps prove-real prove-warehouses soak

FLOORS := .venv-floors
# Between them these use every dependency.
FLOOR_TESTS ?= tests/test_private_names.py tests/test_urls.py tests/extract tests/frontier \
	tests/end_to_end/limits/test_refusals.py tests/learning/test_inspect.py tests/learning/test_learn_command.py \
	tests/operations/lambdas tests/sites/plugins/test_hooks.py tests/sites/spiders/test_response.py \
	tests/store/export tests/stored tests/ui/test_pages.py tests/web/test_address_guard.py tests/web/test_browser.py \
	tests/web/test_network.py tests/web/test_proxies.py tests/web/test_robots.py
SEEDS ?= 10000

prove-install: setup ## Install from a wheel and from git, and run the demo and the docs' examples
	$(BIN)/pytest -q -m slow -n auto --dist loadfile tests/proofs/test_install.py tests/proofs/docs

prove-floors: $(FLOORS)/.installed ## Test on the lowest versions allowed; FLOOR_TESTS=tests for the whole suite
	$(FLOORS)/bin/pytest -q $(FLOOR_TESTS)

prove-limits: setup ## Try hostile pages, Ctrl-C, full disks and kills; print the figures of docs/results.md
	$(BIN)/pytest -v -s -m slow tests/proofs/limits tests/end_to_end/limits tests/end_to_end/logins tests/end_to_end/notify tests/cli

prove-cost: setup ## Check that a long queue costs no extra messages
	$(BIN)/pytest -q -m slow tests/store/test_meter.py

prove-apps: setup ## Click, scroll, capture and follow routes in Chromium
	$(BIN)/pytest -q -m slow tests/web/test_apps.py tests/end_to_end/test_apps.py

prove-warehouses: setup ## Load twenty runs into DuckDB and PostgreSQL, by the recipes of docs/warehouses.md
	found=$$(tools/find-postgresql.sh $(CURDIR)/.tools/postgresql) && \
		POSTGRESQL_BIN=$$found $(BIN)/pytest -q -m slow tests/proofs/test_warehouses.py tests/end_to_end/tables

# The stories run side by side on any machine, since they spend much of their time waiting to retry.
prove-real: setup .tools/oscar/installed .tools/mkdocs/installed ## Check the changes of a django-oscar shop, a WordPress blog and an MkDocs manual; needs Debian 12, npm and Chromium
	@tools/unpack-wordpress.sh .tools/wordpress
	@tools/unpack-docsify.sh .tools/docsify
	$(BIN)/pytest -q -m slow -n 4 --tb=short -raP tests/proofs/real

# These are named, since the tools for AWS need Lambda's Python.
.tools/oscar/installed .tools/mkdocs/installed .tools/themes/installed: .tools/%/installed: tools/requirements/%.txt | setup
	$(UV) venv --quiet --clear --python $(BIN)/python $(@D)
	$(UV) pip install --quiet --compile-bytecode --python $(@D) --requirement $<
	touch $@

soak: setup ## Run the simulations of docs/promises.md on every core; SEEDS=N for more
	$(BIN)/python -m tests.simulation.soak --seeds $(SEEDS)

# The floors are pinned first and alone, so that no other package can raise one unnoticed.
# All else, test tools included, is then the newest that goes with them.
$(FLOORS)/.installed: pyproject.toml | setup
	$(UV) venv --quiet --clear --python $(BIN)/python $(FLOORS)
	$(UV) pip compile --quiet --python $(FLOORS) --resolution lowest-direct --no-deps --all-extras \
		--no-header --no-annotate pyproject.toml -o $(FLOORS)/floors.txt
	$(UV) pip install --quiet --python $(FLOORS) --compile-bytecode -r $(FLOORS)/floors.txt --group test -e .
	@touch $@

## The AWS stack, with no account (see docs/deploy.md)

.PHONY: render-image local-aws prove-build prove-deploy prove-project prove-events prove-console prove-aws

TOOLS := .tools
LAMBDA_PYTHON := $(TOOLS)/python3.13
SAM := $(TOOLS)/sam/installed
MINISTACK := $(TOOLS)/ministack/installed
RUNTIME := $(TOOLS)/runtime/installed
ARCHITECTURE ?= arm64

# What an emulator is given in place of an account.
OFFLINE := env -u AWS_PROFILE -u AWS_SESSION_TOKEN SAM_CLI_TELEMETRY=0 AWS_EC2_METADATA_DISABLED=true \
	AWS_ACCESS_KEY_ID=testing AWS_SECRET_ACCESS_KEY=testing AWS_REGION=us-east-1 AWS_DEFAULT_REGION=us-east-1
PROVE := $(OFFLINE) $(BIN)/pytest -m slow --exitfirst

render-image: ## Build the render function's image; only this needs Docker
	docker build --platform linux/$(subst x86_64,amd64,$(ARCHITECTURE)) --provenance=false \
		--file tools/render.Dockerfile --tag gossamer-render .

local-aws: | setup ## Serve the stack's tables, queues and bucket from moto
	@$(OFFLINE) $(BIN)/python -m tools.local_aws $(LOCAL_AWS)

prove-build: $(LAMBDA_PYTHON) $(SAM) ## Run `sam validate` and `sam build`, and check what is built
	$(PROVE) tests/proofs/deploy/test_build.py

prove-deploy: $(SAM) $(MINISTACK) ## Deploy to the ministack emulator, and crawl there
	$(PROVE) tests/proofs/deploy/test_ministack.py

prove-project: $(SAM) $(MINISTACK) ## From a wheel: init, deploy over the first release's stack, push, pause, delete
	$(PROVE) tests/proofs/deploy/test_project.py

prove-events: $(SAM) $(RUNTIME) ## Run each file in events/ under Lambda's runtime emulator
	$(PROVE) tests/proofs/deploy/test_events.py

prove-console: $(SAM) $(MINISTACK) ## Read a stack on ministack through the console, in Chromium
	$(PROVE) tests/ui/test_stack.py

prove-aws: $(SAM) $(MINISTACK) $(RUNTIME) prove-console ## Run the five proofs above
	$(PROVE) tests/proofs/deploy

$(LAMBDA_PYTHON): | setup
	@tools/find-python.sh $(UV) $@

# Each tool has an environment of its own, from tools/requirements/NAME.txt.
$(TOOLS)/%/installed: tools/requirements/%.txt $(LAMBDA_PYTHON) | setup
	$(UV) venv --quiet --clear --python $(LAMBDA_PYTHON) $(@D)
	$(UV) pip install --quiet --compile-bytecode --python $(@D) --requirement $<
	touch $@

## Benchmarks

.PHONY: bench bench-age bench-cost bench-reading bench-repair

# Peers live in an environment of their own. Bytecode is compiled first, as an install would.
bench: setup ## Time crawls and recrawls against Scrapling, Scrapy and Crawlee, and draw docs/speed.svg
	$(UV) venv --quiet --allow-existing --python $(BIN)/python .venv-bench
	$(UV) pip install --quiet --python .venv-bench/bin/python --compile-bytecode --group bench
	$(BIN)/python -m compileall -q shared
	$(BIN)/python benchmarks/speed.py --chart docs/speed.svg

bench-age: setup ## Simulate `age: auto` against a fixed age and Nutch's rule, and draw docs/auto-age.svg
	@$(BIN)/python -m benchmarks.auto_age --chart docs/auto-age.svg

bench-cost: setup ## Model the bills of docs/cost.md; SCENARIOS="one-host idle" for only some
	@$(BIN)/python -m benchmarks.cost $(SCENARIOS)

bench-reading: setup ## Score values, articles and products beside their peers; needs GOSSAMER_CORPUS
	@test -d "$(GOSSAMER_CORPUS)" || { echo "Set GOSSAMER_CORPUS to the folder of public data"; exit 2; }
	$(UV) venv --quiet --allow-existing --python $(BIN)/python .venv-bench
	$(UV) pip install --quiet --python .venv-bench/bin/python --compile-bytecode --group bench -e .
	.venv-bench/bin/python benchmarks/values.py "$(GOSSAMER_CORPUS)/values"
	.venv-bench/bin/python benchmarks/articles.py "$(GOSSAMER_CORPUS)" --part tuned
	.venv-bench/bin/python benchmarks/articles.py "$(GOSSAMER_CORPUS)" --part set-aside
	.venv-bench/bin/python benchmarks/products.py "$(GOSSAMER_CORPUS)" --aside

bench-repair: setup $(TOOLS)/themes/installed ## Score repairs after redesigns beside Scrapling; OPTIONS=--help for more
	$(UV) venv --quiet --allow-existing --python $(BIN)/python .venv-bench
	$(UV) pip install --quiet --python .venv-bench/bin/python --compile-bytecode --group bench -e .
	.venv-bench/bin/python -m benchmarks.repair $(OPTIONS)
