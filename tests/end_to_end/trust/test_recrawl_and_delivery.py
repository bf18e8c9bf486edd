"""Changes that a recrawl could miss, invent or blame on the wrong cause, and their delivery."""

import json
import threading
import time

import pytest

from tests.end_to_end.test_recipes import RECIPES
from tests.end_to_end.trust.shop import DAY, FIELDS, MENDED, REDESIGN, THEME, quiet_run, sku, spellings
from tests.support.command import started, wait_for
from tests.support.server import Reply


def never_modified(shop, validator="Last-Modified", condition="If-Modified-Since"):
    value = "Wed, 01 Jan 2020 00:00:00 GMT" if validator == "Last-Modified" else '"1"'

    def answer(hit):
        if hit.headers[condition]:
            return Reply(status=304)
        return Reply(shop.answer(hit), headers={validator: value})

    shop.fail(shop.listed, answer)


def today():
    return time.strftime("%Y-%m-%d", time.gmtime(time.time()))


def feed(*posts):
    entries = "".join(
        f"<item><guid>{guid}</guid><title>{title}</title><link>https://blog.example/{title}</link></item>"
        for guid, title in posts
    )
    return Reply(
        f'<rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>{entries}</channel></rss>',
        type="application/rss+xml",
    )


def feed_recipe(server):
    return RECIPES["An RSS feed"].replace("https://blog.example", server.url) + "delay: 0\n"


class Outbox:
    """A delivery folder that can refuse every write."""

    def __init__(self, folder):
        self.files, self._aside = folder / "out/site", folder / "aside"
        self.delivery = {"to": str(folder / "out"), "what": "changes"}

    def block(self):
        self.files.rename(self._aside)
        self.files.write_text("a file, not a folder")

    def unblock(self):
        self.files.unlink()
        self._aside.rename(self.files)

    def changes(self, run):
        rows = map(json.loads, (self.files / f"{run:06d}-changes.jsonl").read_text().splitlines())
        return [(row["_change"], row["sku"], row.get("_old")) for row in rows]


def kill_at_the_fourth_list_page(shop, site):
    crawler, server = shop.crawler, shop.server
    path = crawler.define(site)
    server.log.clear()

    def reached():
        return "/catalog/4" in server.paths()

    if crawler.backend == "aws":
        crawler.stack.deploy(list(crawler.sites.values()))
        crawler.stack.invoke_seed({"site": crawler.name})
        crawler.stack.drain(until=reached)
        return
    killed = threading.Event()
    server.pages["/catalog/4"] = lambda hit: killed.wait(60) and None
    with started(path.parent, "crawl", path, "--data", crawler.data) as process:
        try:
            wait_for(reached)
        finally:
            process.kill()
            killed.set()
    shop.mend()


# On both backends


def test_an_item_that_returns_as_a_plugin_is_added_is_not_put_down_to_the_edit(shop):
    shop.open()
    shop.listed.pop()
    shop.run()
    shop.run()
    shop.listed.append(shop.size)
    (shop.crawler.folder / "_idle.py").write_text("def gossamer_item(item):\n    return None\n")
    shop.run(shop.file(plugins=["_idle"]))
    assert shop.told() == [("new", sku(shop.size), None)]
    assert shop.crawler.changes()[0]["_cause"] in ("site", "both")


@spellings("failing", {"the second": 2, "the first": 1})
def test_retrying_one_of_an_items_two_pages_changes_nothing(shop, failing):
    shop.themes[2] = THEME.replace("{sku}", sku(1))
    assert shop.run(shop.file()).items == shop.size - 1
    shop.fail([failing])
    shop.quiet_run()
    shop.server.pages.clear()
    shop.quiet_run(mode="retry")
    assert shop.asked() == {failing}
    shop.quiet_run()


def test_a_sitemap_that_grows_past_the_limit_gives_its_new_pages(shop, page_limit):
    shop.open(shop.sitemap_file())
    new = shop.add(2)
    posts = range(page_limit - len(shop.share(90)))  # they count, and are outside `allow`
    filler = "".join(f"<url><loc>{shop.server.url}/blog/{n}</loc></url>" for n in posts)
    shop.server.pages["/sitemap.xml"] = shop.sitemap(filler)
    report = shop.run()
    assert (report.verdict, shop.told()) == ("partial", [("new", sku(n), None) for n in new])
    assert any(word in " ".join(report.reasons) for word in ("sitemap", "too_large", "limit"))
    assert shop.exported_prices() == shop.prices


def test_a_last_modified_that_never_moves_is_ignored_by_refetch_and_after_a_week(shop, wait):
    never_modified(shop)
    shop.open()
    moved = shop.reprice([1])
    shop.run(refetch=True)
    assert shop.told() == moved
    moved = shop.reprice([2])
    wait(8 * DAY)
    shop.run()
    assert shop.told() == moved


def test_a_page_that_returns_is_not_taken_on_a_304(small):
    never_modified(small)
    small.open()
    small.listed.remove(1)
    for _ in range(2):
        small.run()
    small.reprice([1])
    small.listed.append(1)
    small.run()
    assert (small.told(), small.exported_prices()[1]) == ([("new", sku(1), None)], small.prices[1])


def test_a_second_edit_on_the_day_of_a_lastmod_is_found(shop):
    shop.lastmods[1] = day = today()
    shop.open(shop.sitemap_file())
    moved = shop.reprice([1])
    shop.lastmods[1] = day
    shop.run()
    assert (shop.told(), shop.asked()) == (moved, {1})


