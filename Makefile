PYTHON ?= python3
VENV = .venv
BIN = $(VENV)/bin
UV = $(BIN)/uv

export AWS_EC2_METADATA_DISABLED = true
export SAM_CLI_TELEMETRY = 0

.PHONY: demo test lint setup lock prove-install

demo: setup
	@$(BIN)/gossamer demo

test: setup
	$(BIN)/pytest -n auto -q

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(VENV)/.installed

$(UV):
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv

$(VENV)/.installed: requirements.lock pyproject.toml | $(UV)
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	@touch $@

# The lock holds names and versions but no addresses, so it works behind any mirror.
lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate pyproject.toml -o requirements.lock

prove-install: setup
	$(BIN)/pytest -q -m slow tests/install

include deploy.mk
include limits.mk
