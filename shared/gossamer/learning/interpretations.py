"""Examples occur more than once on a page. A reading takes one place for each, so that they form a list."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import IndexedPage, lineage, tag_of, value_of
from gossamer.learning.names import is_incidental
from gossamer.learning.occurrences import Occurrence, obscurity
from gossamer.learning.parts import shared_part
from gossamer.learning.template import CELLS, STYLING, Signature, signature
from gossamer.learning.weights import Weighed, weigh

_MOST_ANCHORS = 10
_MOST_READINGS = 4
_PLACES_PER_KIND = 3
_PAGE_OF_ROWS = 16


class Interpretation(NamedTuple):
    places: Sequence[Occurrence]
    part: str
    weighed: Weighed

    @property
    def examples(self) -> list[Element]:
        return [place.element for place in self.places]

    @property
    def members(self) -> list[Element]:
        return [element for element, weight in self.weighed.weights.items() if weight > 0.1]


class _Spot(NamedTuple):
    place: Occurrence
    route: tuple[Signature, ...]  # from the element up
    columns: tuple[int, ...]
    table_row: Element | None
    is_wrapper: bool


def best_reading(
    page: IndexedPage,
    places: Sequence[Sequence[Occurrence]],
    unwanted: Sequence[Element] = (),
    rows: Collection[Element] = (),
) -> Interpretation:
    """`places` has the possible places of each example. `rows` are the page's records, if known."""
    spots = [_spots(page, [p for p in options if p.element not in unwanted] or options) for options in places]
    anchors = min(spots, key=len)
    distinct = {(spot.route, spot.columns, spot.place.attribute): spot for spot in reversed(anchors)}
    choices = sorted(
        (_around(anchor, spots) for anchor in list(distinct.values())[::-1][:_MOST_ANCHORS]), key=_cost
    )
    best: tuple[float, Interpretation] | None = None
    for cost, chosen in choices[:_MOST_READINGS]:
        if best and cost > choices[0][0] + 2:
            break
        reading = _widened(page, _read(page, chosen, rows), rows)
        count = len(reading.members)  # past a page's worth, more is hardly better: tags outnumber titles
        cost -= 0.48 * math.log2(min(count, _PAGE_OF_ROWS)) + 0.02 * math.log2(count)
        if best is None or cost < best[0]:
            best = cost, reading
    assert best is not None
    return _without(best[1], unwanted)


def is_foremost(reading: Interpretation, places: Sequence[Occurrence]) -> bool:
    """Whether a lone example means its place in a list, and not, say, the heading that says the same."""
    costs = [place.cost + obscurity(place.element) for place in (reading.places[0], *places[:20])]
    return costs[0] < min(costs) + 0.15


def _cost(choice: tuple[float, list[Occurrence]]) -> float:
    return choice[0]


def _spots(page: IndexedPage, places: Sequence[Occurrence]) -> list[_Spot]:
    spots = []
    kinds: Counter[object] = Counter()
    for place in places:
        for wrapped in _with_wrappers(place):
            line = lineage(wrapped.element)
            cells = [element for element in line if element.tag in CELLS]
            columns = tuple(page.position(cell)[0] for cell in cells[:2])
            table_row = cells[0].getparent() if cells else None
            spot = _Spot(wrapped, tuple(map(signature, line)), columns, table_row, wrapped is not place)
            kinds[spot.route, columns] += 1
            if kinds[spot.route, columns] <= _PLACES_PER_KIND:
                spots.append(spot)
    return spots


def _with_wrappers(place: Occurrence) -> Iterator[Occurrence]:
    """One example may be in bold or a link where the others are plain."""
    yield place
    if not place.attribute:
        for above in lineage(place.element)[1:3]:
            if len(above) > 3 or above.tag in ("body", "html"):
                return
            if visible_text(above) == visible_text(place.element):
                place = place._replace(element=above, cost=place.cost + 0.4)
            elif place.element.tag in STYLING:
                typed = place.typed or visible_text(place.element)
                place = Occurrence(above, max(place.cost, 2.0) + 0.8, typed=typed)
            else:
                return
            yield place


