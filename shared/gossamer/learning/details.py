"""Learn one value per page: the first match must be right, and should be the only one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.learning.candidates import Pool
from gossamer.learning.conditions import at_position, on_wording
from gossamer.learning.indexed_page import IndexedPage, lineage, select, tag_of, value_of
from gossamer.learning.labels import NODES, SURE, TEXTS, labelled_node, varying_label
from gossamer.learning.occurrences import HEADINGS, Occurrence, obscurity
from gossamer.learning.parts import parts_for
from gossamer.learning.paths import Condition, Path, PathStep
from gossamer.learning.prose import fold
from gossamer.learning.search import Hint, Solution, best_path, hints_from
from gossamer.learning.template import STYLING

_WRONG = 100.0
_INEXACT = 6.0
_MOST_PLACES = 12
_MOST_KINDS = 8
_FIRST_TEXT = f"descendant::{TEXTS}[1]"


class Lesson(NamedTuple):
    page: IndexedPage
    places: Sequence[Occurrence]  # of the page's one value
    unwanted: Sequence[Element] = ()


class _Option(NamedTuple):
    cost: float
    place: Occurrence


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


def learn_detail(lessons: Sequence[Lesson]) -> tuple[list[Path], list[Occurrence]]:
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


def _one_path(lessons: Sequence[Lesson]) -> tuple[Path, list[Occurrence]] | None:
    values = [_value(lesson.places[0]) for lesson in lessons]
    by_page = [_options(lesson, list(on_wording(values))) for lesson in lessons]
    floors = {
        kind: sum(min(option.cost for option in page[kind].values()) for page in by_page) / len(by_page)
        for kind in by_page[0]
        if all(kind in page for page in by_page)
    }
    best: tuple[Solution, list[Occurrence]] | None = None
    for kind in sorted(floors, key=floors.__getitem__)[:_MOST_KINDS]:
        if best and floors[kind] + (0 if "'" in kind[1] else SURE) >= best[0].loss:
            continue  # unless its part quotes a label, a selector has yet to pay for a condition
        options = [page[kind] for page in by_page]
        pool = Pool([lesson.page for lesson in lessons], *kind)
        examples = sorted(options[0], key=lambda element: options[0][element].cost)[:4]
        values = [value_of(next(iter(page)), pool.part) for page in options]
        hints = [hint for example in examples for hint in _hints(pool, example, values)]
        likeliest = (pool.line(min(page, key=lambda element: page[element].cost))[:3] for page in options)
        for level, elements in enumerate(zip(*likeliest, strict=False)):
            hints += ((elements[0], level, label) for label in varying_label(elements))
        found = best_path(pool, _FirstIsRight(pool, options), examples, hints)
        if found and found.loss < (best[0].loss if best else _WRONG / len(lessons)):
            chosen = set(pool.elements(found.mask))
            best = (
                found,
                [next(o.place for element, o in page.items() if element in chosen) for page in options],
            )
    return best and (best[0].path, best[1])


def _linked_or_not(path: Path, places: Sequence[Occurrence]) -> Path | None:
    """A link beside a label, or alone in a named box, may be plain text next time, or one of several."""
    if path.part or not all(place.element.tag == "a" and not place.meaning for place in places):
        return None
    *above, link = path.steps
    labelled = [n for n, step in enumerate(above, 1) if any(condition.hops for condition in step.conditions)]
    looser = [Path(path.steps[:n], _FIRST_TEXT) for n in labelled[-1:]]
    is_named = any(condition.named for step in above[-2:] for condition in step.conditions)
    if is_named and link == PathStep("a", anywhere=False) and above[-1].tag not in HEADINGS:
        first_node = Path(tuple(above), f"{NODES}[1]")
        looser = [first_node, *looser] if len(above) in labelled else [*looser, first_node]
    fitting = (one for one in looser if all(_gives(p.element, one.xpath, _value(p)) for p in places))
    return next(fitting, None)


def _gives(context: Element, xpath: str, value: str) -> bool:
    return fold(value_of(context, xpath)) == fold(value)


def _value(place: Occurrence) -> str:
    return place.typed or value_of(place.element, f"@{place.attribute}" if place.attribute else "")


def _options(lesson: Lesson, wordings: Sequence[Condition]) -> dict[tuple[str, str], dict[Element, _Option]]:
    """The elements that give the value, by the tag and part that a selector would end in."""
    options: dict[tuple[str, str], dict[Element, _Option]] = defaultdict(dict)
    places = [place for place in lesson.places if place.element not in lesson.unwanted] or lesson.places
    has_exact = places[0].cost < 1
    for number, place in enumerate(places[:_MOST_PLACES]):
        # Of equal copies a reader meets the first; the later ones are totals, offers and echoes.
        cost = place.cost + obscurity(place.element) + 0.12 * min(number, 3)
        if place.meaning:
            options[tag_of(place.element), ""][place.element] = _Option(cost, place)
            continue
        parts = parts_for(place)
        if place.typed:
            # More than was typed is a last resort, if any place gives just that.
            parts[""] = _INEXACT if has_exact or parts else 0.0
        elif not place.attribute:
            # One text node of an element that is all value would stop at the next page's inline tag.
            parts = {part: part_cost + 0.5 * bool(part) for part, part_cost in parts.items()}
        for part, part_cost in parts.items():
            options[tag_of(place.element), part][place.element] = _Option(cost + part_cost, place)
        if not place.attribute:
            # A wrapper may hold more on other pages, while mere styling may be missing there.
            is_styling = place.element.tag in STYLING and not place.element.get("class")
            per_wrapper = 0.3 if is_styling else 0.6
            for depth, wrapper in enumerate(_wrappers(place.element), 1):
                # The link is the value, however its words happen to be marked up.
                extra = -0.1 if wrapper.tag == "a" else depth * per_wrapper
                option = _Option(cost + parts[""] + extra, place)
                options[tag_of(wrapper), ""].setdefault(wrapper, option)
            for host, part, part_cost in _loose_parts(place, wordings):
                if _gives(host, part, _value(place)):
                    options[tag_of(host), part].setdefault(host, _Option(cost + part_cost, place))
    return options


def _loose_parts(place: Occurrence, wordings: Sequence[Condition]) -> Iterator[tuple[Element, str, float]]:
    """Ways to the value that hold where pages wrap it differently, or put it on another line."""
    line = lineage(place.element)[:-2]
    yield from ((above, _FIRST_TEXT, 3.0 + level / 5) for level, above in enumerate(line[:3]))
    if place.typed:
        yield from ((place.element, f"text()[{wording.xpath}]", 1.5) for wording in wordings)
        texts = list(map(fold, select(place.element, TEXTS)))
        number = texts.index(fold(place.typed)) + 1 if fold(place.typed) in texts else 0
        if label := labelled_node(place.element, f"{TEXTS}[{number}]"):
            yield place.element, label[0], label[1] + 0.6
    elif len(line) > 1 and (label := labelled_node(place.element, ".")):
        yield line[1], label[0], label[1] + (-0.1 if place.element.tag == "a" else 1.0)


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


def _by_position(page: IndexedPage, place: Occurrence) -> Path:
    steps = (
        PathStep(tag_of(element), (at_position(page.position(element)[0]),), anywhere=False)
        for element in reversed(lineage(place.element))
    )
    parts = {} if place.meaning else parts_for(place)
    return Path(tuple(steps), min(parts, key=parts.__getitem__, default=""))