def test_feed_items_that_share_a_guid_are_all_kept(crawler, serve, full):
    server = serve({"/feed.xml": feed("1a", "1b", "1c")})
    crawler.run(feed_recipe(server))
    assert sorted(post["title"] for post in crawler.items()) == ["a", "b", "c"]
    quiet_run(crawler)


def test_the_next_run_makes_up_a_missed_delivery(shop, tmp_path):
    outbox = Outbox(tmp_path)
    shop.open(shop.file(deliver=outbox.delivery))
    outbox.block()
    missed = shop.reprice([1])
    assert shop.run().verdict == "bad"
    outbox.unblock()
    moved = shop.reprice([2])
    assert shop.run().verdict == "ok"
    assert (outbox.changes(2), outbox.changes(3)) == (missed, moved)


def test_a_run_that_resumes_under_an_edited_file_ends_in_one_shape(shop):
    shop.pager = "next"
    shop.open()
    kill_at_the_fourth_list_page(shop, shop.file())
    report = shop.run(shop.file({"fields": {**FIELDS, "heading": "h1"}}))
    assert (report.run, report.verdict) == (2, "ok")
    assert [row.get("heading") for row in shop.crawler.items()] == [f"Product {n}" for n in shop.listed]
    assert [change[:2] for change in shop.told()] == [("changed", sku(n)) for n in shop.listed]


# Other spellings


def test_a_first_run_that_resumes_under_another_key_has_each_item_once(small):
    small.pager = "next"
    kill_at_the_fourth_list_page(small, small.file())
    report = small.run(small.file({"key": "title", "fields": {**FIELDS, "heading": "h1"}}))
    assert (report.run, report.items) == (1, 20)
    assert ["heading" in row for row in small.crawler.items()] == [True] * 20
    assert small.told() == [("new", sku(n), None) for n in small.listed]


def test_a_dead_page_that_returns_as_the_file_is_edited_is_not_put_down_to_the_edit(small):
    small.open()
    small.fail([1], Reply(status=404))
    small.run()
    small.mend()
    small.run(small.file({"fields": {**FIELDS, "title": "h1, h2"}}))
    assert small.told() == [("new", sku(1), None)]
    assert small.crawler.changes()[0]["_cause"] in ("site", "both")


def test_retrying_a_list_page_does_not_change_a_row_that_is_on_two(small):
    twice = small.list_page(2).replace(sku(5), sku(1))
    small.server.pages["/catalog/2"] = twice
    small.run(small.rows_file())
    small.server.pages["/catalog/2"] = Reply(status=500)
    small.quiet_run()
    small.server.pages["/catalog/2"] = twice
    small.quiet_run(mode="retry")
    small.quiet_run()


@pytest.mark.parametrize("headers", [("Last-Modified", "If-Modified-Since"), ("ETag", "If-None-Match")])
def test_a_304_is_believed_for_a_week_after_the_last_whole_answer(small, wait, headers):
    never_modified(small, *headers)
    small.open()
    moved = small.reprice([1])
    for _ in range(2):
        wait(3 * DAY)
        small.quiet_run()
    wait(2 * DAY)
    small.run()
    assert small.told() == moved
    small.quiet_run()
    assert all(hit.headers[headers[1]] for hit in small.server.log if hit.path.startswith("/item/"))


def test_a_second_edit_is_found_though_the_next_run_is_days_later(small, wait):
    small.lastmods[1] = day = today()
    small.open(small.sitemap_file())
    moved = small.reprice([1])
    small.lastmods[1] = day
    wait(3 * DAY)
    small.run()
    assert small.told() == moved
    small.quiet_run()
    assert small.asked() == set()


def test_a_lastmod_that_is_a_day_long_past_is_believed(small):
    small.lastmods = dict.fromkeys(small.listed, "2020-01-01")
    small.open(small.sitemap_file())
    small.quiet_run()
    assert small.asked() == set()


def test_a_new_feed_item_with_a_shared_guid_changes_no_other(local, serve, parsing_here):
    server = serve({"/feed.xml": feed("1a", "1b")})
    local.run(feed_recipe(server))
    server.pages["/feed.xml"] = feed("1c", "1a", "1b")
    local.run()
    assert [(change["_change"], change["title"]) for change in local.changes()] == [("new", "c")]


def test_several_missed_deliveries_are_made_up_once(small, tmp_path):
    outbox = Outbox(tmp_path)
    small.open(small.file(deliver=outbox.delivery))
    outbox.block()
    missed = {}
    for run in (2, 3):
        missed[run] = small.reprice([run])
        assert small.run().verdict == "bad"
    outbox.unblock()
    small.run()
    assert {run: outbox.changes(run) for run in missed} == missed
    for path in outbox.files.iterdir():
        path.unlink()
    small.run()
    assert [path.name for path in outbox.files.iterdir()] == ["000005-changes.jsonl"]


@pytest.mark.long
def test_an_item_returns_though_an_edit_voids_the_walk_that_found_it(small):
    target = {"age": "never", "gone_after": 1}
    small.pager = "next"
    small.open(small.file(target))
    small.listed.remove(3)
    small.run()
    small.listed.insert(2, 3)
    kill_at_the_fourth_list_page(small, small.file(target))
    small.theme = REDESIGN
    small.run(small.file(target | {"fields": MENDED}))
    small.run()
    assert small.exported_prices() == small.prices
