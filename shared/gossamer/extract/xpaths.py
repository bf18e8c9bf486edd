"""XPath 1.0 on either kind of tree. A call gives elements and plain values, or raises ValueError."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import turbohtml
from lxml import etree

from gossamer.extract.document import Element, XmlElement

XPath = Callable[..., Any]  # of an element, with variables by name


def html_xpath(path: str, namespaces: Mapping[str, str] | None = None) -> XPath:
    bound: dict[str, Any] = {"namespaces": dict(namespaces)} if namespaces else {}

    def evaluate(element: Element, **variables: Any) -> Any:
        try:
            found = element.node.xpath(path, **bound, **variables)
        except (ValueError, TypeError, re.error):
            raise ValueError("XPath failed") from None
        return [_html_value(node) for node in found] if isinstance(found, list) else found

    return evaluate


def xml_xpath(path: str, namespaces: Mapping[str, str]) -> XPath:
    compiled = etree.XPath(path, namespaces=dict(namespaces), smart_strings=False, regexp="re" in namespaces)

    def evaluate(element: XmlElement) -> Any:
        try:
            found: Any = compiled(element)
        except (etree.XPathError, re.error):
            raise ValueError("XPath failed") from None
        return [_xml_value(node) for node in found] if isinstance(found, list) else found

    return evaluate


def _html_value(node: turbohtml.Node | str) -> Element | str:
    if isinstance(node, turbohtml.Element):
        return Element(node)
    if isinstance(node, turbohtml.Document) and node.root:
        return Element(node.root)
    return node if isinstance(node, str) else getattr(node, "data", "")


def _xml_value(node: Any) -> Any:
    return (node.text or "") if isinstance(node, etree._Comment | etree._ProcessingInstruction) else node
