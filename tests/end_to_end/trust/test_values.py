"""A field that a site stops showing: when the loss is held back, and when it is believed."""

import json

import pytest

from gossamer.cli.summaries import summary
from tests.end_to_end.trust.shop import (
    DAY,
    FIELDS,
    ITAGS,
    MENDED,
    NO_PRICE,
    REDESIGN,
    THEME,
    CursorApi,
    blames,
    item,
    quiet_run,
    sku,
    spellings,
)
from tests.support.server import Reply, page


def sell_out(shop, products):
    """Return the changes that this should be told as."""
    shop.themes |= dict.fromkeys(products, NO_PRICE)
    return [("changed", sku(n), {"price": shop.prices[n]}) for n in products]


def with_price(**options):
    return {"fields": {**FIELDS, "price": {**FIELDS["price"], **options}}}


# On both backends


def test_a_price_that_vanishes_is_not_exported_delivered_or_reported(shop, written, tmp_path):
    out = tmp_path / "out"
    shop.open(shop.file(deliver=[{"to": str(out)}, {"to": str(out), "what": "changes"}]))
    shop.theme = NO_PRICE
    assert blames(shop.quiet_run(), "product.price")
    delivered = (out / "site/000002-items.jsonl").read_text().splitlines()
    assert [json.loads(line)["price"] for line in delivered] == list(shop.prices.values())
    assert (out / "site/000002-changes.jsonl").read_text() == ""
    shop.recovers_quietly()
    assert None not in written("price")


def test_a_price_that_becomes_the_baskets_total_is_held(shop, written):
    shop.open()
    shop.theme = "<header>Basket: <span class=price>$0.00</span></header>" + THEME
    assert blames(shop.quiet_run(), "product.price")
    shop.recovers_quietly()
    assert 0 not in written("price")


def test_a_key_that_vanishes_makes_no_new_items(shop, written):
    shop.open()
    shop.theme = THEME.replace("class=sku", "class=code")
    assert blames(shop.quiet_run(), "product.sku")
    shop.recovers_quietly()
    assert None not in written("sku")


def test_a_redesign_seen_through_a_few_itags_is_bad_at_once(shop, written):
    shop.open(shop.file(follow=ITAGS))
    shop.theme = REDESIGN
    for products in ([1, 2, 3], [4, 5, 6]):
        shop.reprice(products)
        assert blames(shop.quiet_run(), "product.price")
    assert None not in written("price")


@spellings("percent", {"a few": 10, "most": 60})
def test_pages_picked_by_lastmod_and_served_once_with_no_price_are_mended(shop, written, percent):
    shop.open(shop.sitemap_file())
    moved = shop.reprice(shop.share(percent))
    shop.theme = NO_PRICE
    assert blames(shop.quiet_run(), "product.price")
    shop.mend()
    assert (shop.run().verdict, shop.told()) == ("ok", moved)
    assert shop.exported_prices() == shop.prices
    assert None not in written("price")


def test_products_that_sell_out_lose_their_price(shop, written):
    shop.open()
    sold = sell_out(shop, range(1, 7))
    assert (shop.run().verdict, shop.told()) == ("ok", sold)
    assert shop.exported_prices() == shop.prices | dict.fromkeys(range(1, 7))
    assert None in written("price")


def test_a_price_that_moves_during_a_redesign_is_one_change(shop, written):
    shop.prices[1] = 89
    shop.open()
    shop.theme, shop.prices[1] = REDESIGN, 79
    shop.quiet_run()
    assert shop.run(shop.file({"fields": MENDED})).verdict == "ok"
    [change] = shop.crawler.changes(since=1)
    assert (change["_old"], change["price"]) == ({"price": 89}, 79)
    assert change["_cause"] in ("site", "both")
    assert None not in written("price")


def test_a_bad_run_still_tells_of_a_price_that_moved(shop):
    shop.open()
    shop.fail(shop.listed[: (shop.size + 5) // 4])
    moved = shop.reprice([shop.size])
    assert (shop.run().verdict, shop.told()) == ("bad", moved)


def test_a_selector_corrected_for_a_new_theme_leaves_old_pages_their_value(shop, written):
    shop.open(shop.file({"age": "never"}))
    shop.theme = REDESIGN
    [new] = shop.add(1)
    shop.run(shop.file({"age": "never", "fields": MENDED}))
    assert shop.told() == [("new", sku(new), None)]
    assert shop.exported_prices() == shop.prices
    assert None not in written("price")


# Which fields are guarded


def test_a_field_filled_in_nine_items_of_ten_is_guarded(small):
    sell_out(small, [1, 2])
    small.open()
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "product.price")


def test_a_field_filled_less_often_is_not(small):
    sell_out(small, [1, 2, 3])
    small.open()
    sold = sell_out(small, range(4, 21))
    small.run()
    assert small.told() == sold


def test_a_field_named_in_expect_is_guarded(small):
    sell_out(small, range(1, 11))
    small.open(small.file(expect={"filled": {"product.price": "40%"}}))
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "product.price")


