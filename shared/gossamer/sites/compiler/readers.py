"""Small readers that each turn a node into one kind of value, and combinators that gather all errors."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from gossamer.durations import parse_duration
from gossamer.sites.compiler.yaml_nodes import Invalid, Node, invalid

_Value = TypeVar("_Value")
Reader = Callable[[Node], Any]

SECRET = re.compile(r"\$\{(?:env|ssm):[^{}]+\}")
WHOLE = r"[-+]?(\d{1,15}|\d{1,3}([_,]\d{3})+)(\.0)?"
FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_USUAL_SLIPS = {
    "start": "seeds",
    "start_urls": "seeds",
    "urls": "seeds",
    "url": "seeds",
    "allowed_domains": "hosts",
    "domains": "hosts",
    "depth": "max_depth",
    "limit": "max_pages",
    "download_delay": "delay",
    "encoding": "charset",
    "rules": "follow",
    "items": "targets",
    "fields": "targets",
    "exclude": "deny",
    "include": "allow",
    "selector": "css",
    "attribute": "attr",
    "re": "regex",
    "multiple": "many",
    "all": "many",
    "list": "many",
    "jmespath": "json",
    "body": "data",
    "proxy": "proxies",
    "pattern": "match",
    "every": "schedule",
    "type": "kind",
    "auto": "kind",
    "kind": "auto",
    "itemprop": "microdata",
    "header": "column",
    "headers": "headings",
}


class Problems:
    """Collects errors, so that one run of `check` shows them all."""

    def __init__(self) -> None:
        self._found = Invalid()

    def read(self, reader: Callable[[Node], _Value], node: Node) -> _Value | None:
        try:
            return reader(node)
        except Invalid as error:
            self._found.problems += error.problems
        except ValueError as error:
            self.add(node, str(error))
        return None

    def add(self, node: Node, message: str, *, at_key: bool = False) -> None:
        self._found.problems.append((node.file, (at_key and node.key_line) or node.line, message))

    def check(self) -> None:
        if self._found.problems:
            raise self._found


def spelling(key: str) -> str:
    """`Max-Depth`, `maxDepth` and `max depth` are all `max_depth`."""
    return re.sub(r"[-\s]+|(?<=[a-z]{2})(?=[A-Z][a-z])", "_", key.strip()).lower()


def suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    known = list(known)
    close = [_USUAL_SLIPS[word]] if _USUAL_SLIPS.get(word) in known else get_close_matches(word, known, n=1)
    return f"did you mean `{close[0]}`?" if close else f"choose from: {', '.join(sorted(known))}"


def entries(node: Node, what: str = "names and values") -> dict[str, Node]:
    if not isinstance(node.value, dict):
        hint = "; put a space after each colon" if ":" in str(node.value) and node.size == 1 else ""
        raise invalid(node, f"expected a mapping of {what}, not {_shape(node)}{hint}")
    return node.value


def keyed(node: Node, known: Iterable[str], what: str, problems: Problems) -> dict[str, Node]:
    """A mapping's nodes by their keys' standard spelling, in order, without those that are null."""
    by_letters = {key.replace("_", ""): key for key in known}
    found: dict[str, Node] = {}
    for written, value in entries(node, f"the keys of {what}").items():
        key = by_letters.get(spelling(written).replace("_", ""))
        if key is None and node.inline and value.value is None:
            problems.add(value, f"`{written}` is not a key of {what}; quote a value that holds a comma")
        elif key is None:
            hint = suggestion(spelling(written), by_letters.values())
            problems.add(value, f"`{written}` is not a key of {what}; {hint}", at_key=True)
        elif key in found:
            problems.add(value, f"`{key}` is given twice", at_key=True)
        elif value.value is not None or re.match(r"\s*#\S", value.rest):
            found[key] = value
    return found


def read_keys(node: Node, table: Mapping[str, Reader], what: str) -> dict[str, Any]:
    problems = Problems()
    values = {
        key: problems.read(table[key], value) for key, value in keyed(node, table, what, problems).items()
    }
    problems.check()
    return values


def members(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else [node]


def _taking(reader: Callable[[Node], _Value], *takes: Any) -> Callable[[Node], _Value]:
    """Note what a reader takes, for `schema`."""
    vars(reader)["takes"] = takes
    return reader


def list_of(reader: Callable[[Node], _Value]) -> Callable[[Node], tuple[_Value, ...]]:
    """A single value may stand for a list of one."""

    def read(node: Node) -> tuple[Any, ...]:
        problems = Problems()
        values = tuple(problems.read(reader, member) for member in members(node))
        problems.check()
        return values

    return _taking(read, "list", reader)


def map_of(reader: Callable[[Node], _Value]) -> Callable[[Node], dict[str, _Value]]:
    def read(node: Node) -> dict[str, Any]:
        problems = Problems()
        values = {name: problems.read(reader, value) for name, value in entries(node).items()}
        problems.check()
        return values

    return _taking(read, "mapping", reader)


def secret_text(node: Node) -> str:
    """Text that may name secrets."""
    if node.value is None and (eaten := re.match(r"\s*(#\S.*)", node.rest)):
        raise invalid(node, f"YAML reads {eaten[1]} as a comment; put it in quotes: '{eaten[1]}'")
    if not isinstance(node.value, str):
        hint = "; if it starts with [ or {, put it in quotes" if node.inline else ""
        raise invalid(node, f"expected text, not {_shape(node)}{hint}")
    return re.sub(r"\$\{\s*(env|ssm)\s*:\s*", lambda found: f"${{{found[1].lower()}:", node.value, flags=re.I)


def text(node: Node) -> str:
    value = secret_text(node)
    if found := SECRET.search(value):
        raise invalid(
            node,
            f"{found[0]} would be stored or sent as it is here; secrets work only in `proxies`, `browser` "
            "and the values of `headers`, `cookies`, `params`, `json`, `fill` and a `data` mapping",
        )
    return value


def literal(node: Node, read_text: Reader = text) -> Any:
    """Any JSON value. `007` stays text, as it would lose its zeros."""
    if isinstance(node.value, list):
        return [literal(member, read_text) for member in node.value]
    if isinstance(node.value, dict):
        return {key: literal(value, read_text) for key, value in node.value.items()}
    if node.value is None and not re.match(r"\s*#\S", node.rest):
        return None
    value = read_text(node)
    if node.kind == "bool":
        return value.lower() == "true"
    if node.kind == "int" and re.fullmatch(r"-?(0|[1-9]\d{0,17})", value):
        return int(value)
    return float(value) if node.kind == "float" and re.fullmatch(r"-?\d+\.\d+", value) else value


def is_flag(node: Node) -> bool:
    return isinstance(node.value, str) and node.value.lower() in FLAGS


def flag(node: Node) -> bool:
    if not is_flag(node):
        raise invalid(node, f"expected true or false, not {_shape(node)}")
    return FLAGS[text(node).lower()]


def whole(least: int = 0, most: int = 10**12) -> Callable[[Node], int]:
    def read(node: Node) -> int:
        written = text(node).strip()
        if re.fullmatch(WHOLE, written):
            number = int(written.removesuffix(".0").replace(",", ""))
            if least <= number <= most:
                return number
        bounds = f"from {least} to {most}" if most < 10**12 else f"of at least {least}"
        raise invalid(node, f"expected a whole number {bounds}, not {written!r}")

    return _taking(read, "whole", least, most)


def duration(node: Node) -> float:
    return parse_duration(text(node))


def positive_duration(node: Node) -> float:
    if seconds := duration(node):
        return seconds
    raise invalid(node, "this duration must be more than 0")


def choice(*options: str, **synonyms: str) -> Callable[[Node], str]:
    def read(node: Node) -> str:
        word = spelling(text(node))
        known = {spelling(option): option for option in options} | synonyms
        if word not in known:
            raise invalid(node, f"{text(node)!r} is not possible here; {suggestion(word, options)}")
        return known[word]

    return _taking(read, "choice", options, synonyms)


def _shape(node: Node) -> str:
    if isinstance(node.value, str):
        return repr(node.value)
    return "nothing" if node.value is None else "a list" if isinstance(node.value, list) else "a mapping"
