"""The words beside a value that say what it is. They outlast a redesign better than any markup."""

import re
from collections.abc import Iterator
from itertools import islice

from gossamer.extract.document import Element
from gossamer.learning.page import select
from gossamer.learning.paths import Condition, Step, is_writable, literal
from gossamer.learning.prose import fold

TEXTS = "text()[normalize-space()]"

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


def label_conditions(element: Element, value: str, *, plural: bool = False) -> Iterator[Condition]:
    """`element` holds `value`. `plural` says that it is of a kind that pages may have several of."""
    yield from _label_before(element, plural)
    yield from _label_within(element, value, plural)
    yield from _label_after(element)


def labelled_text(host: Element, number: int) -> tuple[str, float] | None:
    """The XPath from `host` to one of its text nodes by way of its label, and the cost of that."""
    text = f"{TEXTS}[{number}]"
    if own := leading_label(select(host, f"normalize-space({text})")):
        return f"text()[starts-with(normalize-space(), {literal(own)})]", SURE
    for before in select(host, f"{text}/preceding-sibling::node()[normalize-space()][1]"):
        if isinstance(before, str):  # a line of its own, above the value
            step, holder, words = "text()", None, _normalized(before)
        elif isinstance(before.tag, str):
            step, holder, words = Step(before.tag).xpath, before, _words(before)
        else:
            return None
        if _is_label(words) and (holder is not None or words.endswith(_COLONS)):
            return f"{step}[{_says(words)}]/following-sibling::{TEXTS}[1]", _cost(holder, words)
    return None


def leading_label(text: str) -> str | None:
    found = _UP_TO_COLON.match(text)
    return found[0] if found and _is_label(found[0]) else None


def _label_before(element: Element, plural: bool) -> Iterator[Condition]:
    hops = 1
    parent = element.getparent()
    siblings = list(islice(element.itersiblings(preceding=True), 4))
    for sibling in (*siblings, None) if len(siblings) < 4 and parent is not None else siblings:
        between = parent.text if sibling is None and parent is not None else getattr(sibling, "tail", None)
        words = _normalized(between or "")
        if _LETTER.search(words):
            if _is_label(words):
                yield Condition(f"text()[{_says(words, plural)}]", None, _cost(None, words) + 0.2, hops=hops)
            return
        if sibling is None or not isinstance(sibling.tag, str):
            continue
        words = _words(sibling)
        if _LETTER.search(words):
            if _is_label(words):
                lead = f"{Step(sibling.tag).xpath}[{_says(words, plural)}]"
                yield Condition(lead, None, _cost(sibling, words) + (hops - 1) * 0.5, hops=hops)
            return
        hops += sibling.tag == element.tag


def _label_within(element: Element, value: str, plural: bool) -> Iterator[Condition]:
    first = select(element, "descendant::text()[normalize-space()][1]")
    opening = _normalized(first[0]) if first else ""
    if label := leading_label(opening):
        forms = _forms(label) if plural else [label]
        test = " or ".join(f"starts-with(normalize-space(), {literal(form)})" for form in forms)
        yield Condition(test, None, SURE + 0.2)
    elif _is_label(opening) and len(element) and not fold(value).startswith(fold(opening)):
        holder = None if (element.text or "").strip() else next(element.iterchildren("*"), None)
        yield Condition(
            f"starts-with(normalize-space(), {literal(opening)})", None, _cost(holder, opening) + 0.4
        )


def _label_after(element: Element) -> Iterator[Condition]:
    """As in `<b>3</b> <i>beds</i>`: a pair, of which the second is the label."""
    parent = element.getparent()
    if parent is not None and len(parent) == 2 and parent[0] is element and isinstance(parent[1].tag, str):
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
    is_first_cell = holder.tag == "td" and len(select(holder, "../td")) in (2, 4)
    if is_first_cell or any(inner.tag in _LIKELY_TAGS for inner in islice(holder.iter(), 3)):
        return LIKELY
    return POSSIBLE


def _says(words: str, plural: bool = False) -> str:
    return " or ".join(
        f"normalize-space()={literal(form)}" for form in (_forms(words) if plural else [words])
    )


def _forms(label: str) -> list[str]:
    """`Author:` becomes `Authors:` on the first page that has two."""
    found = re.fullmatch(r"([A-Za-z]{3,}?[^\Wsy])s?( ?:)", label)
    return [f"{found[1]}{found[2]}", f"{found[1]}s{found[2]}"] if found else [label]


def _is_label(words: str) -> bool:
    return len(words) <= _LONGEST and bool(_LETTER.search(words)) and is_writable(words)


def _words(element: Element) -> str:
    return str(select(element, "normalize-space()"))


def _normalized(text: str) -> str:
    """As XPath's normalize-space(), to which a no-break space is no space."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")
