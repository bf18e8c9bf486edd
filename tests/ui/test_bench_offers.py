"""What the workbench offers for each kind of page, and how it does on a phone and by keyboard."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.server import Reply
from tests.support.shops import Shop
from tests.ui.benches import Bench

pytestmark = pytest.mark.long

SCRIPTED = """<h1>Lamps</h1><ul id=products></ul>
<script>products.innerHTML = ["Arc", "Opal", "Clay"].map((name) => `<li>${name}</li>`).join("")</script>"""


def test_a_page_drawn_by_a_script_is_rendered_at_a_switch(shared, serve, page):
    bench = Bench(page, shared).open(serve({"/": SCRIPTED}).url)
    switch = page.get_by_role("switch", name="Render JavaScript")
    expect(page.locator("#scripted")).to_contain_text("drawn by JavaScript")
    bench.press("Render it in a browser")
    expect(bench.frame.locator("li")).to_have_count(3)
    bench.settle()
    expect(page.locator("#scripted")).to_be_hidden()
    expect(switch).to_be_checked()
    assert "render: true" in bench.editor.input_value()
    bench.add("lamp", "li", 0, 1)
    expect(page.locator("#items td")).to_have_text(["Arc", "Opal", "Clay"])

    switch.press("Space")
    expect(page.locator("#scripted")).to_be_visible()
    expect(switch).not_to_be_checked()
    expect(switch).to_be_focused()
    assert "render: true" not in bench.editor.input_value()


def test_json_is_a_tree_whose_values_are_picked_by_pointer_or_keyboard(shared, serve, page):
    lamps = [{"name": f"<b>Lamp {n}</b>", "id": 2**60 + n, "cost": {"net": n + 0.5}} for n in range(60)]
    site = serve({"/": Reply(json.dumps({"lamps": lamps, "total": 60}), type="application/json")})
    bench = Bench(page, shared).open(site.url)
    lines = page.get_by_role("treeitem")
    expect(lines.filter(has_text=str(2**60 + 1))).to_be_visible()
    for n in (0, 1):
        lines.filter(has_text=f"<b>Lamp {n}</b>").click()
    expect(bench.lesson).to_contain_text("60 values")
    expect(lines.filter(has_text="<b>Lamp 2</b>")).to_have_attribute("data-mark", "match")
    bench.press("Add field")
    expect(page.locator("#item-count")).to_have_text("60")

    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter"):  # from a name to its cost, and into that
        page.keyboard.press(key)
    expect(bench.lesson).to_contain_text("60 values")
    page.keyboard.press("Tab")
    page.keyboard.type("price\n")
    expect(page.locator("#items tbody tr").last.locator("td")).to_have_text(["<b>Lamp 59</b>", "59.5"])

    lines.filter(has_text="Show more (10 left)").click()
    expect(lines.filter(has_text="Show more")).to_have_count(0)


STORY = f"""<meta property="og:type" content="article"><title>On lamps</title>
<article><h1>On lamps</h1><p>By <a rel=author>Ada Wick</a>, <time datetime=2026-03-02>2 March 2026</time></p>
{"<p>A lamp, well placed, does more for a room than any sofa can.</p>" * 12}"""


def test_a_product_or_an_article_is_read_in_one_click(shared, serve, page):
    with Shop("woocommerce") as shop:
        bench = Bench(page, shared).open(shop.listing_url())
        expect(page.locator("#offer")).to_be_hidden()
        for url, button, value in (
            (shop.product_url("oak-chair"), "Read it as a product", "145"),
            (serve({"/on-lamps": STORY}).url + "/on-lamps", "Read it as an article", "On lamps"),
        ):
            bench.editor.fill("")
            bench.open(url)
            bench.press(button)
            expect(page.locator("#offer")).to_be_hidden()
            expect(page.locator("#items").get_by_text(value, exact=True)).to_be_visible()
            assert f"kind: {button.split()[-1]}" in bench.editor.input_value()


UNPAGED = """<ul><li><b>Arc</b> <i>$9.50</i><li><b>Opal</b> <i>$12.00</i><li><b>Clay</b> <i>$7.25</i></ul>
<p><a href=/help>Help</a> <a href=?from=kq>Keep browsing</a>"""


def test_the_user_is_asked_for_a_next_page_that_is_not_found(shared, serve, page):
    site = serve({"/": UNPAGED})
    bench = Bench(page, shared).open(site.url)
    bench.add("lamp", "b", 0, 1)
    expect(page.locator("#question")).to_contain_text("next page")
    bench.press("Keep browsing")
    expect(page.locator("#links li")).to_have_text([f"{site.url}/?from=kq"])
    expect(page.locator("#question")).to_be_hidden()

    bench.editor.press("Control+z")
    expect(page.locator("#link-count")).to_have_text("0")
    bench.click("a", 1)
    bench.press("Next page")
    expect(page.locator("#links li")).to_have_text([f"{site.url}/?from=kq"])


def test_a_field_is_picked_again_from_its_heading(shared, serve, page):
    bench = Bench(page, shared).open(serve({"/": UNPAGED}).url)
    bench.add("lamp", "i", 0, 1)
    bench.press("lamp")
    bench.click("b", 0, 1)
    bench.press("Replace field")
    expect(page.locator("#items td")).to_have_text(["Arc", "Opal", "Clay"])


def test_a_type_is_chosen_afresh_for_each_value(shared, serve, page):
    bench = Bench(page, shared).open(serve({"/": UNPAGED}).url)
    read = page.get_by_label("Read it as")
    bench.click("i", 0, 1)
    expect(read).to_have_value("number")
    read.select_option("date")
    bench.press("Clear")
    bench.click("i", 0, 1)
    expect(read).to_have_value("number")
    read.select_option("text")
    bench.click("i", 1, 1)  # it is still the same value that is being picked
    bench.settle()
    expect(read).to_have_value("text")
    read.select_option("number")
    page.get_by_label("Field name").fill("price")
    bench.press("Add field")
    expect(page.locator("#item-count")).to_have_text("3")
    bench.add("lamp", "b")
    expect(page.locator("#items tbody tr").first.locator("td")).to_have_text(["9.5", "Arc"])


TITLE = "מנורת שולחן מפליז עם זרוע מתכווננת ובסיס שיש כבד במיוחד"
HEBREW = f"<html dir=rtl><ul>{''.join(f'<li><a href=/{n}>{TITLE} {n}!</a>' for n in range(3))}</ul>"
BEGINNING_SHOWS = """box => {
    const range = new Range();
    range.setStart(box.firstChild, 0);
    range.setEnd(box.firstChild, 1);
    return Math.abs(range.getBoundingClientRect().right - box.getBoundingClientRect().right) < 1;
}"""


def test_a_right_to_left_page_is_picked_on_a_dark_phone(shared, serve, page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.emulate_media(color_scheme="dark")
    bench = Bench(page, shared).open(serve({"/": HEBREW, "/1": "<h1>אחת</h1>"}).url)
    page.get_by_label("Site name").fill("a-long-name-" * 5)
    bench.add("שם", "li a", 0, 1)
    expect(bench.frame.locator("li").first).to_be_in_viewport()  # writing the file has not scrolled to it
    expect(page.locator("#items td").first).to_have_text(f"{TITLE} 0!")
    assert page.locator("#items td div").first.evaluate(BEGINNING_SHOWS)
    assert page.get_by_label("Site name").bounding_box()["width"] > 200
    for control in page.locator(".strip :is(button, input, select):visible").all():
        box = control.bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] < 380

    bench.click("li a", 0, 1)
    bench.press("Follow links")
    page.locator("#links button").nth(1).press("Enter")
    expect(bench.frame.locator("h1")).to_be_in_viewport()
    expect(page.locator("#glass")).to_be_focused()
