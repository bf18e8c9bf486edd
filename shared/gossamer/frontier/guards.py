"""Guarded fields, and the signs that a page has lost one. No I/O.

Each page keeps a summary of its fields. A page that the site answers for is compared with its own
summary, and what that shows is counted with the run's figures. `broken_fields` judges those counts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

from msgspec import json

from gossamer.frontier import counts
from gossamer.frontier.page_record import FieldSummary
from gossamer.frontier.records import Broken, Counts, Run
from gossamer.settings import Settings

LOST = ""  # the mark of having no value
VARIED = "*"
ZERO = "0"
REKEYED = "~"  # that of a key which most of a page's items have exchanged for another
NEW_KEY = "+"  # that of a new page's key, which nothing vouches for while others are misread
GUARDED_FROM = 0.9  # the share of items that must have a field
MOST_OWN_FIELDS = 50  # of a spider's results, whose names may come from a page
WIDE_PAGE = 5  # items: one page that loses this many values is evidence enough

Summary = Mapping[str, FieldSummary]  # by `target.field`


class Comparison(NamedTuple):
    evidence: Counts
    suspect: dict[str, str]  # by field, the marks for which the page is held if that proves broken


def guarded(settings: Settings, run: Run) -> set[str]:
    fields = {field for field, level in run.levels.items() if level >= GUARDED_FROM}
    if settings.targets:  # an edit may have removed some
        fields &= settings.declared_fields
    fields |= {f"{target}.{name}" for target, names in settings.keys.items() for name in names}
    expected = settings.expect.filled
    return {field for field in fields | expected.keys() if expected.get(field) != 0}


def is_empty(value: Any) -> bool:
    return value is None or value == "" or value == []


def summarised(values: list[Any]) -> FieldSummary:
    if len(values) == 1 and not is_empty(values[0]):
        return FieldSummary(_mark(values[0]))
    marks = Counter(_mark(value) for value in values if not is_empty(value))
    if not marks:
        return FieldSummary(LOST, 0, len(values))
    ((mark, n),), filled = marks.most_common(1), marks.total()
    return FieldSummary(mark if 2 * n >= filled else VARIED, filled, len(values), n == filled)


def _mark(value: Any) -> str:
    return ZERO if value == 0 and value is not False else f"{crc32(json.encode(value)):x}"[-5:]


def has_fewer(before: FieldSummary, now: FieldSummary | None) -> bool:
    """Fewer values and a smaller share: a page that only has fewer items has lost nothing."""
    if now is None:
        return before.filled > 0
    return now.filled < before.filled and now.filled * before.items < before.filled * now.items


def compared(before: Summary, now: Summary, fields: Iterable[str], run: Run, *, witness: bool) -> Comparison:
    """What one page's parse says of some guarded fields."""
    evidence: list[tuple[str, str]] = []
    suspect = {}
    for field in fields:
        old, new = before.get(field), now.get(field)
        if old and old.filled and old == new and not witness:  # as nearly all are
            evidence.append((counts.HAD, field))
        elif old and old.filled:
            evidence += [(counts.HAD, field), *_signs(field, old, new)]
            if (mark := _suspect_mark(old, new)) is not None:
                suspect[field] = mark
            if witness:
                evidence += [(counts.WITNESSED, field)] + [(counts.UPHELD, field)] * (field not in suspect)
        elif new:
            is_expected = run.levels.get(field, 1.0) >= GUARDED_FROM
            if is_expected and old is None:
                evidence += [(counts.NEW, field)] + [(counts.NEW_LACKING, field)] * (
                    2 * new.filled < new.items
                )
            if is_expected and new.filled < new.items:  # a value may have come, only to be lost with the rest
                suspect[field] = LOST
            elif new.filled and new.uniform:
                suspect[field] = new.mark
    return Comparison({counts.name(group, member): 1 for group, member in evidence}, suspect)


def _suspect_mark(old: FieldSummary, new: FieldSummary | None) -> str | None:
    if new is None or has_fewer(old, new):
        return LOST
    return new.mark if new.uniform and new.mark != old.mark else None


def _signs(field: str, old: FieldSummary, new: FieldSummary | None) -> list[tuple[str, str]]:
    """A page has lost a field when it fills it under half as often as it did."""
    if new is None:
        return [(counts.LOST, field)]
    if has_fewer(old, new) and 2 * new.filled * old.items < old.filled * new.items:
        signs, mark = [(counts.LOST, field)], LOST
    elif new.uniform and new.mark != old.mark:
        mark = new.mark
        signs = [(counts.BECAME, f"{mark} {field}"), (counts.MOVED, f"{mark} {old.mark} {field}")]
    else:
        return []
    is_wide = min(old.filled, new.items) >= WIDE_PAGE
    return [*signs, (counts.WIDE, f"{mark} {field}")] if is_wide else signs


def held_for(suspect: Mapping[str, str], broken: Broken) -> Broken:
    """The broken fields that a page shows the fault of."""
    return {
        field: broken[field]
        for field, marks in suspect.items()
        if any(mark in broken.get(field, ()) for mark in marks.split(" "))
    }


def fill_rates(items: Iterable[tuple[str, Mapping[str, Any]]]) -> dict[str, float]:
    """By `target.field`, for items given as their target and fields."""
    filled: dict[str, list[bool]] = defaultdict(list)
    for target, fields in items:
        for name, value in islice(fields.items(), MOST_OWN_FIELDS):
            filled[f"{target}.{name}"].append(not is_empty(value))
    return {
        field: round(sum(flags) / len(flags), 4) for field, flags in islice(filled.items(), MOST_OWN_FIELDS)
    }


def raised_levels(run: Run, filled: Mapping[str, float], *, whole: bool) -> dict[str, float]:
    """The levels after a healthy run. That of a guarded field never falls, unless the user accepts it.

    A run that did not see the whole site speaks only for fields that have no level yet.
    """
    if run.order.accept:
        return dict(filled) if whole else run.levels | dict(filled)
    if not whole:
        return dict(filled) | run.levels
    guards = {field: level for field, level in run.levels.items() if level >= GUARDED_FROM}
    return guards | {field: max(rate, guards.get(field, 0.0)) for field, rate in filled.items()}
