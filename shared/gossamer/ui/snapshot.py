"""A crawled page as inert markup, with each element numbered so that a click can name it.

There are three defences: what could run or load is left out here, the answer's policy forbids it,
and so does the frame's sandbox. The markup is written afresh with every `<` in text escaped, so no
quirk of parsing can turn text into an element.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from html import escape
from typing import NamedTuple

from msgspec import DecodeError, json

from gossamer.extract.document import Document
from gossamer.extract.html.nodes import ElementNode, Node, TextNode
from gossamer.extract.html.tree import Element
from gossamer.model import Response
from gossamer.ui.workbench.drafts import Draft, fetch_styles
from gossamer.ui.workbench.outline import outline
from gossamer.ui.workbench.picking import numbered
from gossamer.ui.workbench.scripted import is_drawn_by_script
from gossamer.urls import resolve

POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "font-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_LEFT_OUT = re.compile(
    r"script|link|meta|base|i?frame|frameset|fencedframe|portal|object|embed|applet|template|noembed"
    r"|noframes|source|track|set|animate\w*"
)
_RENAMED = {"form": "div", "noscript": "span", "xmp": "pre", "plaintext": "pre"}
_VOID = frozenset({"area", "br", "col", "hr", "img", "input", "wbr"})
_NAME = re.compile(r"[a-z][a-z0-9:_-]*")
_ACTIVE = re.compile(
    r"on.*|.*(?:src|srcset|action)|(?!data-).*(?:href|target)|srcdoc|ping|poster|background|data|manifest"
    r"|name|form|inert|autofocus|autoplay|contenteditable|data-gossamer.*"
)
_MOST_TEXT = 1_000_000
_BLANK = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='48' height='48'"
    " style='background:%23d9dce1'/%3E"
)
_MARKS = """<style>
*{pointer-events:auto!important}
[data-gossamer-mark]{outline:2px solid #0b8f7b!important;outline-offset:1px!important;
box-shadow:inset 0 0 0 100vmax #14b89f2e!important;border-radius:2px}
[data-gossamer-mark=example]{outline:3px solid #5b4fe0!important;
box-shadow:inset 0 0 0 100vmax #5b4fe033!important}
[data-gossamer-mark=excluded]{outline:2px dashed #d1343f!important;box-shadow:none!important;
text-decoration:line-through #d1343f!important}
[data-gossamer-cursor]{outline:2px solid #e58a00!important;outline-offset:1px!important}
</style>"""


class Snapshot(NamedTuple):
    markup: str
    format: str
    sheets: int = 0  # style sheets that it links to and is shown without
    scripted: bool = False  # it seems to be drawn by JavaScript
    outline: bytes = b""  # of JSON that can be read, and itself encoded as JSON


def snapshot(draft: Draft, response: Response, with_styles: bool = False) -> Snapshot:
    page = draft.page_state(response).page()
    if page.format != "html":
        return _as_text(page)
    linked = {
        link: url
        for link in page.html.iter("link")
        if link.get("rel", "").lower().split() == ["stylesheet"]
        and (url := resolve(link.get("href", ""), page.base))
    }
    wanted = list(dict.fromkeys(linked.values()))
    fetched = fetch_styles(draft, response.url, wanted) if with_styles else {}
    sheets = {link: fetched[url] for link, url in linked.items() if url in fetched}
    markup = f"<!doctype html>{''.join(_written(page.html, sheets))}{_MARKS}"
    return Snapshot(markup, page.format, len(wanted) - len(fetched), is_drawn_by_script(page))


def _as_text(page: Document) -> Snapshot:
    text, lines = page.text, b""
    if page.format == "json":
        with suppress(ValueError, DecodeError, RecursionError):
            lines = json.encode(outline(page.data))
            text = json.format(text)
    shown = escape(text[:_MOST_TEXT]) + "\n…" * (len(text) > _MOST_TEXT)
    style = "white-space:pre-wrap;overflow-wrap:anywhere;margin:1rem"
    return Snapshot(f'<!doctype html><pre style="{style}">{shown}</pre>', page.format, outline=lines)


def _written(tree: Element, sheets: Mapping[Element, str]) -> Iterator[str]:
    numbers = {element: number for number, element in enumerate(numbered(tree))}
    waiting: list[Node | str] = [tree.node]  # last first; a string is markup
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, TextNode):
            yield escape(node.data)
        elif isinstance(node, ElementNode):
            element = Element(node)
            if element in sheets:
                yield f'<style media="{escape(element.get("media", "all"))}">{_css(sheets[element])}</style>'
            elif tag := _tag(element):
                yield f'<{tag} data-gossamer="{numbers[element]}"{"".join(_attributes(element))}>'
                waiting.append("" if tag in _VOID else f"</{tag}>")
                waiting += [_css(node.text)] if tag == "style" else reversed(node.children)


def _tag(element: Element) -> str | None:
    if _LEFT_OUT.fullmatch(tag := element.tag.lower()):
        return None
    return _RENAMED.get(tag, tag) if _NAME.fullmatch(tag) else "span"


def _attributes(element: Element) -> Iterator[str]:
    for written, value in element.items():
        name = written.lower()
        is_own = name.endswith("href") and value.startswith("#") and element.tag == "use"
        if _NAME.fullmatch(name) and (is_own or not _ACTIVE.fullmatch(name)):
            yield f' {name}="{escape(value)}"'
    if element.tag == "img":
        source = element.get("src", "")
        yield f' src="{escape(source if source.startswith("data:image/") else _BLANK)}"'
    elif element.tag == "a" and (href := element.get("href")) is not None:
        yield ' href="#" tabindex="-1"'
        if href.startswith("#"):  # it may be a tab, which names its panel so
            yield f' data-gossamer-fragment="{escape(href)}"'


def _css(text: str) -> str:
    return text.replace("<", r"\3c ")
