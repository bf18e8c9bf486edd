"""Renders pages in Chromium, which is given no network of its own."""
