"""The Transport under the real client: it serves the shop, as the run's trouble has it."""

from email.utils import formatdate
from zlib import crc32

from gossamer.model import Outcome, Response
from gossamer.web.transport import FetchError

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Server:
    def __init__(self, scheduler, chance, faults, shop):
        self.trouble = None
        self.stuck = False  # Last-Modified does not move when a page changes
        self.served = {}  # the last page, by URL
        self._scheduler = scheduler
        self._chance = chance
        self._faults = faults
        self._shop = shop
        self._modified = {}  # (body, since when) by URL

    def now(self):
        return self._scheduler.now

    def send(self, exchange, sent):
        url = exchange.url
        sent()
        self._scheduler.wait(0.2 * self._chance.random())
        page = self._shop.page(url)
        if self.trouble:
            page = self.trouble.answer(url, page)
        self.served[url] = page
        headers = {"Content-Type": page.type} | ({"Location": page.location} if page.location else {})
        if page.status == 200 and (validator := self._shop.layout.validator):
            headers[validator] = self._version(url, page.body)
            if exchange.headers.get(_CONDITIONS[validator]) == headers[validator]:
                page = page._replace(status=304, body="")
        self._faults.seen["requests"] += 1
        self._faults.note("request", f"{url} {page.status} {page.location}{page.body!r}")
        if page.type.startswith("image/") and page.body and not exchange.any_type:
            raise FetchError(Outcome.UNWANTED_TYPE, f"it is {page.type}, not text")
        return Response(url, page.status, list(headers.items()), page.body.encode())

    def close(self):
        pass

    def _version(self, url, body):
        if self._shop.layout.validator == "ETag":
            return f'"{crc32(body.encode())}"'
        known, since = self._modified.get(url, (None, 0))
        if known is None or (body != known and not self.stuck):
            since = max(since + 1, int(self.now()))
        self._modified[url] = body, since
        return formatdate(since, usegmt=True)
