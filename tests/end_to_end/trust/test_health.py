"""A site's state is that of its last full run, and its verdict says all that is wrong."""

import re

import pytest

from gossamer.cli.summaries import site_details, summary
from tests.end_to_end.trust.shop import ITAGS, NO_PRICE, blames, item
from tests.support.server import Reply

COMMAND = re.compile(r"`(gossamer )?(crawl|retry|reparse|why|status|parse)\b")


def spider(shop, settings="", attributes="", age=0.001):
    return (
        f"""
        from gossamer.spider import BaseHandler, config


        class Shop(BaseHandler):
            crawl_config = {{"delay": 0, {settings}}}
            {attributes}

            def on_start(self):
                self.crawl("{shop.server.url}/catalog", callback=self.catalog)

            @config(age=0.001)
            def catalog(self, response):
                for link in response.doc("nav a").items():
                    self.crawl(link.attr.href, callback=self.catalog)
                for link in response.doc("li a").items():
                    self.crawl(link.attr.href, callback=self.product, age={age})

            def product(self, response):
                return {{"sku": response.doc(".sku").text(), "price": response.doc(".price").text()}}
        """,
        "site.py",
    )


def later_run(shop, wait):
    wait(7200)
    shop.crawler.beat()
    report = shop.crawler.status().runs[0]
    assert report.mode == "later"
    return report


def with_a_later_page(shop, **keys):
    seeds = [f"{shop.server.url}/catalog", {"url": shop.url(99), "exetime": "1h"}]
    return shop.file(seeds=seeds, schedule=None, **keys)


# Other kinds of run


def test_a_retry_of_no_pages_leaves_a_site_bad(shop):
    bad = shop.run(shop.file(expect={"min_items": 500}))
    report = shop.quiet_run(mode="retry")
    assert (bad.verdict, shop.asked()) == ("bad", set())
    assert blames(report, "at least 500")
    assert shop.crawler.status().runs[0].verdict == "bad"


def test_a_retry_leaves_a_run_that_was_cut_short_partial(small):
    assert small.run(small.file(max_pages=8)).verdict == "partial"
    assert small.run(mode="retry").verdict == "partial"


def test_a_site_is_bad_until_retries_have_mended_enough(small):
    small.open()
    small.fail(range(1, 13))
    assert small.quiet_run().verdict == "bad"
    del small.server.pages[item(1)]
    assert small.quiet_run(mode="retry").verdict == "bad"
    small.mend()
    small.fail([2])
    assert small.quiet_run(mode="retry").verdict == "ok"


def test_a_retry_that_mends_one_fault_leaves_the_other(small):
    small.open()
    small.fail(range(1, 13))
    assert len(small.run(small.file(expect={"min_items": 500})).reasons) == 2
    small.mend()
    report = small.run(mode="retry")
    assert (blames(report, "at least 500"), len(report.reasons)) == (True, 1)


def test_a_retry_ends_a_hold_only_when_the_pages_read_well(small):
    small.open()
    small.theme = NO_PRICE
    small.quiet_run()
    assert blames(small.quiet_run(mode="retry"), "product.price")
    small.mend()
    assert small.quiet_run(mode="retry").verdict == "ok"


def test_a_retry_does_not_publish_a_broken_field(small, written):
    small.open()
    small.fail(range(1, 13))
    small.quiet_run()
    small.mend()
    small.theme = NO_PRICE
    assert small.quiet_run(mode="retry").verdict == "bad"
    assert None not in written("price")


def test_a_reparse_does_not_mend_an_outage(small):
    small.open()
    small.fail(range(1, 13))
    small.quiet_run()
    assert blames(small.quiet_run(mode="reparse"), "server_error")


@pytest.mark.parametrize("mode", ["retry", "reparse"])
@pytest.mark.parametrize("status", [404, 500])
def test_meeting_a_known_bad_page_again_leaves_a_site_ok(small, mode, status):
    small.open()
    small.fail([1], Reply(status=status))
    assert small.run().verdict == "ok"
    assert small.quiet_run(mode=mode).verdict == "ok"


def test_a_later_run_leaves_a_site_bad(small, wait):
    small.prices[99] = 5
    assert small.run(with_a_later_page(small, expect={"min_items": 500})).verdict == "bad"
    assert blames(later_run(small, wait), "at least 500")


