"""YAML as a tree that remembers where each value was written. Scalars stay text until a reader types them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, error, nodes
from w3lib.encoding import html_to_unicode

from gossamer.sites.source_files import read_bytes

_MOST_NODES = 3_000_000  # aliases can make a short file stand for billions
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


@dataclass(slots=True, eq=False)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    file: Path
    line: int
    kind: str = "str"  # of a scalar, as YAML reads it: str, int, float or bool
    rest: str = ""  # what follows an unquoted scalar on its line, where YAML may have seen a comment
    inline: bool = False  # written in [] or {}
    key_line: int = 0  # of the key whose value it is
    size: int = 1


class Invalid(Exception):
    """Carries every problem found so far, each as (file, line, message)."""

    def __init__(self, *problems: tuple[Path, int, str]) -> None:
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(f"{file}:{line}: {message}" for file, line, message in sorted(set(self.problems)))


class NotYaml(Invalid):
    """The text could not be read as YAML, so nothing is known of what follows its one problem."""


def invalid(node: Node, message: str) -> Invalid:
    return Invalid((node.file, node.line, message))


def read_text(path: Path) -> str:
    """Raises ValueError with a message for a user."""
    try:
        return html_to_unicode(None, read_bytes(path))[1]
    except OSError as problem:
        raise ValueError(f"cannot read {path}: {problem.strerror}") from None


def split_lines(text: str) -> list[str]:
    # Tabs left at the ends of lines mean nothing, but YAML refuses them.
    return [line.rstrip(" \t") for line in re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))]


def parse_yaml(text: str, file: Path) -> Node:
    lines = split_lines(text)
    try:
        root = YAML(typ="safe", pure=True).compose("\n".join(lines) + "\n")
        return Node(None, file, 1) if root is None else _Converter(file, lines).convert(root)
    except error.MarkedYAMLError as problem:
        mark = problem.problem_mark or problem.context_mark
        if problem.context_mark and re.search("flow|quoted|simple key", problem.context or ""):
            mark = problem.context_mark
        line = min(mark.line if mark else 0, len(lines) - 1)
        said = f"{problem.problem} ({_hint(problem, lines[line])})"
        raise NotYaml((file, line + 1, f"not valid YAML: {said}")) from None
    except error.YAMLError as problem:
        line = "\n".join(lines).count("\n", 0, getattr(problem, "position", 0)) + 1
        raise NotYaml((file, line, f"not valid YAML: {str(problem).splitlines()[0]}")) from None
    except RecursionError:
        raise Invalid((file, 1, "it is nested too deeply, or an alias contains itself")) from None


class _Converter:
    def __init__(self, file: Path, lines: list[str]) -> None:
        self._file = file
        self._lines = [*lines, "", ""]
        self._known: dict[int, Node] = {}

    def convert(self, source: Any) -> Node:
        if id(source) not in self._known:
            node = self._known[id(source)] = self._fresh(source)
            if node.size > _MOST_NODES:
                raise invalid(node, "its aliases expand to too many values")
        return self._known[id(source)]

    def _fresh(self, source: Any) -> Node:
        node = Node(None, self._file, source.start_mark.line + 1)
        if not str(source.tag).startswith("tag:yaml.org,2002:"):
            raise invalid(node, f"YAML reads {source.tag} as a tag; put the value in quotes")
        if isinstance(source, nodes.ScalarNode):
            node.value = None if source.tag == _NULL else source.value
            node.kind = str(source.tag).rpartition(":")[2]
            if not source.style:
                node.rest = self._lines[source.end_mark.line][source.end_mark.column :]
            return node
        node.inline = bool(source.flow_style)
        if isinstance(source, nodes.SequenceNode):
            node.value = [self._member(member) for member in source.value]
            node.size += sum(member.size for member in node.value)
        else:
            node.value = self._mapping(source)
            node.size += sum(member.size for member in node.value.values())
        return node

    def _member(self, source: Any) -> Node:
        """YAML reads an entry whose dash is indented too far as more text of the entry above."""
        if isinstance(source, nodes.ScalarNode) and not source.style:
            for index in range(source.start_mark.line + 1, source.end_mark.line + 1):
                if self._lines[index].lstrip().startswith("- "):
                    raise NotYaml((self._file, index + 1, "line this dash up with the others of its list"))
        return self.convert(source)

    def _mapping(self, source: Any) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key_source, value_source in source.value:
            key, value = self.convert(key_source), self.convert(value_source)
            if key_source.tag == _MERGE:
                for base in reversed(value.value) if isinstance(value.value, list) else [value]:
                    if not isinstance(base.value, dict):
                        raise invalid(key, "`<<` takes the alias of a mapping")
                    merged |= base.value
            elif not isinstance(key_source, nodes.ScalarNode):
                raise invalid(key, "YAML reads a value that starts with { as a mapping; put it in quotes")
            elif source.flow_style and _lacks_value(key) and re.search("[ :]", key_source.value):
                raise invalid(key, "inside {} each key needs `: ` after it; quote a value that holds a comma")
            elif key_source.value in own:
                first = own[key_source.value].key_line
                raise invalid(key, f"`{key_source.value}` is given twice; the first is on line {first}")
            else:
                value.key_line = key.line
                if value.value is None:  # YAML places an empty value at whatever comes next
                    value.line = key.line
                    value.rest = self._lines[key.line - 1][key_source.end_mark.column + 1 :]
                own[key_source.value] = value
        return merged | own


def _lacks_value(key: Node) -> bool:
    return key.rest.lstrip().startswith((",", "}"))


def _hint(problem: error.MarkedYAMLError, line: str) -> str:
    """For when `yaml_mistakes` finds no one edit that helps."""
    if "\t" in line:
        return "use spaces, not tabs"
    if re.search("[\u00a0\u3000：]", line):
        return "retype any no-break or full-width space or colon"
    if line.startswith("```"):
        return "remove the ``` lines around it"
    if "flow" in (problem.context or ""):
        return "close every bracket, and inside {} or [] quote a value that holds any of , [ ] { }"
    return "check the indentation here and above, that each key ends with `: `, and that quotes are closed"
