"""Other tests trust the shops' locators and truth, so the two must agree."""

import lxml.html
import pytest
import requests

from tests.support.shops import SKINS, Shop


@pytest.fixture(params=SKINS)
def shop(request):
    with Shop(request.param) as shop:
        yield shop


def texts(tree, locator):
    return [" ".join(each.text_content().split()).removesuffix(" USD") for each in tree.cssselect(locator)]


def listed(shop):
    skin, url = shop.skin, shop.listing_url()
    while url:
        tree = lxml.html.fromstring(requests.get(url).text)
        tree.make_links_absolute(url)
        for row in tree.cssselect(skin.row):
            (title,), (price,) = texts(row, skin.title), texts(row, skin.price)
            (link,), (_,) = row.cssselect(skin.link), row.cssselect(skin.image)
            badge = next(iter(texts(row, skin.badge)), None)
            yield {"title": title, "price_text": price, "url": link.get("href"), "badge": badge}
        url = next((link.get("href") for link in tree.cssselect(skin.next)), None)


def test_the_listing_shows_the_truth_after_edits(shop):
    shop.product("oak-chair").put_on_sale(99.5)
    shop.add("Maple rocker", at=3)
    shop.remove("jute-rug")
    shop.products.reverse()
    assert list(listed(shop)) == shop.truth("title", "price_text", "url", "badge")
    assert len(shop.products) == 30


@pytest.mark.parametrize("slug", ["brass-desk-lamp", "oak-chair", "marble-side-table"])
def test_a_product_page_shows_the_truth(shop, slug):
    skin, product = shop.skin, shop.product(slug)
    truth = shop.truth()[shop.products.index(product)]
    tree = lxml.html.fromstring(shop.html(truth["url"]))
    assert texts(tree, skin.detail_title) == [product.title]
    assert texts(tree, skin.detail_price) == [truth["price_text"]]
    assert texts(tree, skin.sku)[0].removeprefix("SKU:") == product.sku
    assert texts(tree, skin.description) == [truth["description"]]
    assert texts(tree, skin.weight) == [product.weight]
    assert len(tree.cssselect(f"{skin.opener}, {skin.detail_image}, {skin.cookie_dialog}")) == 3
