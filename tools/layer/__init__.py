"""The Lambda layer: the library, its dependencies and the compiled sites."""
