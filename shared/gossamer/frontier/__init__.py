"""What waits to be crawled, who may crawl it now, and when a run is over. See docs/design.md."""
