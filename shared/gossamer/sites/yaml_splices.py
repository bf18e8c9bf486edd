"""Where a value stands in YAML text, and the least that must change there to make it another."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from gossamer.sites.written_rules import letters
from gossamer.sites.yaml_text import flow_text

ALIAS = re.compile(r"\s*:\s*\*[^\s,\]}]+")  # after a key
_REST = re.compile(r"[ ,]*\n?")
_ANCHOR = re.compile(r"(?:&\S+\s+)?")

Splice = tuple[int, int, str]  # the start and end of some text, and what takes its place


def composed(text: str) -> Any:
    return YAML(typ="safe", pure=True).compose(text)


def entry(node: Any, name: str, depth: int = 1) -> tuple[Any, Any]:
    """A key's node and its value's, or two Nones.

    Gossamer's keys ignore letter case. At every other depth are the user's own names, which do not.
    """
    same = str if depth % 2 else letters
    entries = node.value if isinstance(node, MappingNode) else ()
    return next(((key, value) for key, value in entries if same(str(key.value)) == same(name)), (None, None))


def spliced(text: str, splices: Iterable[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def end_of(node: Any) -> int:
    """A block's own end is past the comments that follow it."""
    while not isinstance(node, ScalarNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def splices_between(text: str, node: Any, old: Any, new: Any) -> Iterator[Splice]:
    """`old` is what `node` says."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old and all(entry(node, name)[0] for name in old):
        yield from _in_mapping(text, node, old, new)
    elif isinstance(node, SequenceNode) and isinstance(new, list) and len(old) == len(new):
        for member, before, after in zip(node.value, old, new, strict=True):
            yield from splices_between(text, member, before, after)
    elif isinstance(node, SequenceNode) and not node.flow_style and _extends(new, old):
        at, dash = text.index("\n", end_of(node)), f"\n{' ' * node.start_mark.column}- "
        yield at, at, "".join(dash + flow_text(member) for member in new[len(old) :])
    else:
        anchor = _ANCHOR.match(text, node.start_mark.index)
        end = len(text[: end_of(node)].rstrip())  # a `|` scalar takes in its line's end
        yield anchor.end() if anchor else 0, end, flow_text(new)


def _extends(new: Any, old: list[Any]) -> bool:
    return isinstance(new, list) and new[: len(old)] == old


def _in_mapping(text: str, node: Any, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Splice]:
    """New keys take the place of the first that goes, or else stand before all."""
    gap = ", " if node.flow_style else "\n" + " " * node.value[0][0].start_mark.column
    added = gap.join(flow_text({name: new[name]})[1:-1] for name in new if name not in old)
    if added and old.keys() <= new.keys():
        yield (at := end_of(node.value[0][1])), at, gap + added
    previous = None
    for key, value in node.value:
        if key.value in new:
            yield from splices_between(text, value, old[key.value], new[key.value])
        elif added:
            yield key.start_mark.index, end_of(value), added
            added = ""
        elif node.flow_style and previous is not None:
            yield previous, end_of(value), ""
        else:
            yield _removal(text, key.start_mark.index, len(text[: end_of(value)].rstrip()))
        previous = end_of(value)


def _removal(text: str, start: int, end: int) -> Splice:
    """Of an entry, and of its line unless a comment or another entry shares that."""
    line_start = text.rfind("\n", 0, start) + 1
    rest = _REST.match(text, end)
    is_alone = rest and rest[0].endswith("\n") and not text[line_start:start].strip()
    return line_start if is_alone else start, rest.end() if rest else end, ""
