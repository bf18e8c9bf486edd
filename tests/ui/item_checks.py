"""Checks of the item pages that the tests of a folder and of a stack share."""

from playwright.sync_api import expect


def check_history(page, title, old, new):
    """From any page of the demo shop, whose run 2 changed one price. It ends on the page of run 1."""
    page.get_by_role("link", name="Changes", exact=True).click()
    page.locator(".change", has_text="changed").get_by_role("link", name=title).click()
    expect(page.locator("#item-name")).to_have_text(title)
    expect(page.locator("#story b")).to_have_text(["Run 2", "Run 1"])
    assert [float(text) for text in page.locator("del, ins").all_inner_texts()] == [old, new]
    expect(page.locator("#chart-price circle")).to_have_count(2)
    price = page.frame_locator("iframe").locator(".product .price")
    expect(price).to_contain_text(f"${new:,.2f}")
    page.get_by_role("link", name="Page in run 1").click()
    expect(price).to_have_text(f"${old:,.2f}")
