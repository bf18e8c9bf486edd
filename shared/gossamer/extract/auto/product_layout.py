"""A page's text as one string, in which each place knows its element and what that element is for."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from gossamer.extract.auto.product_roles import (
    BY_TAG,
    FURNITURE,
    LINK,
    OF_ONE_AMOUNT,
    OTHERS,
    PRICE,
    STRUCK,
    UNSEEN,
    USUAL,
    roles_named,
    roles_styled,
)
from gossamer.extract.auto.product_words import OTHER_PRODUCTS, plain
from gossamer.extract.html.nodes import ElementNode, Node, TextNode
from gossamer.extract.html.text import BLOCKS, HIDDEN

JOIN = "\x1f"  # between two elements' texts that touch. Otherwise there is a space, or a line break

_UNREAD = HIDDEN | {"svg", "select", "textarea", "noscript"}
_HEADINGS = frozenset({"h2", "h3", "h4"})
_TAG_CHARACTERS, _CARD_CHARACTERS = 120, 600


class Box:
    """An element, and the part of the text that it holds."""

    __slots__ = ("end", "links", "names", "node", "parent", "pictures", "roles", "start", "steps", "tag")

    def __init__(self, node: ElementNode, parent: "Box | None", start: int) -> None:
        self.node, self.parent, self.tag = node, parent, node.tag
        self.start = self.end = start
        self.names = ""  # its class and id
        self.roles = self.pictures = self.links = 0  # links are to other pages
        self.steps = 0  # up from the headline, to the first element that holds both

    def outwards(self, most: int) -> Iterator["Box"]:
        box: Box | None = self
        while box and most:
            yield box
            box, most = box.parent, most - 1


class Layout:
    def __init__(self, root: ElementNode, headline: ElementNode | None, path: str) -> None:
        self.boxes: list[Box] = []
        self.headline: Box | None = None
        self._starts: list[int] = []  # of each piece of text
        self._holders: list[Box] = []
        self._path = path
        self.text = self._read(root)
        spine = [headline, *headline.ancestors] if headline is not None else [root]
        self.cards = 0
        self._hand_down_roles({node: steps for steps, node in enumerate(spine)}, headline)

    def box_at(self, place: int) -> Box:
        return self._holders[max(bisect_right(self._starts, place) - 1, 0)]

    def text_of(self, box: Box, most: int = 300) -> str:
        return " ".join(self.text[box.start : min(box.end, box.start + most)].replace(JOIN, "").split())

    def before(self, place: int, most: int = 60) -> str:
        """The start of the line, up to this place."""
        return self.text[max(place - most, 0) : place].rpartition("\n")[2]

    def after(self, place: int, most: int = 40) -> str:
        return self.text[place : place + most].partition("\n")[0]

    def distance(self, place: int) -> int:
        """Characters from the headline. What stands before it is less often the product's."""
        if not self.headline:
            return place
        return max(place - self.headline.end, 3 * (self.headline.start - place), 0)

    def _read(self, root: ElementNode) -> str:
        parts: list[str] = []
        length, gap = 0, "\n"
        box = _opened(root, None, 0, self._path)
        self.boxes.append(box)
        children: Iterator[Node] = iter(root)
        unfinished = []
        while True:
            node = next(children, None)
            text = ""
            if type(node) is TextNode:
                text = node.data
            elif type(node) is ElementNode and node.tag not in _UNREAD:
                unfinished.append(children)
                children, box = iter(node), _opened(node, box, length, self._path)
                self.boxes.append(box)
                gap = "\n" if box.tag in BLOCKS else gap
                if box.tag == "input" and node.attr("type") in ("submit", "button"):
                    text = f" {node.attr('value') or ''} "
            elif node is None:
                box.end = length
                if not box.parent:
                    return "".join(parts)
                gap = "\n" if box.tag in BLOCKS else gap
                box.parent.pictures += box.pictures
                box.parent.links += box.links
                children, box = unfinished.pop(), box.parent
            if text:
                gap = " " if gap == JOIN and text[0].isspace() else gap
                if words := " ".join(text.split()):
                    parts.append(gap + words)
                    self._starts.append(length)
                    self._holders.append(box)
                    length += len(words) + 1
                    gap = " " if text[-1].isspace() else JOIN

    def _hand_down_roles(self, spine: dict[Node, int], headline: ElementNode | None) -> None:
        """What holds the headline holds the product, whatever its class may say."""
        twins = Counter(_kind(box) for box in self.boxes if _may_be_card(box))
        sections: dict[Box, str] = {}  # where a heading such as "You may also like" holds, with its tag
        for box in self.boxes:
            parent = box.parent
            if box.node in spine or not parent:
                box.steps, box.roles = spine.get(box.node, 0), 0
                self.headline = box if box.node == headline else self.headline
                sections.clear()
                continue
            box.steps = parent.steps
            if box.tag == "header" and box.links > 1:
                box.roles |= FURNITURE
            elif not parent.roles & (OTHERS | FURNITURE):
                if _may_be_card(box) and self._is_card(box, twins[_kind(box)]):
                    box.roles |= OTHERS
                    self.cards += 1
                elif box.tag in _HEADINGS and OTHER_PRODUCTS.search(plain(self.text_of(box, 60))):
                    section = next((one for one in box.outwards(4) if one.end > box.end + 10), parent)
                    sections[section] = box.tag
                elif box.tag == sections.get(parent) and not box.links:
                    del sections[parent]
            if box.end - box.start > _TAG_CHARACTERS:
                box.roles &= ~OF_ONE_AMOUNT
            is_under = parent in sections and box.tag not in ("button", "form")
            box.roles |= parent.roles | (OTHERS if is_under else 0)

    def _is_card(self, box: Box, twins: int) -> bool:
        """Another product's: it opens with that one's picture or name, as a link."""
        opening = [one for one in self.box_at(box.start).outwards(5) if one.start == box.start]
        link = next((one for one in opening if one.tag == "a" and one.links), None)
        if link and link.end < box.end:
            is_title = any(one.tag in _HEADINGS or one.tag == "h5" for one in opening)
            if box.tag in ("li", "article", "aside") or is_title or (twins > box.links and box.links < 4):
                return True
        if not box.pictures:
            return False
        if box.tag == "a" or (twins > 3 and box.links < 4 and (box.names or box.tag == "li")):
            return True
        if box.links > 6 or box.pictures > 8:
            return False
        links = [(one.attr("href") or "", one) for one in box.node.select("a[href]")[:8]]
        links = [(href, one) for href, one in links if _leads_away(href, self._path)]
        pictured = {href for href, one in links if one.select_one("img") is not None}
        if twins > 1 and box.names:
            return bool(pictured)
        is_small = box.links <= 2 and box.end - box.start < _CARD_CHARACTERS / 2
        return is_small and any(href in pictured and one.text.strip() for href, one in links)