def _around(anchor: _Spot, spots: Sequence[Sequence[_Spot]]) -> tuple[float, list[Occurrence]]:
    """The place of each example that is most like the anchor, and the cost of reading them so."""
    chosen: dict[Element, Occurrence] = {}
    places, costs, wrappers = [], [], 0
    for options in spots:
        priced = (
            (spot.place.cost + _unlikeness(anchor, spot) + (0.5 if spot.place.element in chosen else 0), n)
            for n, spot in enumerate(options)
        )
        cost, n = min(priced)
        chosen[options[n].place.element] = options[n].place
        places.append(options[n].place)
        costs.append(cost)
        wrappers += options[n].is_wrapper
    # A wrapper is for meeting another example halfway. Whether all should be wider is decided later.
    return fmean(costs) + obscurity(anchor.place.element) + (5 if wrappers == len(spots) else 0), places


def _unlikeness(one: _Spot, other: _Spot) -> float:
    if one.place.attribute != other.place.attribute:
        return 20.0
    cost = 0.0 if one.columns[:1] == other.columns[:1] else 3.0 if one.table_row is other.table_row else 2.5
    if one.route == other.route:
        return cost
    cost += 4.0 if one.route[0].tag != other.route[0].tag else 0
    same_depth = len(one.route) == len(other.route)
    for level, (a, b) in enumerate(zip(one.route, other.route, strict=False)):
        if a != b and (same_depth or level < 3):
            cost += 1.5 if a.tag != b.tag else 0.3 if a.classes & b.classes or a.classes == b.classes else 1.0
    return min(cost, 8.0) + (0 if same_depth else 1.5)


def _read(page: IndexedPage, places: Sequence[Occurrence], rows: Collection[Element]) -> Interpretation:
    part = shared_part(places)
    return Interpretation(
        places, part, weigh(page, list(dict.fromkeys(place.element for place in places)), part, rows)
    )


def _widened(page: IndexedPage, reading: Interpretation, rows: Collection[Element]) -> Interpretation:
    """Take the examples' parents instead if other rows have no such child, or only a highlight in it."""
    parents = [example.getparent() for example in reading.examples]
    places = [
        place._replace(element=parent)
        for place, parent in zip(reading.places, parents, strict=True)
        if parent is not None and reading.weighed.rows[place.element] is not place.element
    ]
    if reading.part or len(places) < len(parents):
        return reading
    is_highlight = all(e.tag in STYLING for e in reading.examples) and all(
        p.element.tag == "a" for p in places
    )
    if any(value_of(p.element) != value_of(e) for p, e in zip(places, reading.examples, strict=True)):
        return reading
    peers = page.matching(tag_of(places[0].element), None)
    if not is_highlight and not any(len(peer) == 0 and peer.text_content() for peer in peers):
        return reading
    wider = _read(page, places, rows)
    inner = {member.getparent(): member for member in reading.members}
    outer = [member for member in wider.members if wider.weighed.weights[member] > 0.3]
    lacking = [member for member in outer if member not in inner and not len(member.findall(".//*"))]
    larger = any(member in inner and value_of(member) != value_of(inner[member]) for member in outer)
    if (larger and is_highlight and len(outer) >= len(inner)) or (
        lacking and not larger and len(outer) > len(inner)
    ):
        return wider._replace(part="")
    return reading


def _without(reading: Interpretation, unwanted: Sequence[Element]) -> Interpretation:
    """A counter-example also speaks against whatever is more like it than like any example."""
    weights = reading.weighed.weights
    ours = {trait for example in reading.examples for trait in _traits(example)}
    holders = {reading.weighed.rows[example].getparent() for example in reading.examples}
    counters = [element for element in unwanted if element in weights]
    rows_with = Counter(trait for traits in _traits_by_row(reading, counters) for trait in traits)
    for counter in counters:
        # One row may just happen to be on sale, or in some category. Two that are say more.
        own = {t for t in _traits(counter) - ours if rows_with[t] > 1 or not is_incidental(t[1])}
        holder = reading.weighed.rows[counter].getparent()
        for element in weights:
            is_beside = holder not in holders and reading.weighed.rows[element].getparent() is holder
            if (own and own <= _traits(element)) or is_beside:
                weights[element] = -1.0
    return reading


def _traits_by_row(reading: Interpretation, elements: Sequence[Element]) -> list[set[tuple[int, str]]]:
    return list({reading.weighed.rows[element]: _traits(element) for element in elements}.values())


def _traits(element: Element) -> set[tuple[int, str]]:
    return {
        (level, name)
        for level, above in enumerate(lineage(element))
        for name in (f"<{above.tag!s}>", *signature(above).classes)
    }
