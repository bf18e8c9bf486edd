"""What a pick means beyond its element: the price that is paid, the real picture, the whole text."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from gossamer.extract.auto.price_tag import price_tag
from gossamer.extract.html.tree import Element
from gossamer.learning.candidates import RowSet
from gossamer.learning.details import Lesson
from gossamer.learning.indexed_page import IndexedPage, language_of, lineage, select
from gossamer.learning.interpretations import Interpretation, best_reading, is_foremost
from gossamer.learning.lists import Wanted, paths_for
from gossamer.learning.occurrences import PICTURES, Meaning, Occurrence
from gossamer.learning.paragraphs import are_one_text, step_to, text_around
from gossamer.learning.paths import Path
from gossamer.learning.price_tags import tags_around
from gossamer.learning.rows import counterparts, rows_around
from gossamer.learning.rules import Rule, detail_rule, list_rule, meant_value

Places = Sequence[Sequence[Occurrence]]  # the possible places of each example

_MOST_PLACES = 12
_MOST_ROWS = 200  # that are searched for a sale


def learn_field(
    pages: Sequence[tuple[IndexedPage, Places]], unwanted: Sequence[Element] = (), *, one_value: bool = False
) -> Rule:
    """As `learn_places`, for a site file. With `one_value`, a lone example never starts a list."""
    pages = [(page, as_one_text(examples)) for page, examples in pages]
    is_list = any(len(examples) > 1 for _, examples in pages)
    first = pages[0][1][0]
    if is_list or (len(pages) == 1 and not one_value):
        readings = [best_reading(page, examples, unwanted) for page, examples in pages]
        if is_list or (len(readings[0].members) > 2 and starts_a_list(readings[0], first)):
            return _list([page for page, _ in pages], readings, unwanted)
    return _detail([Lesson(page, examples[0], unwanted) for page, examples in pages])


def as_one_text(examples: Places) -> Places:
    """Someone who picks each paragraph of a description has picked one value."""
    return examples[:1] if are_one_text([places[0].element for places in examples]) else examples


def starts_a_list(reading: Interpretation, places: Sequence[Occurrence]) -> bool:
    """Whether a lone example means its place in a list. The paragraphs of one text are no list."""
    example = reading.examples[0]
    is_paragraph = reading.weighed.rows[example].tag == "p" and text_around(reading.places[0]) is not None
    return is_foremost(reading, places) and not is_paragraph


def meant_in_rows(
    page: IndexedPage,
    places: Sequence[Occurrence],
    holders: Collection[Element],
    unwanted: Sequence[Element],
    rows: RowSet | None = None,
) -> Rule | None:
    """A rule for what the places mean in each of `holders`; None if they mean only themselves.

    Without `rows` it is a list of the whole page.
    """
    options = [_meant(place, holders) for place in places]
    if not _agree(options):
        return None
    meaning = options[0][0].meaning
    examples = [found[0].element for found in options]
    if meaning == "joined" or (meaning == "whole" and any(example in holders for example in examples)):
        return _paragraphs_in_rows(page, places, holders, rows) if rows else None
    has_value = partial(_has_value, meaning=meaning)
    weights = counterparts(page, examples, holders, has_value)
    if meaning in ("paid", "former") and _misses_a_sale(weights, holders):
        examples = [found[-1].element for found in options]
        weights = counterparts(page, examples, holders, has_value)
    if rows and any(example in holders for example in examples):
        return Rule((Path((), "", rows.start),), meaning=meaning)
    if rows and meaning == "image":  # a row's first match is read, so a copy after it does no harm
        weights = dict.fromkeys(select(page.tree, "//noscript//img"), 0.0) | weights
    if meaning in ("paid", "former") and not any(example.get("class") for example in examples):
        # The first amount is read, so a nameless tag needs no position, which a new line would shift.
        alike = (element for holder in holders for element in holder.iterdescendants(examples[0].tag))
        weights = {element: 0.0 for element in alike if not has_value(element)} | weights
    banned = {above for element in unwanted for above in lineage(element) if above in weights}
    paths = paths_for([page], Wanted(examples, weights, "", banned - set(examples)), rows)
    return Rule(tuple(paths), many=rows is None, meaning=meaning)


def with_real_images(rule: Rule) -> Rule:
    """A rule for an attribute of images, as one for their addresses."""
    if not all(
        path.steps and path.steps[-1].tag == "img" and path.part[1:] in PICTURES for path in rule.paths
    ):
        return rule
    return replace(rule, paths=tuple(path._replace(part="") for path in rule.paths), meaning="image")


def _list(pages: Sequence[IndexedPage], readings: list[Interpretation], unwanted: Sequence[Element]) -> Rule:
    if all(_meant(reading.places[0]) for reading in readings):
        taught = zip(pages, readings, strict=True)
        rules = [meant_in_rows(page, one.places, rows_around(page, one), unwanted) for page, one in taught]
        found = list(filter(None, rules))
        if len(found) == len(pages) and len({rule.meaning for rule in found}) == 1:
            paths = dict.fromkeys(path for rule in found for path in rule.paths)
            return replace(found[0], paths=tuple(paths))
    return with_real_images(list_rule(pages, readings, unwanted))


def _detail(lessons: Sequence[Lesson]) -> Rule:
    options = [_meant_of_any(lesson.places) for lesson in lessons]
    if {found[0].meaning for found in options if found} == {"whole", "joined"}:
        options = [[_as_joined(lesson.places[0])] for lesson in lessons]
    if not _agree(options):
        return detail_rule(lessons)
    meaning = options[0][0].meaning
    if meaning != "joined":
        rule = detail_rule([one._replace(places=found) for one, found in zip(lessons, options, strict=True)])
        return replace(rule, meaning=meaning)
    # Going by their parent keeps out the paragraphs of other products, further down the page.
    parents = [found[0]._replace(element=lineage(found[0].element)[1]) for found in options]
    rule = detail_rule([one._replace(places=[parent]) for one, parent in zip(lessons, parents, strict=True)])
    step = step_to(options[0][0].element)
    return Rule(tuple(Path((*path.steps, step)) for path in rule.paths), meaning=meaning)


def _as_joined(place: Occurrence) -> Occurrence:
    paragraph = next((above for above in lineage(place.element) if above.tag == "p"), place.element)
    return Occurrence(paragraph, place.cost, meaning="joined")


def _meant_of_any(places: Sequence[Occurrence]) -> list[Occurrence]:
    """A typed value has several places, of which the best says what it means."""
    likely = [place for place in places[:_MOST_PLACES] if place.cost < places[0].cost + 1]
    found = [meant[0] for place in likely if (meant := _meant(place))]
    distinct = {place.element: place for place in reversed(found) if place.meaning == found[0].meaning}
    return list(distinct.values())[::-1]


def _meant(place: Occurrence, rows: Collection[Element] = ()) -> list[Occurrence]:
    """What to learn in a place's stead, the best first."""
    if image := _image_at(place):
        return [image]
    if text := text_around(place):
        return [] if place.element in rows else [text]
    return tags_around(place, rows)


