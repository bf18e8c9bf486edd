"""Learn records: the rows of a page, and named fields read within each so that a gap shifts nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from gossamer.errors import UsageError
from gossamer.extract.html.tree import Element
from gossamer.learning.candidates import RowSet
from gossamer.learning.indexed_page import IndexedPage, lineage, select, tag_of
from gossamer.learning.interpretations import Interpretation, best_reading
from gossamer.learning.labels import TEXTS
from gossamer.learning.lists import Wanted, paths_for
from gossamer.learning.meanings import (
    Places,
    as_one_text,
    learn_field,
    starts_a_list,
)
from gossamer.learning.occurrences import locate
from gossamer.learning.paths import Path, PathStep, is_writable, literal
from gossamer.learning.row_fields import literal_rule, rule_in_rows
from gossamer.learning.rows import rows_around
from gossamer.learning.rules import Rule, clicked, unwanted_elements

_MOST_SIBLINGS = 6  # how far after its row a field may be, as a <dd> is after its <dt>

Record = dict[str, str | list[str] | None]


@dataclass(frozen=True)
class Records:
    each: Rule | None  # None when the page is one record
    fields: Mapping[str, Rule]
    before: Mapping[str, Rule] = field(default_factory=dict)  # of the page, and so the same in every row

    def extract(self, html: str | bytes | Element) -> list[Record]:
        tree = IndexedPage(html).tree
        shared = _read(self.before, tree)
        records = (_read(self.fields, row) for row in (self.each.elements(tree) if self.each else [tree]))
        return [shared | record for record in records if any(record.values())]


def _read(rules: Mapping[str, Rule], row: Element) -> Record:
    found = ((name, rule, rule.extract(row)) for name, rule in rules.items())
    return {name: values if rule.many else next(iter(values), None) for name, rule, values in found}


class _Housing(NamedTuple):
    start: str  # from a row to the element that holds the field
    places: Places


class _Rows(NamedTuple):
    anchor: Interpretation  # the field that they were found from
    rows: dict[Element, float]
    housings: dict[str, _Housing]


def learn_records(
    html: str | bytes | IndexedPage, fields: Mapping[str, Sequence[str]], *, exclude: Sequence[str] = ()
) -> Records:
    """Learn from example texts of each field. They need not come from the same rows."""
    page = html if isinstance(html, IndexedPage) else IndexedPage(html)
    places = {name: [locate(page, text) for text in texts] for name, texts in fields.items()}
    return records_from(page, places, unwanted_elements([page], exclude))


def learn_record_elements(
    tree: Element,
    fields: Mapping[str, Sequence[Element]],
    *,
    exclude: Sequence[Element] = (),
    attributes: Mapping[str, str] | None = None,
) -> Records:
    """Learn from elements of `tree`. `attributes` names the one to read, for fields that are not text."""
    places = {
        name: [[clicked(element, (attributes or {}).get(name))] for element in elements]
        for name, elements in fields.items()
    }
    return records_from(IndexedPage(tree), places, exclude)


def records_from(
    page: IndexedPage, fields: Mapping[str, Places], unwanted: Sequence[Element] = ()
) -> Records:
    if not fields or not all(fields.values()):
        raise UsageError("give at least one example for each field")
    fields = {name: as_one_text(places) for name, places in fields.items()}
    readings = {name: best_reading(page, places, unwanted) for name, places in fields.items()}
    found = _best_rows(page, fields, readings)
    housings = found.housings if found else {}
    of_page = {
        name: learn_field([(page, places)], unwanted, one_value=True)
        for name, places in fields.items()
        if name not in housings
    }
    if found is None:
        return Records(None, of_page)
    return replace(_in_rows(page, found.anchor, found.rows, housings, unwanted), before=of_page)


def _best_rows(
    page: IndexedPage, fields: Mapping[str, Places], readings: Mapping[str, Interpretation]
) -> _Rows | None:
    """Rows that house every field with several examples. A lone example outside them is the page's own."""
    is_one_record = all(len(places) == 1 for places in fields.values())
    options = []
    for name in sorted(fields, key=lambda name: (-len(fields[name]), -len(readings[name].members))):
        anchor = readings[name]
        if is_one_record and not starts_a_list(anchor, fields[name][0]):
            return None
        rows = rows_around(page, anchor)
        housings = {name: found for name in fields if (found := _housing(fields[name], rows))}
        outside = [name for name in fields if name not in housings]
        may_be_outside = not is_one_record and all(len(fields[name]) == 1 for name in outside)
        if len(rows) > is_one_record + 1 and (not outside or may_be_outside):
            options.append(_Rows(anchor, rows, housings))
            if not outside and all(housing.start == "." for housing in housings.values()):
                break
    return min(options, key=_awkwardness, default=None)


def _awkwardness(rows: _Rows) -> tuple[int, int]:
    return -len(rows.housings), sum(housing.start != "." for housing in rows.housings.values())


