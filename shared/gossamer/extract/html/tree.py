"""HTML to the tree that a browser would build.

Its elements have ElementTree's methods, but `text` and `tail` stop at a comment, so use `text.py`.
"""

import re
from typing import TYPE_CHECKING, TypeAlias

import turbohtml
from turbohtml.etree import ElementView

from gossamer.extract.html.scripted import place_streamed, restore_emails
from gossamer.urls import resolve

Element: TypeAlias = ElementView  # of HTML

XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
HTML_DEPTH = 512
_deepest = turbohtml.XPath("/*" * HTML_DEPTH)
_VOID = frozenset(
    """area base basefont bgsound br col embed frame hr img input keygen link meta param source track
    wbr""".split()  # noqa: SIM905
)
_SELF_CLOSED = re.compile(r"<([a-z][\w:-]*+)([^<>]*)/>")
_WHOLE_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype|html|head)[\s>]", re.IGNORECASE)
_TABLE_PART = re.compile(r"\s*<(?:t[rdh]|tbody|thead|tfoot|caption|col|colgroup)[\s>]", re.IGNORECASE)


if TYPE_CHECKING:
    from lxml.etree import ElementBase
else:
    ElementBase = object


class XmlElement(ElementBase):
    """The elements of `xml_document`, which can be told by this without loading lxml."""


AnyElement: TypeAlias = Element | XmlElement


def html_tree(text: str) -> Element:
    """The `<html>` element."""
    text = text.replace("\f", " ")  # white space in HTML, as between classes, but not in XPath
    root = turbohtml.parse(text, positions=False, allow_declarative_shadow_roots=False).root
    assert root
    if _open_templates(root):
        place_streamed(root)
    restore_emails(root)
    return Element(root)


def is_flattened(html: Element) -> bool:
    """Like a browser, the parser nests no deeper than `HTML_DEPTH`, and puts the rest side by side."""
    return bool(_deepest(html.node))


def as_html(xhtml: str) -> str:
    """In XHTML `<script/>` is closed; read as HTML, it would swallow the page."""
    return _SELF_CLOSED.sub(
        lambda tag: tag[0] if tag[1] in _VOID else f"<{tag[1]}{tag[2]}></{tag[1]}>", xhtml
    )


def html_fragment(text: str) -> Element:
    """A `<body>` that stands for a piece of markup, which may be a lone cell or row."""
    text = text.encode("utf-8", "replace").decode()  # a JSON string may hold a lone surrogate
    if _WHOLE_PAGE.match(text):
        return html_tree(text)
    # Only in a template does the parser take any element as it comes.
    in_template = bool(_TABLE_PART.match(text))
    body = html_tree(f"<!doctype html><body>{'<template>' * in_template}{text}")[1]
    if in_template:
        body[0].node.unwrap()
    return body


def base_url(tree: Element, url: str) -> str:
    """What the page's relative links are resolved against."""
    for base in tree.iter("base"):
        if (href := base.get("href")) is not None:
            return resolve(href, url) or url
    return url


def _open_templates(root: turbohtml.Element) -> bool:
    """A browser keeps a template's content apart from the tree, where `template > p` would not find it."""
    templates = root.select("template")
    for template in templates:
        for content in template.children:
            if isinstance(content, turbohtml.DocumentFragment):
                content.unwrap()
    return bool(templates)
