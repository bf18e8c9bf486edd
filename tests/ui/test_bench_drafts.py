"""The workbench never loses a draft, and tries it on other pages before saving it."""

import pytest
from playwright.sync_api import expect

from tests.support.shops import Shop
from tests.ui.benches import Bench

pytestmark = pytest.mark.long


def test_a_draft_outlives_a_reload_back_and_a_visit_to_another_page(shared, serve, page):
    site = serve({"/ash": "<h1>Ash</h1>", "/elm": "<h1>Elm</h1>"})
    page.on("dialog", lambda dialog: dialog.accept())
    bench = Bench(page, shared).open(f"{site.url}/ash")
    text = f"seeds: [{site.url}/ash]  # mine\ntargets: {{tree: {{fields: {{name: h1}}}}}}\n"
    bench.editor.fill(text)
    page.get_by_label("Site name").fill("wood")
    bench.open(f"{site.url}/elm")

    def is_as_left(tree):
        expect(bench.frame.locator("h1")).to_have_text(tree)
        expect(page.locator("#items td")).to_have_text(tree)
        expect(bench.editor).to_have_value(text)
        expect(page.get_by_label("Site name")).to_have_value("wood")

    page.reload()
    is_as_left("Elm")
    page.get_by_role("link", name="Sites").click()
    page.go_back()
    is_as_left("Elm")
    page.go_back()
    is_as_left("Ash")
    page.get_by_role("link", name="Workbench").click()
    is_as_left("Ash")
    assert site.paths() == {"/ash": 1, "/elm": 1}

    bench.press("Discard it")
    expect(bench.editor).to_have_value(f"seeds:\n  - {site.url}/ash\n")
    bench.press("Bring it back")
    is_as_left("Ash")


def test_a_change_on_disk_shows_as_a_diff_and_neither_version_is_lost(shared, serve, page):
    first = f"seeds: [{serve().url}/]\n"
    ours, theirs = f"{first}delay: 2\n", f"{first}# <b>theirs</b>\n"
    file = shared.write("both.yaml", first)
    page.on("dialog", lambda dialog: dialog.accept())
    bench = Bench(page, shared, "both")
    bench.editor.fill(ours)
    file.write_text(theirs)
    expect(page.locator("#diff del")).to_have_text("-# <b>theirs</b>")
    expect(page.locator("#diff ins")).to_have_text("+delay: 2")

    page.reload()  # it must not take the new version for the one that was edited
    bench.press("Save")
    expect(page.locator("#why-unsaved")).to_contain_text("Not saved")
    assert file.read_text() == theirs

    bench.press("Load that version")
    expect(bench.editor).to_have_value(theirs)
    page.reload()
    bench.press("Bring it back")
    expect(bench.editor).to_have_value(ours)

    file.write_text(later := f"{first}# later\n")
    expect(page.locator("#diff del")).to_have_text("-# later")
    bench.press("Overwrite it")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert file.read_text() == ours
    bench.press("Bring it back")
    expect(bench.editor).to_have_value(later)

    file.unlink()
    expect(page.locator("#why-unsaved")).to_contain_text("has been deleted")
    bench.press("Save it again")
    expect(page.locator("#unsaved")).to_be_hidden()
    assert file.read_text() == later


def test_saving_waits_while_the_draft_falls_short_on_other_pages(shared, page):
    with Shop("bootstrap") as shop:
        narrow = (
            f"seeds: [{shop.listing_url()}]\ndelay: 0\nfollow: [links: a.stretched-link]\n"
            "targets:\n  product:\n    match: /seating\n    fields: {title: h1}\n"
        )
        bench = Bench(page, shared).open(shop.listing_url())
        bench.editor.fill(narrow)
        page.get_by_label("Site name").fill("chairs")
        bench.press("Save")
        expect(page.locator("#held")).to_contain_text("falls short on 1 page")
        assert not (shared.sites / "chairs.yaml").exists()
        worst = page.locator("#tried tr").first
        expect(worst).to_contain_text("gives no items")

        path, fetched = worst.get_by_role("button").inner_text(), shop.paths()
        worst.get_by_role("button").click()
        expect(bench.frame.locator("h1")).to_have_text(shop.product(path.rpartition("/")[2]).title)
        assert shop.paths() == fetched

        bench.editor.fill(wide := narrow.replace("/seating", r"\d/\w+/.+"))
        bench.save("chairs")
        expect(page.locator("#trial-says")).to_have_text("Nothing is missing on 5 pages.")

        bench.editor.fill(broken := wide.replace("match:", "match"))
        bench.press("Save")
        expect(page.locator("#held")).to_contain_text("could not be tried")
        assert (shared.sites / "chairs.yaml").read_text() == wide
        bench.press("Save anyway")
        expect(page.locator("#saved")).to_have_text("Saved")
        assert (shared.sites / "chairs.yaml").read_text() == broken


def test_a_crawled_site_is_tried_on_its_archive(shared, serve):
    site = serve({"/": "<h1>Arc</h1><a href=2>on</a>", "/2": "<h1>Opal</h1>"})
    text = f"seeds: [{site.url}/]\ndelay: 0\ntargets: {{lamp: {{fields: {{title: h1}}}}}}\n"
    shared.write("stored.yaml", text)
    shared.post("sites/stored/crawl")
    assert shared.verdict("stored", 1) == "ok"
    fetched = site.paths()
    tried = shared.ask("trial", name="stored", text=text)["pages"]
    assert [(page["label"], page["archived"]) for page in tried] == [("/", True), ("/2", True)]
    assert site.paths() == fetched
