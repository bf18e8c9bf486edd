"""An item that a run does not see: when it is gone, and when the site has only faltered."""

import pytest

from tests.end_to_end.trust.shop import (
    DAY,
    MENDED,
    REDESIGN,
    THEME,
    CursorApi,
    item,
    quiet_run,
    sku,
    spellings,
)
from tests.support.server import Reply, page, redirect

MAINTENANCE = page("Back soon", body="<p>We are down for maintenance.</p>")
CAPTCHA = page("Security check", body="<form><div class=g-recaptcha></div></form>")
WALL = page("Just a moment...", body="<h2>Verify you are human</h2>")
NO_RESULTS = page("Catalog", body="<p>No results</p>")
NOT_FOUND = Reply("not found", 404)


def gone(reason, *products):
    return [("gone", sku(n), reason) for n in products]


# On both backends


@spellings("place", {"maintenance": "/maintenance", "captcha": "/captcha", "another host": None})
def test_products_that_redirect_for_now_are_failures_to_retry(shop, serve, place):
    shop.open()
    elsewhere = serve({"/": MAINTENANCE}, address="127.0.0.2")
    shop.server.pages = {"/maintenance": MAINTENANCE, "/captcha": CAPTCHA}
    shop.fail(shop.share(45), redirect(place or elsewhere.url))
    assert shop.quiet_run().verdict == "bad"
    shop.mend()
    assert shop.quiet_run(mode="retry").verdict == "ok"
    assert shop.asked() == set(shop.share(45))
    shop.recovers_quietly()


@spellings(
    "detour",
    {
        "another host": (302, "{other}/maintenance"),
        "its front page": (307, "{other}"),
        "by way of this host": (303, "/away"),
        "this host": (302, "/maintenance"),
    },
)
def test_a_product_that_first_appears_during_maintenance_arrives_after_it(shop, serve, detour):
    other = serve({"/": MAINTENANCE, "/maintenance": MAINTENANCE}, address="127.0.0.2")
    hosts = [shop.server.host, other.host]
    shop.open(shop.file(seeds=None, allow=None, hosts=hosts, sitemaps=[f"{shop.server.url}/sitemap.xml"]))
    [new] = shop.add(1)
    status, place = detour
    shop.server.pages = {"/maintenance": MAINTENANCE, "/away": redirect(f"{other.url}/maintenance", 301)}
    shop.fail([new], redirect(place.format(other=other.url), status))
    for _ in range(2):
        shop.quiet_run()
    shop.mend()
    shop.run()
    assert (shop.told(), shop.asked()) == ([("new", sku(new), None)], {new})
    shop.quiet_run()
    assert shop.asked() == set()


@spellings(
    "trouble", {"404": NOT_FOUND, "no results": NO_RESULTS, "a type": Reply(NO_RESULTS, type="image/png")}
)
def test_a_list_page_that_falters_removes_nothing(shop, trouble):
    shop.pager = "next"
    shop.open()
    shop.server.pages["/catalog/4"] = trouble
    shop.quiet_run()
    shop.recovers_quietly()


def test_a_seed_that_is_404_removes_nothing(shop):
    shop.pager = None
    shop.open(shop.file(seeds=[f"{shop.server.url}/catalog/{n}" for n in range(1, 6)]))
    shop.server.pages["/catalog/2"] = NOT_FOUND
    shop.quiet_run()
    shop.recovers_quietly()


def test_a_text_sitemap_that_is_cut_short_removes_nothing(shop):
    def listing(percent):
        return {"/urls.txt": Reply("\n".join(map(shop.url, shop.share(percent))), type="text/plain")}

    shop.server.pages = listing(100)
    shop.open(shop.sitemap_file("urls.txt"))
    shop.server.pages = listing(70)
    shop.quiet_run()
    shop.server.pages = listing(100)
    assert shop.quiet_run().verdict == "ok"