def test_a_key_is_guarded_however_seldom_it_is_filled(small):
    no_sku = THEME.replace("class=sku", "class=code")
    small.themes = dict.fromkeys(range(1, 11), no_sku)
    small.open()
    small.theme = no_sku
    assert blames(small.quiet_run(), "product.sku")


def test_a_field_stays_guarded_while_it_thins_out(small):
    small.open()
    for products in ([1, 2, 3], [4, 5, 6]):
        sold = sell_out(small, products)
        assert (small.run().verdict, small.told()) == ("ok", sold)
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "product.price")


# When one is broken


def test_a_loss_on_half_of_the_pages_is_believed(small):
    small.open()
    sold = sell_out(small, range(1, 11))
    assert (small.run().verdict, small.told()) == ("ok", sold)


def test_a_loss_on_most_pages_is_held(small):
    small.open()
    sell_out(small, range(1, 12))
    assert blames(small.quiet_run(), "product.price")


def test_a_loss_on_two_pages_of_three_is_believed(small):
    small.listed = [1, 2, 3]
    small.open()
    sold = sell_out(small, [1, 2])
    small.run()
    assert small.told() == sold


def test_a_loss_on_three_pages_of_three_is_held(small):
    small.listed = [1, 2, 3]
    small.open()
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "product.price")


def test_archived_copies_do_not_outvote_the_pages_that_answered(small):
    small.open()
    small.fail(range(1, 16))
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "product.price")


def test_a_304_is_an_answer_that_still_has_the_field(small):
    def conditional(hit):
        if hit.headers["If-None-Match"]:
            return Reply(status=304)
        return Reply(small.answer(hit), headers={"ETag": '"1"'})

    small.fail(range(7, 21), conditional)
    small.open()
    sold = sell_out(small, range(1, 7))
    assert (small.run().verdict, small.told()) == ("ok", sold)


def test_a_value_that_was_the_same_everywhere_may_change_everywhere(small):
    small.prices = dict.fromkeys(small.prices, 5)
    small.open()
    moved = small.reprice(small.listed)
    assert (small.run().verdict, small.told()) == ("ok", moved)


def test_every_price_may_move_at_once(small):
    small.open()
    moved = small.reprice(small.listed)
    assert (small.run().verdict, small.told()) == ("ok", moved)


def test_a_few_prices_may_become_the_same(small):
    small.open(small.file(follow=ITAGS))
    moved = small.reprice([1, 2, 3, 4])
    small.prices |= dict.fromkeys([1, 2, 3, 4], 9)
    assert (small.run().verdict, small.told()) == ("ok", moved)


@pytest.mark.parametrize(
    "product",
    [{"key": None}, {"keep": True}, with_price(default=0), with_price(many=True)],
    ids=["no key", "kept", "a default", "a list"],
)
def test_a_vanished_field_is_held_for_any_kind_of_item(small, written, product):
    small.open(small.file(product))
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "product.price")
    small.recovers_quietly()
    assert all(written("price"))


def test_a_required_field_that_vanishes_removes_nothing(small):
    small.open(small.file(with_price(required=True)))
    sell_out(small, range(1, 16))
    assert small.quiet_run().verdict == "bad"
    small.recovers_quietly()


def test_a_price_that_is_no_longer_a_number_is_held(small):
    small.open()
    small.theme = THEME.replace("${price}", "Log in to see prices")
    assert blames(small.quiet_run(), "product.price")


def test_a_hidden_key_that_vanishes_is_held(small):
    small.open(small.file({"fields": {**FIELDS, "sku": {"css": ".sku", "hidden": True}}}))
    small.theme = THEME.replace("class=sku", "class=code")
    assert blames(small.quiet_run(), "product.sku")
    small.recovers_quietly()


def test_a_key_that_becomes_the_same_everywhere_is_held(small, written):
    small.open()
    small.theme = "<p class=sku>Offer</p>" + THEME
    assert blames(small.quiet_run(), "product.sku")
    small.recovers_quietly()
    assert "Offer" not in written("sku")


