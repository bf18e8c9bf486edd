"""A deterministic simulation of the real stages. docs/promises.md says what it injects and checks."""
