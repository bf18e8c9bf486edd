"""The words beside a value that say what it is. They outlast a redesign better than any markup."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from os.path import commonprefix
from typing import NamedTuple

from gossamer.extract.html.nodes import ElementNode, TextNode
from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import select
from gossamer.learning.paths import Condition, PathStep, is_writable, literal
from gossamer.learning.prose import fold

_NODES_BACK = 8
TEXTS = "text()[normalize-space()]"
NODES = "node()[normalize-space()]"  # plain text and links alike

SURE = 0.7  # marked as a label, by a colon or by its tag
LIKELY = 1.3  # set apart as labels often are
POSSIBLE = 2.8  # may be another value that the examples happen to share

_SURE_TAGS = frozenset({"th", "dt", "label", "legend"})
_LIKELY_TAGS = frozenset({"b", "strong", "h2", "h3", "h4", "h5", "h6", "caption"})
_LABEL_CLASS = re.compile(r"label|lbl|key|term|caption", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
_COLONS = (":", "：")
_UP_TO_COLON = re.compile(r"[^:：\d]{1,40}[:：](?!//)")
_LONGEST = 48
# These are values rather than labels: a link, a plain list item, a whole row of another field, and a cell
# under column headings, unless it opens one of several rows.
_OTHER_VALUES = (
    "self::a[@href] or self::li[not(*)][../li[3]] or self::tr/*[normalize-space()][2]"
    " or self::td[(../../../thead | ../..)/tr[1][not(td)]/th[2]]"
    "[preceding-sibling::td or not(../../tr[3])]"
)
_ROLE = re.compile(r"(?:author|director|editor|writer|artist|narrator|translator|speaker)s?\b", re.IGNORECASE)
_NOUN = re.compile(r"([A-Za-z]{3,}?)(y|ies|(?<![sy])s?)( ?:?)")


class _Label(NamedTuple):
    step: str
    words: str
    cost: float
    hops: int


def label_conditions(element: Element, value: str, *, plural: bool = False) -> Iterator[Condition]:
    """`element` holds `value`. `plural` says that it is of a kind that pages may have several of."""
    if label := _label_before(element):
        yield Condition(f"{label.step}[{_says(label.words, plural)}]", None, label.cost, hops=label.hops)
    yield from _label_within(element, value, plural)
    yield from _label_after(element)


def label_of(element: Element) -> str | None:
    """The words that name an element's value, within it or before it, if they are plainly a label."""
    if own := leading_label(_words(element)):
        return own
    label = _label_before(element)
    return label.words if label and label.cost <= LIKELY and label.hops == 1 else None


def varying_label(elements: Sequence[Element]) -> Iterator[Condition]:
    """One field's label as several pages word it: `Reviews (7)` and `Reviews (12)`, `Price:` and `Now:`."""
    labels = [label for label in map(_label_before, elements) if label]
    wordings = list(dict.fromkeys(label.words for label in labels))
    if len(labels) < len(elements) or len(wordings) < 2 or len({(one.step, one.hops) for one in labels}) > 1:
        return
    step, _, cost, hops = max(labels, key=lambda label: label.cost)
    opening = commonprefix(wordings).rstrip("0123456789 (")  # noqa: RUF071 (words, not paths)
    if len(opening) > 3:
        yield Condition(
            f"{step}[starts-with(normalize-space(), {literal(opening)})]", None, cost + 0.6, hops=hops
        )
    if cost < LIKELY:
        yield Condition(f"{step}[{' or '.join(map(_says, wordings))}]", None, cost + 0.9, hops=hops)


def labelled_text(host: Element, number: int) -> tuple[str, float] | None:
    """The XPath from `host` to one of its text nodes by way of its label, and the cost of that."""
    text = f"{TEXTS}[{number}]"
    if own := leading_label(select(host, f"normalize-space({text})")):
        return f"text()[starts-with(normalize-space(), {literal(own)})]", SURE
    return _after_label(host, text, TEXTS)


def labelled_node(context: Element, node: str) -> tuple[str, float] | None:
    """The same from the parent of `node`, for a value that may be a link on one page and text on the next."""
    return _after_label(context, node, NODES)