def field_in_rows(
    page: IndexedPage,
    rows: Sequence[Element],
    examples: Places,
    unwanted: Sequence[Element] = (),
    *,
    literal: bool = False,
) -> Rule | None:
    """One more field for rows that are already known; None if its examples are not in or after them.

    With `literal`, the rule is a selector for just such elements, and has no meaning of its own.
    """
    housing = _housing(examples, set(rows))
    if housing is None:
        return None
    holders = {holder for row in rows for holder in select(row, housing.start)}
    reading = best_reading(page, housing.places, unwanted, holders)
    return (literal_rule if literal else rule_in_rows)(page, reading, RowSet(rows, housing.start), unwanted)


def as_records(name: str, rule: Rule) -> Records:
    """A list as one record for each value."""
    parts = {path.part for path in rule.paths}
    if not rule.many or len(parts) > 1 or TEXTS in parts:
        return Records(None, {name: rule})
    each = Rule(tuple(path._replace(part="") for path in rule.paths), many=True)
    return Records(each, {name: Rule((Path((), parts.pop(), "."),), regex=rule.regex, meaning=rule.meaning)})


def _housing(examples: Places, rows: Collection[Element]) -> _Housing | None:
    """Where in or after the rows all of a field's examples are, if anywhere."""
    starts = [[(_start_of(place.element, rows), place) for place in places[:400]] for places in examples]
    first = sorted(((s, place) for s, place in starts[0] if s), key=lambda p: p[1].cost + (p[0] != "."))
    for start in dict.fromkeys(start for start, _ in first):
        places = [[place for where, place in options if where == start] for options in starts]
        # A far worse place that happens to be in a row is not the one that was meant.
        if all(
            kept and kept[0].cost < every[0].cost + 2.1 for kept, every in zip(places, examples, strict=True)
        ):
            return _Housing(start, places)
    return None


def _start_of(element: Element, rows: Collection[Element]) -> str | None:
    line = lineage(element)
    if any(above in rows for above in line):
        return "."
    for above in line:
        before = islice(above.itersiblings("*", preceding=True), _MOST_SIBLINGS)
        if hops := next((hops for hops, sibling in enumerate(before, 1) if sibling in rows), 0):
            step = PathStep(tag_of(above)).xpath
            others = [peer for peer in select(above, f"../{step}") if peer not in rows]
            # What comes after the last row alone, such as a pager, is no field.
            recurs = above.tag in ("dd", "tr") or len(others) * 2 >= max(len(rows), 3)
            start = f"./following-sibling::*[{hops}]/self::{step}{_not_a_row(above, rows)}"
            return start if recurs else None
    return None


def _not_a_row(holder: Element, rows: Collection[Element]) -> str:
    """Where a row lacks its summary, the next row stands in that place."""
    names = {row.get("class") for row in rows if row.tag == holder.tag}
    name = names.pop() if len(names) == 1 else None
    is_apart = name and name != holder.get("class") and is_writable(name)
    return f"[not(@class={literal(name)})]" if name and is_apart else ""


def _in_rows(
    page: IndexedPage,
    anchor: Interpretation,
    rows: Mapping[Element, float],
    housings: Mapping[str, _Housing],
    unwanted: Sequence[Element],
) -> Records:
    readings = {}
    filled: set[Element | None] = set()
    examples: dict[Element, None] = {}
    for name, (start, places) in housings.items():
        row_of = {holder: row for row in rows for holder in select(row, start)}
        readings[name] = reading = best_reading(page, places, unwanted, row_of)
        filled |= {row_of.get(above) for member in reading.members for above in lineage(member)}
        examples |= {row_of[e]: None for example in reading.examples for e in lineage(example) if e in row_of}
    # Where most rows lack the fields so far, they are wanted all the same, for the fields to come.
    is_sparse = 2 * len(filled & rows.keys()) <= len(rows)
    weights = {row: weight if row in filled or is_sparse else 0.0 for row, weight in rows.items()}
    banned = _banned_rows(anchor, rows, unwanted, is_only_field=len(housings) == 1) - set(examples)
    # A group in another part of the page may be built otherwise, and need a selector of its own.
    kinds = {_kind(row): row for row in reversed(list(rows)) if row in filled and row not in banned}
    taught = set(map(_kind, examples))
    examples |= {row: None for kind, row in list(kinds.items())[-2:] if kind not in taught}
    each = Rule(tuple(paths_for([page], Wanted(list(examples), weights, "", banned))), many=True)
    found = each.elements(page.tree)
    fields = {
        name: rule_in_rows(page, readings[name], RowSet(found, h.start), unwanted)
        for name, h in housings.items()
    }
    return Records(each, fields)


def _kind(row: Element) -> tuple[str, int]:
    return row.tag, len(lineage(row))


def _banned_rows(
    anchor: Interpretation, rows: Collection[Element], unwanted: Sequence[Element], *, is_only_field: bool
) -> set[Element]:
    """A counter-example of the anchor bans its row; one of another field only narrows that field."""
    banned = {anchor.weighed.rows[element] for element in unwanted if element in anchor.weighed.rows}
    if is_only_field:  # its value may be marked up quite otherwise, as a price is in a sale
        banned |= {above for e in unwanted for above in lineage(e) if above in rows}
    return banned
