"""How much each element belongs in the list that some examples begin: from 1, surely, to -1."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from gossamer.extract.html.tree import Element
from gossamer.learning.components import more_of_the_same
from gossamer.learning.indexed_page import IndexedPage, lineage, select, tag_of, value_of
from gossamer.learning.labels import LIKELY
from gossamer.learning.looks import Looks, row_shape
from gossamer.learning.row_finder import parting_level, repeating_level, shared_labels
from gossamer.learning.template import CELLS, FAR, Template, route

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5"})
_ELSEWHERE = 0.4  # the misfit of the same component in another part of the page


class Weighed(NamedTuple):
    weights: dict[Element, float]  # what is not here weighs -1
    rows: dict[Element, Element]  # the row of each element that has a weight


def weigh(
    page: IndexedPage, examples: Sequence[Element], part: str, known_rows: Collection[Element] = ()
) -> Weighed:
    groups: dict[tuple[str, ...], list[Element]] = defaultdict(list)
    for example in examples:
        groups[tuple(map(tag_of, lineage(example)))].append(example)
    looks = Looks(examples, part)
    templates = [Template(group) for group in groups.values()]
    nested = len({len(tags) for tags in groups}) > 1 and len({tags[:2] for tags in groups}) == 1
    weighed = Weighed({}, {})
    for template in templates:
        level = _row_level(page, template, examples, looks, part, known_rows)
        if level is None:
            continue
        for element, (misfit, row) in _misfits(page, template, level, looks, part, nested).items():
            if 1 - misfit > weighed.weights.get(element, -1):
                weighed.weights[element], weighed.rows[element] = 1 - misfit, row
    for example in examples:
        weighed.weights[example] = 1.0
        weighed.rows.setdefault(example, example)
    return weighed


def _row_level(
    page: IndexedPage,
    template: Template,
    examples: Sequence[Element],
    looks: Looks,
    part: str,
    known: Collection[Element],
) -> int | None:
    parting = parting_level(template, examples)
    given = next((level for level, above in enumerate(template.lines[0]) if above in known), None)
    ceiling = min((level for level in (parting, given) if level is not None), default=None)
    lower = repeating_level(page, template, looks, part, len(template.steps) if ceiling is None else ceiling)
    return ceiling if lower is None else lower


def _misfits(
    page: IndexedPage, template: Template, row_level: int, looks: Looks, part: str, nested: bool
) -> dict[Element, tuple[float, Element]]:
    candidates = _candidates(page, template)
    distances = template.distances(candidates, row_level, nested=nested)
    surroundings = _Surroundings(page, template, row_level, part, distances)
    misfits: dict[Element, float] = {}
    by_row: dict[Element, list[Element]] = defaultdict(list)
    oddness: dict[Element | None, list[float]] = defaultdict(list)
    wants_text = bool(value_of(template.examples[0], part))
    for element, distance in distances.items():
        line = lineage(element)
        level = surroundings.level_of_row(line)
        misfit = distance + surroundings.misplacement(line[: level + 1])
        if surroundings.is_another_field(line[:level]):
            misfit = max(misfit, 1.3)
        if misfit >= FAR:
            continue
        value = value_of(element, part)
        if not value and wants_text:
            misfits[element] = max(misfit, 1.0)  # an empty match does neither harm nor good
        else:
            odd = looks.oddness(element, value) + surroundings.row_oddness(line[level])
            oddness[line[level].getparent()].append(odd)
            misfits[element] = misfit + odd
        by_row[line[level]].append(element)
    strangeness = {holder: surroundings.strangeness(holder, fmean(odd)) for holder, odd in oddness.items()}
    judged = {}
    for row, elements in by_row.items():
        best = elements[0]
        if len(elements) > 1:
            best = min(elements, key=lambda element: misfits[element] + surroundings.shift(element))
        for element in elements:
            misfit = misfits[element] + strangeness.get(row.getparent(), 0)
            # The examples speak against a row's second value only if their own rows had one to leave out.
            is_twin = not surroundings.has_twins and misfits[element] < 0.3
            judged[element] = (misfit if element is best or is_twin else max(misfit, 1) + 0.75, row)
    if surroundings.has_twins or surroundings.columns:  # it takes more than classes to tell the value
        return judged
    members = [element for element, (misfit, _) in judged.items() if misfit < 0.9]
    for element, row in more_of_the_same(candidates, template, row_level, members).items():
        line, value = lineage(element), value_of(element, part)
        has_value = value or element.tag == "img"  # a lazy one has no `src` yet
        if has_value and not surroundings.is_another_field(line[:row_level]):
            odd = looks.oddness(element, value) if value else 0
            judged[element] = (_ELSEWHERE + surroundings.misplacement(line[: row_level + 1]) + odd, row)
    return judged


def _candidates(page: IndexedPage, template: Template) -> list[Element]:
    """Not those in a <noscript>, which holds a second copy of a lazy image."""
    tag, is_in_one = template.steps[0].tag, any(step.tag == "noscript" for step in template.steps)
    copies = (
        set() if is_in_one else {copy for box in page.matching("noscript", None) for copy in box.iter(tag)}
    )
    return [element for element in page.matching(tag, None) if element not in copies]


class _Surroundings:
    """What the examples' rows have in common, beyond their tags and classes."""

    def __init__(
        self,
        page: IndexedPage,
        template: Template,
        row_level: int,
        part: str,
        distances: Mapping[Element, float],
    ) -> None:
        self.page, self.template, self.row_level = page, template, row_level
        self.rows = {line[row_level] for line in template.lines}
        self.holders = {row.getparent() for row in self.rows}
        self.shapes = {row_shape(row) for row in list(self.rows)[:10]}
        self.columns = self._columns(template.lines, row_level)
        self.holder_columns = self._columns([line[row_level + 1 :] for line in template.lines], 3)
        self.places = [
            {page.position(line[level])[0] for line in template.lines} for level in range(row_level)
        ]
        self.is_named = any(step.shared or step.id for step in template.steps[: row_level + 3])
        beside = (
            lineage(e) for row in list(self.rows)[:10] for e in row.iterdescendants(template.steps[0].tag)
        )
        self.other_fields = {
            route(line[: line.index(row)]) for line in beside for row in self.rows & set(line)
        }
        self.other_fields -= {route(line[:row_level]) for line in template.lines}
        confirmed = len(template.lines) > 1
        # Where a name already picks the value out of its row, a label may only say "Sale" or "From".
        twins = sum(distances.get(e, FAR) < 0.3 for row in self.rows for e in row.iter(template.steps[0].tag))
        self.has_twins = twins > len(template.examples)
        # A title's link often has no class of its own, in a heading that says what it is.
        is_heading = any(step.tag in _HEADINGS for step in template.steps[: min(row_level, 2)])
        has_name = is_heading or bool(template.steps[0].shared or template.examples[0].get("itemprop"))
        decisive = LIKELY + 0.5 if self.has_twins or not has_name or not row_level else 0
        self.labelled = [
            (set(page.matching(template.steps[level].tag, label)), 1.2 if label.cost < decisive else 0.2)
            for level in range(min(row_level + 1, 4))
            for label in shared_labels(template, part, level)
            if (confirmed or label.cost < LIKELY) and (level < row_level or label.cost < LIKELY)
        ]

    def level_of_row(self, line: Sequence[Element]) -> int:
        """An element that is deeper than the examples has more wrappers either inside its row or outside."""
        extra = len(line) - len(self.template.steps)
        if extra and 0 <= self.row_level + extra < len(line):
            moved = line[self.row_level + extra]
            tag = self.template.steps[self.row_level].tag
            is_beside = moved.tag == tag and moved.getparent() in self.holders and not self._is_row(line)
            if is_beside or line[min(self.row_level, len(line) - 1)].tag != tag:
                return self.row_level + extra
        return min(self.row_level, len(line) - 1)

    def _is_row(self, line: Sequence[Element]) -> bool:
        names = line[self.row_level].get("class") if self.row_level < len(line) else None
        return bool(names) and names == self.template.lines[0][self.row_level].get("class")

    def is_another_field(self, line: Sequence[Element]) -> bool:
        """It is marked up just like something else in the examples' rows."""
        return route(line) in self.other_fields

    def misplacement(self, line: Sequence[Element]) -> float:
        """`line` runs from an element up to its row."""
        cost = max((cost for labelled, cost in self.labelled if labelled.isdisjoint(line)), default=0.0)
        if self.columns and not (self.labelled and cost == 0):
            cells = [self.page.position(element) for element in line[:-1] if element.tag in CELLS]
            if not any(_same_column(cells, column) for column in self.columns):
                cost += 0.5 if self._has_own_class(line) else 1.5
        return cost

    def row_oddness(self, row: Element) -> float:
        if row.tag != "tr":
            return 0.0 if row.getparent() in self.holders or self._has_usual_children(row) else 0.25
        shape = row_shape(row)
        is_plain = not any(marked for _, marked in shape)
        is_top = self.page.position(row)[0] == 1 and not select(row, "../preceding-sibling::thead")
        if is_plain and is_top and all(any(m for _, m in s) for s in self.shapes):
            return 1.9  # a heading
        if all(len(shape) < len(usual) for usual in self.shapes) and select(row, "*[@colspan > 1]"):
            return 1.9 if len(shape) * 2 <= min(map(len, self.shapes)) else 0.6  # a caption, total or pager
        return min(
            sum(a != b for a, b in zip(shape, usual, strict=True)) / len(shape) * 0.9
            if len(shape) == len(usual) > 0
            else 0.5
            for usual in self.shapes
        )

    def strangeness(self, holder: Element | None, oddness: float) -> float:
        """Rows in another holder than the examples' are judged together, and with more doubt."""
        if holder is None or holder in self.holders:
            return 0.0
        cells = [self.page.position(element) for element in lineage(holder)[:3] if element.tag in CELLS]
        is_moved = len(self.holder_columns) == 1 and not any(
            _same_column(cells, c) for c in self.holder_columns
        )
        return (0.15 if self.is_named else 0.4) + 0.6 * oddness + (0.45 if is_moved else 0)

    def shift(self, element: Element) -> float:
        """Breaks a tie within a row in favour of the examples' position."""
        steps = zip(lineage(element), self.places, strict=False)
        return 0.12 * sum(self.page.position(above)[0] not in places for above, places in steps)

    def _columns(self, lines: Sequence[Sequence[Element]], below: int) -> set[tuple[tuple[int, int], ...]]:
        found = {tuple(self.page.position(e) for e in line[:below] if e.tag in CELLS) for line in lines}
        return found - {()}

    def _has_usual_children(self, row: Element) -> bool:
        tags = {child.tag for child in row.iterchildren("*")}
        return any(tags == {tag for tag, _ in shape} for shape in self.shapes)

    def _has_own_class(self, line: Sequence[Element]) -> bool:
        """Whether its row lacks a cell before it, going by a class that only this column has."""
        cell = next((element for element in line[:-1] if element.tag in CELLS), None)
        own = next((e for e in self.template.lines[0][: self.row_level] if e.tag in CELLS), None)
        if cell is None or own is None or self.page.position(cell)[1] == self.page.position(own)[1]:
            return False
        return any(step.shared for step in self.template.steps[: self.row_level])


def _same_column(cells: Sequence[tuple[int, int]], column: Sequence[tuple[int, int]]) -> bool:
    return [place for place, _ in cells] == [place for place, _ in column]
