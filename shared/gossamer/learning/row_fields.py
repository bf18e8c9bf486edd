"""The rule for one field, within rows that are already known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gossamer.extract.html.tree import Element
from gossamer.extract.structured.tables import rows_of
from gossamer.learning.candidates import RowSet
from gossamer.learning.indexed_page import IndexedPage, lineage, select
from gossamer.learning.interpretations import Interpretation
from gossamer.learning.labels import TEXTS
from gossamer.learning.meanings import (
    meant_in_rows,
    with_real_images,
)
from gossamer.learning.paragraphs import text_around
from gossamer.learning.parts import label_cutter
from gossamer.learning.paths import Path
from gossamer.learning.rules import Rule, list_rule


def rule_in_rows(
    page: IndexedPage, reading: Interpretation, rows: RowSet, unwanted: Sequence[Element]
) -> Rule:
    holders = {holder for row in rows.elements for holder in select(row, rows.start)}
    # A row with several images or prices of one kind has a list of them.
    homes = {above for example in reading.examples for above in lineage(example) if above in holders}
    is_list = len(set(reading.examples)) > len(homes) and not text_around(reading.places[0])
    rule = None if is_list else meant_in_rows(page, reading.places, holders, unwanted, rows)
    rule = _within_rows(rule, rows) if rule else with_real_images(literal_rule(page, reading, rows, unwanted))
    return replace(rule, column=_heading_of(rule, rows.elements))


def _heading_of(rule: Rule, rows: Sequence[Element]) -> str | None:
    """A cell is better known by its heading than by its position, which a new column would shift."""
    [path, *others] = rule.paths
    is_by_position = len(path.steps) == 1 and [one.is_position for one in path.steps[0].conditions] == [True]
    tables = {next(row.iterancestors("table"), None) if row.tag == "tr" else None for row in rows}
    if others or path.part or not is_by_position or len(tables) > 1 or (table := tables.pop()) is None:
        return None
    if not select(table, "(tr | */tr)[1][th][not(td)] | thead"):
        return None
    try:
        headed = {row.element: row.cells for row in rows_of(table, "row")}
    except ValueError:
        return None
    cells = ((row, select(row, path.xpath)) for row in rows)
    names = {name for row, found in cells for name, cell in headed.get(row, {}).items() if [cell] == found}
    is_lasting = len(names) == 1 and not any(map(str.isdigit, min(names)))  # unlike a year, or `column 2`
    return names.pop() if is_lasting and headed.keys() >= set(rows) else None


def literal_rule(
    page: IndexedPage, reading: Interpretation, rows: RowSet, unwanted: Sequence[Element]
) -> Rule:
    holders = {holder for row in rows.elements for holder in select(row, rows.start)}
    if any(example in holders for example in reading.examples):
        regex = label_cutter(reading.places, reading.part)
        return Rule((Path((), reading.part, rows.start),), reading.part == TEXTS, regex)
    rule = list_rule([page], [reading], unwanted, rows)
    counts = Counter(above for member in reading.members for above in lineage(member) if above in holders)
    many = reading.part == TEXTS or max(counts.values(), default=0) > 1
    return replace(_within_rows(rule, rows), many=many)


def _within_rows(rule: Rule, rows: RowSet) -> Rule:
    """A site file's CSS may begin at the row itself, which would give a value to rows that have none."""
    paths = tuple(path._replace(xpath_only=_starts_at_a_row(path, rows)) for path in rule.paths)
    return replace(rule, paths=paths)


def _starts_at_a_row(path: Path, rows: RowSet) -> bool:
    return path.css is not None and any(select(row, f"self::{path.steps[0].xpath}") for row in rows.elements)
