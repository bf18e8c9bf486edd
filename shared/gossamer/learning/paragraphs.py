"""Running text. One paragraph of it stands for all, however many the next page has."""

import re
from collections.abc import Sequence

from gossamer.extract.html.text import BLOCKS, visible_text
from gossamer.extract.html.tree import Element
from gossamer.learning.conditions import has_class
from gossamer.learning.indexed_page import lineage, select
from gossamer.learning.labels import TEXTS, leading_label
from gossamer.learning.names import name_cost
from gossamer.learning.occurrences import Occurrence
from gossamer.learning.paths import Condition, PathStep, is_plain

_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)]?$")
_IN_RUNNING_TEXT = frozenset({"p", "ul", "ol", "br", "hr", "blockquote", "img", "h2", "h3", "h4", "h5"})
_NO_CLASS = Condition("not(@class)", ":not([class])", 0.0)


def is_prose(text: str) -> bool:
    words = len(text.split())
    return len(text) > 120 or (bool(_SENTENCE_END.search(text)) and (words > 3 or len(text) > 12 * words))


def text_around(place: Occurrence) -> Occurrence | None:
    """The block that holds a picked paragraph and nothing but more of the kind, or else the paragraphs."""
    if place.attribute:
        return None
    paragraph = _paragraph_of(place.element)
    if paragraph is None:
        return _lines_around(place)
    block = paragraph.getparent()
    run = _run_of(paragraph)
    if block is None or any(leading_label(visible_text(one)) for one in (run[0], paragraph)):
        return None
    if _is_all_running_text(block, paragraph):
        return Occurrence(block, place.cost, meaning="whole")
    if select(block, step_to(paragraph).xpath) == run and all(is_prose(visible_text(one)) for one in run):
        return Occurrence(paragraph, place.cost, meaning="joined")
    return None


def are_one_text(elements: Sequence[Element]) -> bool:
    """Whether they are paragraphs of one text. Two among many that have a class are the start of a list."""
    if any(
        all(one in lineage(other) for other in elements) and one.find("p") is not None for one in elements
    ):
        return True
    paragraphs = {_paragraph_of(element) for element in elements}
    first = _paragraph_of(elements[0])
    if first is None:
        return False
    run = set(_run_of(first))
    return paragraphs == run or (paragraphs <= run and not first.get("class"))


def step_to(paragraph: Element) -> PathStep:
    """From its parent to the paragraphs like it."""
    names = sorted(filter(is_plain, paragraph.get("class", "").split()), key=name_cost)
    parent = paragraph.getparent()
    by_class: list[tuple[Condition, ...]] = [(has_class(name),) for name in names]
    for conditions in by_class or [(), (_NO_CLASS,)]:
        step = PathStep(paragraph.tag, conditions, anywhere=False)
        if parent is not None and select(parent, step.xpath) == _run_of(paragraph):
            break
    return step


def _paragraph_of(element: Element) -> Element | None:
    text = visible_text(element)
    if not is_prose(text):
        return None
    same = (above for above in lineage(element)[:3] if visible_text(above) == text)
    return next((above for above in same if above.tag == "p"), None)


def _run_of(paragraph: Element) -> list[Element]:
    """Its siblings of the same class, as far as a heading or another block either way."""
    sides: list[list[Element]] = [[], []]
    for side, preceding in zip(sides, (True, False), strict=True):
        for sibling in paragraph.itersiblings("*", preceding=preceding):
            if sibling.tag == "p" and sibling.get("class") == paragraph.get("class"):
                side.append(sibling)
            elif sibling.tag not in ("ul", "ol") and visible_text(sibling):
                break
    return [*reversed(sides[0]), paragraph, *sides[1]]


def _is_all_running_text(block: Element, paragraph: Element) -> bool:
    parts = [child for child in block.iterchildren("*") if visible_text(child)]
    return (
        block.tag not in ("body", "main")
        and parts[0].tag == "p"  # a heading there is the section's name
        and all(part.tag in _IN_RUNNING_TEXT for part in parts)
        and all(part.get("class") == paragraph.get("class") for part in parts if part.tag == "p")
        and not any(map(_is_another_field, parts))
    )


def _is_another_field(part: Element) -> bool:
    text = visible_text(part)
    return part.tag == "p" and len(text) < 30 and not _SENTENCE_END.search(text) and not text.endswith(":")


def _lines_around(place: Occurrence) -> Occurrence | None:
    """Paragraphs that only <br>s set apart."""
    element = place.element
    if not place.typed or not is_prose(place.typed) or any(c.tag in BLOCKS - {"br"} for c in element):
        return None
    lines = [" ".join(text.split()) for text in select(element, TEXTS)]
    is_text = all(is_prose(line) and not leading_label(line) for line in lines)
    return Occurrence(element, place.cost, meaning="whole") if is_text else None
