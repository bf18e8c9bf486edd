"""A key for rows, so that an edit shows as one change, and not as one row gone and another new."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from gossamer.extract.html.tree import Element
from gossamer.learning.addresses import escaped
from gossamer.learning.json_picks import jmespath
from gossamer.learning.writing.fields import family_of, long_form, options_of
from gossamer.learning.writing.homes import Home, drop
from gossamer.learning.writing.links import (
    HEADINGS,
    IDENTIFIER,
    counts_rows,
    own_links,
    passing_params,
    tell_apart,
)
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import Rows, Sample, Written

ROW_ID = "row_id"  # the hidden field of a key that was not picked
_LONGEST_NAME = 160
_QUANTITY = re.compile(r"\W*\d")
_QUERY = r"\?[^#]*"
_JSON_NAMES = ("url", "link", "href", "name", "title")


def propose_key(plan: Plan, sample: Sample, home: Home) -> None:
    """A key that the target has stays, since another would make every item new."""
    if home.carries or not home.has_rows:
        return
    if "key" not in home.target:
        _choose(plan, sample, home)
    row_id = home.fields.get(ROW_ID) if home.target.get("key") == ROW_ID else None
    # A picked link would keep the query that the key leaves out.
    if row_id and "replace" not in options_of(row_id):
        ids = sample.values(row_id, home.rows)
        picked = (name for name in home.fields if name != ROW_ID)
        if same := next(
            (name for name in picked if sample.values(home.fields[name], home.rows) == ids), None
        ):
            drop(home.target, "fields", ROW_ID)
            home.target["key"] = same


def check_key(sample: Sample, home: Home, name: str | None = None) -> None:
    """Forgets a key that no longer tells the rows apart, now that they, or the field `name`, have changed."""
    key = home.target.get("key", [])
    names = key if isinstance(key, list) else [key]
    if not names or name not in (None, *names) or not home.has_rows or home.carries:
        return
    if all(each in home.fields for each in names) and not _identify(sample, home, names):
        forget_key(home)


def forget_key(home: Home) -> None:
    if home.target.pop("key", None) == ROW_ID:
        drop(home.target, "fields", ROW_ID)


def _choose(plan: Plan, sample: Sample, home: Home) -> None:
    for what, field in _unpicked(sample, home.rows):
        if tell_apart(sample.values(field, home.rows), home.rows):
            put(home.target, "key", ROW_ID)
            put(home.target, "fields", home.target.get("fields", {}) | {ROW_ID: field | {"hidden": True}})
            plan.say(f"Rows are known by their {what}, so an edit shows as one change.")
            return
    stable = [name for name, field in home.fields.items() if _is_stable(name, field, sample, home.rows)]
    stable.sort(key=lambda name: not IDENTIFIER.fullmatch(name))
    for names in (*combinations(stable, 1), *combinations(stable[:6], 2)):
        if _identify(sample, home, list(names)):
            put(home.target, "key", list(names) if names[1:] else names[0])
            plan.say(f"Rows are known by their {' and '.join(names)}, so an edit shows as one change.")
            return
    plan.say(
        "No field tells the rows apart for good, so an edit will show as one row gone and another new. "
        "Add one that does, such as a name or a code."
    )


def _identify(sample: Sample, home: Home, names: list[str]) -> bool:
    columns = [sample.values(home.fields[name], home.rows) for name in names]
    keys = [None if None in values else str(values) for values in zip(*columns, strict=True)]
    return tell_apart(keys, home.rows)


def _unpicked(sample: Sample, rows: Rows) -> Iterator[tuple[str, Written]]:
    """What rows may be known by, best first. A link outlasts a new title, and differs from page to page."""
    first = rows[0]
    if isinstance(first, dict):
        names = sorted(filter(IDENTIFIER.fullmatch, first), key=len)
        for name in (*names, *(name for name in _JSON_NAMES if name in first)):
            yield name, {"json": jmespath((name,))}
    if not isinstance(first, Element):
        return
    if links := own_links(sample, rows):
        yield "link", _without_noise(sample, long_form(links), rows)
    for name, _ in first.items():
        is_identifier = IDENTIFIER.fullmatch(name) and re.fullmatch(r"[\w-]+", name)
        if is_identifier and _are_lasting(name, [row.get(name) for row in rows]):
            yield name, {"xpath": f"@{name}"}
    if (heading := next(first.iter(*HEADINGS), None)) is not None:
        field = {"css": heading.tag}
        if _is_stable("heading", field, sample, rows):
            yield "heading", field


def _are_lasting(attribute: str, values: list[Any]) -> bool:
    """A plain `id` is often made up as the page is drawn, and a count from 0 or 1 is only a place."""
    is_place = counts_rows(values) and re.search(r"(?<!\d)0*[01]\D*$", values[0])
    is_numbered = all(re.fullmatch(r"[A-Za-z_-]*\d+", value or "") for value in values)
    return not is_place and (attribute != "id" or (is_numbered and not counts_rows(values)))


def _without_noise(sample: Sample, link: Written, rows: Rows) -> Written:
    urls = [url for url in sample.values(link, rows) if url]
    if tell_apart(sample.values(link | {"replace": [_QUERY, ""]}, rows), rows):
        noise = [_QUERY]  # even if there is none yet, since tracking may be added later
    else:
        names = "|".join(map(escaped, passing_params(urls)))
        noise = [rf"[?&](?:{names})=[^&#]*"] if names else []
    if any(";jsessionid=" in url.lower() for url in urls):
        noise.append("(?i:;jsessionid=)[^?#]*")
    return link | {"replace": ["|".join(noise), ""]} if noise else link


def _is_stable(name: str, field: Any, sample: Sample, rows: Rows) -> bool:
    """Prices, counts, dates and long texts are what a monitor expects to change."""
    if IDENTIFIER.fullmatch(name):
        return True
    if family_of(field) != "text" or options_of(field).get("many"):
        return False
    values = [value for value in sample.values(field, rows) if value is not None]
    if not all(isinstance(value, str) and len(value) <= _LONGEST_NAME for value in values):
        return False
    return sum(bool(_QUANTITY.match(value)) for value in values) * 2 < len(values)