def test_paging_that_shifts_in_mid_crawl_loses_only_the_removed_product(shop):
    shop.open()
    first_page = shop.list_page(1)
    shop.listed.remove(2)
    shop.server.pages["/catalog"] = first_page  # it was read just before the removal
    shop.quiet_run()
    shop.mend()
    del shop.prices[2]
    shop.run()
    assert shop.told() == gone("not_found", 2)


@spellings("trouble", {"503": Reply(status=503), "a wall": WALL})
def test_a_new_list_page_that_fails_removes_nothing(shop, trouble):
    shop.open()
    new = shop.add(shop.per_page)
    shop.server.pages["/catalog/6"] = trouble
    assert (shop.run().verdict, shop.told()) == ("partial", [("new", sku(n), None) for n in new])
    assert shop.exported_prices() == shop.prices
    shop.recovers_quietly()


def test_a_cursor_api_that_fails_halfway_removes_nothing(shop):
    api, crawler = CursorApi(shop.server, 100 if shop.size == 100 else 2), shop.crawler
    assert crawler.run(api.file()).items == 10 * api.per_page
    api.failing_page = 7
    assert quiet_run(crawler).verdict == "partial"
    api.failing_page = None
    assert quiet_run(crawler).verdict == "ok"


def test_an_item_lasts_while_a_fresh_ninth_page_shows_it(shop):
    twins = range(901, 910)
    shop.fail(twins, THEME.format(title="Twin", sku=sku(900), price=5))
    seeds = [f"{shop.server.url}/catalog", *map(shop.url, twins[:8]), {"url": shop.url(909), "age": "never"}]
    shop.run(shop.file(seeds=seeds))
    before = shop.crawler.fields()
    assert len(before) == shop.size + 1
    shop.fail(twins[:8], NOT_FOUND)
    for _ in range(2):
        shop.run()
        assert (shop.told(), shop.crawler.fields()) == ([], before)


def test_rows_pushed_past_the_limit_are_not_gone(shop, page_limit):
    shop.per_page = 1000
    shop.open(shop.rows_file())
    new = shop.add(2)
    blank_rows = "<li></li>" * (page_limit - len(shop.share(90)))  # they count, and cost nothing to store
    shop.server.pages["/catalog"] = shop.list_page(1).replace("<ul>", "<ul>" + blank_rows)
    assert (shop.run().verdict, shop.told()) == ("partial", [("new", sku(n), None) for n in new])
    assert shop.exported_prices() == shop.prices
    shop.recovers_quietly()


# An item's own page


@pytest.mark.parametrize("status", [404, 410])
def test_an_item_whose_page_is_dead_is_gone_now(small, status):
    small.open()
    small.fail([1], Reply(status=status))
    assert (small.run().verdict, small.told()) == ("ok", gone("not_found", 1))


def test_an_item_whose_page_reads_well_without_it_is_gone_now(small):
    small.open()
    small.themes[1] = THEME.replace("{sku}", sku(99))
    small.run()
    assert small.told() == [*gone("left_page", 1), ("new", sku(99), None)]


# A page that no link led to


@pytest.mark.parametrize("age", [None, "never"])
def test_an_unlinked_page_that_is_dead_is_gone_now(small, age):
    small.open(small.file({"age": age}))
    small.listed.remove(1)
    del small.prices[1]
    assert (small.run().verdict, small.told()) == ("ok", gone("not_found", 1))
    assert small.server.paths()[item(1)] == 1


def test_an_unlinked_page_that_is_alive_is_updated_and_then_gone(small):
    small.open()
    small.listed.remove(1)
    moved = small.reprice([1])
    assert (small.run().verdict, small.told()) == ("ok", moved)
    assert (small.run().verdict, small.told()) == ("ok", gone("not_reached", 1))
    small.quiet_run()
    assert 1 not in small.asked()
    small.listed.append(1)
    small.run()
    assert small.told() == [("new", sku(1), None)]


def test_an_unlinked_page_that_fails_is_not_gone_now(small):
    small.open()
    small.listed.remove(1)
    small.fail([1])
    small.quiet_run()
    assert 1 in small.asked()