def _after_label(context: Element, node: str, kind: str) -> tuple[str, float] | None:
    for before in select(context, f"{node}/preceding-sibling::{NODES}[1]"):
        if isinstance(before, str):  # a line of its own, above the value
            step, holder, words = "text()", None, _normalized(before)
        else:
            step, holder, words = PathStep(before.tag).xpath, before, _words(before)
        if _is_label(words) and (holder is not None or words.endswith(_COLONS)):
            return f"{step}[{_says(words, kind == NODES)}]/following-sibling::{kind}[1]", _cost(holder, words)
    return None


def leading_label(text: str) -> str | None:
    found = _UP_TO_COLON.match(text)
    return found[0] if found and _is_label(found[0]) else None


def _label_before(element: Element) -> _Label | None:
    hops = 1
    for node in islice(element.node.previous_siblings, _NODES_BACK):
        if isinstance(node, TextNode) and _LETTER.search(words := _normalized(node.data)):
            return _Label("text()", words, _cost(None, words) + 0.2, hops) if _is_label(words) else None
        if not isinstance(node, ElementNode):
            continue
        sibling = Element(node)
        words = _words(sibling)
        if _LETTER.search(words):
            if not _is_label(words):
                return None
            return _Label(PathStep(sibling.tag).xpath, words, _cost(sibling, words) + (hops - 1) * 0.5, hops)
        hops += sibling.tag == element.tag
    return None


def _label_within(element: Element, value: str, plural: bool) -> Iterator[Condition]:
    if element.tag in ("ul", "ol"):  # how it starts is only its first item
        return
    first = select(element, "descendant::text()[normalize-space()][1]")
    opening = _normalized(first[0]) if first else ""
    if label := leading_label(opening):
        test = " or ".join(
            f"starts-with(normalize-space(), {literal(form)})" for form in _forms(label, plural)
        )
        yield Condition(test, None, SURE + 0.2)
    elif _is_label(opening) and len(element) and not fold(value).startswith(fold(opening)):
        holder = None if (element.text or "").strip() else next(element.iterchildren("*"), None)
        yield Condition(
            f"starts-with(normalize-space(), {literal(opening)})", None, _cost(holder, opening) + 0.4
        )


def _label_after(element: Element) -> Iterator[Condition]:
    """As in `<b>3</b> <i>beds</i>`: a pair, of which the second is the label."""
    parent = element.getparent()
    if parent is not None and len(parent) == 2 and parent[0] is element:
        words = _words(parent[1])
        if _is_label(words) and len(words) < 24 and not re.search(r"\d", words) and parent[1].tag != "a":
            yield Condition(f"following-sibling::*[1][{_says(words)}]", None, POSSIBLE - 0.6)


def _cost(holder: Element | None, words: str) -> float:
    if words.rstrip().endswith(_COLONS):
        return SURE
    if holder is None or re.search(r"\d", words):
        return POSSIBLE + (0 if holder is None else 1.5)
    if holder.tag in _SURE_TAGS or _LABEL_CLASS.search(holder.get("class", "")):
        return SURE
    if select(holder, _OTHER_VALUES):
        return POSSIBLE + 2
    is_first_cell = holder.tag == "td" and len(select(holder, "../td")) in (2, 4)
    if is_first_cell or any(inner.tag in _LIKELY_TAGS for inner in islice(holder.iter(), 3)):
        return LIKELY
    return POSSIBLE


def _says(words: str, plural: bool = False) -> str:
    if words.startswith((",", "|", ";", "·")):  # the mark is there only when another field comes before
        return f"contains(., {literal(words[1:].strip())})"
    return " or ".join(f"normalize-space()={literal(form)}" for form in _forms(words, plural))


def _forms(label: str, plural: bool) -> list[str]:
    """`Author:` becomes `Authors:` on the first page that has two."""
    found = _NOUN.fullmatch(label)
    if not found or not (plural or _ROLE.match(label)):
        return [label]
    endings = ("y", "ies") if found[2] in ("y", "ies") else ("", "s")
    return [f"{found[1]}{ending}{found[3]}" for ending in endings]


def _is_label(words: str) -> bool:
    return len(words) <= _LONGEST and bool(_LETTER.search(words)) and is_writable(words)


def _words(element: Element) -> str:
    return str(select(element, "normalize-space()"))


def _normalized(text: str) -> str:
    """As XPath's normalize-space(), to which a no-break space is no space."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")
