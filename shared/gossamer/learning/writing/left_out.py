"""Carrying exclusions over to another `each`. Their rows may be on pages that are not at hand.

So they are taken from the old selector's text, as the negative conditions on its last step.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gossamer.extract.html.tree import Element
from gossamer.extract.selectors.css_to_xpath import css_selector, looks_like_xpath
from gossamer.learning.indexed_page import lineage, select
from gossamer.learning.writing.fields import options_of
from gossamer.learning.writing.sample import Rows

_PIECE = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
# These two read a selector whose brackets have been blanked.
_LAST_NOT = re.compile(r":not\(_*\)(?=[^\s>+~,]*\s*(?:,|$))")
_LAST_PREDICATE = re.compile(r"\[(_*)\](?=(?:\[_*\])*\s*(?:\||$))")
_NEGATIVE = ("not(", "normalize-space()!=")
_OF_CONTENT = ("not(.//", "not(descendant::")


class RowTest(NamedTuple):
    """What a row must meet to stay."""

    xpath: str
    css: str | None = None


def with_test(each: Any, test: RowTest) -> Any:
    if isinstance(each, str) and test.css and not looks_like_xpath(each) and "," not in _blanked(each):
        return each + test.css
    options = options_of(each)
    return options | {"steps": [*options.get("steps", ()), {"xpath": f"self::*[{test.xpath}]"}]}


def passes(test: RowTest, rows: Rows) -> bool:
    return all(select(row, f"self::*[{test.xpath}]") for row in rows)


def with_exclusions_of(old: Any, each: Any, pair: tuple[Element, Element], wanted: Rows) -> Any:
    """`pair` is an old row and the new one that is, holds or lies in it. No `wanted` row is left out."""
    known = {test.xpath for test in _exclusions(each)}
    for test in (_moved(test, *pair) for test in _exclusions(old)):
        if test.xpath not in known and passes(test, wanted):
            each = with_test(each, test)
            known.add(test.xpath)
    return each


def _moved(test: RowTest, old: Element, new: Element) -> RowTest:
    """The test of an old row, as the new row must put it."""
    if old is new:
        return test
    if old in lineage(new):
        return RowTest(f"not(ancestor::*[{lineage(new).index(old)}][not({test.xpath})])")
    if test.xpath.startswith(_OF_CONTENT):
        return test
    return RowTest(f"not(.//{old.tag}[not({test.xpath})])")


def _exclusions(each: Any) -> Iterator[RowTest]:
    options = options_of(each)
    for source in (options, *map(options_of, options.get("steps", ()))):
        bare = source.get("select", "")
        xpath = source.get("xpath") or (bare if looks_like_xpath(bare) else "")
        css = "" if xpath else source.get("css", bare)
        for found in _LAST_NOT.finditer(_blanked(css)):
            negation = css[found.start() : found.end()]
            [path] = css_selector(negation).paths
            yield RowTest(path.partition("[")[2].removesuffix("]"), negation)
        for found in _LAST_PREDICATE.finditer(_blanked(xpath)):
            tests = _conjuncts(xpath[found.start(1) : found.end(1)])
            yield from (RowTest(test) for test in tests if test.startswith(_NEGATIVE))


def _conjuncts(predicate: str) -> Iterator[str]:
    start = 0
    for part in _blanked(predicate).split(" and "):
        yield predicate[start : start + len(part)]
        start += len(part) + len(" and ")


def _blanked(selector: str) -> str:
    """With `_` for each character that is in quotes or brackets."""
    depth, pieces = 0, []
    for piece in _PIECE.findall(selector):
        depth -= piece in (")", "]")
        pieces.append("_" * len(piece) if depth or piece[1:] else piece)
        depth += piece in ("(", "[")
    return "".join(pieces)
