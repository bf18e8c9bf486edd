"""A JSON answer as the lines of a tree, in the order that picks number them. No I/O."""

from typing import Any, NamedTuple

from msgspec import json

from gossamer.learning.json_picks import numbered_json

_LONGEST = 300


class Line(NamedTuple):
    depth: int
    key: str | int
    kind: str
    # The browser is sent text, since it would round a long id and put numeric keys in order.
    text: str


def outline(data: Any) -> list[Line]:
    lines = []
    holders: list[Any] = []  # the values on the way to this one
    for path in numbered_json(data):
        del holders[len(path) :]
        holders.append(holders[-1][path[-1]] if path else data)
        lines.append(Line(len(path), path[-1] if path else "", *_described(holders[-1])))
    return lines


def _described(value: Any) -> tuple[str, str]:
    if isinstance(value, dict):
        return "object", _cut(", ".join(value))
    if isinstance(value, list):
        return "array", f"{len(value):,}"
    if isinstance(value, str):
        return "string", _cut(value)
    return "literal", json.encode(value).decode()


def _cut(text: str) -> str:
    """Half of a surrogate pair can be read from JSON, but not written to it."""
    return text[:_LONGEST].encode(errors="replace").decode() + "…" * (len(text) > _LONGEST)
