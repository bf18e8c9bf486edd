"""python with_scrapy.py idiomatic|tuned manual|shop SEED OUTPUT"""

import sys
from urllib.parse import urljoin

import scrapy
import values
from lxml import etree
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

style, workload, seed, output = sys.argv[1:]
extract = getattr(values, workload)
origin = seed.rpartition("/")[0] + "/"


class Idiomatic(scrapy.Spider):
    name = "idiomatic"
    links = LinkExtractor(allow=rf"^{origin}[^?#]*\.html(#|$)")

    async def start(self):
        yield scrapy.Request(seed)

    def parse(self, response):
        yield extract(response, response.url)
        for link in self.links.extract_links(response):
            yield scrapy.Request(link.url.partition("#")[0])


class Tuned(Idiomatic):
    """Raw XPath for links, and its own set of seen URLs before it builds a Request."""

    name = "tuned"
    hrefs = etree.XPath("//a/@href | //area/@href", smart_strings=False)
    seen = {seed}

    def parse(self, response):
        yield extract(response, response.url)
        for href in {href.partition("#")[0] for href in self.hrefs(response.selector.root)}:
            url = urljoin(response.url, href.strip())
            if url not in self.seen and url.startswith(origin) and url.endswith(".html") and "?" not in url:
                self.seen.add(url)
                yield scrapy.Request(url, dont_filter=True)


process = CrawlerProcess(
    {
        "LOG_LEVEL": "ERROR",
        "FEEDS": {output: {"format": "jsonlines", "overwrite": True}},
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl({"idiomatic": Idiomatic, "tuned": Tuned}[style])
process.start()
