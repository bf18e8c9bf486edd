"""Answers that are asked for once more, before or after they are believed."""

import pytest

from tests.end_to_end.trust.shop import FIELDS, ITAGS, NO_PRICE, THEME, blames, item, sku, spellings
from tests.support.server import Reply, page

MENU = "<nav>" + "".join(f"<a href=/catalog?from={n}>Shelf</a>" for n in range(6)) + "</nav>"
WHOLE = f"<html>{MENU}{THEME}<p class=about>A sturdy thing, made to last.</p></html>"
STOPGAP = "<html><title>Maintenance</title><h1>Back soon</h1><p class=about>Try later.</p></html>"
LOOSE = {"key": None, "fields": {"sku": "h1", "about": ".about"}}  # any page fills these


def loose_file(shop, **product):
    sitemaps = [f"{shop.server.url}/sitemap.xml"]
    return shop.file(LOOSE | product, seeds=None, sitemaps=sitemaps, allow=["/item/"])


def spider(shop, price=".price"):
    """Its lists answer 304 unless they have changed, so nothing links to a page a second time."""
    plain = shop.list_page

    def answer(hit):
        tag = f'"{sum(shop.prices.values())}"'
        if hit.headers.get("If-None-Match") == tag:
            return Reply("", 304)
        return Reply(plain(1), headers={"ETag": tag})

    shop.per_page = 100
    shop.server.pages["/catalog"] = answer
    script = f"""
        from gossamer.spider import BaseHandler, config


        class Shop(BaseHandler):
            crawl_config = {{"delay": 0}}

            def on_start(self):
                self.crawl("{shop.server.url}/catalog", callback=self.catalog)

            @config(age=0.001)
            def catalog(self, response):
                for card in response.doc("li").items():
                    self.crawl(card("a").attr.href, callback=self.product, itag=card("b").text())

            def product(self, response):
                sku, price = response.doc(".sku").text(), response.doc("{price}").text()
                return {{"url": response.url, "sku": sku, "price": price}}
    """
    return script, "shop.py"


def news(*products):
    return [("new", sku(n), None) for n in products]


# New pages


@spellings(
    "answer", {"a stopgap": STOPGAP, "half of it": f"<html>{MENU}<h1>Product</h1><p class=about>A stur"}
)
def test_a_new_page_unlike_the_sites_others_waits_though_it_fills_every_field(shop, answer):
    shop.theme = WHOLE
    shop.open(loose_file(shop))
    [new] = shop.add(1)
    shop.fail([new], answer)
    shop.quiet_run()
    assert shop.quiet_run(mode="retry").verdict == "ok"  # which is too soon to count as a second look
    shop.server.pages.clear()
    shop.run()
    assert shop.told() == [("new", f"Product {new}", None)]
    assert not shop.crawler.status().failures


def test_a_new_page_that_is_as_plain_as_the_sites_others_appears_at_once(small):
    small.open(loose_file(small))
    [new] = small.add(1)
    small.run()
    assert small.told() == [("new", f"Product {new}", None)]


def test_a_new_page_that_is_unlike_the_others_twice_is_believed(small):
    small.theme = WHOLE
    small.open(loose_file(small))
    [new] = small.add(1)
    small.themes[new] = THEME
    small.quiet_run()
    small.run()
    assert small.told() == [("new", f"Product {new}", None)]


def test_a_known_page_that_loses_its_menu_and_its_name_is_an_error_page(small):
    small.theme = WHOLE
    small.open(loose_file(small))
    small.reprice([3])
    small.fail([3], STOPGAP)
    assert small.quiet_run().outcomes["soft_error"] == 1


def test_a_stopgap_in_place_of_a_feed_is_no_item_and_the_feed_no_error(small):
    feed = Reply("<rss><channel><title>News</title></channel></rss>", type="application/rss+xml")
    small.theme, small.server.pages["/item/feed"] = WHOLE, feed
    seeds = [small.url(n) for n in ("feed", *range(1, 9))]
    small.run(small.file(seeds=seeds, follow=[], targets=None))
    small.server.pages["/item/feed"] = STOPGAP
    small.quiet_run()
    small.server.pages["/item/feed"] = feed
    assert "soft_error" not in small.quiet_run().outcomes


