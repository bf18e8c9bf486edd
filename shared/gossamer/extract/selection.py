"""Runs a selector on a page, an element or HTML text."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from lxml import etree

from gossamer.extract.document import Element, XmlElement
from gossamer.extract.json_text import parse_json
from gossamer.extract.page import Page
from gossamer.extract.spec import Selector
from gossamer.extract.values import element_of, text_of

EXSLT = {"re": "http://exslt.org/regular-expressions"}

_LARGE_PAGE = 200_000  # characters
_LITERAL = re.compile(r"""("[^"]*"|'[^']*')""")
_PREFIX = re.compile(r"(?<![\w.-])([^\W\d][\w.-]*):(?=[\w*])")
_CHILD_ROW = re.compile(r"(?:(?<!/)/|(?<=\[)|^)(?<!tbody/)(?<!thead/)(?<!tfoot/)(?=tr(?![\w.:-]))")
_BY_ID = re.compile(r"""^(//|descendant-or-self::)\*\[@id ?= ?("[^"]*"|'[^']*')\](?=/|$)""")


def without_literals(xpath: str) -> str:
    return _LITERAL.sub("''", xpath)


def prefixes_in(xpath: str) -> frozenset[str]:
    return frozenset(_PREFIX.findall(without_literals(xpath))) - {"xml"}


def select_json(written: str, value: Any) -> list[Any]:
    if isinstance(value, Page):
        value = value.data
    elif isinstance(value, str | Element):
        value = parse_json(text_of(value, trim=False))
    try:
        found = _jmespath(written)(value)
    except (ValueError, TypeError):
        raise ValueError("JMESPath failed") from None
    return [] if found is None else found if isinstance(found, list) else [found]


@lru_cache(maxsize=1024)
def _jmespath(written: str) -> Callable[[Any], Any]:
    import jmespath

    return jmespath.compile(written).search


class Selection:
    """A selector made ready. Its XPaths are compiled when first needed, and kept."""

    def __init__(self, selector: Selector) -> None:
        self._selector = selector
        self.prefixes = tuple(prefixes_in(" ".join(selector.xml_paths or selector.paths) or selector.written))
        self._compiled: dict[tuple[Any, ...], list[etree.XPath]] = {}

    def __call__(self, value: Any, page: Page) -> list[Any]:
        selector = self._selector
        whole = isinstance(value, Page)
        is_json = value.format == "json" if whole else isinstance(value, dict | list)
        if selector.language == "json" or (is_json and selector.bare):
            return select_json("@" if selector.written == "." else selector.written, value)
        element = element_of(value)
        if selector.language == "xpath2":
            from gossamer.extract.modern_xpath import evaluate

            return evaluate(selector.written, element, page.prefixes)
        candidates = value.with_class(selector.first_class) if whole and selector.first_class else None
        if candidates == []:
            return []
        start = "candidates" if candidates else "page" if whole else "element"
        if start == "page" and selector.large_path and len(value.text) > _LARGE_PAGE:
            start = "large page"
        for xpath in self._xpaths(start, isinstance(element, XmlElement), page.prefixes):
            try:
                found: Any = xpath(element, candidates=candidates) if candidates else xpath(element)
            except (etree.XPathError, re.error):
                raise ValueError("XPath failed") from None
            if found:
                break
        if not isinstance(found, list):
            return [int(found) if isinstance(found, float) and found.is_integer() else found]
        if selector.language == "css":
            return found
        return [(node.text or "") if _is_comment(node) else node for node in found]

    def _xpaths(self, start: str, xml: bool, prefixes: Mapping[str, str]) -> list[etree.XPath]:
        """The paths to try in turn, until one finds something."""
        uris = tuple(prefixes.get(name) or EXSLT.get(name, "urn:undeclared") for name in self.prefixes)
        key = (start, xml, uris)
        if key not in self._compiled:
            if len(self._compiled) > 64:  # documents choose the URIs
                self._compiled.clear()
            paths = self._paths(start, xml)
            if not xml:
                paths += [implied for path in paths if (implied := _with_tbody(path)) != path]
            if start == "large page" and not (xml and self._selector.xml_paths):
                paths[0] = f"descendant-or-self::{self._selector.large_path}"
            namespaces = dict(zip(self.prefixes, uris, strict=True))
            self._compiled[key] = [
                etree.XPath(path, namespaces=namespaces, smart_strings=False, regexp="re" in namespaces)
                for path in paths
            ]
        return self._compiled[key]

    def _paths(self, start: str, xml: bool) -> list[str]:
        selector = self._selector
        if selector.language == "xpath":
            return [_faster(selector.written)]
        parts = (xml and selector.xml_paths) or selector.paths
        axes = {
            "candidates": ["$candidates/self::"],
            # Inside a row, `div` is a div within it, but `.card > h2` may begin at the row itself.
            "element": ["descendant::", "self::"],
        }.get(start, ["descendant-or-self::"])
        return [" | ".join(_faster(axis + part) for part in parts) for axis in axes]


def _is_comment(node: Any) -> bool:
    return isinstance(node, etree._Comment | etree._ProcessingInstruction)


def _faster(path: str) -> str:
    """Testing only the `id` attributes is six times as quick as testing every element."""
    return _BY_ID.sub(lambda m: f"{m[1].replace('//', '/descendant::')}*/@id[.={m[2]}]/..", path)


def _with_tbody(path: str) -> str:
    """The browser's tree has a tbody where the source, and a path written from it, may have none."""
    pieces = _LITERAL.split(path)
    pieces[::2] = (_CHILD_ROW.sub(r"\g<0>tbody/", piece) for piece in pieces[::2])
    return "".join(pieces)
