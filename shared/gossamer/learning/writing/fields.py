"""Fields as a site file spells them: new ones, and ones that take another's place."""

from itertools import islice
from typing import Any

from gossamer.extract.field_reader import is_empty
from gossamer.learning.occurrences import ADDRESSES
from gossamer.learning.rules import Rule
from gossamer.learning.suggestions import Suggestion, suggest
from gossamer.learning.writing.sample import Rows, Sample, Written
from gossamer.sites.compiler.readers import spelling
from gossamer.sites.compiler.steps import QUALIFIERS

_SOURCES = (
    *("select", "css", "xpath", "xpath2", "json", "first", "attr", "jsonld", "microdata", "state"),
    *("captured", "screenshot", "table", "column", "headings", "auto", "meta", "header", "rel"),
    *("value", "save", "main", "from"),
)
_TYPING = ("type", *QUALIFIERS["type"])
_FINISHING = ("default", "required", "hidden", "trim", "paged", "join")
OF_URLS = ("files", "follow")
_MOST_ROWS = 12
_FINER_TYPES = {
    "text": ("text", "html", "markdown", "boolean", "exists"),
    "number": ("number", "integer"),
    "date": ("date", "datetime"),
    "url": ("url",),
}


def options_of(field: Any) -> Written:
    """The long form of any field."""
    if isinstance(field, dict):
        return {spelling(key): value for key, value in field.items()}
    return {"first" if isinstance(field, list) else "select": field}


def source_of(field: Any) -> Written:
    return {key: value for key, value in options_of(field).items() if key in _SOURCES}


def as_found(field: Any) -> Written:
    """The field without what it then makes of its values."""
    options = options_of(field)
    choosing = {key: options[key] for key in ("amount", "join") if key in options}
    return source_of(field) | choosing | ({"type": "url"} if family_of(field) == "url" else {})


def long_form(rule: Rule) -> Written:
    source = {"column": rule.column} if rule.column else {"css" if rule.css else "xpath": rule.selector}
    options = source | rule.options
    if all(path.part.removeprefix("@") in ADDRESSES for path in rule.paths):
        options["type"] = "url"
    return options | ({"many": True} if rule.many and "join" not in options else {})


def suggestion_for(rule: Rule, rows: Rows) -> Suggestion:
    """`rows` are elements: the page's tree, for a field of the whole page."""
    filled = islice((row for row in rows if rule.elements(row)), _MOST_ROWS)
    found = [(rule.elements(row)[0], rule.extract(row)) for row in filled]
    if not found:
        return Suggestion("value", "text")
    part = rule.paths[0].part
    values = [value for _, values in found for value in values[: None if rule.many else 1]]
    return suggest([element for element, _ in found], values, attribute=part[1:] if part[:1] == "@" else None)


def short_form(options: Written) -> Any:
    """The bare selector, if that says everything."""
    selector = options.get("css") or options.get("xpath")
    return selector if selector and len(options) == 1 else options


def typed(options: Written, type: str) -> Written:
    """Text needs no `type`, and a finer type of the same family stays."""
    if options.get("type") in _FINER_TYPES.get(type, (type,)):
        return options
    plain = {key: value for key, value in options.items() if key not in _TYPING}
    return plain if type == "text" else plain | {"type": type}


def family_of(field: Any) -> str:
    type = options_of(field).get("type")
    return next((family for family, types in _FINER_TYPES.items() if type in types), "text")


def refined(old: Any, new: Written, sample: Sample, rows: Rows) -> Any:
    """A field in the long form stays so, with the comments that stand in it."""
    merged = _merged(old, new, sample, rows)
    return merged if isinstance(old, dict) and "save" not in old else short_form(merged)


def _merged(old: Any, new: Written, sample: Sample, rows: Rows) -> Written:
    """`new` with the options of the field that it replaces, but for those that would lose its values."""
    kept = {key: value for key, value in options_of(old).items() if key not in (*_SOURCES, "many")}
    if family_of(old) != family_of(new):
        kept = {key: value for key, value in kept.items() if key not in _TYPING}
    if family_of(new) != "url":
        kept = {key: value for key, value in kept.items() if key not in OF_URLS}
    new = {key: value for key, value in new.items() if not (key == "many" and "join" in kept)}
    harmless = {key: value for key, value in kept.items() if key in (*_FINISHING, *OF_URLS)}
    typing = {key: value for key, value in kept.items() if key in _TYPING}
    wanted = filled(sample, new, rows)
    for options in (kept, harmless | typing):
        merged = source_of(new) | options | {key: new[key] for key in new if key not in typing}
        if filled(sample, merged, rows) >= wanted:
            return merged
    return new | harmless


def filled(sample: Sample, field: Any, rows: Rows) -> int:
    """In how many rows it finds a value."""
    options = {key: value for key, value in options_of(field).items() if key != "default"}
    return sum(not is_empty(value) for value in sample.values(options, rows))
