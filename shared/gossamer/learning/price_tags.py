"""A price is learned as its whole tag, since a sale changes all the markup within that."""

import re
from html import escape

from gossamer.extract.auto.price_tag import price_tag, words_beside_amounts
from gossamer.extract.html.tree import Element, html_fragment
from gossamer.learning.indexed_page import language_of, lineage


def is_money(text: str, language: str = "") -> bool:
    """Whether it is one amount with a currency, and at most a word or two."""
    if len(text) > 48 or not re.search(r"[^\d.,'\s]", text):
        return False
    around = words_beside_amounts(html_fragment(escape(text)), language)
    return around is not None and len(around) == 2 and bool(re.fullmatch(r"\D{0,12}", "".join(around)))


def is_former_price(element: Element) -> bool:
    own = lineage(element)
    for above in own[1:5]:
        if len(above.text_content()) < 2000 and (former := price_tag(above, language_of(element)).former):
            return former.element in own or element in lineage(former.element)
    return False
