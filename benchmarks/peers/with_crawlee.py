"""python with_crawlee.py manual|shop SEED OUTPUT"""

import asyncio
import json
import logging
import re
import sys

import values
from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient

workload, seed, output = sys.argv[1:]
extract = getattr(values, workload)
pages = re.compile(rf"^{seed.rpartition('/')[0]}/[^?#]*\.html(#|$)")


async def main():
    logging.disable(logging.WARNING)
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=32, desired_concurrency=32, max_concurrency=32
        ),
        use_session_pool=False,
        configure_logging=False,
    )
    with open(output, "w") as file:

        @crawler.router.default_handler
        async def parse(context):
            print(json.dumps(extract(context.selector, context.request.url.partition("#")[0])), file=file)
            await context.enqueue_links(selector="a, area", include=[pages])

        await crawler.run([seed])


asyncio.run(main())
