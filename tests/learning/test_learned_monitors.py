"""The file that `gossamer learn` prints is a right monitor."""

import pytest

from gossamer.errors import UsageError
from gossamer.operations.learn import learn_site
from tests.support.picking import slow_but_for
from tests.support.shops import SKINS, Shop

pytestmark = pytest.mark.long


@pytest.fixture(params=slow_but_for(SKINS, "woocommerce"))
def shop(request):
    with Shop(request.param) as shop:
        yield shop


def crawled(crawler, learned):
    crawler.run(learned.site_file + "delay: 0\n")
    return sorted(crawler.fields(), key=lambda item: item["title"])


def truth(shop, *names):
    return sorted(shop.truth("title", *names), key=lambda item: item["title"])


def changes_after_a_sale(crawler, shop, *slugs):
    for slug in slugs:
        shop.product(slug).put_on_sale(10)
    crawler.run()
    return [(change["_change"], change["title"]) for change in crawler.changes(since=1)]


def test_a_listing_with_a_row_left_out(shop, local):
    examples = ["title=Brass desk lamp", "title=Oak chair", "price=$89.00"]
    learned = learn_site([shop.listing_url()], examples, exclude=["Pine bookcase"])
    assert crawled(local, learned) == [row for row in truth(shop, "price") if row["title"] != "Pine bookcase"]
    assert changes_after_a_sale(local, shop, "elm-bench", "pine-bookcase") == [("changed", "Elm bench")]


def test_a_listing_s_values_join_those_of_its_pages(shop, local):
    pages = [shop.product_url("oak-chair"), shop.product_url("walnut-armchair")]
    examples = ["section=All furniture", "title=Oak chair", "price=$145.00", "sku=SEA-1714", "sku=SEA-1728"]
    learned = learn_site([shop.listing_url()], examples, details=pages)
    assert learned.preview[0]["section"] == "All furniture" and "kind: product" in learned.notes[-1]
    assert crawled(local, learned) == [
        row | {"section": "All furniture"} for row in truth(shop, "price", "sku")
    ]
    assert changes_after_a_sale(local, shop, "elm-bench") == [("changed", "Elm bench")]


def test_two_products_of_one_category_stand_for_all(shop, local):
    pages = [shop.product_url("oak-chair"), shop.product_url("walnut-armchair")]
    assert crawled(local, learn_site(pages, ["title=Oak chair", "title=Walnut armchair"])) == truth(shop)


def test_a_next_page_that_is_not_found_can_be_named(serve, local):
    def page(names, cursor=None):
        more = f"<a href='/all?after={cursor}'><svg></svg></a>" if cursor else ""
        return f"<ul>{''.join(f'<li>{name}' for name in names)}</ul>{more}"

    site = serve({"/all": page(["Ash", "Elm", "Fir"], "fir"), "/all?after=fir": page(["Oak"], "oak")})
    site.pages["/all?after=oak"] = page(["Yew"])
    given = [f"{site.url}/all"], ["title=Ash", "title=Elm"]
    assert learn_site(*given).notes[-1].endswith(f"with --next, perhaps {site.url}/all?after=fir")
    with pytest.raises(UsageError, match="no link to another page"):
        learn_site(*given, next_link="Fir")
    learned = learn_site(*given, next_link="/all?after=fir")
    assert len(crawled(local, learned)) == 5 and "No link" not in " ".join(learned.notes)
