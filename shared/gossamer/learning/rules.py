"""Rules learned from examples: `gossamer.learn`, and the same for elements that someone clicked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gossamer.errors import UsageError
from gossamer.extract.auto.price_tag import Shown, price_tag
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.extract.values import address_of
from gossamer.learning.candidates import RowSet
from gossamer.learning.details import Lesson, learn_detail
from gossamer.learning.indexed_page import IndexedPage, language_of, lineage, select, text_of
from gossamer.learning.interpretations import Interpretation, best_reading, is_foremost
from gossamer.learning.lists import Wanted, paths_for
from gossamer.learning.occurrences import Meaning, NotOnPage, Occurrence, find, locate
from gossamer.learning.parts import cut, label_cutter
from gossamer.learning.paths import Path

_OPTIONS: dict[Meaning | None, dict[str, str]] = {
    "paid": {"amount": "paid"},
    "former": {"amount": "former"},
    "image": {"type": "url"},
    "joined": {"join": " "},
}


@dataclass(frozen=True, repr=False)
class Rule:
    paths: tuple[Path, ...]
    many: bool = False  # it was learned as a list
    regex: str | None = None  # cuts a label from the front of each value
    meaning: Meaning | None = None
    column: str | None = None  # the heading of the cell that it selects by position

    def __repr__(self) -> str:
        return f"Rule({self.selector!r})"

    @property
    def xpath(self) -> str:
        return " | ".join(path.xpath for path in self.paths)

    @property
    def css(self) -> str | None:
        """The same selector in CSS, if CSS can say it."""
        written = [path.css for path in self.paths]
        return None if None in written else ", ".join(filter(None, written))

    @property
    def selector(self) -> str:
        """The shorter form, as a site file takes it."""
        return self.css or self.xpath

    @property
    def options(self) -> dict[str, str]:
        """The keys that a site file needs beside the selector, to read the values as the rule does."""
        return _OPTIONS.get(self.meaning, {}) | ({"regex": self.regex} if self.regex else {})

    def elements(self, context: Element) -> list[Element]:
        """The elements that the values come from, in a page's tree or, for a record's field, in a row."""
        found = list(select(context, " | ".join(path.elements_xpath for path in self.paths)))
        if self.meaning in ("paid", "former"):
            return [shown.element for tag in found if (shown := _price_in(tag, self.meaning))]
        return found

    def extract(self, html: str | bytes | Element) -> list[str]:
        """The values in page order. Blank ones are left out, and a field whose first is blank has none."""
        found = select(IndexedPage(html).tree, self.xpath)
        if self.meaning:
            values = [value for element in found if (value := meant_value(element, self.meaning))]
            return [" ".join(values)] if values and self.meaning == "joined" else values
        values = list(map(text_of, found))
        if not self.many and not any(values[:1]):
            return []
        return [cut(value, self.regex) for value in values if value]


def meant_value(element: Element, meaning: Meaning | None) -> str:
    if meaning in ("paid", "former"):
        return shown.text if (shown := _price_in(element, meaning)) else ""
    return (address_of(element) or "") if meaning == "image" else visible_text(element)


def _price_in(element: Element, meaning: Meaning) -> Shown | None:
    tag = price_tag(element, language_of(element))
    if meaning == "former" or not (tag.paid and tag.former):
        return tag.former if meaning == "former" else tag.paid
    # Shopify writes the price twice, and in a sale its styles show only the copy after the former price.
    paid = tag.paid.element
    copies = [other for other in element.iter(paid.tag) if visible_text(other) == visible_text(paid)]
    return tag.paid._replace(element=copies[-1]) if copies else tag.paid


def learn(pages: Sequence[tuple[str | bytes, Sequence[str]]], *, exclude: Sequence[str] = ()) -> Rule:
    """Learn from one `(html, values)` pair per page. `exclude` has texts that the rule must not give.

    Several values on a page stand for a list. One value on each of several pages stands for a
    field, which is then the first that `extract` returns.
    """
    if not pages or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pages):
        raise UsageError("give a list of (html, values) pairs, one for each page")
    return learn_texts([(IndexedPage(html), _as_list(values)) for html, values in pages], _as_list(exclude))


def learn_texts(pages: Sequence[tuple[IndexedPage, Sequence[str]]], exclude: Sequence[str] = ()) -> Rule:
    if not all(values for _, values in pages):
        raise UsageError("give at least one example value for each page")
    examples = [(page, [locate(page, value) for value in values]) for page, values in pages]
    return learn_places(examples, unwanted_elements([page for page, _ in pages], exclude))


def learn_elements(
    tree: Element,
    examples: Sequence[Element],
    *,
    exclude: Sequence[Element] = (),
    attribute: str | None = None,
) -> Rule:
    """Learn from elements of `tree`. With `attribute`, the values are that attribute's."""
    if not examples:
        raise UsageError("pick at least one example")
    return learn_places(
        [(IndexedPage(tree), [[clicked(example, attribute)] for example in examples])], exclude
    )


def clicked(element: Element, attribute: str | None = None) -> Occurrence:
    if attribute == "src" and element.tag in ("img", "picture") and address_of(element):
        return Occurrence(element, attribute=attribute if element.get(attribute) else None)
    if attribute and element.get(attribute) is None:
        raise UsageError(f"the <{element.tag!s}> that was picked has no {attribute}")
    return Occurrence(element, attribute=attribute)


def unwanted_elements(pages: Sequence[IndexedPage], texts: Iterable[str]) -> list[Element]:
    """The best places of each counter-example, with the elements that only wrap them."""
    unwanted = []
    for text in texts:
        places = [place for page in pages for place in find(page, text)]
        if not places:
            raise NotOnPage(text, pages[0])
        best = min(place.cost for place in places)
        for place in (place for place in places if place.cost < best + 1):
            said = visible_text(place.element)
            unwanted += [above for above in lineage(place.element)[:3] if visible_text(above) == said]
    return unwanted


def learn_places(
    pages: Sequence[tuple[IndexedPage, Sequence[Sequence[Occurrence]]]], unwanted: Sequence[Element] = ()
) -> Rule:
    """Each page comes with the possible places of each of its examples."""
    is_list = any(len(examples) > 1 for _, examples in pages)
    if is_list or len(pages) == 1:
        readings = [best_reading(page, examples, unwanted) for page, examples in pages]
        if is_list or (len(readings[0].members) > 2 and is_foremost(readings[0], pages[0][1][0])):
            return list_rule([page for page, _ in pages], readings, unwanted)
    return detail_rule([Lesson(page, examples[0], unwanted) for page, examples in pages])


def detail_rule(lessons: Sequence[Lesson]) -> Rule:
    paths, places = learn_detail(lessons)
    return Rule(tuple(paths), regex=label_cutter(places, paths[0].part))


def list_rule(
    pages: Sequence[IndexedPage],
    readings: Sequence[Interpretation],
    unwanted: Sequence[Element] = (),
    rows: RowSet | None = None,
) -> Rule:
    paths: list[Path] = []
    for part in dict.fromkeys(reading.part for reading in readings):
        same = [reading for reading in readings if reading.part == part]
        examples = [example for reading in same for example in reading.examples]
        weights = {element: w for reading in readings for element, w in reading.weighed.weights.items()}
        paths += paths_for(pages, Wanted(examples, weights, part, set(unwanted) - set(examples)), rows)
    places = [place for reading in readings for place in reading.places]
    return Rule(tuple(paths), many=True, regex=label_cutter(places, paths[0].part))


def _as_list(values: Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else [str(value) for value in values]
