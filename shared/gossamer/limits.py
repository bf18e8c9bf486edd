"""Bounds on what one page may cost. docs/limits.md explains each to users."""

MB = 1024 * 1024

BODY_BYTES = 32 * MB  # both on the wire and after decompression
SITEMAP_BYTES = 52 * MB  # the sitemap protocol allows 50 MB
ROBOTS_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB
RESPONSE_SECONDS = 180.0  # the largest `timeout`; a batch and one response must fit a Lambda
REDIRECTS = 20
URL_LENGTH = 4096
REPEATED_SEGMENTS = 4  # times that one path segment may occur in a URL
LINKS_PER_PAGE = 50_000
ITEMS_PER_PAGE = 50_000
SITEMAP_DEPTH = 5
SEEDS = 1_000_000
PAGE_SECONDS = 30.0  # to extract one page
FIELD_SECONDS = 2.0  # for one regex or expression
RETRY_AFTER_SECONDS = 3600.0
CRAWL_DELAY_SECONDS = 900.0  # a host that asks for more is not crawled
