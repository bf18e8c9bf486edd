"""A row that is left out stays out, and takes no other with it, whatever happens to prices and order."""

import pytest

from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import IndexedPage
from gossamer.learning.records import learn_record_elements, learn_records
from gossamer.sites.yaml_text import as_yaml
from tests.support.shops import SKINS, Shop
from tests.support.sites import parse


def rows_of(records, html):
    """The text of each row that a site file with these records finds."""
    target = {"each": records.each.selector, "fields": {"text": "."}}
    return [item.fields["text"] for item in parse(as_yaml({"targets": {"item": target}}), html).items]


@pytest.mark.parametrize("skin", SKINS)
@pytest.mark.parametrize("part", ["title", "price"])
@pytest.mark.parametrize("place", [0, 2, 3, 6, 11])
def test_a_row_of_a_shop_stays_out(skin, part, place):
    with Shop(skin) as shop:
        for product in shop.products:
            product.promoted = False
        tree = IndexedPage(shop.html(shop.listing_url())).tree
        values = [Element(node) for node in tree.node.select(shop.skin.in_rows(part))]
        records = learn_record_elements(tree, {part: [values[1], values[4]]}, exclude=[values[place]])
        left_out = shop.products[place]
        for _ in range(2):
            rows = [row for n in (1, 2, 3) for row in rows_of(records, shop.html(shop.listing_url(n)))]
            assert len(rows) == 29
            assert not any(left_out.title in row for row in rows)
            for product in shop.products:
                product.end_sale() if product.was else product.put_on_sale(round(product.price) - 5)
            shop.products.reverse()


NAMES = ["Brass lamp", "Oak chair", "Clay jug", "Clay jug, large", "Elm stool"]


@pytest.mark.parametrize(
    "row",
    [
        "<li><a href='/p/{n}?pos={place}'>{name}</a> <b>${price}</b></li>",
        "<li><a href='/view?id={n}'>{name}</a> <b>${price}</b></li>",
        "<li><span>{name}</span> <b>${price}</b></li>",
        "<li><a href='/p/\"{n}\"'>{name}</a> <b>${price}</b></li>",
        "<a class=card href=/p/{n}><span>{name}</span> <b>${price}</b></a>",
        "<li>{name}: ${price}</li>",
    ],
)
def test_a_row_is_known_by_its_link_or_name(row):
    def page(order, base):
        rows = (row.format(n=n, place=place, name=NAMES[n], price=base + n) for place, n in enumerate(order))
        return f"<ul>{''.join(rows)}</ul>"

    typed = {"price": ["$10", "$11"]} if "<b>" in row else {"line": ["Brass lamp: $10", "Oak chair: $11"]}
    records = learn_records(page(range(5), 10), typed, exclude=["$12"])
    later = rows_of(records, page([4, 3, 0, 1, 2], 20))
    assert [text.split("$")[0].strip(": ") for text in later] == [NAMES[n] for n in (4, 3, 0, 1)]


def test_two_rows_with_one_state_leave_out_all_that_have_it():
    states = ["", "", "sold-out", "", "sold-out", "sold-out"]
    html = "".join(f"<li class='card {s}'><a href=/p/{n}>Lamp {n}</a></li>" for n, s in enumerate(states))
    examples = {"title": ["Lamp 0", "Lamp 1"]}
    assert len(rows_of(learn_records(html, examples, exclude=["Lamp 2"]), html)) == 5
    assert len(rows_of(learn_records(html, examples, exclude=["Lamp 2", "Lamp 4"]), html)) == 3