@pytest.mark.parametrize("key", ["sku", None])
@pytest.mark.parametrize("per_page", [4, 20], ids=["five pages", "a lone page"])
def test_rows_that_lose_a_field_are_held(small, written, key, per_page):
    small.per_page, card = per_page, small.card
    small.open(small.rows_file({"key": key}))
    small.card = card.replace("<b>{price}</b>", "")
    assert blames(small.quiet_run(), "product.price")
    small.card = card
    small.recovers_quietly()
    assert None not in written("price")


def test_rows_that_lose_their_key_are_held(small, written):
    card = small.card
    small.open(small.rows_file())
    small.card = card.replace("<i>{sku}</i>", "")
    assert blames(small.quiet_run(), "product.sku")
    small.card = card
    small.recovers_quietly()
    assert None not in written("sku")


@pytest.mark.parametrize("stable", [True, False], ids=["the same cursors", "new cursors"])
def test_a_field_that_vanishes_from_a_cursor_api_is_held(local, serve, parsing_here, written, stable):
    api = CursorApi(serve(), 3, stable)
    local.run(api.file())
    api.price_name = "cost"
    assert blames(quiet_run(local), "product.price")
    api.price_name = "price"
    assert quiet_run(local).verdict == "ok"
    assert None not in written("price")


@pytest.mark.parametrize(
    "product",
    [{"next": "a", **with_price(paged=True, many=True)}, with_price(**{"from": "a"})],
    ids=["paged", "from"],
)
def test_a_field_that_vanishes_from_an_items_other_page_is_held(small, written, product):
    def second_pages(theme):
        return {f"{item(n)}/more": page("More", body=theme.format(price=100 + n)) for n in small.listed}

    small.theme = NO_PRICE + "<a href=/item/{n}/more>More</a>"
    small.server.pages = second_pages("<p class=price>{price}</p>")
    small.open(small.file({"match": r"/item/\d+$", **product}, follow=[{"match": "/catalog"}]))
    small.server.pages = second_pages("<p class=cost>{price}</p>")
    assert blames(small.quiet_run(), "product.price")
    small.server.pages = second_pages("<p class=price>{price}</p>")
    assert small.quiet_run().verdict == "ok"
    assert all(written("price"))


@pytest.mark.parametrize("age", [None, "never"])
def test_a_saved_value_that_vanishes_from_the_list_is_held(small, written, age):
    follow = [{"links": "nav a"}, {"each": "li", "links": "a", "save": {"price": "b"}}]
    card = small.card
    small.open(small.file({"age": age, "fields": {**FIELDS, "price": {"save": "price"}}}, follow=follow))
    small.card = card.replace("<b>{price}</b>", "")
    assert blames(small.quiet_run(), "product.price")
    small.card = card
    small.recovers_quietly()
    assert None not in written("price")


# Witnesses


def test_witnesses_that_have_the_field_make_a_loss_real(small):
    small.open(small.file(follow=ITAGS))
    sold = sell_out(small, range(1, 7))
    small.reprice(range(1, 7))
    assert (small.run().verdict, small.told()) == ("ok", sold)
    assert 1 <= len(small.asked() - set(range(1, 7))) <= 10


def test_witnesses_are_believed_over_a_larger_sample(small):
    small.open(small.sitemap_file())
    sold = sell_out(small, range(1, 9))
    small.reprice(range(1, 9))
    small.run()
    assert small.told() == sold


def test_witnesses_show_a_redesign_behind_one_itag(small, written):
    small.open(small.file(follow=ITAGS))
    small.theme = REDESIGN
    small.reprice([1])
    assert blames(small.quiet_run(), "product.price")
    assert len(small.asked()) <= 11
    assert None not in written("price")


def test_no_witness_is_asked_when_nothing_is_lost(small):
    small.open(small.file(follow=ITAGS))
    moved = small.reprice([1, 2, 3])
    small.run()
    assert (small.told(), small.asked()) == (moved, {1, 2, 3})


def test_a_believed_loss_is_fetched_once_more(small):
    small.open(small.file(follow=ITAGS))
    sell_out(small, [1, 2])
    small.reprice([1, 2])
    small.run()
    small.quiet_run()
    assert small.asked() == {1, 2}
    small.quiet_run()
    assert small.asked() == set()


def test_a_believed_loss_that_was_a_slip_is_mended_by_the_next_run(small):
    small.open(small.sitemap_file())
    sell_out(small, [1, 2])
    small.reprice([1, 2])
    small.run()
    small.mend()
    small.run()
    assert small.told() == [("changed", sku(n), {"price": None}) for n in (1, 2)]
    assert small.exported_prices() == small.prices


# Held pages


