"""A check of the Repair page that the tests of a folder and of a stack share."""

from playwright.sync_api import expect


def check_repair_and_apply(page, file):
    """From any page of the demo shop, once a run has met its new theme."""
    before = file.read_text()
    page.get_by_role("link", name="See what broke").click()
    expect(page.locator("#held dt")).to_contain_text(["product.price"])
    expect(page.locator("#held dd").first).to_contain_text("36 pages, since run")
    expect(page.locator("#diff del")).to_contain_text(["css: .product .price"], timeout=120_000)
    expect(page.locator("#diff ins")).to_contain_text(["amount"])
    expect(page.locator(".finding .badge").first).to_have_text("fix found")

    old, new = page.frame_locator("#old-page"), page.frame_locator("#new-page")
    first = old.locator("h1").inner_text()
    page.get_by_label("Page", exact=True).select_option(index=1)
    expect(old.locator("h1")).not_to_have_text(first)
    expect(new.locator("h1")).to_have_text(old.locator("h1").inner_text())
    expect(new.locator(".product .amount")).to_be_visible()
    expect(new.locator(".price")).to_have_count(0)
    published = float(page.locator("#standing .pair", has_text="price").locator("bdi").last.inner_text())
    expect(old.locator(".product .price")).to_contain_text(f"${published:,.2f}")
    left, right = (page.locator(frame).bounding_box() for frame in ("#old-page", "#new-page"))
    assert left["y"] == right["y"] and left["x"] < right["x"]

    assert file.read_text() == before
    added = [line[1:] for line in page.locator("#diff ins").all_text_contents()]
    with page.expect_navigation():
        page.get_by_role("button", name="Apply").click()
    assert [line for line in file.read_text().splitlines() if line not in before.splitlines()] == added
