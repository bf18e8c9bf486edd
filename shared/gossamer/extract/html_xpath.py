"""XPath 1.0 on the browser's tree. A call gives elements and plain values, or raises ValueError."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import turbohtml

from gossamer.extract.document import Element

XPath = Callable[..., Any]  # of an element, with variables by name


def html_xpath(path: str, namespaces: Mapping[str, str] | None = None) -> XPath:
    bound: dict[str, Any] = {"namespaces": dict(namespaces)} if namespaces else {}

    def evaluate(element: Element, **variables: Any) -> Any:
        try:
            found = element.node.xpath(path, **bound, **variables)
        except (ValueError, TypeError, re.error):
            raise ValueError("XPath failed") from None
        return [_value(node) for node in found] if isinstance(found, list) else found

    return evaluate


def _value(node: turbohtml.Node | str) -> Element | str:
    if isinstance(node, turbohtml.Element):
        return Element(node)
    if isinstance(node, turbohtml.Document) and node.root:
        return Element(node.root)
    return node if isinstance(node, str) else getattr(node, "data", "")
