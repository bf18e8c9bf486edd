"""Monitors of django-oscar and WordPress that are made by clicking in the workbench."""

import pytest

from tests.ui.benches import Bench
from tests.ui.conftest import browser, console, page  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

LISTING = "/catalogue/category/home_1/"


@pytest.fixture
def bench(page, console):  # noqa: F811
    return Bench(page, console)


def values(rows, *names):
    return sorted(tuple(row[name] for name in names) for row in rows)


def truth(application, *names):
    return values((thing.values for thing in application.things()), *names)


def changes(crawler, name):
    return [(change["_change"], change[name]) for change in crawler.changes(since=1)]


def test_a_shop_s_listing(shop, bench, local):
    bench.open(shop.url + LISTING)
    bench.add("heading", "h1")
    bench.add("price", ".price_color", 0, 1)
    bench.add("title", ".product_pod h3 a", 0, 1)
    local.run(bench.saved_monitor("rows"))
    assert values(local.fields(), "title", "price") == truth(shop, "title", "price")
    assert {item["heading"] for item in local.fields()} == {"Home"}
    shop.edit(reprice=[3])
    local.run()
    assert changes(local, "price") == [("changed", 23.15)]


def test_a_shop_s_rows_and_pages(shop, bench, local):
    bench.open(shop.url + LISTING)
    bench.add("title", ".product_pod h3 a", 0, 1)
    bench.follow(".product_pod h3 a", 0, 1)
    bench.open(shop.things()[0].values["link"])
    bench.add("price", ".product_main .price_color")
    bench.add("upc", "table td")
    local.run(bench.saved_monitor("pages"))
    assert values(local.fields(), "upc", "title", "price") == truth(shop, "upc", "title", "price")
    shop.edit(reprice=[3])
    local.run()
    assert changes(local, "upc") == [("changed", "UPC003")]


def test_a_blog_s_rows_and_posts(blog, bench, local):
    bench.open(blog.url)
    bench.add("title", ".entry-title a", 0, 1)
    bench.follow(".entry-title a", 0, 1)
    bench.open(blog.things()[-1].values["_url"])
    bench.add("date", ".posted-on time")
    bench.add("body", ".entry-content p")
    local.run(bench.saved_monitor("posts"))
    names = "_url", "title", "date", "body"
    assert values(local.items(), *names) == truth(blog, *names)
    blog.edit(rewrite=[3])
    local.run()
    assert changes(local, "_url") == [("changed", f"{blog.url}/2024/note-003/")]
