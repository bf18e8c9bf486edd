"""The values of a JSON answer, each known by its path."""

import json
import re
from functools import reduce
from operator import getitem
from typing import Any

JsonPath = tuple[str | int, ...]
JsonPattern = tuple[str | int | None, ...]  # None stands for every member of a list


def numbered_json(data: Any) -> list[JsonPath]:
    """The path of every value, each before those that it holds."""
    paths = []
    waiting: list[tuple[JsonPath, Any]] = [((), data)]
    while waiting:
        path, value = waiting.pop()
        paths.append(path)
        members = dict(enumerate(value)) if isinstance(value, list) else value
        if isinstance(members, dict):
            waiting += [((*path, key), members[key]) for key in reversed(members)]
    return paths


def json_at(data: Any, path: JsonPath) -> Any:
    return reduce(getitem, path, data)


def paths_like(data: Any, pattern: JsonPattern, start: JsonPath = ()) -> list[JsonPath]:
    """The paths that go on from `start` as the pattern does."""
    if not pattern:
        return [start]
    value = json_at(data, start)
    keys = range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    fitting = (key for key in keys if key == pattern[0] or (pattern[0] is None and isinstance(key, int)))
    return [path for key in fitting for path in paths_like(data, pattern[1:], (*start, key))]


def jmespath(pattern: JsonPattern) -> str:
    return "".join(map(_step, pattern)).removeprefix(".") or "@"


def _step(key: str | int | None) -> str:
    if not isinstance(key, str):
        return "[]" if key is None else f"[{key}]"
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key)
    return f".{key if is_plain else json.dumps(key, ensure_ascii=False)}"
