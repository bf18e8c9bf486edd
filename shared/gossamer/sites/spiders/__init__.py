"""Python spiders, with the API of pyspider."""
