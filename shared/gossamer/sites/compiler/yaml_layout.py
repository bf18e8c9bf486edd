"""How YAML is laid out, judged a line at a time, so that it works on text that does not parse."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')"""
_PARTS = re.compile(rf"([ \t]*)((?:-(?: +|$))*)(?:({QUOTED}|[^\s'\"\[{{][^:]*):(?: +|$))?(.*)")
_UP_TO_COMMENT = re.compile(rf"(?:(?<!\w){QUOTED}|[^#]|(?<=\S)#)*+")
_CLOSERS = {"[": "]", "{": "}"}


class Line(NamedTuple):
    indent: int
    column: int  # of what follows its dashes
    key: str | None
    value: str
    unclosed: str  # the quote and brackets that would close it

    @property
    def has_dash(self) -> bool:
        return self.column > self.indent

    @property
    def is_blank(self) -> bool:
        return not (self.has_dash or self.key or self.value)

    @property
    def opens_block(self) -> bool:
        """Whether its value is on the lines below."""
        return bool(re.fullmatch(r"(&\S+)?", self.value))

    @property
    def opens_text(self) -> bool:
        return bool(re.fullmatch(r"[|>][-+\d]*", self.value))


def without_comment(text: str) -> str:
    found = _UP_TO_COMMENT.match(text)
    return found[0].rstrip() if found else text


@lru_cache(maxsize=1024)
def read_line(text: str) -> Line:
    parts = _PARTS.match(without_comment(text))
    assert parts  # each part is optional
    indent, dashes, key, value = parts.groups()
    return Line(len(indent), len(indent + dashes), key, value, _unclosed(value))


def _unclosed(value: str) -> str:
    if not value.startswith(("[", "{", "'", '"')):
        return ""
    unquoted = re.sub(rf"(?<![^\s\[{{]){QUOTED}(?![^\s,:\]}}])", "", value)
    closers = []
    for mark in re.findall(r"""[][{}]|(?<![^\s\[{])['"]""", unquoted):
        if mark not in "]}":
            closers.append(_CLOSERS.get(mark, mark))
        elif mark in closers:
            closers.remove(mark)
    return "".join(reversed(closers))


def usual_step(lines: Sequence[Line]) -> int:
    """How many spaces this file indents a block by."""
    written = (line for line in lines if not line.is_blank)
    steps = Counter(below.indent - above.column for above, below in pairwise(written) if above.opens_block)
    commonest = max((2, 4, 3), key=lambda step: steps[step])
    return commonest if steps[commonest] > 1 else 2  # one block alone may be the slip


def oddities(lines: Sequence[Line], step: int) -> int:
    """How often the lines depart from tidy YAML. Valid YAML may, so this only ranks guesses."""
    count, above = 0, None
    blocks: dict[int, bool] = {}  # the open ones by their column, and whether each is a list
    for line in lines:
        is_in_text = above and above.opens_text and line.indent >= above.column + step
        if line.is_blank or is_in_text:
            continue
        count += bool(line.unclosed) + (not line.key and not line.has_dash)
        if above is None:
            count += line.indent > 0
        elif above.opens_block:
            depth = line.indent - above.column
            count += depth != step and not (line.has_dash and depth == 0)
        else:
            count += 2 * (line.indent not in blocks) + (blocks.get(line.indent) == (not line.has_dash))
        blocks = {column: is_list for column, is_list in blocks.items() if column < line.indent}
        blocks[line.indent] = line.has_dash
        if line.key:
            blocks[line.column] = False
        above = line
    return count
