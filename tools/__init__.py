"""Scripts that build and try out the stack. None of this is deployed."""
