"""Tells an endless calendar from a long archive: page after page, nothing changes but the date. No I/O.

Each link to another date or page number carries a trail: what the pages before it gave, less their
dates, and how far it has come since one of them gave something new.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from gossamer import limits
from gossamer.model import Parsed, Request, Trail
from gossamer.urls import digest

REASON = "endless_calendar"
_DEEP = 10  # links from a seed; nearer than this, only pages with a date in their URL are looked at
_REMEMBERED = 48  # kinds of page: each view of a calendar, in each month that it names
_UNDATED_STEP = 2  # days
_LONGEST_STEP = 122  # days, so that a few empty years are not enough

_YEAR = r"(?:19|2\d)\d\d"
_URL_DATE = re.compile(
    rf"(?<!\d)({_YEAR})([-/_.]|%2F)(1[0-2]|0?[1-9])(?:\2(3[01]|[12]\d|0?[1-9]))?(?!\d)"
    rf"|(?<==)({_YEAR})(0[1-9]|1[0-2])([0-3]\d)?(?!\d)"
)
_URL_PART = re.compile(
    rf"(?<=[?&_])(?:(?:y|yr|year)=({_YEAR})|(?:m|mo|month)=(\d\d?)|(?:d|day)=(\d\d?))(?!\d)"
)
_DIGITS = re.compile(r"-?\d+")
_MONTH_GRID = re.compile(
    r"\b(?:\d\d?\W++){0,6}" + r"\W++".join(f"0?{day}" for day in range(1, 29)) + r"(?:\W++\d\d?\b){0,17}"
)
_WRITTEN_DATE = re.compile(
    r"\b(?:(?:19|20)\d\d[-/.年]\d\d?(?:[-/.月]\d\d?)?|(?:\w++[ ,./-]{1,2}){0,3}(?:19|20)\d\d\b)"
)


def cut_endless(request: Request, parsed: Parsed) -> None:
    """Extend the trail of the page's onward links, or refuse those that have gone too far."""
    here = _day(request.url)
    if here is None and request.depth < _DEEP:
        return
    shape = _DIGITS.sub("", request.url)
    days = [_day(link.url) for link in parsed.links]
    onward = [
        link.depth > request.depth  # a `next` rule is its author's word that the pages are wanted
        and (day is not None or _DIGITS.sub("", link.url) == shape)
        for link, day in zip(parsed.links, days, strict=True)
    ]
    if not any(onward):
        return
    targets = {
        _undated(link.url) if day is not None or not is_onward else shape
        for link, day, is_onward in zip(parsed.links, days, onward, strict=True)
    }
    texts = (text for item in parsed.items for text in _texts(item.fields, request.url))
    kind = digest(*sorted(targets), *texts)[:4]
    trail = request.trail or Trail()
    if kind not in trail.kinds:
        trail = Trail(0, (kind, *trail.kinds)[:_REMEMBERED])
    kept = []
    for link, day, is_onward in zip(parsed.links, days, onward, strict=True):
        step = _UNDATED_STEP if day is None or here is None else min(abs(day - here), _LONGEST_STEP)
        if not is_onward:
            kept.append(link)
        elif trail.days + step > limits.EMPTY_DAYS:
            parsed.refused.append((REASON, link.url))
        else:
            kept.append(replace(link, trail=Trail(trail.days + step, trail.kinds)))
    parsed.links = kept


def _day(url: str) -> int | None:
    """The date in a URL, as a rough count of days."""
    if found := _URL_DATE.search(url):
        year, month, day = found.group(1, 3, 4) if found[1] else found.group(5, 6, 7)
    elif "=" in url and (parts := _URL_PART.findall(url)):
        year, month, day = (max(column) for column in zip(*parts, strict=True))
    else:
        return None
    return round(int(year) * 365.25 + int(month or 1) * 30.44 + int(day or 1)) if year else None


def _undated(url: str) -> str:
    return _URL_PART.sub("", _URL_DATE.sub("", url))


def _texts(value: Any, url: str) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner, url)
    elif isinstance(value, str):
        yield " ".join(_WRITTEN_DATE.sub("", _MONTH_GRID.sub("", value.replace(url, ""))).split())
    else:
        yield repr(value)
