"""XPath 2.0 to 3.1, by elementpath, without the functions that reach outside the page."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any, cast

from elementpath import ElementPathError, XPathContext, XPathNode
from elementpath.xpath31 import XPath31Parser
from lxml import etree

from gossamer.extract.document import Element
from gossamer.extract.selection import prefixes_in

_CALLED = re.compile(r"([\w-]+)\s*[(#]")
_OUTSIDE = frozenset(
    """doc doc-available collection uri-collection json-doc unparsed-text unparsed-text-lines
    unparsed-text-available environment-variable available-environment-variables function-lookup
    load-xquery-module transform parse-xml parse-xml-fragment""".split()  # noqa: SIM905
)


def check(written: str) -> None:
    """Raises ValueError with a message for the site's author."""
    # Before parsing, which already evaluates what is constant.
    if outside := _OUTSIDE.intersection(_CALLED.findall(written)):
        raise ValueError(f"{min(outside)}() is not available: an XPath reads only its page")
    try:
        _parse(written, ())
    except ElementPathError as error:
        raise ValueError(f"{written!r} is not an XPath: {error.message}") from None


def evaluate(written: str, element: Element, prefixes: Mapping[str, str]) -> list[Any]:
    try:
        context = XPathContext(_node_tree(element.getroottree().getroot()), item=cast(Any, element))
        return [_plain(found) for found in _parse(written, tuple(prefixes.items())).select(context)]
    except (ElementPathError, RecursionError):
        raise ValueError("XPath failed") from None


@lru_cache(maxsize=1)
def _node_tree(root: Element) -> Any:
    """Kept for the page's other rows and fields."""
    return XPathContext(cast(Any, root.getroottree())).root


@lru_cache(maxsize=256)
def _parse(written: str, prefixes: tuple[tuple[str, str], ...]) -> Any:
    unknown = prefixes_in(written) - set(XPath31Parser.DEFAULT_NAMESPACES) - {"xs", "fn", "map", "array"}
    return XPath31Parser(dict.fromkeys(unknown, "urn:undeclared") | dict(prefixes)).parse(written)


def _plain(found: Any) -> Any:
    if isinstance(found, XPathNode):
        node: Any = found.value
        return node if etree.iselement(node) and isinstance(node.tag, str) else found.string_value
    if isinstance(found, Decimal | float):
        return int(found) if float(found).is_integer() else float(found)
    return found if isinstance(found, str | int) else str(found)