def test_a_later_run_that_meets_a_404_leaves_a_site_ok(small, wait):
    small.open(with_a_later_page(small))
    assert later_run(small, wait).verdict == "ok"
    assert 99 in small.asked()


# Verdicts


def test_a_verdict_lists_every_fault_and_what_to_run(small):
    small.open()
    small.fail(range(1, 9))
    small.theme = "<h1>{title}</h1>"
    report = small.run(small.file(expect={"min_items": 500}))
    for fault in ("server_error", "product.price", "product.sku", "at least 500"):
        assert blames(report, fault), report.reasons
    assert [reason for reason in report.reasons if not COMMAND.search(reason)] == []


def test_a_drop_in_items_is_listed_beside_errors(small):
    small.open()
    small.listed = small.listed[:8]
    small.prices = {n: small.prices[n] for n in small.listed}
    small.fail(range(1, 7))
    report = small.run()
    assert blames(report, "server_error")
    assert blames(report, "product fell")
    assert [reason for reason in report.reasons if not COMMAND.search(reason)] == []


def test_a_partial_verdict_says_what_to_run(small):
    small.server.pages["/catalog/5"] = Reply(status=500)
    report = small.run(small.file())
    assert report.verdict == "partial"
    assert [bool(COMMAND.search(reason)) for reason in report.reasons] == [True]


# Spiders


def test_a_spiders_field_that_becomes_empty_text_is_held(small, written):
    small.run(*spider(small))
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "result.price")
    small.recovers_quietly()
    assert "" not in written("price")


def test_a_spider_is_judged_on_the_results_that_a_run_produced(small):
    small.run(*spider(small, age=None))
    assert small.quiet_run().verdict == "ok"
    small.add(5)
    small.theme = NO_PRICE
    assert blames(small.run(), "result.price")


def test_empty_text_does_not_meet_a_spiders_expectation(small):
    small.themes = dict.fromkeys(range(1, 6), NO_PRICE)
    assert blames(small.run(*spider(small, '"expect": {"filled": {"result.price": "90%"}}')), "result.price")


# Errors that wait, and `why`


@pytest.mark.parametrize("site", ["a long wait", "cut short", "a spider"])
def test_an_error_still_waiting_for_its_retry_is_shown(small, site):
    small.fail([1])
    files = {
        "a long wait": [small.file(retries=3, retry_delays=["1h"])],
        "cut short": [small.file(retries=9, retry_delays=["1s"], max_pages=20)],
        "a spider": spider(small, attributes="retry_delay = 3600", age=None),
    }
    report = small.run(*files[site])
    assert 1 in small.asked()
    status, why = small.crawler.status(), small.crawler.why(small.url(1))
    assert "server_error" in summary(report, status.failures)
    assert "server_error" in site_details(status)
    assert re.search("server_error|HTTP 500", " ".join([why.state, why.summary, *why.details]))


@pytest.mark.parametrize("planned", [False, True])
def test_an_error_that_a_cut_run_left_waiting_outlasts_a_reparse(shop, planned):
    file = shop.file(retries=9, retry_delays=["1s"], max_pages=shop.size + 5)
    shop.open(file if planned else shop.file())
    expected = shop.reprice([1])
    shop.fail([1])
    assert shop.run(file).verdict == "partial"
    assert "failed in run 2, as server_error" in shop.crawler.why(shop.url(1)).summary
    shop.mend()
    shop.run(mode="reparse")
    shop.run(mode="retry")
    assert shop.told() == expected


@pytest.mark.parametrize("mode", ["retry", "reparse"])
def test_why_gives_the_last_full_runs_truth_after_another_kind_of_run(small, mode):
    def states():
        return {n: small.crawler.why(small.url(n)).state for n in (1, 2, 3, 4, 6, 77)}

    small.open(small.file(follow=ITAGS))
    small.listed.remove(1)
    small.run()
    small.fail([2])
    small.fail([3], Reply(status=404))
    small.reprice([2, 3, 4])
    small.run()
    truth = {1: "not_seen", 2: "server_error", 3: "not_found", 4: "ok", 6: "fresh", 77: "not_seen"}
    assert states() == truth
    small.run(mode=mode)
    assert states() == truth


def test_why_tells_of_a_page_that_a_retry_mended(small):
    small.open()
    small.fail([1])
    small.run()
    small.mend()
    small.run(mode="retry")
    assert small.crawler.why(small.url(1)).state in ("ok", "unchanged")
