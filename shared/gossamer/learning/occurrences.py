"""Where on a page an example may be. People's examples are ambiguous, so each place has a cost."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import islice
from typing import Literal, NamedTuple

from gossamer.errors import GossamerError, UsageError
from gossamer.extract.html.text import BLOCKS, visible_text
from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import IndexedPage, lineage, select, value_of
from gossamer.learning.prose import TextRun, fold
from gossamer.urls import resolve, route_of

_SOURCE_SETS = ("srcset", "data-srcset")
PICTURES = ("src", "data-src", "data-original", "data-lazy-src", *_SOURCE_SETS)
ADDRESSES = ("href", *PICTURES, "poster")
_ATTRIBUTES = (*ADDRESSES, "content", "datetime", "title", "alt", "value", "aria-label")
_RETYPED, _LOOSE, _ATTRIBUTE, _PARTIAL = 0.4, 0.6, 1.5, 2.0
_MOST_PARTIAL = 40
_ASIDE_TAGS = frozenset({"nav", "aside", "footer", "select", "noscript"})
_ASIDE_NAMES = re.compile(r"crumb|side-?(?:bar|col)|footer|related|recommend|(?<![a-z])(?:nav|menu)", re.I)
_ROW_FOOTER = re.compile(r"(?:card|item|post|entry|product|teaser|comment|panel)[-_]*footer", re.I)
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
HEADINGS = {"h1": 0.0, "h2": 0.2, "h3": 0.3}

# What is read: a price in a tag, a lazy image's address, all of a block's text, or that of all the matches.
Meaning = Literal["paid", "former", "image", "whole", "joined"]


class Occurrence(NamedTuple):
    element: Element
    cost: float = 0.0  # 0 when the example is all of the element's text
    attribute: str | None = None
    typed: str | None = None  # the example, if it is less than the element's text
    meaning: Meaning | None = None  # with one, just this element will do, and no part of it


class NotOnPage(GossamerError):
    def __init__(self, example: str, page: IndexedPage) -> None:
        self.example, self.page, self.nearest = example, page, nearest_texts(page, example)
        hint = "".join(f"\n  {text!r}" for text in self.nearest)
        super().__init__(
            f"{example!r} is not on {page.url or 'the page'}"
            + (f". The nearest texts:{hint}" if hint else "")
        )


def locate(page: IndexedPage, example: str) -> list[Occurrence]:
    """Like `find`, for an example that has to be there."""
    if not fold(example):
        raise UsageError("an example is empty; give a value as the page shows it")
    places = find(page, example)
    if not places:
        raise NotOnPage(example, page)
    return places


def find(page: IndexedPage, example: str) -> list[Occurrence]:
    """The likeliest places first."""
    places = list(_in_text(page, page.prose.strict, example, 0.0))
    if all(place.cost >= _PARTIAL for place in places):
        places += _in_attributes(page, example)
        places += _in_text(page, page.prose.loose, example, _LOOSE)
    if not places:
        titles = page.tree.iter("title")
        places = [Occurrence(title, _PARTIAL) for title in titles if fold(example) in fold(title.text or "")]
    best: dict[tuple[Element, str | None], Occurrence] = {}
    for place in sorted(places, key=lambda place: place.cost):
        best.setdefault((place.element, place.attribute), place)
    return list(best.values())


def obscurity(element: Element) -> float:
    """How unlikely it is that a reader means this copy of a text: 0 for a page's main heading."""
    line = lineage(element)[:-2]
    cost = min((HEADINGS.get(str(near.tag), 0.4) for near in line[:3]), default=0.4)
    names = " ".join(f"{near.get('class', '')} {near.get('id', '')}" for near in line[:6])
    return cost + (1.0 if is_aside(line, names) else 0) + (2.0 if is_unseen(line) else 0)


def is_aside(line: Sequence[Element], names: str) -> bool:
    tags = {near.tag for near in line}
    if tags & {"article", "li"}:
        tags.discard("footer")  # the row's own
    return bool(_ASIDE_NAMES.search(_ROW_FOOTER.sub("", names)) or tags & _ASIDE_TAGS)


