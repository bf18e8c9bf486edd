"""Rows, fields and links from values that were clicked in a JSON answer."""

import json
import re
from collections.abc import Sequence
from typing import Any

from gossamer.errors import UsageError
from gossamer.learning.json_picks import JsonPath, JsonPattern, jmespath, json_at, paths_like
from gossamer.learning.suggestions import Suggestion, ValueType
from gossamer.learning.writing.fields import options_of, source_of
from gossamer.learning.writing.links import IDENTIFIER, is_address, lead_apart
from gossamer.learning.writing.picked import LearnedField
from gossamer.learning.writing.sample import Rows, Sample

_MONEY = re.compile(r"(?i)price|amount|cost|total")
_AMOUNT = re.compile(r"\D{0,4}\d[\d., ]*\D{0,4}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")
_VAGUE_KEYS = ("value", "amount", "rendered", "text", "href", "src")


class PickedJson:
    def __init__(self, sample: Sample, examples: Sequence[JsonPath], excluded: Sequence[JsonPath]) -> None:
        self._sample, self._data = sample, sample.document.data
        self.examples, self._excluded = examples, excluded
        if len(set(map(_every, examples))) > 1:
            raise UsageError("these values have different keys; pick one field at a time")

    def each(self, left_out: Rows = ()) -> Any:
        """The innermost list in which the examples differ, or for a lone one the outermost that it is in."""
        first = self.examples[0]
        lists = [
            depth
            for depth, key in enumerate(first)
            if isinstance(key, int) and isinstance(json_at(self._data, first[: depth + 1]), dict | list)
        ]
        differing = [depth for depth in lists if any(path[depth] != first[depth] for path in self.examples)]
        if not lists:
            return None
        row = first[: (differing[-1] if differing else lists[0]) + 1]
        each = jmespath(_every(row))
        are_lists = isinstance(json_at(self._data, row), list)  # which `[]` would flatten
        return {"json": each.removesuffix("[]") + "[*]" if are_lists else each}

    def in_place_of(self, old: Any, each: Any) -> Any:
        is_narrower = any(str(text).startswith(f"{each['json']} | [?") for text in source_of(old).values())
        return old if is_narrower and self.in_rows(self._sample.rows({"each": old})) else each

    def in_rows(self, rows: Rows) -> LearnedField | None:
        row_paths = self._row_paths(rows)
        if not row_paths:
            return None
        depth = len(row_paths[0])
        if not all(path[:depth] in row_paths for path in self.examples):
            return None
        # Members of one row's list stand for all of it, whereas the first of each row's is just that.
        return self._learned(_pattern([path[depth:] for path in self.examples]), row_paths)

    def on_page(self) -> LearnedField:
        return self._learned(_pattern(self.examples), [()])

    def narrowed(self, each: Any, rows: Rows) -> Any:
        row_paths = self._row_paths(rows)
        banned = [row for row in row_paths if any(path[: len(row)] == row for path in self._excluded)]
        if not banned:
            return each
        kept = [json_at(self._data, row) for row in row_paths if row not in banned]
        tests = dict.fromkeys(_test_against(json_at(self._data, row), kept) for row in banned)
        options = options_of(each)
        source = "json" if "json" in options else "select"
        return options | {source: f"{options[source]} | [?{' && '.join(tests)}]"}

    def links(self, rows: Rows) -> Any:
        learned = self.in_rows(rows)
        if learned is None or not self._are_links():
            return None
        links = {"json": learned.options["json"]}
        return links if lead_apart(self._sample, links, rows) else None

    def all_links(self) -> Any:
        if not self._are_links():
            raise UsageError("what is picked holds no links")
        return {"json": self.on_page().options["json"]}

    def _are_links(self) -> bool:
        return all(is_address(json_at(self._data, path)) for path in self.examples)

    def _row_paths(self, rows: Rows) -> list[JsonPath]:
        """A reader hands on the very values of the answer, so a row is known by its identity."""
        first, own = self.examples[0], set(map(id, rows))
        for depth in range(1, len(first) + 1):
            pattern = _every(first[:depth])
            found = [path for path in paths_like(self._data, pattern) if id(json_at(self._data, path)) in own]
            if found and pattern[-1] is None:
                return found
        return []

    def _learned(self, pattern: JsonPattern, rows: Sequence[JsonPath]) -> LearnedField:
        matches = [path for row in rows for path in paths_like(self._data, pattern, row)]
        values = [json_at(self._data, path) for path in matches]
        many = None in pattern or any(isinstance(value, list) for value in values)
        name = _name(self.examples[0])
        options = {"json": jmespath(pattern)} | ({"many": True} if many else {})
        return LearnedField(options, matches, Suggestion(name, _type(name, values)))


def _every(path: JsonPath) -> JsonPattern:
    return tuple(key if isinstance(key, str) else None for key in path)


def _pattern(paths: Sequence[JsonPath]) -> JsonPattern:
    return tuple(keys[0] if len(set(keys)) == 1 else None for keys in zip(*paths, strict=True))


def _name(path: JsonPath) -> str:
    keys = [key for key in path if isinstance(key, str)]
    if path[-2:] == tuple(keys[-2:]) and keys[1:] and keys[-1] in _VAGUE_KEYS:
        keys.pop()
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", "".join(keys[-1:])))
    return "_".join(words).lower() or "value"


def _type(name: str, values: Sequence[Any]) -> ValueType:
    values = [value for value in values if value not in (None, "")]
    if values and all(type(value) in (int, float) for value in values):
        return "number"
    if not values or not all(isinstance(value, str) for value in values):
        return "text"
    if all(map(is_address, values)):
        return "url"
    if all(map(_DATE.fullmatch, values)):
        return "date"
    return "number" if _MONEY.search(name) and all(map(_AMOUNT.fullmatch, values)) else "text"


def _test_against(row: Any, kept: Rows) -> str:
    """A filter that goes by what lasts: a flag or a kind that only this row has, or else its id or name."""
    if not isinstance(row, dict):
        return f"[0] != {_literal(row[0])}"
    others = [other for other in kept if isinstance(other, dict)]
    ranks = {}
    for key, value in row.items():
        theirs = [other.get(key) for other in others]
        if value is None or isinstance(value, dict | list) or value in theirs:
            continue
        is_word = isinstance(value, str) and not _AMOUNT.fullmatch(value) and not _DATE.fullmatch(value)
        is_shared_by_the_rest = len(others) > 1 and len(set(map(str, theirs))) == 1
        if isinstance(value, bool) or (is_word and is_shared_by_the_rest):
            ranks[key] = 0
        elif IDENTIFIER.fullmatch(key) or is_word:
            ranks[key] = 1 if IDENTIFIER.fullmatch(key) else 2
    if not ranks:
        raise UsageError("nothing that lasts sets the excluded row apart; write a filter in `each`")
    key = min(ranks, key=ranks.__getitem__)
    return f"{jmespath((key,))} != {_literal(row[key])}"


def _literal(value: Any) -> str:
    return "`" + json.dumps(value, ensure_ascii=False).replace("`", r"\`") + "`"
