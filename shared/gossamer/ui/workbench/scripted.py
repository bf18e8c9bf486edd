"""Whether a page seems to be drawn by JavaScript. It is only a hint, so it is readier than `render: auto`."""

import re

from gossamer.extract.bot_walls import empty_shell, shell_behind_menus
from gossamer.extract.document import Document
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element

_LITTLE_TEXT = 1000  # characters, menus aside
_CODE = "script:not([type]), script[type=module], script[type*=script]"
_MENUS = ":is(header, nav, footer, aside)"
_BOXES = f":is(main, div, ul, ol, section, tbody):not(:is({_MENUS}, form, [hidden]) *, [hidden])"
_HOLDS_CONTENT = re.compile(
    r"(?:^|[\s_-])(?:products?|results|items|posts|rows|catalog(?:ue)?|listings?|list)"
    r"(?:[_-]?(?:list|grid|container))?(?:\s|$)",
    re.IGNORECASE,
)
_WAITING = re.compile(r"(?:loading|please wait)\b.{0,20}", re.IGNORECASE)


def is_drawn_by_script(page: Document) -> bool:
    if page.format != "html":
        return False
    if empty_shell(page) or shell_behind_menus(page):
        return True
    root = page.html.node
    menus = map(Element, root.select(f"{_MENUS}:not({_MENUS} *)"))
    own_text = len(visible_text(page.html)) - sum(len(visible_text(menu)) for menu in menus)
    if own_text > _LITTLE_TEXT or not root.select_one(_CODE):
        return False
    return any(_awaits_content(Element(box)) for box in root.select(_BOXES))


def _awaits_content(box: Element) -> bool:
    if text := box.text_content().strip():
        return bool(_WAITING.fullmatch(text))
    names = f"{box.get('id', '')} {box.get('class', '')}"
    is_for_content = box.tag in ("main", "tbody") or bool(_HOLDS_CONTENT.search(names))
    return is_for_content and not box.node.select_one("img")
