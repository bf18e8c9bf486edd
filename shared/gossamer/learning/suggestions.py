"""A name and a type for a field, from what its values are and what the page calls them."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count
from typing import Literal, NamedTuple

from gossamer.extract.auto.product_words import IN_STOCK, OUT_OF_STOCK, plain
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.extract.types.dates import read_date
from gossamer.learning.indexed_page import language_of, lineage, select, value_of
from gossamer.learning.labels import label_of
from gossamer.learning.occurrences import ADDRESSES
from gossamer.learning.paragraphs import is_prose
from gossamer.learning.price_tags import is_former_price, is_money

ValueType = Literal["text", "number", "date", "url"]

# A class counts only if it has one of these words. No list of the utility classes could be complete.
_CONTENT_WORDS = frozenset(
    """address age artist author availability badge bio brand byline caption category city comment comments
    company condition country date deadline department description director discount duration email excerpt
    genre headline isbn job language level location manufacturer model name owner phone points price
    publisher quantity quote rank rating region review reviews role salary score seller shipping sku status
    stock subtitle summary tag tags teaser title topic vendor venue version views votes year""".split()  # noqa: SIM905
)
_SYNONYMS = {"desc": "description", "heading": "title", "qty": "quantity", "tel": "phone", "stars": "rating"}
_NAMING_ATTRIBUTES = ("itemprop", "data-label", "data-th", "data-field")
_HOOKS = ("data-testid", "data-test", "data-qa", "data-ui", "data-cy", "data-hook")
_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# A leading zero or many digits make a code, which must stay as it is written.
_NUMBER = re.compile(r"[-+−]?(?:0|[1-9]\d{0,6}|[1-9]\d{0,2}(?:[,. ]\d{3})+)(?:[.,]\d+)?")
_CODE_NAME = re.compile(r"(?:.*_)?(?:sku|id|code|isbn|upc|ean|zip|phone|model|version|number|no|title|name)")
_PRICE_LABEL = re.compile(r"(?:\w+_)?price(?:_is)?|now|only|from|sale")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MOST_VALUES = 12


class Suggestion(NamedTuple):
    name: str
    type: ValueType


def suggest(
    elements: Sequence[Element],
    values: Sequence[str] | None = None,
    *,
    attribute: str | None = None,
    taken: Collection[str] = (),
) -> Suggestion:
    """`values` are what the field gives, if that is not the elements' text. The name is none of `taken`."""
    element = elements[0]
    if values is None:
        values = [value_of(one, f"@{attribute}" if attribute else "") for one in elements[:_MOST_VALUES]]
    values = [value for value in values[:_MOST_VALUES] if value]
    if element.tag in ("img", "picture", "source") and attribute not in ("alt", "title"):
        name, kind = Suggestion("image", "url")
    elif attribute in ADDRESSES:
        name, kind = Suggestion("url" if attribute == "href" else "image", "url")
    else:
        name, kind = _for_text(elements, values)
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return Suggestion(next(name for name in names if name not in taken), kind)


def _for_text(elements: Sequence[Element], values: Sequence[str]) -> Suggestion:
    element, language = elements[0], language_of(elements[0])
    paid = [value for value in values if not re.fullmatch(r"\W*0[\W0]*", value)]  # the others are free
    are_prices = bool(paid) and all(is_money(value, language) for value in paid)
    are_dates = element.tag == "time" or (bool(values) and all(_is_date(v, language) for v in values))
    if are_prices and is_former_price(element):
        return Suggestion("regular_price", "number")
    wrappers = _wrappers(element)
    stated = next(filter(None, map(_as_name, _stated_names(wrappers, elements))), None)
    if are_prices:
        # The label of a price that is paid changes with a sale: "Regular price", "Now".
        return Suggestion(stated if stated and not _PRICE_LABEL.fullmatch(stated) else "price", "number")
    if are_dates:
        return Suggestion(stated or "date", "date")
    name = stated or _by_markup(wrappers) or _by_wording(values) or _by_container(wrappers[-1])
    are_numbers = bool(values) and all(map(_NUMBER.fullmatch, values))
    if are_numbers and not _CODE_NAME.fullmatch(name or ""):
        return Suggestion(name or "value", "number")
    return Suggestion(name or ("title" if any(one.tag == "a" for one in wrappers) else "text"), "text")


def _wrappers(element: Element) -> list[Element]:
    """The element, and those around it that say nothing more."""
    text = visible_text(element)
    return [above for above in lineage(element)[:4] if above is element or visible_text(above) == text]


def _stated_names(wrappers: Sequence[Element], elements: Sequence[Element]) -> Iterator[str]:
    """What the page calls the value, for machines or for its readers."""
    for wrapper in wrappers:
        yield from (wrapper.get(name, "") for name in _NAMING_ATTRIBUTES)
    # Words that differ from one example to the next are another value, and no label.
    labels = {next(filter(None, map(label_of, _wrappers(element))), "") for element in elements[:3]}
    if len(labels) == 1 and not any(wrapper.tag in _HEADINGS for wrapper in wrappers):
        yield labels.pop()
    if wrappers[-1].tag == "td":
        column = int(select(wrappers[-1], "count(preceding-sibling::*)")) + 1
        heading = f"ancestor::table[1]/*/tr[not(td)][1]/th[{column}]"
        yield value_of(wrappers[-1], heading)
    for section in wrappers:
        yield value_of(section, "self::*[../*[last()=2]]/preceding-sibling::summary")


def _by_markup(wrappers: Sequence[Element]) -> str | None:
    if any(wrapper.tag == "h1" for wrapper in wrappers):
        return "title"
    named = next(filter(None, map(_content_word, wrappers)), None)
    return named or ("title" if any(wrapper.tag in _HEADINGS for wrapper in wrappers) else None)


def _by_wording(values: Sequence[str]) -> str | None:
    if not values:
        return None
    if all(re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", value) for value in values):
        return "email"
    if 2 * sum(map(is_prose, values)) >= len(values):
        return "description"
    if all(IN_STOCK.search(words) or OUT_OF_STOCK.search(words) for words in map(plain, values)):
        return "availability"
    return None


def _by_container(element: Element) -> str | None:
    """A short list or line is often named where its members are not."""
    parent = element.getparent()
    return _content_word(parent) if parent is not None and len(visible_text(parent)) < 80 else None


def _content_word(element: Element) -> str | None:
    """The last such word of a class or id, since `product-price` is a price."""
    hooks = [element.get(name, "") for name in _HOOKS]
    names = [*hooks, *element.get("class", "").split(), element.get("id", "")]
    for name in names:
        words = _WORD.findall(_CAMEL_HUMP.sub(" ", name.partition("--")[0]).lower())
        known = [word for word in (_SYNONYMS.get(word, word) for word in words) if word in _CONTENT_WORDS]
        if known and words[0] not in ("text", "bg", "has", "is", "no"):
            return known[-1]
    return None


def _as_name(label: str) -> str | None:
    words = _WORD.findall(_CAMEL_HUMP.sub(" ", label).lower())
    return "_".join(words) if 0 < len(words) <= 4 and not words[0][0].isdigit() else None


def _is_date(text: str, language: str) -> bool:
    if len(text) > 40 or _NUMBER.fullmatch(text) or text.isdigit():
        return False
    try:
        read_date(text, language=language)
    except ValueError:
        return False
    return len(re.findall(r"[^\W\d_]{3,}", text)) <= 3  # and not a headline that has a date in it
