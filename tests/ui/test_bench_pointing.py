"""A click in the workbench reaches the value that is seen, whatever lies over it or hides it."""

import pytest
from playwright.sync_api import expect

from tests.support.shops import SKINS, Shop
from tests.ui.benches import Bench

pytestmark = pytest.mark.long


@pytest.mark.parametrize("skin", SKINS)
def test_a_click_passes_dialogs_and_stretched_links_and_opens_tabs(shared, page, skin):
    with Shop(skin) as shop:
        skin, bench = shop.skin, Bench(page, shared).open(shop.listing_url())
        dialog = bench.frame.locator(skin.cookie_dialog)
        expect(dialog).to_be_hidden()
        for part in ("price", "image", "title"):
            bench.click(skin.in_rows(part))
            wanted = bench.frame.locator(skin.in_rows(part)).first
            expect(bench.marked("example")).to_have_count(1)
            assert wanted.evaluate("wanted => wanted.matches(':has([data-gossamer-mark=example])')") or (
                wanted.get_attribute("data-gossamer-mark") == "example"
            )
            page.keyboard.press("Escape")

        page.get_by_label("overlay").uncheck()
        expect(dialog).to_be_visible()
        bench.click(skin.in_rows("price"))
        expect(bench.marked("example")).to_contain_text("89.00")
        page.get_by_label("overlay").check()

        bench.open(shop.product_url("oak-chair"))
        expect(bench.frame.locator(skin.weight)).to_be_hidden()
        bench.click(skin.opener)
        expect(bench.frame.locator(skin.weight)).to_be_visible()
        expect(bench.marked("example")).to_have_count(0)
        bench.click(skin.weight)
        expect(bench.marked("example")).to_have_text(shop.product("oak-chair").weight)


COVERED = """<main style="filter: blur(5px)"><p>Lamps for every room, at <b>$9</b> each</p>
<a href=/x style="position: absolute; inset: 0; color: transparent; font-size: 90px">View the lamps</a>
<p class=product_cat-cookies style="position: absolute; top: 200px">Oat cookies</p></main>
<aside class=cookie-banner style="position: fixed; inset: 0; background: #fff"><nav>Details</nav></aside>
<div id=consent style="position: absolute; inset: 0; background: #fff">We use cookies</div>"""


def test_covers_that_are_not_marked_as_dialogs_are_passed_too(shared, serve, page):
    bench = Bench(page, shared).open(serve({"/": COVERED}).url)
    bench.click("b")
    expect(bench.marked("example")).to_have_text("$9")
    expect(bench.frame.locator("main")).to_have_css("filter", "none")
    expect(bench.frame.get_by_text("Oat cookies")).to_be_visible()


CLOSED = """<style>.off, input, input:not(:checked) ~ p {display: none} .folded {height: 0; overflow: hidden}
</style><main inert><h1>Sections</h1>
<h2><button>Care</button></h2><div class=folded><p id=care>Wipe it</p></div>
<span data-tab=size>Size</span><p id=size hidden>Large</p>
<div><input type=radio id=r><label for=r>Colour</label><p id=colour>Red</p></div>
<div class=off><p id=secret class=off>Opened by a script alone</p></div></main>"""


def test_sections_of_any_make_can_be_opened(shared, serve, page):
    bench = Bench(page, shared).open(serve({"/": CLOSED}).url)
    for control, value in (("button", "#care"), ("span", "#size"), ("label", "#colour")):
        bench.click(control)
        bench.click(value)
        expect(bench.frame.locator(value)).to_have_attribute("data-gossamer-mark", "example")
        page.keyboard.press("Escape")
    page.get_by_label("Show hidden parts").check()
    expect(bench.frame.locator("#secret")).to_be_visible()
    page.get_by_label("Show hidden parts").uncheck()
    expect(bench.frame.locator("#secret")).to_be_hidden()
    expect(bench.frame.locator("#size")).to_be_visible()


LOCKED = """<html style="overflow: hidden"><body style="position: fixed; overflow: hidden; inset: 0">
<header style="position: fixed; right: 0">Menu</header><h1>Top</h1><p style="margin-top: 3000px">Bottom</p>
<div id=advert style="position: absolute; inset: 0 50% 50% 0; background: red"><b>Buy now</b></div>"""


def test_a_locked_page_scrolls_and_any_layer_can_be_hidden(shared, serve, page):
    bench = Bench(page, shared).open(serve({"/": LOCKED}).url)
    page.keyboard.down("Shift")
    bench.click("#advert b")
    page.keyboard.up("Shift")
    expect(bench.frame.locator("#advert")).to_be_hidden()
    expect(bench.frame.locator("header")).to_be_visible()
    page.mouse.wheel(0, 5000)
    expect(bench.frame.locator("p")).to_be_in_viewport()
