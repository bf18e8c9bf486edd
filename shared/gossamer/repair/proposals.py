"""Selectors for the known values of a few cases, from the learner. None of them is trusted yet."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gossamer.errors import GossamerError
from gossamer.extract.html.tree import Element
from gossamer.extract.structured.table_row import TableRow
from gossamer.learning.details import Lesson
from gossamer.learning.indexed_page import lineage, value_of
from gossamer.learning.interpretations import best_reading
from gossamer.learning.lists import Wanted, paths_for
from gossamer.learning.occurrences import Occurrence
from gossamer.learning.parts import shared_part
from gossamer.learning.records import field_in_rows
from gossamer.learning.rules import Rule, detail_rule, list_rule
from gossamer.repair.cases import Case, Cases, spread
from gossamer.repair.likeness import ALIKE, is_long
from gossamer.repair.sample import data_in
from gossamer.repair.sources import Source
from gossamer.repair.surplus import surplus_in

_MOST_PATHS = 5_000
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*")

Examples = list[list[Occurrence]]
Taught = Sequence[tuple[Case, Examples]]


def proposed(cases: Cases, taught: Taught) -> Iterator[Source]:
    first, examples = taught[0]
    is_list = any(cases.is_plural(case) for case, _ in taught)
    learners = [_learned] * all(examples for _, examples in taught)  # it takes no page that lacks the value
    for learn in [*learners, _for_just_these] if is_list or not learners else learners:
        try:
            rule = learn(cases, taught)
        except GossamerError:  # no selector fits
            continue
        if not rule or (len(rule.paths) > 1 and not is_list):  # its first match could be either's
            continue
        source = source_of(rule)
        if is_long(first.known):
            own, *others = (surplus_in(places[0][0].element, case.known) for case, places in taught if places)
            # A block whose words have truly changed looks like surplus too, but only on that page.
            if surplus := [selector for selector in own if all(selector in other for other in others)]:
                yield source | {"clean": {"drop": surplus}}
        yield source
        if regex := rule.regex or _cutter(rule, examples[0]):
            yield source | {"regex": regex}


def source_of(rule: Rule) -> Source:
    return {"css": rule.css} if rule.css else {"xpath": rule.xpath}


def _learned(cases: Cases, taught: Taught) -> Rule | None:
    first = taught[0][0]
    pages = [case.page.now.indexed for case, _ in taught if case.page.now]
    if isinstance(first.context.row, Element):
        rows = [case.context.row for case in cases.all if case.page is first.page]
        own = [places for case, examples in taught if case.page is first.page for places in examples]
        return field_in_rows(pages[0], rows, spread(own, 4), literal=True)
    if any(cases.is_plural(case) for case, _ in taught):
        readings = [
            best_reading(page, spread(examples, 3)) for page, (_, examples) in zip(pages, taught, strict=True)
        ]
        return list_rule(pages, readings)
    return detail_rule([Lesson(page, ex[0]) for page, (_, ex) in zip(pages, taught, strict=True)])


def _for_just_these(cases: Cases, taught: Taught) -> Rule | None:
    """A list with no other member. The learner would take in a category, since it looks like a tag."""
    if isinstance(taught[0][0].context.row, Element):
        return None
    pages = [case.page.now.indexed for case, _ in taught if case.page.now]
    places = [options[0] for _, examples in taught for options in examples]
    members = list(dict.fromkeys(place.element for place in places))
    weights = dict.fromkeys(members, 1.0)
    for page, (case, examples) in zip(pages, taught, strict=True):
        is_whole = len(examples) >= cases.size(case)
        parents = {element.getparent() for element in members}
        for element in (e for tag in {member.tag for member in members} for e in page.matching(tag, None)):
            is_near = not parents.isdisjoint(lineage(element)[1:4])
            weights.setdefault(element, (-0.9 if is_near else -1.0) if is_whole else 0.0)
    return Rule(tuple(paths_for(pages, Wanted(members, weights, shared_part(places)))), many=True)


def _cutter(rule: Rule, places: Sequence[Occurrence]) -> str | None:
    """A regex for a value that stands between other words, as the name does in `By Ada on Monday`."""
    for place in places:
        before, found, after = value_of(place.element, rule.paths[0].part).partition(place.typed or "\0")
        if found and (before or after):
            start = rf"{re.escape(before.split()[-1])}\s*" if before.strip() else "^"
            end = re.escape(" " * after[0].isspace() + after.split()[0]) if after.strip() else "$"
            return f"{start}(.+?){end}".replace("\\ ", " ")
    return None


def in_data(cases: Cases, case: Case) -> list[Source]:
    """The paths or headings that give a case's known value, where it is JSON or a table's row."""
    data = data_in(case.context)
    key = "column" if isinstance(data, TableRow) else "json"
    found = dict(data).items() if key == "column" else paths_in(data)

    def value(member: Any) -> Any:
        if isinstance(member, list) and isinstance(case.known, list):
            return [each for one in member for each in cases.value_from(one, case) or ()]
        return cases.value_from(member, case)

    return [{key: path} for path, member in found if cases.closeness(case, value(member)) >= ALIKE]


def paths_in(data: Any) -> Iterator[tuple[str, Any]]:
    """JMESPaths with their values, the shortest first. A list of objects gives a list for each key."""
    waiting = [("", data, False)]
    for path, value, is_many in waiting:  # it grows
        if path:
            yield path, value
        if len(waiting) > _MOST_PATHS:
            continue
        if isinstance(value, dict):
            waiting += [(_joined(path, key), member, False) for key, member in value.items()]
        elif isinstance(value, list) and value and all(isinstance(member, dict) for member in value):
            start = path if is_many else f"{path}[]"
            waiting += [(_joined(start, key), [each.get(key) for each in value], True) for key in value[0]]
            waiting += [] if is_many else [(f"{path}[0]", value[0], False)]


def _joined(path: str, key: str) -> str:
    name = key if _PLAIN_KEY.fullmatch(key) else json.dumps(key)
    return f"{path}.{name}" if path else name
