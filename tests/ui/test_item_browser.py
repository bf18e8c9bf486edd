"""Items, their history and their changes, in Chromium."""

import csv
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.server import Reply
from tests.support.server import page as html
from tests.ui.consoles import BOX_OF_WORD, NARROW
from tests.ui.item_checks import check_history

pytestmark = pytest.mark.long

SITE = """
seeds: [{url}/]
delay: 0
targets:
  product:
    match: /p/
    key: sku
    fields: {{price: {{css: .price, type: number}}, sku: .sku, title: h1, about: .about}}
  review:
    each: .review
    key: name
    fields: {{name: b, said: q}}
"""
ABOUT = "A lamp of oak and brass, made by hand. It gives a {} light, and needs no tools."
HEBREW = "ראשון " + "כיסא עץ אלון מלא " * 9 + "אחרון"


class Store:
    """A site with two targets, whose products a test edits between runs."""

    def __init__(self, console, server, name):
        self.console, self.server, self.name = console, server, name
        self.products = {
            "a-lamp": ["Oak lamp", "19.90", ABOUT.format("warm")],
            "b-shade": ["Shade for an oak lamp", "219.90", "Of linen."],
            "c-stool": ["Lamp stool in oak", "1,299.00", "Three legs."],
            "z-oak": ["Oak", "5", "A plank."],
            "כיסא/אלון": [HEBREW, "70", HEBREW],
        }
        self.url = f"{console.url}sites/{name}/"
        server.fallback = Reply("Sold out", status=404)
        console.write(f"{name}.yaml", SITE.format(url=server.url))

    def run(self):
        pages = {
            f"/p/{quote(sku)}": html(
                title, body=f'<p class="sku">{sku}<p class="price">${price}<p class="about">{about}</p>'
            )
            for sku, (title, price, about) in self.products.items()
        }
        review = '<p class="review"><b>Ada</b> <q>Fine oak</q></p>'
        self.server.pages = pages | {"/": html("Shop", *{*self.server.pages, *pages}, body=review)}
        self.console.command("crawl", self.name)


@pytest.fixture
def store(shared, serve):
    server = serve()
    return Store(shared, server, f"store{server.url.rpartition(':')[2]}")


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    with page.expect_navigation():
        page.get_by_role("searchbox").press("Enter")
    return page.locator("tbody a")