def test_a_held_page_is_shown_by_the_report_why_and_status(small):
    small.open()
    sell_out(small, range(1, 16))
    for _ in range(2):
        report = small.quiet_run()
        assert blames(report, "product.price")
        assert {field: (held.pages, held.run) for field, held in report.held.items()} == {
            "product.price": (15, 2)
        }
        assert small.crawler.why(small.url(1)).state == "held"
        assert small.crawler.why(small.url(20)).state != "held"
        assert [(group.outcome, group.count) for group in small.crawler.status().failures] == [("held", 15)]
    small.mend()
    assert small.quiet_run().held == {}
    assert small.crawler.why(small.url(1)).state != "held"
    assert small.crawler.status().failures == []


def test_a_held_pages_other_fields_stand_too(small, written):
    small.open()
    small.theme = NO_PRICE.replace("{title}", "{title}, improved")
    assert blames(small.quiet_run(), "product.price")
    assert not any("improved" in title for title in written("title"))


def test_other_pages_changes_are_published_beside_a_hold(small):
    small.open()
    sell_out(small, range(1, 16))
    moved = small.reprice([20])
    [new] = small.add(1)
    assert blames(small.run(), "product.price")
    assert small.told() == [*moved, ("new", sku(new), None)]
    assert small.exported_prices() == small.prices


def test_a_new_page_with_a_broken_field_waits_for_it(small, written):
    small.open()
    small.theme = NO_PRICE
    [new] = small.add(1)
    small.quiet_run()
    small.mend()
    small.run()
    assert small.told() == [("new", sku(new), None)]
    assert None not in written("price")


def test_a_new_product_with_no_price_appears_on_a_healthy_site(small):
    small.open()
    [new] = small.add(1)
    sell_out(small, [new])
    assert (small.run().verdict, small.told()) == ("ok", [("new", sku(new), None)])


@spellings(
    "stopgap",
    {
        "with a heading": page("Back soon", body="<a href=/catalog>Home</a>"),
        "with none": "<p>Please try later</p>",
        "blank": Reply(""),
        "no content": Reply("", 204),
        "forwarding": '<meta http-equiv=refresh content="0;url=/catalog">',
    },
)
def test_a_stopgap_at_a_new_pages_first_visit_neither_appears_nor_hides_the_product(shop, stopgap, written):
    shop.open(shop.sitemap_file())
    [new] = shop.add(1)
    shop.fail([new], stopgap)
    shop.quiet_run()
    shop.fail([new])  # its copy must not stand in for it
    shop.quiet_run()
    shop.mend()
    shop.run()
    assert (shop.told(), shop.asked()) == ([("new", sku(new), None)], {new})
    assert None not in written("sku")
    assert shop.quiet_run().verdict == "ok"


@pytest.mark.parametrize(("theme", "told"), [("<h1>{title}</h1>", [("new", None, None)]), ("<p>Soon", [])])
@pytest.mark.parametrize("behind_lastmod", [True, False])
def test_a_new_page_that_is_bare_twice_is_believed(small, theme, told, behind_lastmod):
    small.open(small.sitemap_file() if behind_lastmod else None)
    [new] = small.add(1)
    small.themes[new] = theme
    first = small.quiet_run()
    shown = summary(first, small.crawler.status().failures)
    assert (first.verdict, "it lacks most guarded fields, so the next run" in shown) == ("ok", bool(told))
    second = small.run()
    assert (second.verdict, small.told()) == ("ok", told)
    assert second.counts["items:product"] == second.items == 20 + len(told)
    for _ in range(2):
        small.quiet_run()
    assert (new in small.asked()) != behind_lastmod


@pytest.mark.parametrize("stopgap", [page("Back soon"), "<p>Please try later</p>"])
def test_a_new_page_that_was_held_and_then_meets_a_stopgap_arrives_whole(small, stopgap):
    small.open(small.sitemap_file())
    small.theme = NO_PRICE
    [new] = small.add(1)
    assert blames(small.quiet_run(), "product.price")
    small.mend()
    small.fail([new], stopgap)
    small.quiet_run()
    small.mend()
    assert (small.run().verdict, small.told()) == ("ok", [("new", sku(new), None)])


def test_a_held_page_that_meets_a_stopgap_is_compared_with_what_it_published(small):
    small.open()
    small.theme = "<h1>{title}</h1>"
    assert blames(small.quiet_run(), "product.sku")
    small.mend()
    small.fail([1], page("Back soon"))
    assert small.quiet_run().outcomes["soft_error"] == 1
    small.recovers_quietly()


