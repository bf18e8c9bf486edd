"""The link from each row to its own page, and the part of such links that says which page it is."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gossamer.errors import GossamerError
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.extract.values import text_of
from gossamer.learning.addresses import escaped
from gossamer.learning.indexed_page import lineage, select
from gossamer.learning.occurrences import Occurrence, find
from gossamer.learning.records import field_in_rows
from gossamer.learning.rules import Rule, clicked
from gossamer.learning.writing.sample import Rows, Sample

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
IDENTIFIER = re.compile(
    r"(?i:(?:.*[-_])?(?:id|uuid|guid|sku|isbn|gtin|ean|asin|mpn|slug|handle|code))|.*[a-z]Id"
)
_CHOOSING = re.compile(r"(?i)variant|colou?r|size|lang|locale|attribute_.*|option.*|p|pid|item|product")
_PASSING = re.compile(r"(?i)_?(?:s|sess(?:ion)?|q|query|search|request|click)_?id|utm_.*|.*sessid|_?token")
_PAGING = re.compile(r"(?i)p|.*page.*|start|offset")
_ADDRESS = re.compile(r"(?:https?:/|)/\S*|\?\w+=\S*")
_BUTTON = re.compile(r"(?i)button|\bbtn")
_MOST_TRIED = 4
_MOSTLY = 0.8


def own_links(sample: Sample, rows: Rows, picked: Sequence[Element] = ()) -> Rule | None:
    """Read within a row, it gives the link to its page. A link that was `picked` is the only choice."""
    if not all(isinstance(row, Element) for row in rows):
        return None
    for examples in [picked] if picked else _likely_links(rows):
        try:
            rule = field_in_rows(sample.page, rows, [[clicked(link, "href")] for link in examples])
        except GossamerError:
            continue
        if rule and lead_apart(sample, rule.selector, rows):
            return Rule(rule.paths)
    return None


def own_urls(sample: Sample, rows: Rows) -> list[str]:
    links = own_links(sample, rows)
    return [url for urls in sample.links(as_links(links), rows) for url in urls] if links else []


def links_to(listing: Sample, urls: Sequence[str]) -> list[list[Occurrence]]:
    """The possible places of the link to each of these pages that it links to."""
    found = ([place for place in find(listing.page, url) if place.attribute == "href"] for url in urls)
    return list(filter(None, found))


def link_at(element: Element) -> Element | None:
    """The link that an element is, lies in or holds."""
    near = chain(lineage(element), element.iterdescendants("*"))
    return next((other for other in near if other.tag == "a" and other.get("href")), None)


def is_address(value: Any) -> bool:
    return isinstance(value, str) and bool(_ADDRESS.fullmatch(value))


def any_numbers(text: str) -> str:
    """A pattern for the text, whatever its numbers."""
    return r"\d+".join(map(escaped, re.split(r"\d+", text)))


def as_links(rule: Rule) -> str:
    """A follow rule takes the link itself."""
    return Rule(tuple(path._replace(part="") for path in rule.paths)).selector


def lead_apart(sample: Sample, links: Any, rows: Rows) -> bool:
    found = sample.links(links, rows)
    return all(len(urls) < 2 for urls in found) and tell_apart([next(iter(u), None) for u in found], rows)


def tell_apart(values: Sequence[Any], rows: Rows) -> bool:
    """Most rows have a value, and only a row that is shown twice shares its own."""
    first: dict[str, Any] = {}
    for value, row in zip(values, rows, strict=True):
        if isinstance(value, list | dict):
            return False
        twin = row if value is None else first.setdefault(str(value), row)
        if twin is not row and not _are_twins(twin, row):
            return False
    return len(first) > 1 and len(first) >= _MOSTLY * len(rows)


def passing_params(urls: Sequence[str]) -> list[str]:
    """Those that say where or when a link was shown, such as its place in the list, and not what it is to."""
    urls = list(dict.fromkeys(urls))
    queries = [dict(parse_qsl(urlsplit(url).query)) for url in urls]
    names = list(dict.fromkeys(name for query in queries for name in query))

    def are_apart_without(left_out: Sequence[str]) -> bool:
        kept = (frozenset((k, v) for k, v in query.items() if k not in left_out) for query in queries)
        paths = (urlsplit(url)._replace(query="") for url in urls)
        return len(set(zip(paths, kept, strict=True))) == len(urls)

    passing: list[str] = []
    paths_differ = are_apart_without(names)
    for name in names:
        may_choose = IDENTIFIER.fullmatch(name) or _CHOOSING.fullmatch(name)
        is_needless = paths_differ or counts_rows([query.get(name) for query in queries])
        is_passing = _PASSING.fullmatch(name) or (is_needless and not may_choose)
        if is_passing and are_apart_without([*passing, name]):
            passing.append(name)
    return passing


def acting_params(sample: Sample) -> list[str]:
    """Those of a page's links to itself that crawlers are asked to leave alone, such as `add-to-cart`."""
    here = urlsplit(sample.url)
    links = map(urlsplit, sample.links("a[rel~=nofollow]", sample.whole)[0])
    queries = (link.query for link in links if link[:3] == here[:3])
    names = dict.fromkeys(name for query in queries for name, _ in parse_qsl(query))
    return [name for name in names if f"{name}=" not in here.query and not _PAGING.fullmatch(name)]


def counts_rows(values: Sequence[Any]) -> bool:
    """Whether they only number the rows, as `row-1` and `row-2` do."""
    numbers = [re.findall(r"\d{1,9}", str(value)) for value in values]
    if not all(numbers):
        return False
    return all(int(after[-1]) - int(before[-1]) == 1 for before, after in pairwise(numbers))


def _are_twins(one: Any, other: Any) -> bool:
    """Among the best sellers, a row may have a rank or a badge that it lacks in the list."""
    fewer, more = sorted((set(text_of(row).split()) for row in (one, other)), key=len)
    return text_of(one) == text_of(other) or (len(fewer) > 2 and fewer < more)


def _likely_links(rows: Rows) -> Iterator[list[Element]]:
    """The likeliest link of each of two rows, then the next likeliest."""
    ranked = filter(None, map(_by_likelihood, rows))
    yield from map(list, islice(zip(*islice(ranked, 2), strict=False), _MOST_TRIED))


def _by_likelihood(row: Element) -> list[Element]:
    """Links to the page that a heading leads to, then to one that is linked again, then with most to say.

    Of the links to one page, a button comes last, since a row loses it when it is sold out.
    """
    links = [link for link in islice(row.iter("a"), 50) if link.get("href", "#") != "#"]

    def rank(link: Element) -> tuple[bool, int, int, bool, bool, int]:
        alike = [other for other in links if other.get("href") == link.get("href")]
        of_page = any(map(_is_heading, alike)), len(alike), max(map(len, map(visible_text, alike)))
        return *of_page, _is_heading(link), not _is_button(link, row), len(visible_text(link))

    return sorted(links, key=rank, reverse=True)


def _is_heading(link: Element) -> bool:
    return any(near.tag in HEADINGS for near in (*lineage(link)[:3], *link.iterdescendants("*")))


def _is_button(link: Element, row: Element) -> bool:
    """It is marked as one, or says what a link in a neighbouring row says."""
    if _BUTTON.search(f"{link.get('class', '')} {link.get('role', '')}"):
        return True
    beside = select(row, "(preceding-sibling::*[1] | following-sibling::*[1])//a")
    return visible_text(link) in set(map(visible_text, beside)) - {""}
