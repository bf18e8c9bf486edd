"""Items and changes a page at a time. Values are not indexed, so a search reads rows until its time is up."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from msgspec import json

from gossamer.frontier.records import Report
from gossamer.operations.datastore import Datastore
from gossamer.store.item_record import ItemRecord
from gossamer.store.keys import item_partition, label_prefix, partition, report_key, target_prefix
from gossamer.store.ports import LAST
from gossamer.store.rows import ExportRow, own_fields
from gossamer.ui.search_query import Match, Query
from gossamer.urls import canonical, resolve

PAGE = 50
_BATCH = 1_000
_MOST_LOOKED_UP = 10  # targets in which the search is tried as a key, and items so found
_decode = json.Decoder(ItemRecord).decode


class Cursor(NamedTuple):
    after: str = ""  # the last row that was read
    read: int = 0  # rows read so far, matching or not
    exact_after: str = ""  # exact matches up to here have been shown; they are read ahead of the rest


class Found(NamedTuple):
    position: str  # for an item, its sort key
    row: Any
    match: Match


class Slice(NamedTuple):
    rows: list[Found]
    following: Cursor | None  # None once every row has been read
    may_miss_exact: bool = False  # time ran out while reading ahead


# Gives each row after a position, with what was found in it. Positions sort as their rows are read.
_Rows = Callable[[str], Iterator[tuple[str, Found | None]]]


def items(
    datastore: Datastore,
    site: str,
    target: str | None,
    search: str,
    start: Cursor,
    seconds: float,
    *,
    gone_too: bool = False,
) -> Slice:
    """The next `ItemRecord`s of one target or all."""
    query, table, place = Query(search), datastore.backend.items, item_partition(site)
    prefix = target_prefix(target) if target else ""

    def chosen(key: str, stored: bytes) -> Found | None:
        record = _decode(stored)
        match = (gone_too or not record.gone) and query.match(record.fields, record.sources[0].url)
        return Found(key, record, match) if match else None

    # Items are stored by key or URL, so a search for either finds its item at once, among any number.
    looked_up = (
        (row.key[1], found._replace(match="exact"))
        for label in _label_prefixes(datastore, site, target, query.text)
        for row in table.query(place, after=label, before=label + LAST, limit=_MOST_LOOKED_UP)
        if (found := chosen(row.key[1], row.value))
    )
    named = dict(islice(looked_up, _MOST_LOOKED_UP))

    def rows(after: str) -> Iterator[tuple[str, Found | None]]:
        after, limit = max(after, prefix), PAGE + 1
        while batch := table.query(place, after=after, before=prefix + LAST, limit=limit):
            for (_, after), stored, _ in batch:
                yield after, chosen(after, stored) if query.may_match(stored) and after not in named else None
            limit = _BATCH

    def order(found: Found) -> tuple[bool, str, int]:
        return found.match != "exact", found.position.rpartition("\t")[0], found.row.sources[0].position

    page = _slice(rows, query, start, seconds, list(named.values()) if start == Cursor() else [])
    page.rows.sort(key=order)
    return page


def changes(
    datastore: Datastore,
    site: str,
    run: int | None,
    search: str,
    start: Cursor,
    seconds: float,
    *,
    kind: str | None = None,
    target: str | None = None,
) -> Slice:
    """The next changes of one closed run, or of all with the newest first, as an export gives them."""
    query, item_store = Query(search), datastore.item_store(site)

    def chosen(position: str, change: ExportRow) -> Found | None:
        is_wanted = kind in (None, change["_change"]) and target in (None, change["_target"])
        found = is_wanted and match(query, change)
        return Found(position, change, found) if found else None

    def rows(after: str) -> Iterator[tuple[str, Found | None]]:
        for report_position, report in _reports(datastore, site, run, after.partition(".")[0]):
            for part in range(report.log_parts if not kind or report.changes.get(kind) else 0):
                prefix = f"{report_position}.{part:07}."
                if prefix + LAST < after:
                    continue
                lines = item_store.log_part(report.run, part)
                read = item_store.rows_of(report.run, lines) if query.may_match(lines) else []
                for number, line in enumerate(lines.splitlines()):
                    if (position := f"{prefix}{number:07}") > after:
                        is_likely = read and query.may_match(line)
                        yield position, chosen(position, read[number]) if is_likely else None

    return _slice(rows, query, start, seconds)


def match(query: Query, row: ExportRow) -> Match | None:
    """Of an item or a change, as an export gives it."""
    return query.match([own_fields(row), row.get("_old", {})], row["_url"])


def _label_prefixes(datastore: Datastore, site: str, target: str | None, text: str) -> list[str]:
    if not text:
        return []
    labels = [canonical(url)] if (url := resolve(text)) else dict.fromkeys((text, text.upper(), text.lower()))
    targets = [target] if target else datastore.item_store(site).targets()[:_MOST_LOOKED_UP]
    return [label_prefix(name, label) for name in targets for label in labels]


def _reports(datastore: Datastore, site: str, run: int | None, first: str) -> Iterator[tuple[str, Report]]:
    """From the one whose sort key is `first`."""
    reports, place = datastore.frontier.reports, partition("report", site)
    first = first if run is None else report_key(site, run)[1]
    own = reports.value((place, first)) if first else None
    older = reports.scan(place, after=first) if run is None else ()
    return chain([(first, own)] if own else [], ((key[1], report) for key, report, _ in older))


def _slice(rows: _Rows, query: Query, cursor: Cursor, seconds: float, first: Sequence[Found] = ()) -> Slice:
    """Fill a page in order. Then, while there is time, read on for exact matches to put before the rest."""
    deadline = time.monotonic() + seconds
    after, read, exact_after = cursor
    exact = list(first)
    partial: list[tuple[Found, Cursor]] = []  # each with the cursor that would read it again
    for position, found in rows(after):
        is_late = read > cursor.read and time.monotonic() > deadline
        if is_late or len(exact) + len(partial) >= PAGE:
            break
        if found and found.match == "partial":
            partial.append((found, Cursor(after, read)))
        elif found and position > exact_after:
            exact.append(found)
        after, read = position, read + 1
    else:
        return Slice(exact + [found for found, _ in partial], None)

    is_out_of_time = False
    if query.text and not is_late and exact_after != LAST:
        exact_after = max(exact_after, after)
        for position, found in rows(exact_after):
            is_out_of_time = time.monotonic() > deadline
            if is_out_of_time or len(exact) >= PAGE:
                break
            if found and found.match == "exact":
                exact.append(found)
            exact_after = position
        else:
            exact_after = LAST
    room = max(0, PAGE - len(exact))
    following = partial[room][1] if len(partial) > room else Cursor(after, read)
    shown = exact + [found for found, _ in partial[:room]]
    return Slice(shown, following._replace(exact_after=exact_after), is_out_of_time)
