"""From clicked values of a JSON answer to the JMESPath of its rows and fields."""

from typing import Any

JsonPath = tuple[str | int, ...]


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
