"""Python hooks that a site lists under `plugins`."""
