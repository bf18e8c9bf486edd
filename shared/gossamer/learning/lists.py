"""Learn a list: decide which elements the examples stand for, then find a selector for just those."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from gossamer.errors import GossamerError
from gossamer.extract.html.tree import Element
from gossamer.learning.candidates import Pool, RowSet
from gossamer.learning.conditions import on_wording, telling_apart
from gossamer.learning.exclusions import not_being, row_of
from gossamer.learning.indexed_page import IndexedPage, lineage, tag_of, value_of
from gossamer.learning.paths import Path
from gossamer.learning.search import Hint, Solution, best_path, hints_from

_PER_ELEMENT = 9.0  # a condition of any cost is worth it to set one sure element right
_PER_UNION = 4.0
_CHEAP = 4.0
_ROUNDS = 2
_FORBIDDEN = -50.0


class _MostWeight:
    def __init__(self, pool: Pool, weights: Mapping[Element, float], examples: Collection[Element]) -> None:
        grades: dict[float, list[Element]] = defaultdict(list)
        for member in pool.members:
            grades[round(weights.get(member, -1) * 4) / 4].append(member)
        self.grades = [
            (grade * _PER_ELEMENT, pool.mask(members)) for grade, members in grades.items() if grade
        ]
        self.examples = pool.mask(examples)
        self.verdicts: dict[int, tuple[float, float]] = {}

    def judge(self, selected: int) -> tuple[float, float] | None:
        if selected & self.examples != self.examples:
            return None
        if selected not in self.verdicts:
            missing = sum(
                weight * (mask & ~selected).bit_count() for weight, mask in self.grades if weight > 0
            )
            excess = sum(
                -weight * (mask & selected).bit_count() for weight, mask in self.grades if weight < 0
            )
            self.verdicts[selected] = missing, excess
        return self.verdicts[selected]


class Wanted(NamedTuple):
    examples: Sequence[Element]
    weights: Mapping[Element, float]
    part: str = ""
    unwanted: Collection[Element] = ()


def paths_for(pages: Sequence[IndexedPage], wanted: Wanted, rows: RowSet | None = None) -> list[Path]:
    """One path if one will do; otherwise one for each shape of example."""
    wanted = wanted._replace(weights={**wanted.weights, **dict.fromkeys(wanted.unwanted, _FORBIDDEN)})
    by_tag: dict[str, list[Element]] = defaultdict(list)
    for example in wanted.examples:
        by_tag[tag_of(example)].append(example)
    paths = []
    for tag, examples in by_tag.items():
        paths += _paths_for_tag(Pool(pages, tag, wanted.part, rows), wanted._replace(examples=examples))
    return paths


def _paths_for_tag(pool: Pool, wanted: Wanted) -> list[Path]:
    whole = _search(pool, wanted)
    shapes: dict[object, list[Element]] = defaultdict(list)
    for example in wanted.examples:
        shapes[_shape(example)].append(example)
    if 1 < len(shapes) <= 4 and (whole is None or whole.loss > 2 * _PER_UNION):
        pieces = []
        for shape, examples in shapes.items():
            # Each piece answers for the elements of its own shape, and is free to take the others'.
            weights = {e: w if w < 0 or _shape(e) == shape else 0 for e, w in wanted.weights.items()}
            pieces.append(_search(pool, wanted._replace(examples=examples, weights=weights)))
        found = [piece for piece in pieces if piece]
        union = 0
        for piece in found:
            union |= piece.mask
        verdict = _MostWeight(pool, wanted.weights, wanted.examples).judge(union)
        if verdict and (whole is None or sum(verdict) + _PER_UNION * len(found) < whole.loss):
            return list(dict.fromkeys(piece.path for piece in found))
    if whole is None:
        raise GossamerError("no selector fits these examples; try others from the same list")
    return [whole.path]


def _shape(element: Element) -> object:
    line = lineage(element)
    return len(line), tuple(map(tag_of, line[:3])), element.get("class")


def _search(pool: Pool, wanted: Wanted) -> Solution | None:
    goal = _MostWeight(pool, wanted.weights, wanted.examples)
    examples = list({_shape(example): example for example in reversed(wanted.examples)}.values())[-2:]
    hints = [hint for e in examples for hint in hints_from(pool, e, confirmed=_alone(e, wanted))]
    hints += _exclusions(pool, examples[0], wanted)
    found = best_path(pool, goal, examples, hints)
    near = sorted(
        (e for e, weight in wanted.weights.items() if weight < -0.1), key=wanted.weights.__getitem__
    )
    rivals = [*_one_of_each(near[::-1]), *wanted.unwanted]
    # If what the examples have is not enough, or is dear, try what their look-alikes have.
    for _ in range(_ROUNDS):
        if found and found.loss < _CHEAP:
            break
        intruders = [e for e in pool.elements(found.mask if found else 0) if wanted.weights.get(e, -1) < -0.1]
        rivals += _one_of_each(intruders)
        known = set(hints)
        new = [hint for hint in _contrasts(pool, examples[0], wanted, rivals) if hint not in known]
        if not new:
            break
        hints += new
        found = best_path(pool, goal, examples, hints)
    return found


def _alone(example: Element, wanted: Wanted) -> int:
    """The levels at which an example is apart from the others. Words above them are this page's own."""
    shared = {above for other in wanted.examples[:20] if other is not example for above in lineage(other)}
    return next((level for level, above in enumerate(lineage(example)) if above in shared), 0)


def _one_of_each(elements: Sequence[Element]) -> list[Element]:
    """The first of a few shapes, and the very last element, which is often a pager or a total."""
    firsts = list({_shape(element): element for element in elements[199::-1]}.values())
    return [*firsts[-4:], *elements[-1:]]


def _exclusions(pool: Pool, example: Element, wanted: Wanted) -> Iterator[Hint]:
    if not wanted.unwanted:
        return
    kept = {above for element, weight in wanted.weights.items() if weight > 0 for above in lineage(element)}
    line, depth = pool.line(example), len(lineage(example))
    for unwanted in wanted.unwanted:
        row = row_of(unwanted, kept)
        level = depth - len(lineage(row))
        if 0 <= level < len(line):
            yield from ((line[level], level, condition) for condition in not_being(row))
        yield from ((example, 0, condition) for condition in not_being(unwanted))


def _contrasts(pool: Pool, example: Element, wanted: Wanted, rivals: Sequence[Element]) -> Iterator[Hint]:
    for rival in rivals:
        for level, (ours, theirs) in enumerate(zip(pool.line(example)[:8], lineage(rival), strict=False)):
            if ours is not theirs:
                yield from ((ours, level, condition) for condition in telling_apart(ours, theirs))
    values = [value_of(element, wanted.part) for element in wanted.examples]
    yield from ((example, 0, condition) for condition in on_wording(values))