def test_a_stopgap_after_a_storm_of_404s_removes_nothing(small):
    small.theme = WHOLE
    small.open()
    small.fail(small.listed, Reply(status=404))
    assert small.quiet_run().verdict == "bad"
    small.server.pages.clear()
    small.fail([1, 2], STOPGAP)
    small.quiet_run()
    small.server.pages.clear()
    assert small.quiet_run().verdict == "ok"


@spellings("answer", {"500": Reply(status=500), "404": Reply(status=404), "a stopgap": STOPGAP})
@pytest.mark.parametrize("runs", [1, 3])
def test_an_entry_that_fails_and_then_rolls_off_its_feed_still_arrives(shop, answer, runs):
    shop.theme = WHOLE
    shop.open(loose_file(shop, keep=True))
    [new] = shop.add(1)
    shop.fail([new], answer)
    shop.quiet_run()
    shop.listed.remove(new)
    shop.fail([new])
    for _ in range(runs - 1):
        assert shop.quiet_run().verdict == "ok"
    shop.server.pages.clear()
    shop.run()
    assert shop.told() == [("new", f"Product {new}", None)]
    shop.quiet_run()
    assert not shop.asked()


def test_an_entry_that_loses_a_value_and_then_rolls_off_gets_it_back(shop):
    shop.open(loose_file(shop, keep=True, fields=FIELDS))
    shop.reprice([3])
    shop.themes[3] = NO_PRICE
    shop.run()
    assert not shop.crawler.status().failures
    shop.listed.remove(3)
    shop.mend()
    shop.run()
    assert shop.exported_prices() == shop.prices


def test_an_entry_that_has_rolled_off_is_given_up_after_a_week(small, wait):
    small.open(loose_file(small, keep=True))
    [new] = small.add(1)
    small.fail([new])
    small.run()
    small.listed.remove(new)
    wait(8 * 86400)
    small.run()
    small.run()
    assert not small.asked()


# Spiders


@spellings("end", {"a mended script": {}, "accept": {"accept": True}})
def test_a_spiders_held_new_pages_arrive_though_nothing_links_to_them_again(shop, end):
    shop.run(*spider(shop))
    new = shop.add(5)
    shop.theme = THEME.replace("class=price", "class=cost")
    assert blames(shop.quiet_run(), "result.price")
    assert shop.run(*spider(shop, ".price" if end else ".cost"), **end).verdict == "ok"
    assert shop.told() == news(*new)


def test_a_spider_asks_again_for_a_new_page_that_was_a_stopgap(small):
    small.run(*spider(small))
    [new] = small.add(1)
    small.fail([new], page("Back soon"))
    small.quiet_run()
    del small.server.pages[item(new)]
    small.run()
    assert (small.told(), small.asked()) == (news(new), {new})


def test_a_spiders_evidence_adds_up_over_runs_of_one_new_page(small):
    def verdict(theme):
        small.theme = theme
        small.add(1)
        return small.run().verdict

    small.run(*spider(small))
    assert [verdict(theme) for theme in (NO_PRICE, NO_PRICE, THEME)] == ["ok"] * 3
    assert [verdict(NO_PRICE) for _ in range(3)] == ["ok", "ok", "bad"]


@spellings("answer", {"a stopgap": page("Back soon"), "no price": NO_PRICE.format(title="", sku=sku(3))})
def test_a_spiders_known_page_that_falters_under_its_new_itag_is_asked_again(shop, answer):
    shop.run(*spider(shop))
    shop.reprice([3])
    shop.fail([3], answer)
    shop.run()
    assert sku(3) in [row["sku"] for row in shop.crawler.items()]
    del shop.server.pages[item(3)]
    shop.run()
    assert [row["price"] for row in shop.crawler.items() if row["sku"] == sku(3)] == ["$102"]
    shop.quiet_run()
    assert not shop.asked()


