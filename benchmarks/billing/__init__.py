"""The parts of the cost benchmark: the real handlers in virtual time, and a count of what they use."""
