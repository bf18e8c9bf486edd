"""Makes each common slip of YAML on every line of the docs' site files, and scores the advice.

`python -m tests.sites.compiler.slips` prints the table of docs/results.md; with `-v`, each miss too.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from gossamer.errors import SiteError
from gossamer.sites.loading import compile_text
from tests.support.docs import ROOT, blocks, examples, whole_file

_KEY = r"^ *(?:- )?\w+"
# The pattern of a place, what a slip leaves there, and the advice that would undo it.
SLIPS = {
    "Too much indent": [("^", " " * n, rf"remove {n} space") for n in (1, 2, 4)],
    "Too little indent": [(f"^ {{{n}}}", "", rf"add {n} space") for n in (1, 2, 4)],
    "No colon": [(rf"({_KEY}|[{{,] ?\w+):(?= |$)", r"\1", "colon is missing")],
    "No space after a colon": [(rf"({_KEY}|[{{,] ?\w+): +(?=[^ #])", r"\1:", "space after the colon")],
    "No dash": [("^( *)- ", r"\1", "dash is missing"), ("^( *)- ", r"\1  ", "dash is missing")],
    "No space after a dash": [("^( *)- ", r"\1-", "space after the dash")],
    "A tab": [("^ +", "\t", "not tabs"), ("^  ", "\t", "not tabs"), (rf"({_KEY}): ", "\\1:\t", "not tabs")],
    "An unclosed quote": [
        (r"""(?<=[ \[{])((["'])(?:(?!\2).)*)\2(?=[]},:]| *$| +#)""", r"\1", "closing `['\"]`")
    ],
    "An unclosed bracket": [(r"[]}](?=[]}]*(?:, \w+: .*| *| +#.*)$)", "", r"closing `[]}]`")],
    "No comma": [(r",(?= \w+: )", "", "comma is missing")],
    "No quotes": [(r"""(?<=[ \[{])(["'])((?:(?!\1).)+)\1(?=[]},]| *$| +#)""", r"\2", "quote")],
}


def site_files():
    written = [whole_file(block.text) for block in blocks("yaml")]
    return list(dict.fromkeys(written + [path.read_text() for path in ROOT.glob("sites/*.yaml")]))


def slipped(kind, text):
    """Each way to make the slip: the file, the line's number, and the right advice."""
    lines = text.splitlines()
    for index, line in enumerate(lines):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        for pattern, replacement, advice in SLIPS[kind]:
            for found in re.finditer(pattern, line):
                edited = line[: found.start()] + found.expand(replacement) + line[found.end() :]
                yield "\n".join([*lines[:index], edited, *lines[index + 1 :]]), index + 1, advice


def score(kind, folder):
    """How many slips had each result, and the ones that were not put right."""
    (folder / "_shop.py").write_text(examples("plugins.md", "python")[0])
    path = folder / "site.yaml"
    counts, misses = Counter(), []
    for original in site_files():
        meant = compile_text(original, path)
        for text, number, advice in slipped(kind, original):
            said = ""
            try:
                result = "harmless" if compile_text(text, path) == meant else "valid"
            except SiteError as error:
                said = str(error).replace(f"{path}:", "")
                if not said.startswith(f"{number}: "):
                    result = "other line"
                else:
                    result = "right" if re.search(advice, said) and "\n" not in said else "other fix"
            counts[result] += 1
            if result not in ("right", "harmless"):
                misses.append(f"{result}: {number}: {text.splitlines()[number - 1]!r}\n    {said[:200]}")
    return counts, misses


if __name__ == "__main__":
    results = ("right", "other fix", "other line", "valid", "harmless")
    print("| Slip |", " | ".join(results), "|")
    for kind in SLIPS:
        with tempfile.TemporaryDirectory() as folder:
            counts, misses = score(kind, Path(folder))
        print(f"| {kind} |", " | ".join(str(counts[result]) for result in results), "|", flush=True)
        if "-v" in sys.argv:
            print(*misses, sep="\n")
