"""Keys that change all at once, and what `--accept` does and does not take as right."""

import pytest

from tests.end_to_end.trust.shop import FIELDS, ITAGS, NO_PRICE, THEME, blames, item, sku, spellings
from tests.support.server import Reply, page

RESPELT = THEME.replace("{sku}", "SKU: {sku}")
FILES = {
    "pages": lambda shop: shop.file(),
    "itags": lambda shop: shop.file(follow=ITAGS),
    "rows": lambda shop: shop.rows_file(),
}


def respell(shop):
    shop.theme, shop.card = RESPELT, shop.card.replace("{sku}", "SKU: {sku}")


@spellings("file", FILES)
def test_keys_that_all_change_on_the_same_items_are_held(shop, file):
    card = shop.card
    shop.open(file(shop))
    expected = shop.reprice([2])
    respell(shop)
    for _ in range(2):
        assert blames(shop.quiet_run(), "product.sku has changed on items that are otherwise the same")
    shop.theme, shop.card = THEME, card
    assert (shop.run().verdict, shop.told()) == ("ok", expected)


@pytest.mark.parametrize("file", FILES.values(), ids=FILES)
def test_new_keys_that_are_accepted_replace_the_old_at_once(small, file):
    small.open(file(small))
    small.reprice([2])
    respell(small)
    small.quiet_run()
    report = small.run(accept=True)
    assert (report.verdict, report.changes["new"], report.changes["gone"]) == ("ok", 20, 20)


def test_new_pages_are_held_with_the_respelt_ones_and_released_with_them(shop):
    shop.open(shop.sitemap_file())
    expected = [("new", sku(n), None) for n in shop.add(6)]
    expected = shop.reprice([2]) + expected
    respell(shop)
    for _ in range(2):
        assert blames(shop.quiet_run(), "product.sku")
    shop.mend()
    assert (shop.run().verdict, shop.told()) == ("ok", expected)


def test_one_list_page_that_is_respelt_once_changes_nothing(small):
    small.per_page = 5
    small.open(small.rows_file())
    small.server.pages["/catalog/2"] = small.list_page(2).replace("<i>", "<i>SKU: ")
    assert small.quiet_run().verdict == "ok"
    small.recovers_quietly()


def test_a_file_that_is_mended_for_respelt_keys_changes_nothing(small):
    small.open()
    respell(small)
    small.quiet_run()
    mended = small.file({"fields": FIELDS | {"sku": {"css": ".sku", "regex": r"S\d+"}}})
    assert small.quiet_run(mended).verdict == "ok"


def test_an_edit_may_change_the_keys(small):
    small.open()
    report = small.run(small.file({"fields": FIELDS | {"sku": {"css": ".sku", "regex": r"\d+"}}}))
    assert (report.verdict, report.changes["new"]) == ("ok", 20)


def test_pages_that_each_show_another_product_in_turn_are_believed(small):
    small.open()
    small.prices |= {n + 100: n for n in small.listed}
    small.server.pages = {item(n): small.product_page(n + 100) for n in small.listed}
    report = small.run()
    assert (report.verdict, report.changes["new"], report.changes["gone"]) == ("ok", 20, 20)


def test_a_kept_history_may_have_the_day_in_its_key(small):
    fields = FIELDS | {"day": "time"}
    small.theme = THEME + "<time>Monday</time>"
    small.open(small.file({"fields": fields, "key": ["sku", "day"], "keep": True}))
    small.theme = THEME + "<time>Tuesday</time>"
    assert (small.run().verdict, len(small.told())) == ("ok", 20)


def test_a_held_row_is_not_missing(small):
    small.per_page, card = 6, small.card
    small.open(small.rows_file())
    for held in (False, True, False):
        small.card = card.replace("<b>{price}</b>", "") if held else card
        small.server.pages = {} if held else {"/catalog/4": Reply(status=404)}
        assert small.quiet_run().verdict == ("bad" if held else "ok")


@spellings("fault", {"maintenance": page("Back soon"), "404s": Reply(status=404), "no title": None})
def test_accept_takes_no_fault_as_right_that_came_after_the_one_shown(shop, fault):
    shop.open()
    shop.theme = NO_PRICE
    shop.quiet_run()
    if fault:
        shop.fail(shop.listed, fault)
    else:
        shop.theme = NO_PRICE.replace("h1", "h2")
    assert shop.run(accept=True).verdict == "bad"
    assert [row["title"][:7] for row in shop.crawler.items()] == ["Product"] * shop.size


def test_accept_believes_an_error_page_only_if_it_was_shown(small):
    small.open()
    small.theme = NO_PRICE
    small.quiet_run()
    small.fail([1], page("Back soon"))
    assert small.run(accept=True).outcomes["soft_error"] == 1
    assert "soft_error" not in small.run(accept=True).outcomes


def test_a_storm_of_404s_after_a_hold_removes_nothing(small):
    small.open()
    small.theme = NO_PRICE
    small.quiet_run()
    small.fail(small.listed, Reply(status=404))
    assert blames(small.quiet_run(), "product fell from 20")


def test_accept_asks_the_fresh_pages_that_the_witnesses_spoke_for(shop):
    shop.open(shop.sitemap_file())
    shop.reprice([1, 2, 3])
    shop.theme = NO_PRICE
    shop.quiet_run()
    assert shop.run(accept=True).verdict == "ok"
    assert {change[1] for change in shop.told()} == set(map(sku, shop.listed))
    assert shop.quiet_run(refetch=True).verdict == "ok"


def test_a_verdict_says_when_the_fall_that_it_names_is_published(small):
    small.themes = dict.fromkeys(range(1, 11), NO_PRICE)
    small.open()
    small.theme = NO_PRICE
    assert blames(small.run(), "not guarded, so that is published")
