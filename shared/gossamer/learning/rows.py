"""The rows around some examples, and in each of them the element that answers to the examples."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice

from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import IndexedPage, lineage, tag_of
from gossamer.learning.interpretations import Interpretation
from gossamer.learning.names import is_telling
from gossamer.learning.template import CELLS, Signature, Template, route
from gossamer.learning.weights import weigh

_SAMPLE = 12
_ALIKE = 0.5  # the share of their parts that two rows have in common

_Route = tuple[Signature, ...]


def rows_around(page: IndexedPage, anchor: Interpretation) -> dict[Element, float]:
    """The anchor's rows, and the rows like them that lack it, each with its weight."""
    row_of = anchor.weighed.rows
    own = list(dict.fromkeys(row_of[example] for example in anchor.examples))
    held = {row_of[member]: 1.0 for member in anchor.members}
    # A value that few rows have says little of where its rows begin, so the cards around it say that.
    cards = _cards_around(anchor.examples, own)
    if len(cards) > 2 * len(held):
        own, held = cards, {}
    rows = {row: weight for row, weight in weigh(page, own, "", set(own)).weights.items() if weight > 0.6}
    for element, weight in anchor.weighed.weights.items():
        if weight <= -1:  # a counter-example spoke against it
            for above in lineage(element):
                rows.pop(above, None)
    lacking = [row for row in rows if row not in held]
    # If half of them lack it and are made otherwise, they are not records but the halves of records.
    if held and len(lacking) >= len(held) and not _are_alike(own[0], lacking):
        return held
    return _without_groups(rows | held, anchor.members)


def _without_groups(rows: dict[Element, float], members: Sequence[Element]) -> dict[Element, float]:
    """What holds other rows and no value of its own is a group of them. A comment with replies has one."""
    nearest = {next((above for above in lineage(member) if above in rows), None) for member in members}
    groups = {above for row in rows for above in row.iterancestors()} - nearest
    return {row: weight for row, weight in rows.items() if row not in groups}


def counterparts(
    page: IndexedPage,
    examples: Sequence[Element],
    rows: Collection[Element],
    has_value: Callable[[Element], bool],
) -> dict[Element, float]:
    """Weights that go by markup alone, for values that look quite unlike each other from row to row."""
    shapes: dict[tuple[str, ...], list[Element]] = defaultdict(list)
    for example in examples:
        shapes[tuple(map(tag_of, lineage(example)))].append(example)
    found: dict[Element, list[tuple[float, Element]]] = defaultdict(list)
    for alike in shapes.values():
        row_of = {inner: row for row in rows for inner in row.iter(alike[0].tag)}
        others = _other_fields(examples, row_of, has_value)
        for element, distance in _distances(page, Template(alike), row_of):
            if _route(element) not in others:
                found[row_of[element]].append((distance, element))
    taught = {above for example in examples for above in lineage(example)}
    weights = dict.fromkeys(examples, 1.0)
    holders = {row.getparent() for row in rows if row in taught}
    for row in (row for row in rows if row not in taught):
        ranked = [element for _, element in sorted(found[row], key=lambda pair: pair[0])]
        if not ranked and row.getparent() not in holders:
            ranked = _namesakes(examples[0], row)
        best = next(filter(has_value, ranked), None)
        # An empty match does neither harm nor good.
        weights |= dict.fromkeys(ranked[:1], 0.0) if best is None else {best: 1.0}
    return weights


def _distances(
    page: IndexedPage, template: Template, row_of: Mapping[Element, Element]
) -> Iterator[tuple[Element, float]]:
    """Position settles a tie, and in a table it is all that tells one column from the next."""
    own = template.lines[0]
    level = own.index(row_of[own[0]]) if own[0] in row_of else 0
    for element, distance in template.distances(list(row_of), level, nested=False).items():
        pairs = zip(own[:level], lineage(element), strict=False)
        moved = [ours for ours, theirs in pairs if page.position(ours)[0] != page.position(theirs)[0]]
        if element in row_of and not any(one.tag in CELLS for one in moved):
            yield element, distance + 0.01 * len(moved)


def _other_fields(
    examples: Sequence[Element], row_of: Mapping[Element, Element], has_value: Callable[[Element], bool]
) -> set[_Route]:
    """The values of their kind that the examples' own rows have beside them, and so were not meant."""
    own = {row_of.get(example) for example in examples}
    beside = (element for element, row in row_of.items() if row in own and has_value(element))
    return set(map(_route, beside)) - set(map(_route, examples))


def _route(element: Element) -> _Route:
    return route(lineage(element)[:2])


def _namesakes(example: Element, row: Element) -> list[Element]:
    """In a row that is built otherwise: what shares most classes with the example. Any image will do."""
    names = set(filter(is_telling, example.get("class", "").split()))
    shared = {one: len(names.intersection(one.get("class", "").split())) for one in row.iter(example.tag)}
    able = (one for one in shared if 2 * shared[one] >= len(names) > 0 or one.tag == "img")
    return sorted(able, key=shared.__getitem__, reverse=True)


def _cards_around(examples: Sequence[Element], rows: Collection[Element]) -> list[Element]:
    """The nearest elements around the examples that repeat, each with a link of its own, and their like."""
    cards: dict[Element, None] = {}
    for example in examples[:_SAMPLE]:
        if any(above in cards for above in lineage(example)):
            continue
        for above in lineage(example)[1:-2]:
            if like := _like_cards(above):
                cards |= dict.fromkeys([above, *like])
                break
            if above in rows:
                return []
        else:
            return []
    return list(cards)


def _like_cards(card: Element) -> list[Element]:
    parent, parts = card.getparent(), _parts(card)
    if parent is None or len(parts) < 3 or not _links(card):
        return []
    siblings = islice((one for one in parent.iterchildren(card.tag) if one is not card), 4 * _SAMPLE)
    like = [one for one in siblings if _likeness(parts, _parts(one)) >= _ALIKE and _links(one) - _links(card)]
    return like if len(like) >= 2 else []


def _links(element: Element) -> set[str]:
    return {link.get("href", "").partition("#")[0] for link in islice(element.iter("a"), 20)} - {""}


def _are_alike(row: Element, others: Sequence[Element]) -> bool:
    parts, sample = _parts(row), others[:_SAMPLE]
    alike = sum(_likeness(parts, _parts(other)) >= _ALIKE for other in sample)
    return len(parts) > 1 and 2 * alike > len(sample)


def _parts(row: Element) -> set[tuple[str, str]]:
    """The tag and first class of each thing in it."""
    inside = islice(row.iterdescendants("*"), 200)
    return {(tag_of(part), part.get("class", "").strip().partition(" ")[0]) for part in inside}


def _likeness(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one & other) / max(len(one | other), 1)