def downloaded(page):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    with open(download.value.path(), encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def is_in_view(element, word):
    box, clip = element.evaluate(BOX_OF_WORD, word), element.bounding_box()
    return clip["x"] - 1 <= box["left"] and box["right"] <= clip["x"] + clip["width"] + 1


def test_a_change_leads_to_its_item_and_its_page(shared, shop, page):
    shared.write("shop.yaml", shop.site_file().replace("20ms", "0"))
    shared.command("crawl", "shop")
    change = shop.change_price()
    shared.command("crawl", "shop")
    page.goto(f"{shared.url}sites/shop/")
    check_history(page, *change)

    shutil.rmtree(shared.folder / ".gossamer/archive/shop/1")
    page.reload()
    expect(page.locator("#archived")).to_contain_text("This copy is no longer kept")
    expect(page.locator("iframe")).to_have_count(0)


def test_history_has_a_chart_and_a_word_diff_even_when_gone(store, page):
    for price, light in (("19.90", "warm"), ("25", "warm"), ("15", "cold")):
        store.products["a-lamp"][1:] = price, ABOUT.format(light)
        store.run()
    del store.products["a-lamp"]
    store.run()

    page.goto(f"{store.url}changes")
    expect(page.locator(".changes h2")).to_have_text(["Run 4", "Run 3", "Run 2", "Run 1"])
    expect(page.locator(".change").first).to_contain_text("page not found")
    page.get_by_label("Run", exact=True).select_option("2")
    expect(page.locator(".change b")).to_have_text(["Oak lamp"])
    page.get_by_role("link", name="Page in run 2").click()
    expect(page.frame_locator("iframe").locator(".price")).to_have_text("$25")
    page.go_back()
    page.get_by_role("link", name="Oak lamp").click()

    expect(page.locator("#story .badge")).to_have_text(["gone", "changed", "changed", "new"])
    expect(page.locator(".words del")).to_have_text("warm")
    expect(page.locator(".words ins")).to_have_text("cold")
    first, dearer, cheaper = (dot.bounding_box() for dot in page.locator("#chart-price circle").all())
    assert first["x"] < dearer["x"] < cheaper["x"] and dearer["y"] < first["y"] < cheaper["y"]
    expect(page.frame_locator("iframe").locator(".price")).to_have_text("$15")
    page.get_by_role("link", name="Page in run 4").click()
    expect(page.locator("#archived .notice")).to_contain_text("status 404")


def test_search_and_download_cover_both_targets(store, page):
    store.run()
    page.goto(f"{store.url}items")
    expect(page.locator("caption")).to_have_text(["product", "review"])
    found = search(page, "oak")
    expect(found).to_have_text(["Oak", "Oak lamp", "Shade for an oak lamp", "Lamp stool in oak", "Ada"])
    expect(search(page, '"oak lamp"')).to_have_text(["Oak lamp", "Shade for an oak lamp"])
    expect(search(page, "19.90")).to_have_text(["Oak lamp"])
    expect(search(page, "1.299,00 €")).to_have_text(["Lamp stool in oak"])

    assert [row["title"] for row in downloaded(page)] == ["Lamp stool in oak"]
    expect(page.locator("#downloads p")).to_have_text("All items that match “1.299,00 €”")
    search(page, "")
    assert [row["_target"] for row in downloaded(page)] == ["product"] * 5 + ["review"]

    store.products["z-oak"][1] = "6"
    store.run()
    page.goto(f"{store.url}changes?kind=changed&q=oak")
    assert [(row["_change"], row["title"]) for row in downloaded(page)] == [("changed", "Oak")]


def test_long_names_fit_a_narrow_page_and_fill_a_wide_one(store, page):
    target = "products_of_the_shop_that_we_watch_for_their_prices_daily"
    site = SITE.format(url=store.server.url).replace("product:", f"{target}:").replace(", about: .about", "")
    store.console.write(f"{store.name}.yaml", site)
    store.products["a-lamp"][0] = "A lamp of oak and brass, with a linen shade and a braided cord, in walnut"
    store.run()
    page.goto(f"{store.url}items")
    name = page.locator("tbody a bdi", has_text="walnut")
    assert is_in_view(name, "walnut")
    assert page.locator("#table-1").evaluate("table => table.scrollWidth == table.clientWidth")
    page.set_viewport_size(NARROW)
    name.click()
    expect(page.locator("#values h2")).to_have_text(target)
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]
    assert is_in_view(page.locator(".place"), "Data") and is_in_view(page.locator(".place code"), "gossamer")


def test_narrow_pages_keep_names_and_right_to_left_text(store, page):
    store.run()
    store.products["כיסא/אלון"][1] = "60"
    store.run()
    page.set_viewport_size(NARROW)
    for path, selector in (("changes", ".change b bdi"), ("items?q=כיסא", "tbody a bdi")):
        page.goto(store.url + path)
        name = page.locator(selector).first
        assert is_in_view(name, "ראשון") and not is_in_view(name, "אחרון" if "items" in path else "…")
        assert name.bounding_box()["width"] > 150
        assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]

    address = page.locator("tbody td").last
    expect(address).to_have_text("/p/כיסא/אלון")
    assert address.evaluate(BOX_OF_WORD, "כיסא")["left"] < address.evaluate(BOX_OF_WORD, "אלון")["left"]
    name.click()
    assert is_in_view(page.locator("#item-name bdi"), "ראשון")
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]
