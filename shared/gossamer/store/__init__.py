"""Storage: the ports, their two backends, and what is kept in them."""
