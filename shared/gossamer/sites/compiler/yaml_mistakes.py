"""Finds the slip behind a file's errors, by trying small edits until it compiles.

A parser stops where the text can no longer make sense, which is often a line or more after the slip.
And a wrong indent may be valid YAML, that only puts a key in the wrong place.
"""

import re
import time
from collections.abc import Callable

from gossamer.sites.compiler.yaml_fixes import Fix, fixes
from gossamer.sites.compiler.yaml_layout import oddities, read_line, usual_step
from gossamer.sites.compiler.yaml_nodes import Invalid, NotYaml, split_lines

_LINES_BEFORE, _LINES_AFTER = 40, 3  # how far from the first error a slip is looked for
_MOST_TRIES = 40
_MOST_CPU_SECONDS = 2  # each try compiles the file, which may list a million seeds
# Only these suggest a line in the wrong place. Any key with a bad value would compile as a field.
_MISPLACED = re.compile(
    "is not a key of|is given twice|expected a mapping|not a list|not a mapping|needs|under a|list each apart"
)

Compile = Callable[[str], object]  # raises Invalid


def explained(error: Invalid, text: str, compile_: Compile) -> Invalid:
    """The error in terms of the edit that mends `text`, if there is one. Its first problem is in `text`."""
    file, number, _ = min(error.problems)
    lines = split_lines(text)
    deadline = time.thread_time() + _MOST_CPU_SECONDS
    best, left = None, error
    # A misplaced field is first missed where it is named, which may be far above.
    misplaced = (
        at for where, at, message in sorted(error.problems) if where == file and _MISPLACED.search(message)
    )
    suspects = dict.fromkeys([number, next(misplaced, number)])
    for fix in (fix for at in suspects for fix in _likely_fixes(error, lines, at - 1)[:_MOST_TRIES]):
        after = _error_of(compile_, "\n".join(fix.applied(lines)))
        if _helps(error, after) and (best is None or _badness(after) < _badness(left)):
            best, left = fix, after
        if not left.problems or time.thread_time() > deadline:
            break
    if best is None:
        return error
    if isinstance(error, NotYaml):
        return Invalid((file, best.at + 1, best.advice))
    return Invalid((file, best.at + 1, _beside_other_reading(best, error)), *left.problems)


def _likely_fixes(error: Invalid, lines: list[str], at: int) -> list[Fix]:
    """The edits near a line that leave the file no less tidy, the likeliest first."""
    is_yaml = not isinstance(error, NotYaml)
    may_move = not is_yaml or any(_MISPLACED.search(message) for _, _, message in error.problems)
    start = max(at - _LINES_BEFORE, 0)
    stop = at + _LINES_BEFORE
    step = usual_step([read_line(text) for text in lines[start:stop]])

    def untidiness(edited: list[str]) -> int:
        return oddities([read_line(text) for text in edited[start:stop]], step)

    before = untidiness(lines)
    ranked = []
    for index in range(start, min(at + _LINES_AFTER + 1, len(lines))):
        if read_line(lines[index]).is_blank:
            continue
        for fix in fixes(lines, index, step, is_yaml=is_yaml):
            if fix.moves and not may_move:
                continue
            after, distance = untidiness(fix.applied(lines)), abs(index - at)
            if after < before or (after == before and distance <= _LINES_AFTER):
                ranked.append(((after, fix.cost + distance), fix))
    return [fix for _, fix in sorted(ranked, key=lambda pair: pair[0])]


def _error_of(compile_: Compile, text: str) -> Invalid:
    try:
        compile_(text)
    except Invalid as error:
        return error
    return Invalid()


def _helps(before: Invalid, after: Invalid) -> bool:
    """A file may have other mistakes too, so an edit need not mend it all."""
    if not isinstance(before, NotYaml):
        return set(after.problems) < set(before.problems)
    if isinstance(after, NotYaml):
        return after.problems[0][1] > before.problems[0][1] + 1
    return True


def _badness(error: Invalid) -> tuple[bool, int]:
    if isinstance(error, NotYaml):
        return True, -error.problems[0][1]
    return False, len(error.problems)


def _beside_other_reading(fix: Fix, error: Invalid) -> str:
    """A key that is unknown where it stands may be misspelt, rather than misplaced."""
    for _, number, message in error.problems:
        if fix.moves and number == fix.at + 1 and "is not a key of" in message:
            fault, _, hint = message.partition("; ")
            if hint.startswith("did you mean"):
                return f"{message} Or {fix.advice}"
            return f"{fault}. Perhaps {fix.advice}. If not, {hint}"
    return fix.advice
