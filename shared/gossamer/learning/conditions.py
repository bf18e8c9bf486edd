"""All that a selector could say about an element, each with the cost of relying on it."""

import re
from collections.abc import Iterator, Sequence

from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import IndexedPage, select, tag_of
from gossamer.learning.names import GENERATED, MEANINGFUL, name_cost
from gossamer.learning.paths import Condition, PathStep, is_plain, is_writable, literal

# Written for machines to read, so kept through redesigns.
_SEMANTIC = frozenset(
    {"itemprop", "property", "name", "rel", "role", "headers", "data-testid", "data-test", "data-qa"}
    | {"data-field", "data-label", "data-th"}
)
_PRESENTATIONAL = frozenset(
    {"align", "valign", "width", "colspan", "bgcolor", "color", "size", "target", "type"}
)
_SIMPLE_VALUE = re.compile(r"[\w .:#%/-]{1,40}")
_ADDRESS_PIECE = re.compile(r"/?[A-Za-z][A-Za-z_.-]{1,24}[/=?]|^[A-Za-z]{3,12}[-_](?=\d)")
_FIXED_FORMS = ("000-0000", "000.0000", "0000-00-00")  # telephone numbers and dates
_MONTH = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")
_MOST_CLASSES = 8


def describing(page: IndexedPage, element: Element) -> Iterator[Condition]:
    """Conditions on the element's own attributes and position."""
    for name, value in element.items():
        if name == "class":
            yield from map(
                has_class, sorted(filter(is_writable, value.split()), key=name_cost)[:_MOST_CLASSES]
            )
        elif name == "id":
            yield from _on_id(value)
        elif name in _SEMANTIC and _SIMPLE_VALUE.fullmatch(value):
            yield _equals(name, value, name_cost(value) - (0.3 if name in ("itemprop", "property") else 0))
        elif name in _PRESENTATIONAL and _SIMPLE_VALUE.fullmatch(value):
            yield _equals(name, value, 3.6)._replace(named=False)
        elif name != "href" and is_plain(name):
            cost = 2.6 if name.startswith("data-") and name_cost(name) < GENERATED else 4.0
            yield Condition(f"@{name}", f"[{name}]", cost, ("has", name), named=False)
    place, count = page.position(element)
    yield at_position(
        place, 1.8 if element.tag in ("td", "th") else 2.6 if place == 1 else 3 + min(place, 10) / 10
    )
    if place == count:
        yield Condition("last()", ":last-of-type", 3.0, ("position", -1), named=False)


def on_address(element: Element) -> Iterator[Condition]:
    """Links of one kind share a piece of their address."""
    for piece in _ADDRESS_PIECE.findall(re.sub(r"^(?:\w+:)?//[^/]*", "", element.get("href", "")))[:3]:
        yield Condition(f"contains(@href, '{piece}')", f'[href*="{piece}"]', 2.7)
    if (scheme := element.get("href", "").partition(":")[0]) in ("mailto", "tel"):
        yield Condition(f"starts-with(@href, '{scheme}:')", f'[href^="{scheme}:"]', MEANINGFUL)


def on_wording(values: Sequence[str]) -> Iterator[Condition]:
    """Values that differ only in their numbers, such as `27 mpg` and `31 mpg`, share a unit or a form."""
    skeletons = {tuple(re.split(r"\d[\d.,]*", value)) for value in values}
    if len(skeletons) == 1 and len(set(values)) > 1:
        words = max((piece.strip() for piece in skeletons.pop()), key=len)
        is_unit = len(words) < 24 and is_writable(words) and not _MONTH.search(words)
        if is_unit and re.search(r"[^\W\d_]{2}|[$€£¥%]|[^\x00-\x7f]", words):
            singular = re.sub(r"(?<=[a-z]{4})s$", "", words)
            yield Condition(f"contains(., {literal(singular)})", None, 2.4)
    for form in _FIXED_FORMS:
        if all(form in re.sub(r"\d", "0", value) and len(value) < 24 for value in values):
            yield Condition(f"contains(translate(., '123456789', '000000000'), '{form}')", None, 2.5)
            return


def telling_apart(wanted: Element, unwanted: Element) -> Iterator[Condition]:
    """What `wanted` lacks or holds that sets it apart from a look-alike at the same level."""
    own = wanted.get("class", "").split()
    for name in unwanted.get("class", "").split()[:_MOST_CLASSES]:
        if name not in own and is_writable(name):
            yield _negated(has_class(name))
    for name in unwanted.keys():  # noqa: SIM118 (an element iterates over its children)
        if wanted.get(name) is None and is_plain(name):
            yield _negated(Condition(f"@{name}", f"[{name}]", 2.0 if name == "class" else 2.8))
    ours, theirs = _children(wanted), _children(unwanted)
    yield from (Condition(child, None, 3.4, named=False) for child in ours if child not in theirs)
    yield from (Condition(f"not({child})", None, 3.6, named=False) for child in theirs if child not in ours)
    if wanted.tag == unwanted.tag and unwanted.getparent() is not None:
        tag = PathStep(tag_of(wanted)).xpath
        for axis in ("preceding", "following"):
            if not select(unwanted, f"{axis}-sibling::{tag}[1]"):
                yield Condition(f"{axis}-sibling::{tag}[1]", None, 3.2, named=False)


def has_class(name: str) -> Condition:
    xpath = f"contains(concat(' ', normalize-space(@class), ' '), {literal(f' {name} ')})"
    return Condition(xpath, f".{name}" if is_plain(name) else None, name_cost(name), ("class", name))


def at_position(place: int, cost: float = 0.0) -> Condition:
    css = ":first-of-type" if place == 1 else f":nth-of-type({place})"
    return Condition(str(place), css, cost, ("position", place), named=False)


def _on_id(value: str) -> Iterator[Condition]:
    if is_plain(value):
        yield Condition(f"@id='{value}'", f"#{value}", name_cost(value) - 0.1, ("@id", value))
    if prefix := re.match(r"[A-Za-z][A-Za-z_-]{2,}(?=\d)", value):
        yield Condition(f"starts-with(@id, '{prefix[0]}')", f'[id^="{prefix[0]}"]', name_cost(prefix[0]) + 1)
    if suffix := re.search(r"\d(_[A-Za-z_]{3,})$", value):  # as ASP.NET numbers its controls
        yield Condition(f"contains(@id, '{suffix[1]}')", f'[id*="{suffix[1]}"]', 1.8)


def _equals(name: str, value: str, cost: float) -> Condition:
    return Condition(f"@{name}='{value}'", f'[{name}="{value}"]', cost, (f"@{name}", value))


def _negated(condition: Condition) -> Condition:
    css = condition.css and f":not({condition.css})"
    return Condition(f"not({condition.xpath})", css, condition.cost + 1.0, named=False)


def _children(element: Element) -> list[str]:
    """Steps to what the element holds: each kind of child, and the last cell of a table row."""
    steps: dict[str, None] = {}
    for child in element[:12]:
        steps[PathStep(child.tag).xpath] = None
        for name in child.get("class", "").split()[:1]:
            if name_cost(name) <= MEANINGFUL and is_plain(name):
                steps[PathStep(child.tag, (has_class(name),)).xpath] = None
    if element.tag == "tr":
        steps[f"td[{len(element.findall('td')) or 1}]"] = None
    return list(steps)