def test_witnesses_tell_a_spiders_sell_outs_from_a_fault(shop):
    shop.run(*spider(shop))
    shop.reprice([1, 2, 3])
    shop.themes = dict.fromkeys([1, 2, 3], NO_PRICE)
    assert (shop.run().verdict, len(shop.told())) == ("ok", 3)
    assert not shop.crawler.status().failures
    shop.reprice([4, 5, 6])
    shop.theme = NO_PRICE
    assert blames(shop.quiet_run(), "result.price")


def test_two_held_pages_that_recover_with_one_price_are_no_collapse(small):
    small.listed = [1, 2, 3]  # so that there is no witness
    small.run(*spider(small))
    small.prices |= {1: 77, 2: 77, 3: 50}
    small.theme = NO_PRICE
    assert blames(small.quiet_run(), "result.price")
    small.theme = THEME
    assert (small.run().verdict, len(small.told())) == ("ok", 3)


# Known pages behind an itag


@pytest.mark.parametrize("behind", ["an itag", "lastmod"])
@pytest.mark.parametrize("advert", ["", "<aside>Another advert</aside>"])
def test_a_page_that_is_behind_its_listing_is_asked_once_more(shop, behind, advert):
    shop.open(shop.sitemap_file() if behind == "lastmod" else shop.file(follow=ITAGS))
    shop.fail([3], shop.product_page(3) + advert)
    expected = shop.reprice([3])
    shop.quiet_run()
    shop.mend()
    shop.run()
    assert (shop.told(), shop.asked()) == (expected, {3})


def test_a_page_that_a_cut_sitemap_left_with_two_lastmods_can_still_lag(small):
    small.open(small.sitemap_file())
    small.reprice([3])
    whole = small.sitemap().body
    small.server.pages["/sitemap.xml"] = Reply(whole[: len(whole) // 2], type="application/xml")
    small.run()
    small.mend()
    small.fail([3], small.product_page(3))
    expected = small.reprice([3])
    small.lastmods[3] = "2022-01-01T10:00:00Z"
    small.quiet_run()
    small.mend()
    small.run()
    assert small.told() == expected


def test_a_page_that_stays_the_same_under_its_new_itag_is_then_left_alone(small):
    small.open(small.sitemap_file())
    small.lastmods[3] = "2022-01-01T10:00:00Z"
    asked = []
    for _ in range(3):
        small.quiet_run()
        asked.append(small.asked())
    assert asked == [{3}, {3}, set()]


def test_an_item_whose_page_showed_another_comes_back(shop):
    shop.open(shop.sitemap_file())
    shop.reprice([3])
    shop.fail([3], shop.product_page(1))
    shop.run()
    shop.mend()
    shop.run()
    assert shop.exported_prices() == shop.prices


def test_an_unguarded_value_that_was_lost_comes_back(small):
    small.themes = dict.fromkeys(range(1, 9), THEME + "<p class=tag>Sale</p>")
    small.open(small.file({"fields": FIELDS | {"tag": ".tag"}}, follow=ITAGS))
    small.reprice([3])
    small.themes[3] = THEME
    small.run()
    small.themes[3] = small.themes[1]
    small.run()
    assert small.told() == [("changed", sku(3), {"tag": None})]


@spellings("kind", {"a page": "file", "rows": "rows_file"})
def test_a_key_that_one_page_loses_once_makes_no_change(shop, kind):
    shop.open(getattr(shop, kind)())
    shop.themes[3] = THEME.replace("class=sku", "")
    shop.server.pages["/catalog/2"] = shop.list_page(2).replace("<i>", "<u>").replace("</i>", "</u>")
    shop.quiet_run()
    shop.recovers_quietly()


def test_a_key_that_one_page_has_lost_for_good_is_believed_the_second_time(small):
    small.open()
    small.themes[3] = THEME.replace("class=sku", "")
    small.quiet_run()
    small.quiet_run(mode="retry")
    small.run()
    assert small.told() == [("gone", sku(3), "left_page"), ("new", None, None)]
