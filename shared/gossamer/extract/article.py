"""Finds a page's article: the element that holds most of its prose and little else."""

import re
from collections import Counter

import turbohtml

from gossamer.extract.cleaning import drop_elements, wrapped_copy
from gossamer.extract.document import Element
from gossamer.extract.text import BLOCKS, HIDDEN, visible_text

_FURNITURE_TAGS = HIDDEN | {"nav", "aside", "footer", "dialog", "button", "select", "noscript", "svg"}
_FURNITURE_ROLES = frozenset({"navigation", "complementary", "contentinfo", "banner", "search", "dialog"})
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:comments?|disqus|sidebar|sphinxsidebar|nav|navbar|navheader|navfooter|navigation|menu"
    r"|breadcrumbs?|footer|masthead|share|sharing|social|related|recommended|promo|ads?|advert\w*|sponsored"
    r"|newsletter|subscribe|cookies?|consent|popup|modal|pagination|pager)(?:$|[\s_-])",
    re.IGNORECASE,
)
_SHORT_LINE = 30  # characters of a block that count for nothing: labels and captions are short
_BRIEF = 150
_LINK_PENALTY = 1.5


def main_content(element: Element) -> Element:
    """A copy of the article, without the furniture in and around it."""
    root = wrapped_copy(element)
    prose = _prose(root)[0]
    # A name such as `has-sidebar` may be on what holds the article, so the bulk is never dropped for one.
    bulk = prose[root] / 2
    declared = {outer for e in root.iter("main", "h1") for outer in (e, *e.iterancestors())}
    drop_elements(
        root,
        (
            inner
            for inner in root.iter("*")
            if _is_furniture(inner)
            or (_named_as_furniture(inner) and _is_aside(inner, prose, bulk, declared))
        ),
    )
    mains = [e for e in root.iter("*") if e.tag == "main" or e.get("role") == "main"]
    if mains and visible_text(mains[0]):
        root = mains[0]
    prose, clutter = _prose(root)
    candidates = [e for e in root.iter("*") if e.tag in BLOCKS or e is root]
    # The last of equals is the innermost.
    best = max(reversed(candidates), key=lambda e: prose[e] - clutter[e])
    # A table of contents has no prose but its copyright line.
    if not prose[best] or (prose[best] < _BRIEF and clutter[root] > 10 * prose[best]):
        return next(root.iter("article"), root)
    for outer in (best, *best.iterancestors()):
        if outer.tag in ("article", "main") or outer.get("role") == "main":
            return outer if prose[outer] < 2 * prose[best] or outer.tag != "article" else best
    parent = best.getparent()
    return parent if parent is not None and best.tag in ("p", "pre", "ul", "ol", "dl") else best


def _is_furniture(element: Element) -> bool:
    if element.tag == "aside" and "note" in element.get("class", ""):
        return False
    return (
        element.tag in _FURNITURE_TAGS
        or element.get("role") in _FURNITURE_ROLES
        or element.get("hidden") is not None
        or (element.tag == "header" and not list(element.iterancestors("article", "main", "section")))
    )


def _named_as_furniture(element: Element) -> bool:
    if element.tag not in ("div", "section", "ul", "ol", "form", "table", "td", "p"):
        return False
    # The id of a manual's section is made from its heading, which may well be "Comments".
    name = "" if element.tag == "section" and not element.get("class") else element.get("id", "")
    return bool(_FURNITURE_NAME.search(f"{element.get('class', '')} {name}"))


def _is_aside(element: Element, prose: Counter[Element], bulk: float, declared: set[Element]) -> bool:
    if element in declared:
        return False
    is_thread = "comment" in f"{element.get('class')} {element.get('id')}".lower()
    return prose[element] <= bulk or (is_thread and prose[element] < 1.95 * bulk)


def _prose(root: Element) -> tuple[Counter[Element], Counter[Element]]:
    """For each element, the characters of prose in it, and a charge for its links outside prose."""
    prose: Counter[Element] = Counter()
    clutter: Counter[Element] = Counter()
    inside: dict[turbohtml.Node | None, tuple[int, int, int, int]] = {}
    for node in reversed([root.node, *root.node.descendants]):  # children before their parents
        if type(node) is turbohtml.Text:
            # In bytes, since a CJK character says more.
            kept, charge, words, linked = 0, 0, len("".join(node.data.split()).encode()), 0
        elif type(node) is turbohtml.Element and node in inside and (tag := node.tag) not in HIDDEN:
            kept, charge, words, linked = inside.pop(node)  # the last two are not yet claimed by a block
            if tag == "a" and node.attr("href"):
                words, linked = 0, linked + words
            element = Element(node)
            if tag in BLOCKS or element is root:
                kept += words if tag == "pre" else max(0, words - _SHORT_LINE)
                charge += int(max(0, linked - words) * _LINK_PENALTY)
                words = linked = 0
            prose[element], clutter[element] = kept, charge
        else:
            continue
        so_far = inside.get(parent := node.parent, (0, 0, 0, 0))
        inside[parent] = so_far[0] + kept, so_far[1] + charge, so_far[2] + words, so_far[3] + linked
    return prose, clutter
