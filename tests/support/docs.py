"""The examples in the README and the docs."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

from gossamer.sites.compiler.site_file import SITE_KEYS

ROOT = Path(__file__).parents[2]
PROJECT_README = "shared/gossamer/operations/project/scaffold/README.md"
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md")), PROJECT_README]
_FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def blocks(language=None, pages=PAGES):
    for page in pages:
        text = (ROOT / page).read_text()
        for found in _FENCED.finditer(text):
            if language in (None, found[2]):
                yield Block(page, text.count("\n", 0, found.start()) + 1, found[2], textwrap.dedent(found[3]))


def examples(page, language):
    return [block.text for block in blocks(language, [f"docs/{page}"])]


def spans(page):
    """The code within a page's prose."""
    return re.findall(r"`([^`\n]+)`", _FENCED.sub("", (ROOT / page).read_text()))


def whole_file(text):
    """An example with no seeds is part of a site: some keys, a target's fields, or one field."""
    keys = set(re.findall(r"^(\w+):", text, re.MULTILINE))
    if keys & {"seeds", "sitemaps"}:
        return text
    if not keys & SITE_KEYS.keys():
        fields = text if "fields" in keys else "fields:\n" + textwrap.indent(text, "  ")
        text = "targets:\n  item:\n" + textwrap.indent(fields, "    ")
    if "notify" in keys:  # its rules name the shop's fields
        return next(blocks("yaml")).text + text
    return "seeds: [https://shop.example/catalog]\n" + text
