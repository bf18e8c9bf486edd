"""Whether a page seems to be drawn by JavaScript. It is only a hint, so it is readier than `render: auto`."""

import re

from gossamer.extract.bot_walls import empty_shell, shell_behind_menus
from gossamer.extract.document import Document
from gossamer.extract.html.text import spaced_text

_LITTLE_TEXT = 1000
_CODE = "script:not([type]), script[type=module], script[type*=script]"
_BOXES = ":is(div, ul, ol, section, tbody):not(:is(header, nav, footer, aside, form) *)"
_HOLDS_CONTENT = re.compile(r"product|result|list|grid|item|catalog|post|row|content", re.IGNORECASE)
_WAITING = re.compile(r"(?:loading|please wait)\b.{0,20}", re.IGNORECASE)


def is_drawn_by_script(page: Document) -> bool:
    if page.format != "html":
        return False
    if empty_shell(page) or shell_behind_menus(page):
        return True
    root = page.html.node
    if not root.select_one(_CODE) or len(" ".join(spaced_text(page.html).split())) > _LITTLE_TEXT:
        return False
    for box in page.html.iter("div", "ul", "ol", "section", "tbody"):
        text = box.text_content().strip()
        is_unfilled = not text and not len(box) and _HOLDS_CONTENT.search(box.get("id", ""))
        if (is_unfilled or _WAITING.fullmatch(text)) and box.node.matches(_BOXES):
            return True
    return False
