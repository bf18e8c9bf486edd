"""Seed, fetch and parse: the same three functions on Lambda and on a laptop."""