def test_unlinked_pages_that_link_to_each_other_are_gone_in_the_end(small):
    small.themes = {1: THEME + "<a href=/item/2>See also</a>", 2: THEME + "<a href=/item/1>See also</a>"}
    small.open()
    del small.listed[:2]
    small.quiet_run()
    small.run()
    assert small.told() == gone("not_reached", 1, 2)


def test_a_link_that_returns_starts_the_count_again(small):
    small.open()
    for listed in (small.listed[1:], small.listed, small.listed[1:]):
        small.listed = listed
        assert small.quiet_run().verdict == "ok"


def test_only_complete_runs_count_as_misses(small):
    small.open()
    small.listed.remove(1)
    small.quiet_run()
    assert small.quiet_run(small.file(max_pages=8)).verdict == "partial"
    small.quiet_run(small.file(), mode="retry")
    small.run()
    assert small.told() == gone("not_reached", 1)


def test_a_reparse_is_no_second_miss(small):
    small.open()
    small.listed.remove(1)
    small.quiet_run()
    small.quiet_run(mode="reparse")


def test_a_kept_item_is_never_gone(small):
    small.open(small.file({"keep": True}))
    del small.listed[:2], small.prices[2], small.prices[3]
    for _ in range(3):
        small.quiet_run()


@pytest.mark.parametrize("runs", [1, 3])
@pytest.mark.parametrize("file", ["file", "rows_file"])
def test_gone_after_sets_the_number_of_runs(small, file, runs):
    small.open(getattr(small, file)({"gone_after": runs}))
    small.listed.remove(1)
    for _ in range(runs - 1):
        small.quiet_run()
    small.run()
    assert [change[:2] for change in small.told()] == [("gone", sku(1))]


# Rows


def test_a_keyed_row_of_a_paged_listing_is_gone_when_missed_twice(small):
    small.open(small.rows_file())
    small.listed.remove(1)
    assert small.quiet_run().verdict == "ok"
    small.run()
    assert [change[:2] for change in small.told()] == [("gone", sku(1))]


def test_a_keyed_row_that_slips_between_two_pages_is_not_gone(small):
    small.open(small.rows_file())
    first_page = small.list_page(1)
    small.listed.remove(2)
    small.server.pages["/catalog"] = first_page
    small.quiet_run()
    small.mend()
    small.quiet_run()
    small.run()
    assert [change[:2] for change in small.told()] == [("gone", sku(2))]


@pytest.mark.parametrize("trouble", [NOT_FOUND, NO_RESULTS], ids=["404", "no results"])
def test_keyed_rows_outlast_a_list_page_that_falters(small, trouble):
    small.pager = "next"
    small.open(small.rows_file())
    small.server.pages["/catalog/4"] = trouble
    small.quiet_run()
    small.recovers_quietly()


def test_a_row_that_leaves_a_cursor_api_is_gone_when_missed_twice(local, serve, parsing_here):
    api = CursorApi(serve(), 3)
    local.run(api.file())

    def without_one(hit):
        reply = api.answer(hit)
        reply.body = reply.body.replace('{"sku": "S000", "title": "Product 0", "price": 100}, ', "")
        return reply

    api.server.pages["/api"] = without_one
    quiet_run(local)
    local.run()
    assert [(change["_change"], change["sku"]) for change in local.changes()] == [("gone", sku(0))]


def test_a_row_missing_from_a_lone_page_is_gone_now(small):
    small.per_page = 20
    small.open(small.rows_file())
    small.listed.remove(1)
    small.run()
    assert small.told() == gone("left_page", 1)


def test_a_row_with_no_key_is_gone_now(small):
    small.open(small.rows_file({"key": None}))
    small.listed.remove(20)
    small.run()
    assert small.told() == gone("left_page", 20)


# Redirects


@pytest.mark.parametrize(
    ("status", "place"), [(302, "/catalog"), (303, "/maintenance"), (307, "/catalog/closed"), (302, "/lost")]
)
def test_a_redirect_for_now_away_from_an_item_is_a_soft_error(small, status, place):
    small.open()
    small.server.pages = {"/maintenance": MAINTENANCE, "/catalog/closed": MAINTENANCE}
    small.fail([1], redirect(place, status))
    for _ in range(2):
        report = small.quiet_run()
        assert (report.verdict, report.outcomes.get("soft_error")) == ("ok", 1)
    assert small.crawler.why(small.url(1)).state == "soft_error"
    small.recovers_quietly()


