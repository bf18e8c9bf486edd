"""Clicking in Chromium, then saving and crawling, gives a right monitor of each kind of shop."""

import pytest
from playwright.sync_api import expect

from tests.support.picking import slow_but_for
from tests.support.shops import SKINS, Shop
from tests.ui.benches import Bench

pytestmark = pytest.mark.long


@pytest.fixture
def shop(request):
    with Shop(request.param) as shop:
        yield shop


def facts(shop, *names, without=()):
    return {row["title"]: row for row in shop.truth("title", *names) if row["title"] not in without}


def found(crawler, *names):
    items = crawler.fields()
    assert len({item["title"] for item in items}) == len(items)
    return {item["title"]: {name: item[name] for name in ("title", *names)} for item in items}


def changes(crawler):
    return [(change["_change"], change["title"], change["price"]) for change in crawler.changes(since=1)]


@pytest.mark.parametrize("shop", slow_but_for(SKINS, "woocommerce", "tailwind"), indirect=True)
def test_a_listing_picked_in_an_awkward_order(shared, page, local, shop):
    skin, bench = shop.skin, Bench(page, shared).open(shop.listing_url())
    bench.add("heading", skin.heading)
    bench.add("was", skin.in_rows("was"), 0, 1)  # which only two rows have
    bench.add("title", skin.in_rows("price"), 0, 1)  # a slip
    bench.editor.fill(bench.editor.input_value().replace("      title:", "      # as sold\n      title:"))
    bench.add("title", skin.in_rows("title"), 0, 1)
    bench.add("image", skin.in_rows("image"), 0, 1)  # which are not lazy, as later ones are
    bench.click(skin.in_rows("price"), 0, 1)
    expect(bench.marked("match")).to_have_count(10)
    bench.add("price", skin.in_rows("price"), 5)  # a third click excludes
    assert "      # as sold\n      title:" in bench.editor.input_value()

    local.run(bench.saved_monitor(f"rows-{skin.name}"))
    assert found(local, "price", "was") == facts(shop, "price", "was", without=["Pine bookcase"])
    for item in local.items():
        assert (item["_target"], item["heading"]) == ("item", "All furniture")
        assert item["image"] in facts(shop, "images")[item["title"]]["images"]

    shop.product("pine-bookcase").put_on_sale(150)
    shop.product("elm-bench").price = 199
    shop.products.reverse()
    local.run()
    assert changes(local) == [("changed", "Elm bench", 199)]


@pytest.mark.parametrize("shop", slow_but_for(SKINS, "dawn", "bootstrap"), indirect=True)
def test_rows_and_their_pages_make_whole_items(shared, page, local, shop):
    skin, bench = shop.skin, Bench(page, shared).open(shop.listing_url())
    bench.add("title", skin.in_rows("title"), 0, 1)
    bench.follow(skin.in_rows("title"), 0, 1)
    bench.open(shop.product_url("brass-desk-lamp"))  # no sale, and one paragraph
    bench.add("price", skin.detail_price)
    bench.add("sku", skin.sku)
    bench.add("description", f"{skin.description} p")
    bench.click(skin.opener)
    bench.add("weight", skin.weight)

    local.run(bench.saved_monitor(f"pages-{skin.name}"))
    names = "price", "sku", "description", "weight"
    assert found(local, *names) == facts(shop, *names)

    shop.product("elm-bench").put_on_sale(199)
    shop.log.clear()
    local.run()
    assert changes(local) == [("changed", "Elm bench", 199)]
    assert shop.paths().keys() & set(map(shop.product_path, shop.products)) == {
        shop.product_path(shop.product("elm-bench"))
    }
