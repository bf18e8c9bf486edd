"""Leaving out one row for good. It is known by its link or name, since its price and place change."""

import re
from collections.abc import Collection, Iterator

from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import lineage, select
from gossamer.learning.occurrences import obscurity
from gossamer.learning.paths import Condition, is_writable, literal

# Dearer than a class such as `promoted`, and cheaper than a position or a passing state.
_BY_LINK, _BY_NAME, _BY_TEXT = 2.4, 2.8, 6.5
_MOST_TRIED = 4
_NAME = re.compile(r"[^\d$€£¥]*[^\W\d_]{2}[^\d$€£¥]*")
_AMOUNT = re.compile(r"[$€£¥]|\d[.,]\d\d\b")


def row_of(unwanted: Element, kept: Collection[Element]) -> Element:
    """The largest element around it that is not in `kept`: the wanted ones, and all above them."""
    return next((above for above in reversed(lineage(unwanted)) if above not in kept), unwanted)


def not_being(row: Element) -> Iterator[Condition]:
    """Conditions that this row fails. The search finds out which of them the other rows all meet."""
    links = sorted((link for link in row.iter("a") if link.get("href", "#")[:1] != "#"), key=obscurity)
    for rank, href in enumerate(list(dict.fromkeys(link.get("href", "") for link in links))[:_MOST_TRIED]):
        if is_writable(href):
            yield from _not_linking(row, href, _BY_LINK + rank / 20)
    texts = sorted(
        select(row, ".//text()[normalize-space()]"), key=lambda text: _AMOUNT.search(text) is not None
    )
    for rank, text in enumerate(filter(is_writable, texts[:_MOST_TRIED])):
        yield from _not_named(re.sub(r"[ \t\r\n]+", " ", text).strip(" "), _BY_NAME + rank / 20)
    words = select(row, "normalize-space()")
    if is_writable(words):
        yield Condition(f"normalize-space()!={literal(words)}", None, _BY_TEXT, named=False)


def _not_linking(row: Element, href: str, cost: float) -> Iterator[Condition]:
    path, has_query, _ = href.partition("?")
    if has_query:  # it may only say where on the page the link was
        yield _not_holding(row, f"starts-with(@href, {literal(f'{path}?')})", "^=", f"{path}?", cost)
    yield _not_holding(row, f"@href={literal(href)}", "=", href, cost + 0.02)


def _not_holding(row: Element, test: str, operator: str, href: str, cost: float) -> Condition:
    attribute = f'[href{operator}"{href}"]'
    xpath, css = (test, attribute) if row.tag == "a" else (f".//a[{test}]", f":has(a{attribute})")
    needs_escapes = bool(re.search(r'["\\\s]|::', href))
    return Condition(f"not({xpath})", None if needs_escapes else f":not({css})", cost, named=False)


def _not_named(text: str, cost: float) -> Iterator[Condition]:
    if not _AMOUNT.search(text):
        test = f"normalize-space()={literal(text)}" if _NAME.search(text) else None
    else:  # as in `Clay jug, $5`
        name = _NAME.match(text)
        test = name and f"starts-with(normalize-space(), {literal(name[0])})"
    if test:
        yield Condition(f"not(.//text()[{test}])", None, cost, named=False)
