"""Sizing up a site before crawling it."""
