"""The shop's pages: how its stock is laid out, and what each URL answers."""

import json
import re
import time
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

ORIGIN = "http://shop.test"
SHAPES = ("plain", "itags", "sitemap", "rows")
FIELDS = ("sku", "title", "price")
_LIST = re.compile(r"/(?:catalog|sitemap)/(\d)(?:\?page=(\d+)|\?cursor=(\d+)-(\d+))?")
_ITEM = re.compile(r"/item/(\d+)")


class Page(NamedTuple):
    status: int = 200
    body: str = ""
    type: str = "text/html; charset=utf-8"
    location: str = ""


def html(heading, content="", status=200):
    return Page(status, f"<!doctype html><title>{heading} | Shop</title><h1>{heading}</h1>{content}")


NOT_FOUND = html("Not found", status=404)


@dataclass(frozen=True)
class Layout:
    shape: str
    lists: str  # paged by "next", "numbers" or "cursor"; or a sitemap with "times", "dates" or only "text"
    departments: int  # each has a seed, or a sitemap
    page_size: int
    past_the_end: int  # the status of a list page beyond the last, or of an earlier run's cursor
    links_home: bool  # from each product's page
    validator: str | None
    zone: int  # hours ahead of UTC

    @classmethod
    def drawn(cls, chance):
        shape = chance.choice(SHAPES)
        # Rows are always one listing of several pages: a row that a lone page leaves out is gone at once.
        rows = shape == "rows"
        kinds = {
            "rows": ("next", "numbers", "cursor", "cursor"),
            "sitemap": ("times", "dates", "dates", "text"),
        }
        lists = chance.choice(kinds.get(shape, ("next", "numbers")))
        return cls(
            shape,
            lists,
            departments=1 if rows else chance.choice((1, 2)),
            page_size=3 if rows else chance.choice((4, 5)),
            past_the_end=chance.choice((400, 404, 410) if lists == "cursor" else (200, 404)),
            links_home=chance.random() < 0.3,
            validator=None if lists == "cursor" else chance.choice((None, "ETag", "Last-Modified")),
            zone=chance.randint(-12, 14),
        )

    @property
    def picks_pages(self):
        """Whether an itag or a lastmod spares the product pages that have not changed."""
        return self.shape == "itags" or self.lists in ("times", "dates")


def seed_url(shape, department):
    return f"{ORIGIN}/{'sitemap' if shape == 'sitemap' else 'catalog'}/{department}"


class Shop:
    def __init__(self, layout, stock):
        self.layout = layout
        self.stock = stock
        self.visit = 0  # cursors last for one
        self.renamed = None  # the field that a redesign has moved
        self.garbled = {}  # what stands in a field's place on every page; None is nothing
        self.key_prefix = ""

    def page(self, url):
        if product := self.product_at(url):
            return self._product_page(product) if product.exists else NOT_FOUND
        if place := self.place_of(url):
            return self._sitemap(place[0]) if self.layout.shape == "sitemap" else self._list_page(*place)
        if _LIST.fullmatch(url.removeprefix(ORIGIN)):
            return Page(self.layout.past_the_end, '{"error": "bad cursor"}', "application/json")
        return NOT_FOUND

    def product_at(self, url):
        found = _ITEM.fullmatch(url.removeprefix(ORIGIN))
        return found and self.stock.products.get(int(found[1]))

    def place_of(self, url):
        """The department and number of a list page."""
        found = _LIST.fullmatch(url.removeprefix(ORIGIN))
        if found and found[3] in (None, str(self.visit)):
            return int(found[1]), int(found[2] or found[4] or 1)
        return None

    def page_count(self, department):
        if self.layout.shape == "sitemap":
            return 1
        return max(1, ceil(len(self._department(department)) / self.layout.page_size))

    def on_page(self, department, number):
        size = self.layout.page_size
        return self._department(department)[(number - 1) * size : number * size]

    def no_results(self):
        if self.layout.lists == "cursor":
            return Page(200, '{"results": [], "next": null}', "application/json")
        if self.layout.shape == "sitemap":
            return Page(200, "<urlset></urlset>", "text/xml")
        return html("Catalog", "<p>No results</p>")

    def _department(self, department):
        return [each for each in self.stock.listed if each.number % self.layout.departments == department]

    def _shown(self, product):
        values = product.values | {"sku": self.key_prefix + product.sku} | self.garbled
        return {
            f"new_{name}" if name == self.renamed else name: value
            for name, value in values.items()
            if value is not None
        }

    def _spans(self, product):
        return "".join(f'<span class="{name}">{value}</span>' for name, value in self._shown(product).items())

    def _product_page(self, product):
        home = '<a href="/catalog/0">All mugs</a>' if self.layout.links_home else ""
        return html(f"Mug {product.number}", self._spans(product) + home)

    def _list_page(self, department, number):
        products, last = self.on_page(department, number), self.page_count(department)
        if self.layout.lists == "cursor":
            cursor = f"{self.visit}-{number + 1}" if number < last else None
            data = {"results": [self._shown(product) for product in products], "next": cursor}
            return Page(200, json.dumps(data), "application/json")
        if number > last:
            return NOT_FOUND if self.layout.past_the_end == 404 else self.no_results()
        linked = range(2, last + 1) if self.layout.lists == "numbers" else range(number + 1, last + 1)[:1]
        pager = "".join(f'<a class="page" href="/catalog/{department}?page={n}">{n}</a>' for n in linked)
        return html("Catalog", "".join(map(self._card, products)) + pager)

    def _card(self, product):
        if self.layout.shape == "rows":
            return f'<div class="card">{self._spans(product)}</div>'
        itag = f"<time>{product.edited:.0f}</time>" if self.layout.shape == "itags" else ""
        return f'<div class="card"><a href="/item/{product.number}">Mug</a>{itag}</div>'

    def _sitemap(self, department):
        urls = {f"{ORIGIN}/item/{each.number}": each.edited for each in self._department(department)}
        if self.layout.lists == "text":
            return Page(200, "".join(f"{url}\n" for url in urls), "text/plain")
        entries = (
            f"<url><loc>{url}</loc><lastmod>{self.lastmod(at)}</lastmod></url>" for url, at in urls.items()
        )
        return Page(200, f"<urlset>{''.join(entries)}</urlset>", "text/xml")

    def lastmod(self, edited):
        if self.layout.lists == "dates":
            return time.strftime("%Y-%m-%d", time.gmtime(edited + 3600 * self.layout.zone))
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(edited - 1))  # midnight would be a date
