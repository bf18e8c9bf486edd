"""Keeps, unwraps or drops parts of some markup. The page's own tree is never changed."""

from collections.abc import Callable, Iterable
from copy import deepcopy

from lxml import etree
from msgspec import Struct

from gossamer.extract.document import Element
from gossamer.extract.spec import Selector
from gossamer.extract.text import BLOCKS

_DOOMED = "gossamer-doomed"
_NOT_TEXT = ("script", "style", "template")


class Cleaning(Struct, frozen=True, omit_defaults=True):
    drop: tuple[Selector, ...] = ()
    unwrap: tuple[str, ...] = ()
    keep: tuple[str, ...] | None = None
    comments: bool = True
    drop_attrs: dict[str, tuple[str, ...]] = {}  # by tag; `*` is any other tag, or any attribute
    keep_attrs: dict[str, tuple[str, ...]] = {}


def wrapped_copy(element: Element) -> Element:
    """A copy inside a `<body>`, so that the element itself can be unwrapped or dropped."""
    copy = deepcopy(element)
    copy.tail = None
    if copy.tag == "body":
        return copy
    wrapper = element.makeelement("body")
    wrapper.append(copy)
    return wrapper


def drop_elements(root: Element, elements: Iterable[Element]) -> None:
    """Remove them with their content, but not the text that follows them."""
    for element in list(elements):
        if element is not root:
            element.tag = _DOOMED
    etree.strip_elements(root, _DOOMED, with_tail=False)


def clean(element: Element, rules: Cleaning, select: Callable[[Selector, Element], list[object]]) -> Element:
    """The cleaned copy, inside a `<body>`."""
    root = wrapped_copy(element)
    for selector in rules.drop:
        drop_elements(root, (found for found in select(selector, root) if isinstance(found, Element)))
    if rules.keep is not None or "*" in rules.unwrap:
        drop_elements(root, (e for e in root.iter(*_NOT_TEXT) if e.tag not in (rules.keep or ())))
    if not rules.comments:
        etree.strip_tags(root, etree.Comment)
    for inner in list(root.iterdescendants("*")):
        tag = str(inner.tag).lower()
        if tag in rules.unwrap or "*" in rules.unwrap or (rules.keep is not None and tag not in rules.keep):
            _unwrap_later(inner)
        else:
            _clean_attributes(inner, tag, rules)
    etree.strip_tags(root, _DOOMED)
    return root


def _unwrap_later(element: Element) -> None:
    """Words that two blocks kept apart must not run together."""
    if element.tag in BLOCKS:
        parent, previous = element.getparent(), element.getprevious()
        assert parent is not None
        if previous is not None and not previous.tail and previous.tag not in BLOCKS:
            previous.tail = " "
        elif (text := parent.text if previous is None else previous.tail) and not text[-1].isspace():
            if previous is None:
                parent.text = text + " "
            else:
                previous.tail = text + " "
        if element.tail and not element.tail[0].isspace():
            element.tail = " " + element.tail
        elif not element.tail and (after := element.getnext()) is not None and after.tag not in BLOCKS:
            element.tail = " "
    element.tag = _DOOMED


def _clean_attributes(element: Element, tag: str, rules: Cleaning) -> None:
    dropped = rules.drop_attrs.get(tag, rules.drop_attrs.get("*", ()))
    kept = rules.keep_attrs.get(tag, rules.keep_attrs.get("*", ("*",)))
    for name in element.keys():  # noqa: SIM118 - iterating an element gives its children
        if name in dropped or "*" in dropped or not (name in kept or "*" in kept):
            del element.attrib[name]
