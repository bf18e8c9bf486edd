"""A step's value is a page, an element or JSON. These are the ways to see any of them."""

import json
from collections.abc import Iterator
from typing import Any

from gossamer.extract.document import Document
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import AnyElement, Element, XmlElement, html_fragment
from gossamer.urls import resolve

_MEDIA = frozenset({"img", "amp-img", "picture", "source", "iframe", "video", "audio", "embed"})


def text_of(value: Any, trim: bool = True) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Document):
        return value.text
    if isinstance(value, AnyElement):
        return visible_text(value) if trim else str(value.xpath("string()"))
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def plain(value: Any, trim: bool = True) -> Any:
    """Pages and elements as their text; JSON as it is."""
    return text_of(value, trim) if isinstance(value, Document | AnyElement) else value


def is_blank(value: Any) -> bool:
    value = plain(value)
    return not value.strip() if isinstance(value, str) else value is None or value == []


def element_of(value: Any) -> AnyElement:
    if isinstance(value, AnyElement):
        return value
    return value.tree if isinstance(value, Document) else html_fragment(text_of(value))


def html_element_of(value: Any) -> Element:
    """As `element_of`, but XML is read as the HTML that feeds carry in it."""
    element = element_of(value)
    if isinstance(element, XmlElement):
        body = html_fragment(markup_of(element, inner=True) if len(element) else element.text or "")
        if base := element.xpath("string(ancestor-or-self::*[@xml:base][1]/@xml:base)"):
            body.node.rewrite_links(lambda href: resolve(href, str(base), keep_fragment=True))
        return body
    return element


def markup_of(value: Any, *, inner: bool = False) -> str:
    if isinstance(value, Element):
        return value.node.inner_html if inner else value.node.html
    if not isinstance(value, XmlElement):
        return text_of(value)
    from gossamer.extract.xml_tree import xml_markup

    return xml_markup(value, inner=inner)


def address_of(value: Any) -> str | None:
    """Where an element points. For a lazy image, that is the picture and not its placeholder."""
    if not isinstance(value, AnyElement):
        return None
    href = value.get("href")
    if href is None and isinstance(value, Element) and value.tag in _MEDIA:
        from gossamer.extract.html.images import image_address

        return image_address(value.node)
    return href if href is not None else value.get("src")


def leaves(value: Any) -> Iterator[Any]:
    """The texts, numbers and flags in a value, however deep."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from leaves(member)
    elif value is not None:
        yield value