def is_unseen(line: Sequence[Element]) -> bool:
    return any(near.get("hidden") is not None or _UNSEEN.search(near.get("style", "")) for near in line)


def nearest_texts(page: IndexedPage, example: str, count: int = 3) -> list[str]:
    key = fold(example)[:200]
    pairs = {key[at : at + 2] for at in range(max(1, len(key) - 1))}
    run = page.prose.strict
    rough = nlargest(
        30, run.whole, key=lambda text: sum(pair in text for pair in pairs) / (len(key) + len(text) + 8)
    )
    likeness = {text: SequenceMatcher(None, key, text[:400]).ratio() for text in rough}
    best = [text for text in nlargest(count, rough, key=likeness.__getitem__) if likeness[text] > 0.3]
    return [" ".join(page.prose.texts[run.whole[text][0]].split())[:120] for text in best]


def _in_text(page: IndexedPage, run: TextRun, example: str, cost: float) -> Iterator[Occurrence]:
    key = run.fold(example.replace("\0", ""))
    if not key:
        return
    owners, partial, seen = page.prose.owners, 0, set()
    for first, last in run.spans(key):
        is_whole = run.starts[last + 1] - run.starts[first] == len(key)
        if not is_whole and partial >= _MOST_PARTIAL:
            continue
        element = owners[first] if first == last else _common_ancestor(owners[first], owners[last])
        if (element, is_whole) in seen:
            continue
        seen.add((element, is_whole))
        text = visible_text(element)
        length = len(run.fold(text))
        if length == len(key):
            yield Occurrence(
                element, cost + (0 if "".join(text.split()) == "".join(example.split()) else _RETYPED)
            )
        elif is_whole and first == last:
            node = str(page.prose.texts[first]).strip()
            # In `<b>Size</b>: 5`, the colon is the label's.
            yield Occurrence(
                element, cost + 0.3, typed=example if fold(node).lstrip(":") == fold(example) else node
            )
        elif first == last or length < 4 * len(key) or not _holds_blocks(element):
            partial += 1
            yield Occurrence(element, cost + _PARTIAL + 1 - len(key) / max(length, 1), typed=example)


def _holds_blocks(element: Element) -> bool:
    return any(child.tag in BLOCKS and child.tag != "br" for child in element)


def _common_ancestor(one: Element, other: Element) -> Element:
    above = set(lineage(one))
    return next(element for element in lineage(other) if element in above)


def _in_attributes(page: IndexedPage, example: str) -> Iterator[Occurrence]:
    key = fold(example)
    for name in _ATTRIBUTES:
        is_it = _names_address(page, example) if name in ADDRESSES else lambda value: fold(value) == key
        having = select(page.tree, f"//*[@{name}]")
        holders = (element for element in having if any(map(is_it, _values_of(element, name))))
        for element in islice(holders, _MOST_PARTIAL):
            # An image's `alt` and a link's `title` repeat a longer text, which the reader saw and typed.
            echo = name not in ADDRESSES and element.tag in ("a", "img")
            if value_of(element, f"@{name}"):
                yield Occurrence(element, _ATTRIBUTE + (0.4 if echo else 0), name)


def _values_of(element: Element, name: str) -> list[str]:
    value = element.get(name, "")
    return re.split(r",?\s+|(?<=\d[wx]),", value) if name in _SOURCE_SETS else [value]


def _names_address(page: IndexedPage, example: str) -> Callable[[str], bool]:
    """A browser copies an address in full, while the page may hold only its end."""
    typed = example.strip()
    if not re.search(r"[/?:]|\.\w", typed):
        return lambda value: value.strip() == typed
    base = page.base or resolve(typed) or "http://page.invalid/"
    wanted = resolve(typed, base, keep_fragment=True)

    def is_it(value: str) -> bool:
        value = value.strip()
        if value == typed or value.endswith(f"/{typed}"):
            return True
        if wanted is None or not value or (value.startswith("#") and not route_of(value)):
            return False
        if page.base or value.startswith(("/", "http")):
            return resolve(value, base, keep_fragment=True) == wanted
        return typed.endswith(value if value.startswith("?") else f"/{value.lstrip('./')}")

    return is_it
