import pytest

from gossamer.extract.html.tree import html_tree
from gossamer.learning.suggestions import suggest
from tests.support.shops import SKINS, Shop


def picked(html, css):
    tree = html_tree(html)
    return [type(tree)(node) for node in tree.node.select(css)]


@pytest.mark.parametrize("skin", SKINS)
def test_a_shops_values_are_named_for_what_they_are(skin):
    with Shop(skin) as shop:
        listing, detail = shop.html(shop.listing_url()), shop.html(shop.product_url("oak-chair"))
    skin = shop.skin
    in_rows = {
        part: suggest(picked(listing, skin.in_rows(part))) for part in ("title", "price", "was", "image")
    }
    assert in_rows == {
        "title": ("title", "text"),
        "price": ("price", "number"),
        "was": ("regular_price", "number"),
        "image": ("image", "url"),
    }
    parts = (skin.detail_title, skin.detail_price, skin.sku, skin.description, skin.weight)
    names = [suggest(picked(detail, part)[:1]).name for part in parts]
    assert names == ["title", "price", "sku", "description", "weight"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a x class="text-decoration-none text-dark" href="/a">Oak chair</a>', ("title", "text")),
        ('<p x class="text-muted mb-1 fw-bold">Seating</p>', ("text", "text")),
        ('<p x class="css-1x9f3 ProductCard_brandName__a1B2c">Acme</p>', ("name", "text")),
        ('<p x class="mt-2 post-author">Ada</p>', ("author", "text")),
        ('<time x itemprop="datePublished" datetime="2024-03-05">Tuesday</time>', ("date_published", "date")),
        ('<span x class="small">5 March 2024</span>', ("date", "date")),
        ("<p><b>Shipping:</b> <span x>$4.99</span></p>", ("shipping", "number")),
        ("<p><b>Sale price:</b> <span x>4,99 €</span></p>", ("price", "number")),
        ("<dl><dt>Größe</dt><dd x>XL</dd></dl>", ("größe", "text")),
        ("<dl><dt>ISBN</dt><dd x>1234567</dd></dl>", ("isbn", "text")),
        ("<table><tr><th>Team<th>Games won<tr><td>Leeds<td x>12</table>", ("games_won", "number")),
        ("<span x>00123</span>", ("text", "text")),
        ("<h2 x>1984</h2>", ("title", "text")),
        ("<h2 x>What happened in the city on 5 March 2024</h2>", ("title", "text")),
        ('<span x class="text-green-700">In stock</span>', ("availability", "text")),
    ],
)
def test_names_come_from_labels_and_meaning(html, expected):
    assert suggest(picked(html, "[x]")) == expected


def test_a_neighbour_that_differs_in_each_row_is_no_label():
    html = "<li><b>Ada</b><i x>London</i></li><li><b>Grace</b><i x>New York</i></li>"
    assert suggest(picked(html, "[x]")).name == "text"


def test_a_name_in_use_is_numbered():
    links = picked('<a href="/a">A</a>', "a")
    assert suggest(links, attribute="href", taken={"url", "url_2"}) == ("url_3", "url")
