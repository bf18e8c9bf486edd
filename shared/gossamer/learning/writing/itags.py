"""Sparing the pages whose rows have not changed, where that cannot hide what is being watched."""

import re
from typing import Any

from gossamer.extract.auto.product_words import IN_STOCK, OUT_OF_STOCK, plain
from gossamer.extract.html.tree import Element
from gossamer.extract.values import text_of
from gossamer.learning.writing import reach
from gossamer.learning.writing.homes import Home
from gossamer.learning.writing.links import HEADINGS
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import Sample, Written

_WHOLE_ROW = "."
_AGE = "1d"  # bounds how long a change that the row does not show can hide
_SPARING = (
    "A page is fetched again when its row changes, and once a day regardless. "
    "To fetch it in every run, remove `itag` and `age`."
)
_LONGEST_STOCK = 60
_FIGURE = re.compile(r"\d+(?:[.,'’ ]\d+)*")


def spare_pages(plan: Plan, carrier: Home) -> None:
    """Only a row that shows a figure, such as a price or a date, says when its page has changed."""
    rule, rows = carrier.rule, carrier.rows
    is_settled = any(level.keys() & {"itag", "age"} for level in (plan.site, carrier.target, rule))
    if is_settled or not all(isinstance(row, Element) for row in rows):
        return
    if sum(map(_shows_a_figure, rows)) * 2 <= len(rows):
        return
    put(rule, "itag", _WHOLE_ROW)
    put(rule, "age", _AGE)
    plan.say(_SPARING)


def stop_sparing(plan: Plan, sample: Sample) -> bool:
    """For a page that changes without its link's row changing, as a listing does. Whether it was spared."""
    rules = list(filter(_is_as_proposed, reach.leaders(plan, sample)))
    for rule in rules:
        del rule["itag"], rule["age"]
        plan.unsay(_SPARING)
    return bool(rules)


def check_sparing(plan: Plan, detail: Sample, name: str, field: Any) -> None:
    """A number or a stock that the page shows and its row does not must not wait for the age."""
    [value] = detail.values(field, detail.whole)
    words = plain(value) if isinstance(value, str) and len(value) < _LONGEST_STOCK else ""
    if type(value) not in (int, float) and not (IN_STOCK.search(words) or OUT_OF_STOCK.search(words)):
        return
    rows = [
        (listing, row)
        for rule in filter(_is_as_proposed, plan.follow)
        for listing in plan.seen
        for row in listing.rows(rule)
        if detail.url in listing.links(rule["links"], [row])[0]
    ]
    if rows and not any(_shows(*place, value) for place in rows) and stop_sparing(plan, detail):
        plan.say(f"The listing does not show {name}, so each page is fetched in every run.")


def _shows(listing: Sample, row: Element, value: str | float) -> bool:
    text = text_of(row)
    if isinstance(value, str):
        return plain(value) in plain(text)
    return value in listing.values({"type": "number"}, _FIGURE.findall(text))


def _is_as_proposed(rule: Written) -> bool:
    return (rule.get("itag"), rule.get("age")) == (_WHOLE_ROW, _AGE)


def _shows_a_figure(row: Element) -> bool:
    """One that is no part of a name, which is all that a bare link says."""
    names = [text_of(heading) for heading in row.iter(*HEADINGS)]
    names = names or [text_of(link) for link in row.iter("a") if len(link) < 2]
    text = text_of(row)
    for name in filter(None, names):
        text = text.replace(name, "")
    return bool(_FIGURE.search(text))
