"""Which ancestor of an example is its row: the thing that repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import IndexedPage, lineage, value_of
from gossamer.learning.labels import LIKELY, label_conditions
from gossamer.learning.looks import Looks
from gossamer.learning.names import is_telling
from gossamer.learning.paths import Condition
from gossamer.learning.template import CELLS, Template

_ALWAYS_ROWS = frozenset({"tr", "li", "article", "section", "dl", "table", "ul", "option"})
_SAMPLE = 400
_POSITIONAL = re.compile(r"\d|top|lead|main|big|large|hero|head", re.IGNORECASE)  # of each group's first row


def parting_level(template: Template, examples: Sequence[Element]) -> int | None:
    """The highest level at which each example is alone; None if there is only one on its page."""
    under = Counter(above for example in set(examples) for above in lineage(example))
    levels = [
        next((level - 1 for level, above in enumerate(line) if under[above] > 1), None)
        for line in template.lines
    ]
    return min((max(0, level) for level in levels if level is not None), default=None)


def repeating_level(page: IndexedPage, template: Template, looks: Looks, part: str, below: int) -> int | None:
    """The lowest level under `below` at which the examples have siblings that are more of the same.

    Two examples may each be the first of a list, as in a page of several groups.
    """
    kin = [lineage(element) for element in template.kin()[:_SAMPLE]]
    kin += template.lines
    for level in range(min(below, len(template.steps) - 2)):
        if _repeats(page, template, looks, part, level, kin):
            return level
    return None


def shared_labels(template: Template, part: str, level: int) -> list[Condition]:
    if level >= len(template.steps):
        return []
    first, *others = (
        list(label_conditions(line[level], value_of(line[0], part))) for line in template.lines[:6]
    )
    return [label for label in first if all(label in other for other in others)]


def _repeats(
    page: IndexedPage, template: Template, looks: Looks, part: str, level: int, kin: Sequence[list[Element]]
) -> bool:
    groups: dict[Element, dict[Element, Element]] = defaultdict(dict)  # parent: sibling: its value
    for line in kin:
        groups[line[level + 1]].setdefault(line[level], line[0])
    own = {line[level] for line in template.lines}
    nearby = [groups[parent] for parent in dict.fromkeys(line[level + 1] for line in template.lines)]
    rivals = [value for group in nearby for sibling, value in group.items() if sibling not in own]
    if not rivals or _is_labelled(page, template, part, level, rivals):
        return False
    if _has_a_name_of_its_own(own, groups.values()):
        return False
    # The same few siblings in every row are its fields; a number that varies is a list.
    size, count = Counter(map(len, groups.values())).most_common(1)[0]
    tag = template.steps[level].tag
    is_fixed = len(groups) >= 3 and count >= 0.7 * len(groups) and size <= (3 if tag == "li" else 4)
    places = [page.position(element) for element in own]
    if len({place for place, _ in places}) > 1 and len({count - place for place, count in places}) > 1:
        # A theme may have each row's value twice under two names, and show one: a regular and a sale price.
        are_twins = not template.steps[level].shared and all(element.get("class") for element in own)
        return not (is_fixed and are_twins)
    is_card = level > 0 and all(len(list(element.iterdescendants("*"))) >= 3 for element in own)
    is_long = (tag in _ALWAYS_ROWS or (is_card and tag not in CELLS)) and len(rivals) >= 3 * len(nearby)
    alike = sum(
        looks.oddness(rival, value_of(rival, part)) < (0.55 if is_long else 0.3) for rival in rivals[:40]
    )
    if alike < 0.6 * len(rivals[:40]):
        return False
    if tag in CELLS:
        return is_card and len(rivals) >= len(own)
    if tag in _ALWAYS_ROWS - {"li"} or is_card:
        return True
    is_fixed = is_fixed and not (tag == "li" and looks.are_headlines(rivals[:40]))
    return not is_fixed and (len(rivals) > 1 or len(own) > 1 or bool(template.steps[level].shared))


def _has_a_name_of_its_own(own: Collection[Element], groups: Iterable[Collection[Element]]) -> bool:
    """A class that one sibling has in row after row names a field: `field-duration` among `field`s."""
    crowds = [[set(one.get("class", "").split()) for one in group] for group in groups if len(group) > 1]
    for name in set.intersection(*(set(one.get("class", "").split()) for one in own)):
        counts = [sum(name in names for names in crowd) for crowd in crowds]
        is_in_most = 2 * sum(counts) > len(counts) > 1
        if is_in_most and max(counts) == 1 and is_telling(name) and not _POSITIONAL.search(name):
            return True
    return False


def _is_labelled(
    page: IndexedPage, template: Template, part: str, level: int, rivals: Sequence[Element]
) -> bool:
    """A label picks one sibling out, if the others lack it. With one example it must be beyond doubt."""
    limit = LIKELY + 0.5 if len(template.lines) > 1 else LIKELY - 0.1
    return any(
        label.cost < limit
        and (below < level or not label.hops or template.steps[level].tag in ("td", "dd", "span"))
        and not {lineage(rival)[below] for rival in rivals[:5]}.issubset(
            page.matching(template.steps[below].tag, label)
        )
        for below in range(level + 1)
        for label in shared_labels(template, part, below)
        if below == level or template.steps[level].tag in ("tr", "li", "p")
    )
