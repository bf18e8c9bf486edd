"""A price is learned as its whole tag, since a sale changes all the markup within that."""

import re
from collections.abc import Collection, Iterator
from html import escape
from itertools import takewhile

from gossamer.extract.auto import product_words as words
from gossamer.extract.auto.price_tag import PriceTag, amounts_and_words, price_tag
from gossamer.extract.auto.product_roles import PRICE, roles_named
from gossamer.extract.html.text import BLOCKS, visible_text
from gossamer.extract.html.tree import Element, html_fragment
from gossamer.learning.indexed_page import language_of, lineage
from gossamer.learning.occurrences import HEADINGS, Meaning, Occurrence

_TAG_CHARACTERS, _CARD_CHARACTERS = 160, 700
_LEVELS = 7
_MOST_AMOUNTS = 3  # the price, the former one, and what is saved
_CELLS = frozenset({"td", "th", "dd"})
_LABELS = (words.NOW, words.FORMER, words.USUAL)
_NOTES = (words.PER_UNIT, words.WITH_TAX, words.WITHOUT_TAX)
_BEFORE = re.compile(r"\W*(?:from|ab|dès|desde|vanaf|sale|\D{1,24}:)?\W*")
_AFTER = re.compile(r"\W*(?:each|ea|pcm|pw)?\W*")


def is_money(text: str, language: str = "") -> bool:
    """Whether it is one amount with a currency, and no words but those of a price tag."""
    if len(text) > 60 or not re.search(r"\d", text) or not re.search(r"[^\d.,'\s]", text):
        return False
    amounts, around = amounts_and_words(html_fragment(escape(text)), language)
    if len(amounts) != 1:
        return False
    before, after = around
    is_label = _BEFORE.fullmatch(before) or any(label.search(before) for label in _LABELS)
    is_note = _AFTER.fullmatch(after) or any(note.match(after.lstrip("(* ")) for note in _NOTES)
    return bool(is_label and is_note)


def is_former_price(element: Element) -> bool:
    return any(tag.meaning == "former" for tag in tags_around(Occurrence(element)))


def tags_around(place: Occurrence, rows: Collection[Element] = ()) -> list[Occurrence]:
    """The elements that could stand for a picked price, the best first. None, if it is no price."""
    language = language_of(place.element)
    if place.attribute or not (picked := _picked_amount(place, language)):
        return []
    element, value = picked
    read = [(above, price_tag(above, language)) for above in _within_reach(element, rows)]
    meanings = [(above, tag, _meaning_of(value, tag)) for above, tag in read]
    # Only beside the new price may a former one be known for what it is.
    meaning: Meaning = "former" if any(found == "former" for *_, found in meanings[:4]) else "paid"
    tags = {above: tag for above, tag, found in meanings if found == meaning}
    # What else a wide box says may one day be taken for the price: a title's `$5 off`, or a total.
    near = {above: tag for above, tag in tags.items() if _is_only_prices(above, language)}
    whole = [above for above, tag in tags.items() if _holds_its_sale(above, tag, tags, near)]
    named = [above for above in whole if _is_called_price(above) and above in near]
    roomy = [above for above in whole if _has_room_for_a_sale(above, element, place)]
    chosen = [*named[-1:], *(above for above in roomy if not named or above in lineage(named[-1]))][:2]
    return [Occurrence(above, place.cost, meaning=meaning) for above in dict.fromkeys(chosen or whole[-1:])]


def _picked_amount(place: Occurrence, language: str) -> tuple[Element, float] | None:
    """A click may land on a price's sign or cents, or on a sale's whole tag."""
    if place.typed and is_money(place.typed, language):
        return place.element, amounts_and_words(html_fragment(escape(place.typed)), language)[0][0]
    for element in lineage(place.element)[:3]:
        text = visible_text(element)
        if len(text) > _TAG_CHARACTERS:
            return None
        amounts, around = amounts_and_words(element, language)
        parent = element.getparent()
        is_a_piece = parent is not None and len(text) < 12 and _is_rest_of_amount(element, parent, language)
        if is_a_piece:
            continue
        if len(set(amounts)) > 1:
            tag = price_tag(element, language)
            is_whole_tag = not place.typed and not any(one.tag in ("a", "img") for one in element.iter())
            return (element, tag.paid.value) if is_whole_tag and tag.paid and tag.former else None
        is_named = any(map(_is_called_price, lineage(element)[:2]))
        if amounts and (is_money(text, language) or (is_named and len("".join(around)) < 60)):
            return element, amounts[0]
        if len(text) > 3 and not amounts:
            return None
    return None


def _is_rest_of_amount(element: Element, parent: Element, language: str) -> bool:
    """As `99` is in `$19<sup>99</sup>`."""
    whole = visible_text(parent)
    if element.tag in BLOCKS or whole == visible_text(element) or len(whole) > 16:
        return False
    amounts, around = amounts_and_words(parent, language)
    return len(amounts) == 1 and not any(around)


def _within_reach(element: Element, rows: Collection[Element]) -> Iterator[Element]:
    """Up to its row or cell, while that is no larger than a card."""
    for above in takewhile(lambda above: above.tag != "html", lineage(element)[:_LEVELS]):
        if above is not element and len(visible_text(above)) > _CARD_CHARACTERS:
            return
        yield above
        if above in rows or above.tag in _CELLS:
            return


def _meaning_of(value: float, tag: PriceTag) -> Meaning | None:
    if tag.paid and tag.paid.value == value:
        return "paid"
    return "former" if tag.former and tag.former.value == value else None


def _is_only_prices(element: Element, language: str) -> bool:
    amounts, around = amounts_and_words(element, language)
    names = (inner for inner in element.iterdescendants("a", *HEADINGS) if len(visible_text(inner)) > 12)
    has_a_name = any(not is_money(visible_text(name), language) for name in names)
    return len(set(amounts)) <= _MOST_AMOUNTS and len("".join(around)) < _TAG_CHARACTERS and not has_a_name


def _holds_its_sale(
    element: Element, own: PriceTag, tags: dict[Element, PriceTag], tight: Collection[Element]
) -> bool:
    """`.price.new` beside `.price.old` is half a tag, and will go when the sale ends."""
    if own.paid and element not in lineage(own.paid.element):
        return False
    parent, *further = lineage(element)[1:4]
    around = [parent, *(above for above in further if above in tight)]
    return bool(own.former) or not any(tags[above].former for above in around if above in tags)


def _is_called_price(element: Element) -> bool:
    """Plainly so. `regular-price` and `sale-price` come and go."""
    names = [*element.get("class", "").split(), element.get("itemprop", ""), element.get("data-testid", "")]
    return any(roles_named(name) == PRICE for name in names) and len(visible_text(element)) < _TAG_CHARACTERS


def _has_room_for_a_sale(above: Element, element: Element, place: Occurrence) -> bool:
    """A block with only an amount in it is styled for that one, so a sale puts another beside it."""
    if above.tag in _CELLS:
        return True
    has_label = place.typed is not None or not re.match(r"\S{0,4}\s?\d", visible_text(above))
    return above.tag in BLOCKS and (above is not element or has_label or len(above) > 1)