def test_a_stopgap_from_before_a_page_was_unlinked_confirms_no_other(small):
    small.open()
    [new] = small.add(1)
    small.fail([new], page("Back soon"))
    small.quiet_run()
    small.listed.remove(new)
    small.quiet_run()
    small.listed.append(new)
    small.quiet_run()
    small.mend()
    small.run()
    assert small.told() == [("new", sku(new), None)]


def test_new_pages_that_are_all_bare_are_held(small):
    small.open()
    small.listed = []
    small.theme = "<h1>{title}</h1>"
    new = small.add(20)
    assert blames(small.quiet_run(), "product.sku")
    small.mend()
    small.run()
    assert [change for change in small.told() if change[0] == "new"] == [("new", sku(n), None) for n in new]


def test_a_held_pages_itag_is_not_spent(small):
    small.open(small.file(follow=ITAGS))
    small.theme = NO_PRICE
    moved = small.reprice([1, 2, 3])
    small.quiet_run()
    small.mend()
    assert (small.run().verdict, small.told()) == ("ok", moved)


def test_a_hold_does_not_wear_off(small, wait):
    small.open()
    small.theme = NO_PRICE
    for _ in range(3):
        assert blames(small.quiet_run(), "product.price")
        wait(8 * DAY)


def test_a_hold_outlasts_an_outage_and_a_reparse(small, written):
    small.open()
    small.theme = NO_PRICE
    small.quiet_run()
    assert blames(small.quiet_run(mode="reparse"), "product.price")
    small.fail(small.listed)
    assert small.quiet_run().verdict == "bad"
    small.recovers_quietly()
    assert None not in written("price")


def test_a_hold_ends_in_one_change_from_the_last_published_value(small):
    small.open()
    small.theme = NO_PRICE
    moved = small.reprice([1])
    small.quiet_run()
    small.reprice([1])
    small.mend()
    assert (small.run().verdict, small.told()) == ("ok", moved)


def test_a_mended_file_ends_a_hold_with_no_request(small):
    small.open()
    small.theme = REDESIGN
    moved = small.reprice([1])
    small.quiet_run()
    report = small.run(small.file({"fields": MENDED}), mode="reparse")
    assert (report.verdict, small.told(), small.server.log) == ("ok", moved, [])
    assert small.crawler.changes()[0]["_cause"] in ("site", "both")


def test_accept_ends_a_hold_for_good(small):
    small.open()
    sold = sell_out(small, small.listed)
    small.quiet_run()
    report = small.run(accept=True)
    assert (report.verdict, report.held, small.told()) == ("ok", {}, sold)
    assert small.quiet_run().verdict == "ok"


def test_a_change_to_a_known_item_appears_when_the_run_closes(small):
    small.pager, seen = "next", []
    small.open()
    before = dict(small.prices)
    small.server.pages["/catalog/5"] = lambda hit: seen.append(small.exported_prices()) or small.answer(hit)
    small.reprice([1])
    small.run()
    assert (seen, small.exported_prices()) == ([before], small.prices)


# Edited files


def test_a_mistyped_selector_is_held(small, written):
    small.open()
    assert blames(small.quiet_run(small.file({"fields": MENDED})), "product.price")
    assert small.quiet_run(small.file()).verdict == "ok"
    assert None not in written("price")


def test_an_edit_blanks_a_value_through_the_archive_only_with_accept(small):
    small.open()
    small.quiet_run(small.file({"fields": MENDED}), mode="reparse")
    small.run(mode="reparse", accept=True)
    assert small.exported_prices() == dict.fromkeys(small.prices)


def test_an_edit_does_not_blank_even_one_value_through_an_old_copy(small):
    small.open()
    small.theme = REDESIGN
    small.fail([1])
    small.quiet_run(small.file({"fields": MENDED}))


def test_old_pages_keep_their_value_in_the_runs_after_an_edit(small):
    small.open(small.file({"age": "never"}))
    small.theme = REDESIGN
    small.quiet_run(small.file({"age": "never", "fields": MENDED}))
    small.quiet_run()
    small.quiet_run(mode="reparse")


def test_an_edit_may_blank_a_field_that_is_not_guarded(small):
    sell_out(small, range(1, 11))
    small.open()
    small.run(small.file({"fields": MENDED}), mode="reparse")
    assert small.exported_prices() == dict.fromkeys(small.prices)


def test_a_field_that_an_edit_removes_is_no_loss(small):
    small.open()
    report = small.run(small.file({"fields": {"title": "h1", "sku": ".sku"}}))
    assert (report.verdict, report.changes["changed"]) == ("ok", 20)
    assert {tuple(row) for row in small.crawler.fields()} == {("title", "sku")}
