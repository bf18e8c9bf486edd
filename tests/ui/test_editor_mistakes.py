"""The workbench's editor marks the line of a slip of YAML, and gives the fix."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long

TARGET = "targets:\n  lamp:\n    fields:\n      title: h1\n      sku: .sku\n      price: .price\n"


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        ("title: h1", "title h1", "a colon is missing; put one after `title`"),
        ("title: h1", "  title: h1", "`title` is indented too far; remove 2 spaces"),
        ("title: h1", "title: 'h1", "a closing `'` is missing"),
    ],
)
def test_a_slip_is_marked_and_goes_once_it_is_mended(shared, serve, page, right, wrong, advice):
    site = serve({"/": "<h1>Lamp</h1><p class=sku>L1</p><p class=price>9</p>"})
    text = f"seeds: [{site.url}/]\n{TARGET}"
    page.goto(f"{shared.url}workbench/")
    page.get_by_label("Address of a page").fill(site.url)
    page.get_by_label("Address of a page").press("Enter")
    expect(page.frame_locator("#frame").locator("h1")).to_have_text("Lamp")
    editor = page.get_by_role("textbox", name="Site file")

    editor.fill(text.replace(right, wrong))
    expect(page.locator("#remarks")).to_contain_text(advice)
    expect(page.locator("#painted .wrong")).to_have_text([wrong])
    page.locator("#remarks button").click()
    assert editor.evaluate("area => area.value.slice(0, area.selectionStart)").endswith(wrong)

    editor.fill(text)
    expect(page.locator("#items td")).to_have_text(["Lamp", "L1", "9"])
    expect(page.locator("#painted .wrong")).to_have_count(0)
