"""The rule for a listing's next page: one that is found, or one that the user points out."""

import re
from collections.abc import Collection
from itertools import zip_longest
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from gossamer.errors import UsageError
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.learning.addresses import escaped
from gossamer.learning.json_picks import JsonPath, jmespath, json_at, numbered_json
from gossamer.learning.next_page import find_paging
from gossamer.learning.writing.links import any_numbers, is_address, link_at
from gossamer.learning.writing.sample import Sample, Written

_NEXT_KEY = re.compile(r"(?i)(?:.*\.)?(?:@odata\.)?next[-_]?(?:page)?[-_.]?(?:url|uri|link|href)?")
_MOST_CHOICES = 4


class Paging(NamedTuple):
    rule: Written
    url: str  # of the next page


class LikelyLink(NamedTuple):
    link: Element
    label: str
    url: str


def found_paging(listing: Sample, listed: Collection[str] = ()) -> Paging | None:
    if listing.is_json:
        paths = (path for path in numbered_json(listing.document.data) if _NEXT_KEY.fullmatch(jmespath(path)))
        return next(filter(None, (_by_value(listing, path) for path in paths)), None)
    found = find_paging(listing.page, listing.url, listed)
    if found is None:
        return None
    return Paging(
        {"next": found.selector} if found.selector else {"next": "a", "to": found.pattern}, found.url
    )


def picked_paging(listing: Sample, picked: Any) -> Paging:
    """`picked` is an element, or the path of a JSON value."""
    paging = _by_value(listing, picked) if listing.is_json else _by_link(listing, link_at(picked))
    if paging is None:
        raise UsageError("that is no link to another page; pick the one that leads to the next")
    return paging


def likely_links(listing: Sample) -> list[LikelyLink]:
    """Links to what may be more of the same listing, the last first, since pagers stand at the foot."""
    if listing.is_json:
        return []
    here = urlsplit(listing.url)
    found: dict[str, LikelyLink] = {}
    for link in reversed(list(listing.page.tree.iter("a"))):
        for url in listing.links(".", [link])[0]:
            there = urlsplit(url)
            is_below = there.path.startswith(here.path) and re.search(r"\d/?$", there.path)
            if there.netloc == here.netloc and (is_below or (there.path == here.path and there.query)):
                label = visible_text(link)[:40] or url.removeprefix(listing.url)
                found.setdefault(url, LikelyLink(link, label, url))
    return [link for link in found.values() if "nofollow" not in link.link.get("rel", "")][:_MOST_CHOICES]


def _by_value(listing: Sample, path: JsonPath) -> Paging | None:
    rule = {"next": {"json": jmespath(path)}}
    urls = listing.followed(rule) if is_address(json_at(listing.document.data, path)) else []
    return Paging(rule, urls[0]) if urls else None


def _by_link(listing: Sample, link: Element | None) -> Paging | None:
    """Later pages have their links in other places, so one that says nothing is known by where it leads."""
    urls = [] if link is None else listing.links(".", [link])[0]
    if not urls:
        return None
    if (found := found_paging(listing)) and found.url == urls[0]:
        return found
    return Paging({"next": "a", "to": _later_pages(listing.url, urls[0])}, urls[0])


def _later_pages(first: str, second: str) -> str:
    """A pattern for URLs like `second`, in which whatever sets it apart from `first` may differ."""
    here, there = urlsplit(first), urlsplit(second)
    steps = zip_longest(there.path.split("/"), here.path.split("/"))
    path = "/".join(
        escaped(step) if step == own else _any_like(step) for step, own in steps if step is not None
    )
    same = here.query.split("&")
    parts = (
        escaped(part) if part in same else escaped(part.partition("=")[0]) + "=[^&]*"
        for part in there.query.split("&")
    )
    return path + (rf"\?{'&'.join(parts)}" if there.query else "") + "$"


def _any_like(step: str) -> str:
    is_cursor = len(re.findall(r"\d+", step)) > 2 or (len(step) > 15 and "-" not in step)
    return "[^/?]+" if is_cursor else any_numbers(step)
