"""Bytes to text, and text to the tree that a browser would build, as plain lxml elements."""

import re
import threading
from contextlib import suppress
from typing import TypeAlias

from lxml import etree
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from gossamer.urls import resolve

Element: TypeAlias = etree._Element

_PREFIX = "gossamer-"
_UNKNOWN_VOID = ("source", "track", "wbr", "embed", "keygen", "bgsound")  # libxml2 knows only HTML 4's
_VOID = {"area", "base", "basefont", "br", "col", "frame", "hr", "img", "input", "link", "meta", "param"}
_VOID |= set(_UNKNOWN_VOID)
_ATTRIBUTES = r'(?: [^ >][^ =>]*+(?:="[^"]*+")?)*+'
_TOKEN = re.compile(
    rf"<!--.*?-->|<(script|style|xmp|iframe|noembed|noframes){_ATTRIBUTES}>.*?</\1>"
    rf"|<(/?)(?!(?:html|head|body|plaintext)[ >])([a-zA-Z][^ >]*+)({_ATTRIBUTES})>",
    re.DOTALL,
)
_SELF_CLOSED = re.compile(r"<([a-z][\w:-]*+)([^<>]*)/>")
_WHOLE_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype|html|head)[\s>]", re.IGNORECASE)
_TABLE_PART = re.compile(r"\s*<(?:t[rdh]|tbody|thead|tfoot|caption|col|colgroup)[\s>]", re.IGNORECASE)


class TooDeep(ValueError):
    """The parser stopped early. `tree` holds what came before."""

    def __init__(self, tree: Element) -> None:
        super().__init__("its elements are nested more than 2,048 deep, so the rest was not read")
        self.tree = tree


class XmlElement(etree.ElementBase):
    """Tells XML from HTML, whose tags have meanings."""


class _Parsers(threading.local):
    """A parser's error log belongs to its last document, so threads cannot share one."""

    def __init__(self) -> None:
        self.html = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
        self.xml = etree.XMLParser(
            encoding="utf-8",
            huge_tree=True,
            recover=True,
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
        )
        self.xml.set_element_class_lookup(etree.ElementDefaultClassLookup(element=XmlElement))


_parsers = _Parsers()


def decode(
    body: bytes, content_type: str | None = None, url: str | None = None, charset: str | None = None
) -> str:
    """The text of a response. `charset` overrides every declaration but a byte-order mark."""
    return encoding_and_text(body, content_type, url, charset)[1]


def encoding_and_text(
    body: bytes, content_type: str | None, url: str | None, charset: str | None
) -> tuple[str, str]:
    return html_to_unicode(f"text/html; charset={charset}" if charset else content_type, body, url=url)


def html_tree(text: str, *, strict: bool = False) -> Element:
    """The `<html>` element. With `strict`, a page that could be read only in part raises TooDeep."""
    markup = LexborHTMLParser(text).html or "<html></html>"
    if "\f" in markup:  # white space in HTML, which libxml2 would turn into U+FFFD
        markup = markup.replace("\f", " ")
    tree = _read_html(markup)
    # lexbor closes every element, so a stray end tag means that libxml2 applied a rule of
    # HTML 4, such as ending an <h1> at a <p>, and its tree is no longer the browser's.
    if not _parsers.html.error_log:
        _empty_void_elements(tree)
        return tree
    tree = _read_html(_TOKEN.sub(_disguise, markup))
    for element in tree.iter(etree.Element):
        _undisguise(element)
    if strict and _stopped_early(_parsers.html):
        raise TooDeep(tree)
    return tree


def xml_tree(text: str, *, strict: bool = False) -> Element:
    """The root element, read leniently. Declared entities are never expanded or fetched."""
    text = _without_entities(text.lstrip())
    tree = etree.fromstring(text.encode("utf-8", "replace") or b"<empty/>", _parsers.xml)
    if tree is None:
        return etree.Element("empty")
    if strict and _stopped_early(_parsers.xml):
        raise TooDeep(tree)
    return tree


def as_html(xhtml: str) -> str:
    """In XHTML `<script/>` is closed; read as HTML, it would swallow the page."""
    return _SELF_CLOSED.sub(
        lambda tag: tag[0] if tag[1] in _VOID else f"<{tag[1]}{tag[2]}></{tag[1]}>", xhtml
    )


def html_fragment(text: str) -> Element:
    """A `<body>` that stands for a piece of markup, which may be a lone cell or row."""
    if _WHOLE_PAGE.match(text):
        return html_tree(text)
    # Only in a template does the parser take any element as it comes.
    in_template = bool(_TABLE_PART.match(text))
    body = html_tree(f"<!doctype html><body>{'<template>' * in_template}{text}")[1]
    if in_template:
        body[0].tag = "body"
        return body[0]
    return body


def base_url(tree: Element, url: str) -> str:
    """What the page's relative links are resolved against."""
    for base in tree.iter("base"):
        if (href := base.get("href")) is not None:
            return resolve(href, url) or url
    return url


def _read_html(markup: str) -> Element:
    return etree.fromstring(markup.encode("utf-8", "replace"), _parsers.html)


def _empty_void_elements(tree: Element) -> None:
    """Give back to their parents what a `<source>` or `<wbr>` was wrongly left open around."""
    swollen = [element for element in tree.iter(*_UNKNOWN_VOID) if element.text or len(element)]
    for element in swollen:
        empty = element.makeelement(element.tag)
        for name, value in element.items():
            with suppress(ValueError):  # lxml reads names, such as `{x`, that it will not write
                empty.set(name, value)
        element.addprevious(empty)
        element.tag = _PREFIX
    if swollen:
        etree.strip_tags(tree, _PREFIX)


def _disguise(token: re.Match[str]) -> str:
    """Give a tag a name for which libxml2 has no rules."""
    _, slash, name, attributes = token.groups()
    if name is None:
        return token[0]
    if name in _VOID:
        return "" if slash else f"<{_PREFIX}{name}{attributes}></{_PREFIX}{name}>"
    return f"<{slash}{_PREFIX}{name}{attributes}>"


def _undisguise(element: Element) -> None:
    name = str(element.tag).removeprefix(_PREFIX)
    try:
        element.tag = name
    except ValueError:  # browsers allow names, such as `a"b`, that lxml does not
        element.tag = "unknown"


def _stopped_early(parser: etree.HTMLParser | etree.XMLParser) -> bool:
    return any("Excessive depth" in error.message for error in parser.error_log)


def _without_entities(text: str) -> str:
    """Spell out HTML's entities, which feeds use undeclared, and make any other `&` plain text."""
    from html.entities import html5

    def plain(match: re.Match[str]) -> str:
        if match[0] == "&" or match[1]:
            known = html5.get(match[1] or "")
            return "".join(f"&#{ord(c)};" for c in known) if known else f"&amp;{match[0][1:]}"
        return match[0]

    loose = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(\w{1,32};)?"
    return re.sub(loose, plain, text.replace("\0", ""), flags=re.DOTALL)
