SEEDS ?= 10000

.PHONY: soak

# The deterministic simulation, on every core: see docs/promises.md.
soak: setup
	$(BIN)/python -m tests.simulation.soak --seeds $(SEEDS)