def test_a_redirect_for_now_to_another_product_removes_nothing(small):
    small.open()
    small.fail([1], redirect(item(2)))
    assert small.quiet_run().outcomes.get("soft_error") == 1


def test_a_redirect_for_now_to_the_item_itself_is_no_failure(small):
    small.open()
    moved = small.reprice([1])
    small.fail([1], redirect("/item/1/sale"))
    assert ("soft_error" in small.run().outcomes, small.told()) == (False, moved)


@pytest.mark.parametrize("accept", [True, False])
def test_a_redirect_for_now_is_believed_when_accepted_or_when_it_lasts(small, wait, accept):
    small.open()
    small.fail([1], redirect("/maintenance"))
    small.quiet_run()
    wait(0 if accept else 8 * DAY)
    assert "soft_error" not in small.run(accept=accept).outcomes
    small.run()
    assert [(change["_change"], change["sku"]) for change in small.crawler.changes(since=1)] == [
        ("gone", sku(1))
    ]


@pytest.mark.parametrize("status", [301, 308])
def test_a_redirect_for_good_is_believed(small, status):
    small.open()
    small.fail([1], redirect("/catalog", status))
    small.run()
    assert [change[:2] for change in small.told()] == [("gone", sku(1))]


def test_a_whole_site_that_redirects_to_maintenance_loses_nothing(small):
    small.open()
    small.server.fallback = redirect("/maintenance", 307)
    small.server.pages = {"/maintenance": MAINTENANCE, "/robots.txt": ""}
    for _ in range(2):
        assert small.quiet_run().verdict == "bad"
    small.server.fallback = small.answer
    small.recovers_quietly()


# Runs that did not see everything


@pytest.mark.parametrize("denied", ["/catalog/4", "/item/2", "/"])
def test_a_robots_txt_that_denies_for_one_run_removes_nothing(small, wait, denied):
    small.pager = "next"
    small.open()
    small.server.pages["/robots.txt"] = Reply(f"User-agent: *\nDisallow: {denied}", type="text/plain")
    wait(2 * DAY)
    small.quiet_run()
    assert not any(path.startswith(denied) for path in small.server.paths())
    wait(2 * DAY)
    small.recovers_quietly()


def test_a_list_page_with_no_copy_may_fail_for_many_runs(small):
    small.open()
    small.add(4)
    small.server.pages["/catalog/6"] = Reply(status=500)
    small.run()
    for _ in range(2):
        assert small.quiet_run().verdict == "partial"


def test_a_link_that_has_failed_for_a_week_stops_counting(small, wait):
    small.open()
    small.card += "<a href=/catalog/broken>More</a>"
    small.server.pages["/catalog/broken"] = Reply(status=500)
    small.listed.remove(1)
    for _ in range(3):  # on days 0, 3 and 6
        assert small.quiet_run().verdict == "partial"
        wait(3 * DAY)
    assert small.quiet_run().verdict == "ok"
    small.run()
    assert small.told() == gone("not_reached", 1)


def test_a_list_page_that_stays_dead_takes_its_products_in_the_end(small, wait):
    small.open()
    small.server.pages["/catalog/5"] = NOT_FOUND
    for days in (8, 0, 0):
        small.run()
        wait(days * DAY)
    assert sorted(small.exported_prices()) == list(range(1, 17))


def test_an_item_returns_though_its_copy_predates_a_redesign(small):
    small.open(small.file({"age": "never", "gone_after": 1}))
    small.listed.remove(3)
    small.run()
    small.theme = REDESIGN
    small.quiet_run(small.file({"age": "never", "gone_after": 1, "fields": MENDED}))
    small.listed.insert(2, 3)
    small.run()
    small.run()
    assert small.exported_prices() == small.prices
