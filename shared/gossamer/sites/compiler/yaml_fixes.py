"""The small edits that might mend a line of YAML. Their advice names keys, but no value: it may be secret."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gossamer.sites.compiler.yaml_layout import QUOTED, Line, read_line, without_comment

_LONGEST = 500  # a line has more places to edit, the longer it is
_REACH = 300  # how many lines away the start or end of a block is looked for
_KEY = rf"(?P<key>[\w.-]+|{QUOTED})"
_START = r"^ *(?:- +)*"
_AT_KEY = rf"(?P<before>{_START}|[{{,] *)(?!- ){_KEY}"

# Each is a pattern, what to write in place of one match, and the advice.
_PUNCTUATION = (
    (rf"{_AT_KEY}:(?<!http:)(?<!https:)(?=\S)", r"\g<0> ", r"put a space after the colon of `\g<key>`"),
    (rf"{_AT_KEY} *[=;] *", r"\g<before>\g<key>: ", r"write a colon and a space after `\g<key>`"),
    (rf"{_AT_KEY}(?= +[^\s:]|$)", r"\g<0>:", r"a colon is missing; put one after `\g<key>`"),
    (r"^ *-(?=[^\s-])", r"\g<0> ", "put a space after the dash"),
    (rf"(?<=[^\s,:-])(?= +{_KEY}: )", ",", r"a comma is missing; put one before `\g<key>`"),
    (rf"{_AT_KEY}: +(?=[^{{].*}}$)", r"\g<0>{", r"a `{` is missing; put one after `\g<key>:`"),
    (rf"{_AT_KEY}: +(?=[^\[].*]$)", r"\g<0>[", r"a `[` is missing; put one after `\g<key>:`"),
    (r"(?<=[]}])[]}]$", "", r"the last `\g<0>` closes nothing; remove it"),
)
_LOOKALIKES = str.maketrans({"\u00a0": " ", "\u3000": "  ", "：": ": "})


class Fix(NamedTuple):
    at: int  # the index of the first line that it replaces
    lines: list[str]
    advice: str
    cost: float = 0  # how far-fetched it is
    moves: bool = False  # it changes what a line belongs to

    def applied(self, lines: Sequence[str]) -> list[str]:
        return [*lines[: self.at], *self.lines, *lines[self.at + len(self.lines) :]]


def fixes(lines: Sequence[str], at: int, step: int, *, is_yaml: bool) -> Iterator[Fix]:
    """Edits of one line. `step` is the usual indent, and `is_yaml` whether the file parses as it is."""
    if len(lines[at]) > _LONGEST:
        return
    text = without_comment(lines[at])
    for pattern, replacement, advice in _PUNCTUATION:
        for found in re.finditer(pattern, text):
            edited = text[: found.start()] + found.expand(replacement) + text[found.end() :]
            yield Fix(at, [edited], found.expand(advice))
    if (retyped := text.translate(_LOOKALIKES)) != text:
        yield Fix(at, [retyped], "this line has a no-break or full-width space or colon; retype it")
    if not is_yaml:
        yield from _closed(text, at)
        yield from _quoted(text, at)
        if read_line(text).unclosed and re.match(r" +#\S", lines[at][len(text) :]):  # as in {css: #price}
            yield from (fix._replace(cost=fix.cost - 2) for fix in _quoted(lines[at], at))
    yield from _dashed(text, at)
    yield from _indented(lines, at, step)


def _closed(text: str, at: int) -> Iterator[Fix]:
    unclosed = read_line(text).unclosed
    ends = [found.start() for found in re.finditer(r"[]}]|, |: |$", text)]
    for closer in dict.fromkeys([unclosed, *unclosed]) if unclosed else ():
        # A bracket most likely closes late, and a quote before the next comma or bracket.
        for end in ends if closer in "'\"" else reversed(ends):
            edited = text[:end] + closer + text[end:]
            if not read_line(edited).unclosed:
                place = "the end of the line" if end == len(text) else f"column {end + 1}"
                yield Fix(at, [edited], f"a closing `{closer}` is missing; add it at {place}")


def _quoted(text: str, at: int) -> Iterator[Fix]:
    line = read_line(text)
    whose = f"the value of `{line.key}`" if line.key else "the value"
    value_at = len(without_comment(text)) - len(line.value)
    spans = [(value_at, len(text), whose, 2.0)] if line.value else []
    if line.has_dash and line.key:
        spans.append((line.column, len(text), "all that follows the dash", 3))
    if line.value.startswith(("[", "{")):
        ends = [found.start() for found in re.finditer(r", |[]}](?=[]}]*(?:, |$))", text)]
        for start in re.finditer(rf"(?:{_KEY}: |\[|, )(?![\w-]+: )", text[value_at:]):
            begin = value_at + start.end()
            whose = f"the value of `{start['key']}`" if start["key"] else f"the value at column {begin + 1}"
            spans += [(begin, end, whose, 1 + (end - begin) / _LONGEST) for end in ends if end > begin]
    for begin, end, whose, cost in spans:
        value, advice = text[begin:end], f"put {whose} in single quotes"
        if re.fullmatch(r'"[^"]*\\.*"', value):
            value, advice = value[1:-1], f"inside double quotes `\\` is special, so {advice}"
        elif re.fullmatch(r"""'.*\w'\w.*'|"[^"]*=".*".*"|'[^']*='.*'.*'""", value):
            value, advice = value[1:-1], f"a quote ends the value early; {advice}"
        if "'" in value:
            advice += ", and write each `'` inside it twice"
        quoted = value.replace("'", "''")
        yield Fix(at, [f"{text[:begin]}'{quoted}'{text[end:]}"], advice, cost)


def _dashed(text: str, at: int) -> Iterator[Fix]:
    line = read_line(text)
    content, name = text[line.column :], _name(line)
    if line.has_dash:
        for column in (line.column, line.indent):
            advice = f"{name} does not start an entry of a list; remove its dash"
            yield Fix(at, [" " * column + content], advice, 4, moves=True)
        return
    advice = f"a dash is missing; put `- ` before {f'`{line.key}`' if line.key else 'the value'}"
    yield Fix(at, [f"{' ' * line.indent}- {content}"], advice, 2, moves=True)
    if line.indent >= 2:
        yield Fix(at, [f"{' ' * (line.indent - 2)}- {content}"], f"{advice}, in place of two spaces", 2, True)


def _indented(lines: Sequence[str], at: int, step: int) -> Iterator[Fix]:
    """The line at each column where it could stand: alone, with its block, and with the lines beside it."""
    line = read_line(lines[at])
    name = _name(line)
    places = _places(lines, at, step)
    if "\t" in lines[at]:
        for column in {line.indent, *places}:
            spaced = " " * column + lines[at].lstrip().replace("\t", " ")
            amount = f": indent {name} by {column}" if "\t" in lines[at][: line.indent] else ""
            yield Fix(at, [spaced], f"use spaces, not tabs{amount}")
        return
    ends = dict.fromkeys([at + 1, _end(lines, at, line.indent + 1), _end(lines, at, line.indent)])
    for column, purpose in places.items():
        shift = column - line.indent
        if shift == 0:
            continue
        spaces = f"{abs(shift)} space{'s' * (abs(shift) > 1)}"
        fault = f"is indented too far; remove {spaces}" if shift < 0 else f"needs more indent; add {spaces}"
        cost = 1 + abs(shift) / 4 + (shift < 0) / 10  # many keys of a rule are keys of the site too
        for extent, end in enumerate(ends):
            moved = [" " * (read_line(text).indent + shift) + text.lstrip() for text in lines[at:end]]
            others = f" here and on the next {end - at - 1} lines".replace(" 1 lines", " line") * (extent > 0)
            yield Fix(at, moved, f"{name} {fault}{others}{purpose}", cost + 2 * extent, moves=True)


def _places(lines: Sequence[str], at: int, step: int) -> dict[int, str]:
    """The columns of the blocks that are open at a line, each with what it would mean to stand there."""
    places: dict[int, str] = {}
    is_keyed = bool(read_line(lines[at]).key)
    reach = None  # a line further right than this is in a block that has ended
    for above in map(read_line, reversed(lines[max(at - _REACH, 0) : at])):
        if above.is_blank or (reach is not None and above.indent >= reach):
            continue
        if above.key and (above.opens_block or (above.opens_text and not is_keyed)):
            inner = above.column + step if reach is None else reach
            places[inner] = f", to put it under `{above.key}`"
        if above.has_dash:
            places[above.indent] = ", to line it up with the dash above"
        if above.key:
            places.setdefault(above.column, f", to line it up with `{above.key}`")
        reach = above.indent
    return {0: ""} | places


def _end(lines: Sequence[str], at: int, indent: int) -> int:
    """Where the lines that follow, and are indented at least so far, end."""
    end = at + 1
    for index in range(at + 1, min(at + _REACH, len(lines))):
        line = read_line(lines[index])
        if line.is_blank:
            continue
        if line.indent < indent:
            break
        end = index + 1
    return end


def _name(line: Line) -> str:
    return f"`{line.key}`" if line.key else "this line"
