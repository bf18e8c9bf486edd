"""The `amount` step, through a site file."""

import pytest

from tests.support.sites import parse

SITE = """
targets:
  item:
    fields:
      name: h1
      paid: {css: .price, amount: paid, type: number}
      former: {css: .price, amount: former, type: number}
"""


@pytest.mark.parametrize(
    ("tag", "paid", "former"),
    [
        ("$20.00", 20, None),
        ("<del>$30</del> <ins>$20</ins>", 20, 30),
        ("Was $30 Now $20", 20, 30),
        ("$19<sup>99</sup>", 19.99, None),
        ("£1.5m", 1_500_000, None),
        ("<s>$1.4M</s> $1.2M", 1_200_000, 1_400_000),
        ("$120k", 120_000, None),
        ("<b>358</b>万", 3_580_000, None),
        ("$20 each", 20, None),
        ("-$5.00", -5, None),
        ("Lamp - $5.00", 5, None),
        ("($5.00)", None, None),
        ("$0.00", 0, None),
        ("Free", 0, None),
        ("<i>Price</i> <b>Free*</b>", 0, None),
        ("<i>Price</i> <b>$0</b>", 0, None),
        ("Free shipping", None, None),
        ("Sold out", None, None),
        ("<b>Sold out</b><br>Free shipping on orders $75+", None, None),
        ("<s>$30</s> <b class=special-price>$20</b><b class=sale-price><br>Sale: $15</b>", 15, 30),
    ],
)
def test_an_amount_keeps_its_magnitude_and_sign(tag, paid, former):
    [item] = parse(SITE, f"<html lang=en><h1>Lamp</h1><p class=price>{tag}</p>").items
    assert (item.fields["paid"], item.fields["former"]) == (paid, former)
