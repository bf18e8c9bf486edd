"""Edits a site file's text and changes nothing else: not a comment, a quote or a blank line.

Loading and dumping keeps comments, but restyles the rest. So the parser only says where things are.
An edit may reach further than it seems, as through an anchor, so the caller checks what the result means.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from gossamer.findings import Address
from gossamer.sites.yaml_splices import ALIAS, composed, end_of, entry, spliced, splices_between
from gossamer.sites.yaml_text import NAMING, block_text, flow_text

_COMMENT = re.compile(r"(?<!\S)#.*")


def with_changes(text: str, old: Any, new: Any, path: Address = ()) -> str:
    """`old` is what the text means at `path`, with all that it inherits, and `new` what it should mean."""
    if old == new:
        return text
    text = _ended(text)
    key, node = _at(text, path)
    if isinstance(old, dict) and isinstance(new, dict) and _has_parts(path, node):
        names = list(new)
        for number, name in enumerate(names):
            if old.get(name) is not None:
                text = with_changes(text, old[name], new[name], (*path, name))
            elif new[name] is not None:
                text = with_addition(text, (*path, name), new[name], names[number + 1 :])
        for name in (name for name in old if name not in new):
            text = _without(text, (*path, name))
        return text
    if node is None:  # it is inherited
        return with_addition(text, path, new)
    if alias := key and ALIAS.match(text, key.end_mark.index):
        return spliced(text, [(*alias.span(), f": {flow_text(new)}")])
    if len(path) == 1 and isinstance(new, list):
        if isinstance(node, SequenceNode) and old and new:
            return _with_members(text, path, old, new)
        return with_addition(_emptied(text, key, node), path, new)
    return spliced(text, splices_between(text, node, old, new))


def with_addition(text: str, path: Address, value: Any, before: Sequence[str] = ()) -> str:
    """`value` becomes that of a new key at `path`. A list extends the list that is there.

    The key goes above the first of `before` that the text has, or else last.
    """
    text = _ended(text)
    depth = next((n for n in range(len(path)) if _at(text, path[: n + 1])[1] is None), len(path))
    key, node = _at(text, path[:depth])
    addition = _nested(path[depth:], value)
    if node is None:
        return text + block_text(addition, 0)
    if isinstance(node, ScalarNode):
        if addition == []:
            return spliced(text, [(end_of(node), end_of(node), " []")])
        at = text.index("\n", key.end_mark.index) + 1 if key else len(text)
        return text[:at] + block_text(addition, depth, key.start_mark.column + 2 if key else 0) + text[at:]
    if node.flow_style:
        end = end_of(node) - 1
        inside = text[:end].rstrip(" ")
        comma = "" if not node.value else " " if inside.rstrip().endswith(",") else ", "
        kept = text[:end] if inside.endswith("\n") else inside
        return kept + comma + flow_text(addition)[1:-1] + text[end:]
    first = node.value[0][0] if isinstance(node, MappingNode) else node
    block = block_text(addition, depth, first.start_mark.column)
    laters = (entry(node, name, depth)[0] for name in before if depth == len(path) - 1)
    if later := next(filter(None, laters), None):
        return _above(text, later, block + "\n" * (depth == 0))
    if depth == 0:
        return text + "\n" * (not text.endswith("\n\n")) + block
    lines = text.split("\n")
    at = _line_after(lines, first.start_mark.line, first.start_mark.column, isinstance(node, SequenceNode))
    return "\n".join([*lines[:at], block[:-1], *lines[at:]])


def _has_parts(path: Address, node: Any) -> bool:
    """Whether it is the site, a rule, or a mapping of names, whose keys are edited one by one."""
    is_inherited = node is None and "follow" not in path
    return (len(path) < 3 or (len(path) == 3 and path[2] in NAMING)) and (
        is_inherited or isinstance(node, MappingNode)
    )


def _with_members(text: str, path: Address, old: list[Any], new: list[Any]) -> str:
    kept = list(old)
    for number in reversed(range(len(old))):
        if len(kept) > len(new) and old[number] not in new:
            text = _without(text, (*path, number))
            del kept[number]
    for number, (before, after) in enumerate(zip_longest(kept, new)):
        if before is None:
            return with_addition(text, path, new[number:])
        text = with_changes(text, before, after, (*path, number))
    return text


def _without(text: str, path: Address) -> str:
    """Its comments stay, on lines of their own."""
    key, node = _at(text, path)
    if node is None:  # it is inherited
        return with_addition(text, path, None)
    start, end = (key or node).start_mark.index, end_of(node)
    if alias := key and ALIAS.match(text, key.end_mark.index):
        end = alias.end()
    if _at(text, path[:-1])[1].flow_style:
        if comma := re.compile(r"\s*,\s*").match(text, end):
            return text[:start] + text[comma.end() :]
        return text[:start].rstrip().removesuffix(",") + text[end:]
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.index("\n", end - 1) + 1
    lead = text[line_start:start]
    if key and lead.strip():  # the first key of a list's member, whose dash the next key takes
        return text[:start] + text[line_end:].lstrip(" ")
    indent = lead[: len(lead) - len(lead.lstrip())]
    comments = "".join(f"{indent}{comment}\n" for comment in _comments(text[start:line_end], start, node))
    return text[:line_start] + comments + text[line_end:]


def _emptied(text: str, key: Any, node: Any) -> str:
    return spliced(text, [(key.end_mark.index, end_of(node), ":")])


def _comments(lines: str, offset: int, node: Any) -> list[str]:
    """`lines` start at `offset` and hold `node`, in whose scalars a `#` is no comment."""
    waiting, scalars = [node], []
    while waiting:
        inner = waiting.pop()
        if isinstance(inner, ScalarNode):
            scalars.append(range(inner.start_mark.index - offset, inner.end_mark.index - offset))
        else:
            waiting += [member[1] if isinstance(member, tuple) else member for member in inner.value]
    marks = (n for n, letter in enumerate(lines) if letter == "#" and not any(n in each for each in scalars))
    by_end = {found.end(): found[0] for n in reversed(list(marks)) if (found := _COMMENT.match(lines, n))}
    return [by_end[end] for end in sorted(by_end)]


def _above(text: str, key: Any, block: str) -> str:
    """Puts lines before a key, and before the comments that head it."""
    lines, at = text.split("\n"), key.start_mark.line
    if lines[at][: key.start_mark.column].strip():  # after a dash
        start = key.start_mark.index
        return spliced(text, [(start, start, block.lstrip(" ") + " " * key.start_mark.column)])
    while at and lines[at - 1].lstrip().startswith("#"):
        at -= 1
    return "\n".join([*lines[:at], block[:-1], *lines[at:]])


def _line_after(lines: list[str], first: int, column: int, is_list: bool) -> int:
    """Where a block ends, leaving blank lines and the next section's comments below it."""
    last = first
    for number, line in enumerate(lines[first + 1 :], first + 1):
        content = line.lstrip()
        indent = len(line) - len(content)
        if content.startswith("#"):
            last = number if indent >= column > 0 else last
        elif content:
            if indent < column or (is_list and indent == column and not content.startswith("-")):
                break
            last = number
    return last + 1


def _at(text: str, path: Address) -> tuple[Any, Any]:
    """The nodes of the key and the value at `path`. The value's is None if the text itself has none."""
    key, node = None, composed(text)
    for depth, step in enumerate(path):
        if isinstance(step, int):
            key, node = None, node.value[step] if isinstance(node, SequenceNode) else node
        else:
            key, node = entry(node, step, depth)
    return key, node


def _nested(path: Address, value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
