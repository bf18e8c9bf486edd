"""A broken site, and the ways out, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.server import page as html
from tests.ui.repair_checks import check_repair_and_apply

pytestmark = pytest.mark.long

SITE = """
seeds: [{url}/]
delay: 0
follow: [{{links: a.card}}]
targets:
  product:
    match: /p/
    fields: {{title: h1, price: .price}}
"""
TREES = ("Ash", "Beech", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple")


def stock(server, link="card", with_prices=True):
    cards = "".join(f'<li><a class="{link}" href="/p/{tree}">{tree}</a>' for tree in TREES)
    server.pages["/"] = html("Trees", body=f"<ul>{cards}</ul>")
    for number, tree in enumerate(TREES, 11):
        server.pages[f"/p/{tree}"] = html(tree, body=f'<p class="price">${number}</p>' * with_prices)


def test_a_redesign_is_shown_and_its_repair_applied(shared, shop, page):
    file = shared.write("shop.yaml", shop.site_file().replace("20ms", "0"))
    shared.command("crawl", "shop")
    shop.is_redesigned = True
    title, *_ = shop.change_price()
    for _ in range(2):
        shared.command("crawl", "shop", status=1)

    page.goto(f"{shared.url}sites/shop/")
    expect(page.locator("#healthy a")).to_have_text("run 1")
    expect(page.locator(".fills tr", has_text="product.price")).to_contain_text("was 100%")
    check_repair_and_apply(page, file)
    expect(page.locator("#run header").first).to_contain_text("Run 4 ok")
    expect(page.get_by_role("link", name="Repair")).to_have_count(0)
    page.locator("#changes").click()
    expect(page.locator(".change b")).to_have_text([title])
    assert shared.texts("sites/shop/runs/3", "#healthy a") == ["run 1"]


def test_a_real_loss_is_accepted_only_as_it_was_shown(shared, serve, page):
    stock(server := serve())
    shared.write("trees.yaml", SITE.format(url=server.url))
    shared.command("crawl", "trees")
    stock(server, with_prices=False)
    shared.command("crawl", "trees", status=1)
    stale = shared.http.post(f"{shared.url}sites/trees/repair/accept", data={"run": 1})
    assert stale.status_code == 409 and "nothing was accepted" in stale.text

    page.goto(f"{shared.url}sites/trees/repair")
    expect(page.locator("#offer")).to_contain_text("No new selector could be proven")
    expect(page.locator(".finding .badge")).to_have_text(["dropped"])
    expect(page.get_by_role("button", name="Apply")).to_have_count(0)
    page.get_by_text("Accept", exact=True).click()
    page.get_by_role("button", name="Accept and run").click()
    expect(page.locator("#run header").first).to_contain_text("Run 3 ok")
    expect(page.locator("#changes")).to_have_text("8 changed")


def test_lost_links_show_their_listing_and_an_edited_file_is_left_alone(shared, serve, page):
    stock(server := serve())
    file = shared.write("links.yaml", SITE.format(url=server.url))
    shared.command("crawl", "links")
    stock(server, link="tile")
    shared.command("crawl", "links", status=1)
    shared.command("pause", "links")
    server.log.clear()

    page.goto(f"{shared.url}sites/links/repair")
    expect(page.locator("#held")).to_contain_text("product fell from 8 items")
    expect(page.frame_locator("#old-page").locator(".card")).to_have_count(8)
    expect(page.frame_locator("#new-page").locator(".tile")).to_have_count(8)
    expect(page.get_by_role("button", name="Look again")).to_be_visible()
    assert not server.log, "a paused site was asked"

    page.get_by_role("button", name="Resume").click()
    version = page.locator("[name=version]").get_attribute("value")
    file.write_text(edited := f"{file.read_text()}# mine\n")
    refused = shared.http.post(f"{shared.url}sites/links/repair/apply", data={"version": version})
    assert "left alone" in refused.text and file.read_text() == edited
