"""One product's price tag: the amount that is paid, and the former one that a sale has struck out."""

import re
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from gossamer.extract.auto import product_words as words
from gossamer.extract.auto.product_amounts import Amount, amounts_in
from gossamer.extract.auto.product_layout import JOIN, Layout, PartLayout
from gossamer.extract.auto.product_price import beside, company, paid_among, regular_among
from gossamer.extract.auto.product_roles import CURRENT, EXTRA, PRICE, STRUCK, UNSEEN, UNTAXED, USUAL
from gossamer.extract.html.tree import Element
from gossamer.extract.types.money import read_money

_LABEL_CHARACTERS = 24  # on an amount's line; more make it a part of a sentence
_CARD_NODES = 150
_FIGURES = re.compile(r"[\d.,'\s]+")
_SIGN = re.compile(rf"(?:^|:)\s*([-−]){JOIN}?$")  # not the dash of a range, or one after a name
_ZERO = re.compile(r"\S*0\S*(?: \S{1,3}$)?")
_SPLIT_CENTS = re.compile(rf"(?<=\d)[ {JOIN}](?=\d\d(?!\d))")


class Shown(NamedTuple):
    text: str
    value: float
    element: Element  # the smallest that holds it
    is_struck: bool = False  # or is called the usual price


class PriceTag(NamedTuple):
    paid: Shown | None = None
    former: Shown | None = None
    is_guessed: bool = False  # nothing in the markup says which is which


def price_tag(element: Element, language: str = "") -> PriceTag:
    """The prices in an element. If it is only a former price, the one that is paid is beside it."""
    layout, amounts = _read(element, language)
    if not amounts:
        return _free(element, layout, language)
    if layout.boxes[0].roles & USUAL or all(amount.roles & STRUCK for amount in amounts):
        own = {amount.value for amount in amounts}
        for above in takewhile(_is_small, islice(element.iterancestors(), 2)):
            tag = _chosen(*_read(above, language))
            if tag.former and tag.former.value in own:
                return tag
    return _chosen(layout, amounts)


def amounts_and_words(element: Element, language: str = "") -> tuple[list[float], list[str]]:
    """All its amounts, and what it says before, between and after them."""
    layout, amounts = _read(element, language)
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(layout.text)]
    pieces = [layout.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [amount.value for amount in amounts], [words.plain(piece) for piece in pieces]


def _free(element: Element, layout: Layout, language: str) -> PriceTag:
    """Elsewhere on a page, `$0.00` is an empty basket's."""
    text = " ".join(layout.text.replace(JOIN, " ").split())
    if len(text) > _LABEL_CHARACTERS:
        return PriceTag()
    said = words.NOW.sub("", words.plain(text.partition(" ")[0])) + " " + text.partition(" ")[2]
    if words.FREE.fullmatch(words.plain(said).strip(" :*!")):
        return PriceTag(Shown("0", 0, element))
    with suppress(ValueError):
        if (zero := _ZERO.search(text)) and read_money(text, language)[0] == 0:
            return PriceTag(Shown(zero[0], 0, element))
    return PriceTag()


def _is_small(element: Element) -> bool:
    return next(islice(element.node.descendants, _CARD_NODES, None), None) is None


def _read(element: Element, language: str) -> tuple[Layout, list[Amount]]:
    layout = PartLayout(element.node)
    # Where there are only figures, as in a column of prices, they need no currency.
    bare: set[float] = set()
    for figure in layout.text.split() if _FIGURES.fullmatch(layout.text) else ():
        with suppress(ValueError):
            bare.add(read_money(figure, language)[0])
    return layout, amounts_in(layout, language, bare)


def _chosen(layout: Layout, amounts: list[Amount]) -> PriceTag:
    amounts = [one for one in amounts if not one.roles & UNSEEN and _stands_alone(one, layout)]
    standing = [one for one in amounts if not one.roles & STRUCK]
    # A rent, or a price by the metre, is the price where there is no other.
    able = [one for one in standing if not one.roles & EXTRA] or [
        one for one in standing if words.PER_UNIT.match(words.plain(layout.after(one.end)))
    ]
    if not able:
        return PriceTag()
    first = max(able, key=lambda one: (bool(one.mark), one.roles & PRICE))
    if first.roles & EXTRA:
        for amount in amounts:
            amount.roles &= ~EXTRA
    paid = paid_among(first, beside(first, amounts), layout)
    others = sorted(beside(paid, amounts), key=lambda one: one.start)
    former = regular_among(paid, others, layout)
    if not former and (twin := next((one for one in others if _are_a_pair(paid, one, layout)), None)):
        paid, former = sorted((paid, twin), key=lambda one: one.value)
        return PriceTag(_shown(paid, layout), _shown(former, layout), is_guessed=True)
    return PriceTag(_shown(paid, layout), _shown(former, layout) if former else None)


def _stands_alone(amount: Amount, layout: Layout) -> bool:
    """Not as in the name `$50 gift card`, or in a sentence about delivery."""
    box = amount.box
    if amount.roles & (PRICE | CURRENT | STRUCK) or box.end - box.start <= amount.end - amount.start + 3:
        return True
    is_in_a_name = any(
        one.parent and one.tag in ("h1", "h2", "h3", "h4", "h5", "a") for one in box.outwards(2)
    )
    return box.parent is None or (not is_in_a_name and company(amount, layout) <= _LABEL_CHARACTERS)


def _are_a_pair(one: Amount, other: Amount, layout: Layout) -> bool:
    """Two prices with nothing between them, of which only a style sheet strikes the higher one out."""
    between = layout.text[min(one.end, other.end) : max(one.start, other.start)]
    if between.strip() or one.mark != other.mark or (one.roles | other.roles) & (EXTRA | UNTAXED | STRUCK):
        return False
    lower, higher = sorted((one, other), key=lambda amount: amount.value)
    if higher.roles & ~lower.roles & (CURRENT | PRICE) or lower.box is higher.box:
        return False
    return 0.2 < lower.value / higher.value < 1


def _shown(amount: Amount, layout: Layout) -> Shown:
    sign = _SIGN.search(layout.before(amount.start, 12))
    text = (sign[1] if sign else "") + layout.text[amount.start : amount.end]
    if layout.text.strip() == f"({text})":  # which may be an accountant's minus
        text = f"({text})"
    point = "," if re.search(r"\d\.\d{3}", text) else "."
    text = " ".join(_SPLIT_CENTS.sub(point, text).replace(JOIN, "").split())
    holders = (box for box in amount.box.outwards(4) if box.start <= amount.start and box.end >= amount.end)
    element = Element(next(holders, amount.box).node)
    return Shown(text, amount.value, element, bool(amount.roles & (STRUCK | USUAL)))