def _image_at(place: Occurrence) -> Occurrence | None:
    element = place.element
    if element.tag not in ("img", "picture", "source") or place.attribute not in (None, *PICTURES):
        return None
    parent = lineage(element)[1]
    frame = parent if element.tag == "source" or parent.tag == "noscript" else element
    # The copy in a <noscript> is there only while the image is lazy.
    near = lineage(frame)[1].iter("img") if frame.tag == "noscript" else frame.iter("img")
    shown = (image for image in near if lineage(image)[1].tag != "noscript")
    image = next(shown, element)
    return Occurrence(image, place.cost, meaning="image") if image.tag != "source" else None


def _agree(options: Sequence[Sequence[Occurrence]]) -> bool:
    """Whether all the examples mean the same. Two prices side by side in each may be two fields."""
    if not all(options) or len({found[0].meaning for found in options}) > 1:
        return False
    if options[0][0].meaning not in ("paid", "former"):
        return True
    tags = (price_tag(found[0].element, language_of(found[0].element)) for found in options)
    if options[0][0].meaning == "former":  # one that only a `-25%` beside it gives away is read as it stands
        return any(tag.former and tag.former.is_struck for tag in tags)
    return not all(tag.is_guessed for tag in tags)


def _has_value(element: Element, meaning: Meaning | None) -> bool:
    """A tag that has no former price today may have one tomorrow."""
    return bool(meant_value(element, "paid" if meaning == "former" else meaning))


def _misses_a_sale(weights: dict[Element, float], rows: Collection[Element]) -> bool:
    """Whether a row has its sale outside any element that is like the examples."""
    filled = {above for element, weight in weights.items() if weight for above in lineage(element)}
    return any(meant_value(row, "former") for row in [row for row in rows if row not in filled][:_MOST_ROWS])


def _paragraphs_in_rows(
    page: IndexedPage, places: Sequence[Occurrence], holders: Collection[Element], rows: RowSet
) -> Rule | None:
    examples = [_as_joined(place).element for place in places]
    if any(example.tag != "p" or example in holders for example in examples):
        return None
    step = step_to(examples[0]).xpath
    firsts = counterparts(page, examples, holders, partial(_has_value, meaning="whole"))
    weights = {p: 1.0 for first, weight in firsts.items() if weight for p in select(first, f"../{step}")}
    paths = paths_for([page], Wanted(examples, weights | dict.fromkeys(examples, 1.0)), rows)
    return Rule(tuple(paths), meaning="joined")
