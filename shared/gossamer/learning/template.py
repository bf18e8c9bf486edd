"""The path from the root that examples share, and how far another element's path is from it.

The distance is an edit distance, the weighted form of the longest common subsequence. What a
difference costs depends on where it is: above the rows it means another part of the page, on a row
it means little (`sticky`, `sold`), and inside a row it means another field.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import lineage, tag_of
from gossamer.learning.names import class_stems, stem

FAR = 1.6
CELLS = frozenset({"td", "th"})
STYLING = frozenset({"b", "strong", "em", "i", "u", "font", "span", "mark", "nobr", "small", "big", "center"})
NOT_DATA = re.compile(
    r"(?:.*[-_])?(?:ads?|advert\w*|sponsor\w*|head(?:er|ing)?|thead|pag(?:er|ination|ing))", re.I
)


class Signature(NamedTuple):
    tag: str
    classes: frozenset[str]
    id: str


class _Step(NamedTuple):
    tag: str
    shared: frozenset[str]
    seen: frozenset[str]
    id: str | None  # None where the examples' ids differ
    uniform: bool  # every example has the same classes


def signature(element: Element) -> Signature:
    name = element.get("id")
    return Signature(tag_of(element), class_stems(element.get("class", "")), stem(name) if name else "")


def route(line: Sequence[Element]) -> tuple[Signature, ...]:
    """What an element and its nearest ancestors are called."""
    return tuple(map(signature, line[:3]))


class Template:
    """Made from examples whose paths have the same tags."""

    def __init__(self, examples: Sequence[Element]) -> None:
        self.examples = examples
        self.lines = [lineage(example) for example in examples]
        self.steps = [_step({signature(e) for e in set(level)}) for level in zip(*self.lines, strict=True)]

    def kin(self) -> list[Element]:
        """The elements with the same tags all the way from the root, and no clashing class."""
        found = [self.lines[0][-1]]
        for step in reversed(self.steps[:-1]):
            found = [
                child for parent in found for child in parent.iterchildren(step.tag) if _is_kin(step, child)
            ]
        return found

    def distances(self, elements: Sequence[Element], row_level: int, *, nested: bool) -> dict[Element, float]:
        """Those elements that are nearer than FAR. `nested` says that rows occur at several depths."""
        ruler = _Ruler(self.steps, row_level, nested)
        measured = ((element, ruler.measure(element)) for element in elements)
        near = {element: distance for element, distance in measured if distance < FAR}
        return near | {element: 0.3 for element in self._nested(row_level) if near.get(element, FAR) > 0.3}

    def _nested(self, row_level: int) -> Iterator[Element]:
        """Rows may hold rows: replies do, and so does a row that someone forgot to close."""
        line = self.lines[0]
        route = [(element.tag, element.get("class")) for element in line[: row_level + 1]]
        if route[-1][1] and row_level + 1 < len(line):
            for element in line[row_level + 1].iterdescendants(self.steps[0].tag):
                above = chain([element], element.iterancestors())
                if all(step == (e.tag, e.get("class")) for step, e in zip(route, above, strict=False)):
                    yield element


class _Ruler:
    """Each element has a row of the edit-distance table, which follows from its parent's."""

    def __init__(self, steps: Sequence[_Step], row_level: int, nested: bool) -> None:
        self.steps = [(step, level - row_level) for level, step in enumerate(steps)][::-1]
        self.nested = nested
        self.skips = [self._gap(step.tag, step.shared, height) for step, height in self.steps]
        top = [0.0]
        for skip in self.skips:
            top.append(top[-1] + skip)
        self.rows: dict[Element | None, tuple[float, ...] | None] = {None: tuple(top)}
        self.moves: dict[tuple[int, Signature], tuple[float, ...] | None] = {}

    def measure(self, element: Element) -> float:
        pending = []
        above: Element | None = element.getparent()
        while above not in self.rows and above is not None:
            pending.append(above)
            above = above.getparent()
        row = self.rows[above]
        for ancestor in reversed(pending):
            row = self.rows[ancestor] = row and self._move(row, signature(ancestor))
        if row is None:
            return FAR
        step, height = self.steps[-1]
        return row[-2] + _difference(step, signature(element), height)

    def _move(self, row: tuple[float, ...], to: Signature) -> tuple[float, ...] | None:
        if (id(row), to) not in self.moves:
            new = [FAR]
            for at, (step, height) in enumerate(self.steps):
                best = new[-1] + self.skips[at]
                if row[at] < FAR:
                    best = min(best, row[at] + _difference(step, to, height))
                if row[at + 1] < FAR:
                    best = min(best, row[at + 1] + self._gap(to.tag, to.classes, height - 1))
                new.append(best)
            self.moves[id(row), to] = tuple(new) if min(new) < FAR else None
        return self.moves[id(row), to]

    def _gap(self, tag: str, classes: frozenset[str], height: int) -> float:
        if self.nested and height >= 0:
            return 0.05
        if tag in STYLING and height < 0:
            return 0.5 if classes else 0.3
        return 0.75 if height < 0 else 1.15


def _step(signatures: set[Signature]) -> _Step:
    classes = [one.classes for one in signatures]
    ids = {one.id for one in signatures}
    shared, seen = frozenset.intersection(*classes), frozenset.union(*classes)
    return _Step(signatures.pop().tag, shared, seen, ids.pop() if len(ids) == 1 else None, shared == seen)


def _is_kin(step: _Step, element: Element) -> bool:
    classes = class_stems(element.get("class", ""))
    return (
        step.tag in ("tr", "li")
        or bool(classes & step.shared)
        or not (step.shared or (classes and step.uniform))
    )


def _difference(step: _Step, other: Signature, height: int) -> float:
    """`height` is above 0 for what holds the rows, 0 for a row, and below 0 inside one."""
    if step.tag != other.tag:
        return 0.4 if step.tag in STYLING and other.tag in STYLING and height < 0 and not step.shared else FAR
    lost, gained = step.shared - other.classes, other.classes - step.seen
    renamed = step.id is not None and step.id != other.id
    if not (lost or gained or renamed):
        return 0.0
    lost_all = bool(lost) and lost == step.shared
    if not step.uniform and not lost:
        gained = frozenset(filter(NOT_DATA.fullmatch, gained))
    if height > 0:
        if (
            lost_all
            or (lost and gained)
            or (gained and not step.shared)
            or (renamed and (step.id or not step.shared))
        ):
            return 1.1
        return 0.35
    if height == 0:
        if any(map(NOT_DATA.fullmatch, gained)):
            return 1.5
        return 0.55 if lost_all else 0.1
    if step.tag in CELLS:  # a column is known by its position, and its class may be only a colour
        return 0.45 if lost_all else 0.1
    if lost_all:
        return 1.15
    return 0.4 if (lost and gained) or (gained and not step.shared) else 0.2 if lost or gained else 0.1
