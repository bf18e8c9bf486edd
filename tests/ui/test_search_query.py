"""What a search finds, and what an item is called."""

import pytest
from msgspec import json

from gossamer.ui.item_names import name_field
from gossamer.ui.search_query import Query


def match(typed, value, url="https://shop.example/"):
    query = Query(typed)
    found = query.match({"field": value}, url)
    assert not found or query.may_match(json.encode({"field": value, "url": url}))
    return found


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *((typed, 19.9) for typed in ("19.9", "19.90", "19,90", "$19.90", "19,90 €", "EUR 19.90", "١٩٫٩٠")),
        *((typed, 1299) for typed in ("1,299", "1.299", "1 299,00 zł", "1'299.00", "1.299,-", "1299.0")),
        *(("1299.5", text) for text in ("$1,299.50", "1.299,50 €", "1\u202f299,5")),
        ("1,299", 1.299),
        ("19", 19.0),
        ("-5.50", -5.5),
        ("1.5k", 1500),
        (".5", 0.5),
        ("OAK  chair", "Oak\u00a0chair"),
        ('"oak chair"', ["lamp", "Oak chair"]),
    ],
)
def test_exact(typed, value):
    assert match(typed, value) == "exact"


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("oak 19,90 €", ["Oak chair", 19.9]),
        ("19,90", "now only $19.90!"),
        ("19.9", 219.95),
        ("size 12 100", "size 100 by 12"),
        ('lamp "solid oak"', "A solid\noak lamp"),
        ("“solid oak”", "A solid oak lamp"),
        ('12" lamp', 'Lamp, 12"'),
        ('"oak', 'the "oak'),
    ],
)
def test_partial(typed, value):
    assert match(typed, value) == "partial"


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *(("19.90", value) for value in (219.9, 19.95, 19, "$219,90", "19.9.2027", True)),
        ("1299", 1.299),
        ("007", 7),
        ("1.00", True),
        ('"solid oak"', "oak, solid"),
        ('"solid oak"', ["solid", "oak"]),
        ("field", "its name is not a value"),
    ],
)
def test_not_found(typed, value):
    assert match(typed, value) is None


def test_a_url_is_found_as_it_is_shown():
    assert match("STÜHLE", 1, "https://shop.example/st%C3%BChle") == "partial"
    assert match("https://münchen.example/", 1, "https://xn--mnchen-3ya.example/") == "exact"


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"price": 5, "brand_name": "Acme", "Title": "Lamp"}, "Title"),
        ({"stock": "In stock", "book_name": "Emma"}, "book_name"),
        ({"image": "https://a.example/b", "sku": "LMP-7", "cost": "$5.00", "what": "Oak lamp"}, "what"),
        ({"title": None, "price": 5, "sku": "LMP-7"}, "sku"),
        ({"sku": "/shop/2.html", "text": "A long story. " * 20}, "text"),
        ({"price": 5}, None),
    ],
)
def test_an_items_name(fields, name):
    assert name_field(fields, "books", key=("sku",)) == name
