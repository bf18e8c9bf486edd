"""Learn one value per page: the first match must be right, and should be the only one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gossamer.extract.document import Element
from gossamer.extract.text import visible_text
from gossamer.learning.conditions import at_position, on_wording
from gossamer.learning.labels import TEXTS
from gossamer.learning.page import Page, lineage, select, tag_of, value_of
from gossamer.learning.parts import parts_for
from gossamer.learning.paths import Path, Step
from gossamer.learning.places import Place, obscurity
from gossamer.learning.pool import Pool
from gossamer.learning.prose import fold
from gossamer.learning.search import Found, Hint, best_path, hints_from
from gossamer.learning.template import STYLING

_WRONG = 100.0
_INEXACT = 6.0
_MOST_PLACES = 12
_MOST_KINDS = 6
_FIRST_TEXT = f"descendant::{TEXTS}[1]"


class Lesson(NamedTuple):
    page: Page
    places: Sequence[Place]  # of the page's one value
    unwanted: Sequence[Element] = ()


class _Option(NamedTuple):
    cost: float
    place: Place


class _FirstIsRight:
    def __init__(self, pool: Pool, options: Sequence[Mapping[Element, _Option]]) -> None:
        bits = {member: bit for bit, member in enumerate(pool.members)}
        self.pages = [
            (
                pool.mask(page.matching(pool.tag, None)),
                pool.mask(right),
                {bits[element]: option.cost for element, option in right.items()},
            )
            for page, right in zip(pool.pages, options, strict=True)
        ]

    def judge(self, selected: int) -> tuple[float, float] | None:
        floor = excess = 0.0
        for on_page, right, costs in self.pages:
            picked = selected & on_page
            if not picked & right:
                return None
            cheapest = min(cost for bit, cost in costs.items() if picked >> bit & 1)
            floor += cheapest
            first = costs.get((picked & -picked).bit_length() - 1)
            others = (picked & ~right).bit_count()
            if first is None:
                excess += _WRONG + others * _WRONG / 10
            else:
                # A page that lacks the value would give one of the others in its place.
                excess += first - cheapest + (2.5 + 0.4 * math.log2(others) if others else 0)
                excess += 0.4 if picked.bit_count() > others + 1 else 0
        return floor / len(self.pages), excess / len(self.pages)


def learn_detail(lessons: Sequence[Lesson]) -> tuple[list[Path], list[Place]]:
    """Paths that give each page's value, and the places that they take it from."""
    together = _one_path(lessons)
    if together:
        path, places = together
        return [_linked_or_not(path, places) or path], places
    if len(lessons) == 1:
        place = lessons[0].places[0]
        return [_by_position(lessons[0].page, place)], [place]
    # The pages have different templates, so each gets a path of its own.
    apart = [learn_detail([lesson]) for lesson in lessons]
    return list(dict.fromkeys(paths[0] for paths, _ in apart)), [places[0] for _, places in apart]


def _one_path(lessons: Sequence[Lesson]) -> tuple[Path, list[Place]] | None:
    by_page = [_options(lesson) for lesson in lessons]
    floors = {
        kind: sum(min(option.cost for option in page[kind].values()) for page in by_page) / len(by_page)
        for kind in by_page[0]
        if all(kind in page for page in by_page)
    }
    best: tuple[Found, list[Place]] | None = None
    for kind in sorted(floors, key=floors.__getitem__)[:_MOST_KINDS]:
        if best and floors[kind] + 0.7 >= best[0].loss:
            break
        options = [page[kind] for page in by_page]
        pool = Pool([lesson.page for lesson in lessons], *kind)
        examples = sorted(options[0], key=lambda element: options[0][element].cost)[:4]
        values = [value_of(next(iter(page)), pool.part) for page in options]
        hints = (hint for example in examples for hint in _hints(pool, example, values))
        found = best_path(pool, _FirstIsRight(pool, options), examples, hints)
        if found and found.loss < (best[0].loss if best else _WRONG / len(lessons)):
            chosen = set(pool.elements(found.mask))
            best = (
                found,
                [next(o.place for element, o in page.items() if element in chosen) for page in options],
            )
    return best and (best[0].path, best[1])


def _linked_or_not(path: Path, places: Sequence[Place]) -> Path | None:
    """A link beside a label may be plain text on the next page, or one of several: take the first text."""
    labelled = [
        n for n, step in enumerate(path.steps) if any(condition.hops for condition in step.conditions)
    ]
    if path.part or not labelled or not all(place.element.tag == "a" for place in places):
        return None
    looser = Path(path.steps[: labelled[-1] + 1], _FIRST_TEXT)
    for place in places:
        texts = select(place.element, looser.xpath)
        if looser.steps[-1].tag == "a" or not texts or fold(texts[0]) != fold(visible_text(place.element)):
            return None
    return looser


def _options(lesson: Lesson) -> dict[tuple[str, str], dict[Element, _Option]]:
    """The elements that give the value, by the tag and part that a selector would end in."""
    options: dict[tuple[str, str], dict[Element, _Option]] = defaultdict(dict)
    places = [place for place in lesson.places if place.element not in lesson.unwanted] or lesson.places
    has_exact = places[0].cost < 1
    for number, place in enumerate(places[:_MOST_PLACES]):
        # Of equal copies a reader meets the first; the later ones are totals, offers and echoes.
        cost = place.cost + obscurity(place.element) + 0.12 * min(number, 3)
        parts = parts_for(place)
        if place.typed:
            # More than was typed is a last resort, if any place gives just that.
            parts[""] = _INEXACT if has_exact or parts else 0.0
        for part, part_cost in parts.items():
            options[tag_of(place.element), part][place.element] = _Option(cost + part_cost, place)
        if not place.attribute:
            # A wrapper may hold more on other pages, while mere styling may be missing there.
            is_styling = place.element.tag in STYLING and not place.element.get("class")
            per_wrapper = 0.3 if is_styling else 0.6
            for depth, wrapper in enumerate(_wrappers(place.element), 1):
                option = _Option(cost + parts[""] + depth * per_wrapper, place)
                options[tag_of(wrapper), ""].setdefault(wrapper, option)
    return options


def _wrappers(element: Element) -> Iterator[Element]:
    text = visible_text(element)
    for above in lineage(element)[1:3]:
        if len(above) > 4 or above.tag in ("body", "head") or visible_text(above) != text:
            return
        yield above


def _hints(pool: Pool, example: Element, values: Sequence[str]) -> Iterator[Hint]:
    plural = example.tag == "a" or example.find("a") is not None or any(", " in value for value in values)
    said = fold(values[0])
    confirmed = len(lineage(example)) if len(set(values)) > 1 else 0
    for element, level, condition in hints_from(pool, example, confirmed=confirmed, plural=plural):
        # `.in-stock` on "In stock" will be another class when the value is another.
        name = str(condition.key[1]) if condition.key and condition.key[0] in ("class", "@id") else ""
        echoes = len(said) > 2 and said in re.sub(r"[-_]", "", name).casefold()
        yield element, level, condition._replace(cost=condition.cost + 4) if echoes else condition
    yield from ((example, 0, condition) for condition in on_wording(values))


def _by_position(page: Page, place: Place) -> Path:
    steps = (
        Step(tag_of(element), (at_position(page.position(element)[0]),), anywhere=False)
        for element in reversed(lineage(place.element))
    )
    parts = parts_for(place)
    return Path(tuple(steps), min(parts, key=parts.__getitem__, default=""))
