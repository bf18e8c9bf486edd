"""Tells an error page served as 200, in any language, by comparing it with the page's last good copy."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from msgspec import json

from gossamer.extract.document import Document
from gossamer.extract.html.hrefs import absolute, hrefs_in
from gossamer.extract.html.text import visible_text
from gossamer.frontier import counts, page_traits
from gossamer.frontier.guards import is_empty
from gossamer.model import Failure, Outcome, Parsed, Response

_BRIEF_TEXT = 1500
_SHRUNK = 0.7
_HEAD_BYTES = 2048
_FEWEST_FOUND = 3  # an error page may well repeat a name or two
_MOST_SOUGHT = 50
_ROOT = re.compile(rb"(?i)(?:<\?xml[^>]*>(?:\s*<[?!][^>]*>)*\s*<|<(?=html\b))([\w:.-]+)")  # of XML or HTML
_WORD = re.compile(r"[^\W\d_]+")
_SEPARATOR = re.compile(r" [|·•–—-] |: |[|_]")


def gives_less(yields: Mapping[str, int], usual: Mapping[str, int]) -> bool:
    """By the figures alone, whether some field that had a value now has none."""
    items, items_before = counts.members(yields, counts.ITEMS), counts.members(usual, counts.ITEMS)
    return bool(items_before.keys() - items.keys()) or any(
        usual.get(counts.name(counts.EMPTY, field), 0) < items_before.get(target, 0)
        for field, empty in counts.members(yields, counts.EMPTY).items()
        for target, n in items.items()
        if empty == n and field.startswith(f"{target}.")
    )


def has_shrunk(response: Response, copy: Response) -> bool:
    return len(response.body) < _SHRUNK * len(copy.body)


def cut_short(response: Response, copy: Response) -> Failure | None:
    """A server may send half a file as if it were whole. It begins as its copy does, but never closes."""
    start = _ROOT.search(copy.body, 0, _HEAD_BYTES)
    if not start or response.body[: start.end()] != copy.body[: start.end()]:
        return None
    closing = b"</" + start[1]
    if len(response.body) >= len(copy.body) or closing in response.body or closing not in copy.body:
        return None
    detail = f"it ends before its </{start[1].decode()}>; `crawl --accept` believes it"
    return Failure(Outcome.SOFT_ERROR, detail)


def soft_error(
    response: Response, now: Parsed, copy: Response, before: Parsed, published: set[str], *, continued: bool
) -> Failure | None:
    """A page is held back only if it has lost what it gave and also calls itself something else.

    So a shelf that sells out, or a product that loses its price, is believed. `continued` is for
    a later page of an item, whose fields stay filled by the pages before it. `published` are the
    fields that it last gave, which the copy of a held page lacks.
    """
    had, has = _filled(before) | published, _filled(now)
    began_item = any(link.continues_item for link in before.links)  # whose fields are not in `had`
    if len(has) > max(2 * len(had), 1) and not began_item:  # so if either is an error page, it is the copy
        return None
    lost = len(had - has)
    unlinked = 2 * len(now.links) < len(before.links) or page_traits.has_lost_menu(response, copy)
    shorter = continued and len(json.encode(now.items)) < len(json.encode(before.items))
    if not (unlinked or shorter or (lost and 2 * lost >= len(had))):
        return None
    page = Document(response)
    if response.url != copy.url:  # a withdrawn product often redirects to its shelf
        emptied = not now.links and not now.items and _is_brief(page)
    else:
        emptied = 2 * lost > len(had) or _is_brief(page)
    if not emptied or _is_familiar(page, Document(copy)) or _is_redesigned(page, now, before):
        return None
    heading = next(filter(None, _headings(page)), "")[:60]
    headed = f" (it is headed {heading!r})" if heading else ""
    return Failure(Outcome.SOFT_ERROR, f"it looks like an error page{headed}; `crawl --accept` believes it")


def _filled(parsed: Parsed) -> set[str]:
    return {
        f"{item.target}.{name}"
        for item in parsed.items
        for name, value in item.fields.items()
        if not is_empty(value)
    }


def _is_redesigned(page: Document, now: Parsed, before: Parsed) -> bool:
    """The page still has most of the texts or links that its selectors no longer find."""
    if page.format == "html":
        text, urls = visible_text(page.html), {absolute(href, page) for href in hrefs_in(page.html)}
    else:
        text, urls = page.text, set()
    values = {value for value in _texts(before) - _texts(now) if len(value) > 3}
    links = {link.url for link in before.links} - {link.url for link in now.links}
    found = [
        [value in text for value in islice(sorted(values), _MOST_SOUGHT)],
        [url in urls for url in links],
    ]
    return any(sum(flags) >= _FEWEST_FOUND and 2 * sum(flags) > len(flags) for flags in found)


def _texts(parsed: Parsed) -> set[str]:
    return {value for item in parsed.items for value in item.fields.values() if isinstance(value, str)}


def _is_brief(page: Document) -> bool:
    return len(visible_text(page.html) if page.format == "html" else page.text) <= _BRIEF_TEXT


def _is_familiar(page: Document, copy: Document) -> bool:
    if page.format != copy.format or not page.text.strip():
        return False
    if page.format == "json":
        members, usual = _members(page), _members(copy)
        return members <= usual or 2 * len(members & usual) > len(members)
    if page.format == "xml":
        return page.tree.tag == copy.tree.tag
    pairs = list(zip(_headings(page), _headings(copy), strict=True))
    return not any(map(any, pairs)) or any(_is_alike(new, old) for new, old in pairs if new and old)


def _members(page: Document) -> set[str]:
    with suppress(ValueError):
        if isinstance(page.data, dict):
            return set(page.data)
    return set()


def _headings(page: Document) -> list[str]:
    found = (next(page.html.iter(tag), None) for tag in ("h1", "title"))
    return ["" if element is None else " ".join("".join(element.itertext()).split()) for element in found]


def _is_alike(new: str, old: str) -> bool:
    """Apart from numbers, and from the site's name, which its error pages have too."""
    parts, usual = (
        {tuple(_WORD.findall(part)) for part in _SEPARATOR.split(text.casefold())} for text in (new, old)
    )
    words, known = ({word for part in own for word in part} for own in (parts - usual, usual - parts))
    return not known or (bool(words) and 2 * len(words & known) >= len(words))