class PartLayout(Layout):
    """A part of a page, such as a card or a price tag, all of which is about one product."""

    def __init__(self, root: ElementNode) -> None:
        super().__init__(root, None, "/")

    def _hand_down_roles(self, spine: dict[Node, int], headline: ElementNode | None) -> None:
        self.boxes[0].roles &= PRICE | STRUCK | USUAL  # it was asked for, whatever else it is called
        for box in self.boxes:
            box.roles &= ~(OTHERS | FURNITURE)
            if box.end - box.start > _TAG_CHARACTERS:
                box.roles &= ~OF_ONE_AMOUNT
            box.roles |= box.parent.roles if box.parent else 0


def _opened(node: ElementNode, parent: Box | None, start: int, path: str) -> Box:
    box = Box(node, parent, start)
    box.roles = BY_TAG.get(box.tag, 0)
    box.pictures = box.tag == "img"
    for name in node.attrs:
        if name in ("class", "id", "itemprop", "data-testid", "data-test", "data-price-type"):
            value = (node.attr(name) or "")[:300]
            box.names += value + " "
            box.roles |= roles_named(value)
        elif name == "style":
            box.roles |= roles_styled(node.attr(name) or "")
        elif name == "hidden":
            box.roles |= UNSEEN
        elif name == "href" and box.tag == "a" and _leads_away(node.attr(name) or "", path):
            box.roles |= LINK
            box.links = 1
    return box


def _leads_away(href: str, path: str) -> bool:
    target = href.partition("#")[0].partition("?")[0]
    return (
        bool(target) and not target.startswith("javascript:") and not (path != "/" and target.endswith(path))
    )


def _may_be_card(box: Box) -> bool:
    return box.links > 0 and 4 < box.end - box.start < _CARD_CHARACTERS


def _kind(box: Box) -> tuple[Box | None, str, str]:
    return box.parent, box.tag, box.names.partition(" ")[0].rstrip("0123456789")
