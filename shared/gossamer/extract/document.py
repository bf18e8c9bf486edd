"""Bytes to text, and text to a tree: for HTML the one that a browser would build, and for XML lxml's.

Both have ElementTree's methods. But in HTML `text` and `tail` stop at a comment, so use `extract.text`.
"""

import re
import threading
from typing import TypeAlias

import turbohtml
from lxml import etree
from turbohtml.etree import ElementView
from w3lib.encoding import html_to_unicode

from gossamer.urls import resolve

Element: TypeAlias = ElementView  # of HTML

HTML_DEPTH = 512
_DEEPEST = "/*" * HTML_DEPTH
_VOID = frozenset(
    """area base basefont bgsound br col embed frame hr img input keygen link meta param source track
    wbr""".split()  # noqa: SIM905
)
_SELF_CLOSED = re.compile(r"<([a-z][\w:-]*+)([^<>]*)/>")
_WHOLE_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype|html|head)[\s>]", re.IGNORECASE)
_TABLE_PART = re.compile(r"\s*<(?:t[rdh]|tbody|thead|tfoot|caption|col|colgroup)[\s>]", re.IGNORECASE)


class XmlElement(etree.ElementBase):
    """Unlike lxml's own class, it takes in no comments."""


AnyElement: TypeAlias = Element | XmlElement


class TooDeep(ValueError):
    """The XML parser stopped early. `tree` holds what came before."""

    def __init__(self, tree: XmlElement) -> None:
        super().__init__("its elements are nested more than 2,048 deep, so the rest was not read")
        self.tree = tree


class _Parsers(threading.local):
    """A parser's error log belongs to its last document, so threads cannot share one."""

    def __init__(self) -> None:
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


def html_tree(text: str) -> Element:
    """The `<html>` element."""
    root = turbohtml.parse(text, positions=False, allow_declarative_shadow_roots=False).root
    assert root
    return _with_open_templates(root)


def is_flattened(html: Element) -> bool:
    """Like a browser, the parser nests no deeper than `HTML_DEPTH`, and puts the rest side by side."""
    return bool(html.node.xpath(_DEEPEST))


def xml_tree(text: str) -> XmlElement:
    """The root element, read leniently. Declared entities are never expanded or fetched. Raises TooDeep."""
    markup = _without_entities(text.lstrip()).encode("utf-8", "replace")
    tree = etree.fromstring(markup or b"<empty/>", _parsers.xml)
    if not isinstance(tree, XmlElement):
        return xml_tree("")
    if any("Excessive depth" in error.message for error in _parsers.xml.error_log):
        raise TooDeep(tree)
    return tree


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
    context = "template" if _TABLE_PART.match(text) else "body"
    nodes = turbohtml.parse_fragment(text, context, positions=False).children
    return _with_open_templates(turbohtml.Element("body", None, nodes))


def base_url(tree: Element, url: str) -> str:
    """What the page's relative links are resolved against."""
    for base in tree.iter("base"):
        if (href := base.get("href")) is not None:
            return resolve(href, url) or url
    return url


def _with_open_templates(root: turbohtml.Element) -> Element:
    """A browser keeps a template's content apart from the tree, where `template > p` would not find it."""
    for template in root.select("template"):
        for content in template.children:
            if isinstance(content, turbohtml.DocumentFragment):
                content.unwrap()
    return Element(root)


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
