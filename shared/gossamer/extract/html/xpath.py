"""XPath 1.0 on the browser's tree. A call gives elements and plain values, or raises ValueError."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice
from typing import Any

import turbohtml

from gossamer.extract.html.tree import Element
from gossamer.extract.selectors.xpath_text import EXSLT, rewritten

XPath = Callable[..., Any]  # of an element, with variables by name

_REGEX_CALL = re.compile(r"(?<![\w.-])re:(?=(?:test|replace)\s*\()")
_TESTS = r"(?:\[[^\[\]]*\])*"
_NEAR_SIBLING = re.compile(
    r"(?:\./)?(following|preceding)-sibling::([a-z][\w-]*|\*)\[([1-9]\d{0,8})\]"
    rf"({_TESTS}(?://?(?:@?[\w.-]+(?:\(\))?|\*){_TESTS})*)"
)


def html_xpath(path: str, namespaces: Mapping[str, str] | None = None) -> XPath:
    bound: dict[str, Any] = {"namespaces": dict(namespaces)} if namespaces else {}
    if namespaces and namespaces.get("re") == EXSLT["re"]:
        # turbohtml's own regexes have no look-around, so these are Python's, as in XML.
        path = rewritten(path, _REGEX_CALL, "re-")
        bound["extensions"] = {(None, "re-test"): _test, (None, "re-replace"): _replace}
    near = _NEAR_SIBLING.fullmatch(path)
    if near:
        path = f"self::*{near[4]}"

    @cache
    def compiled() -> Callable[..., Any]:
        if bound:  # a compiled XPath takes no namespaces
            return lambda node, **variables: node.xpath(path, **bound, **variables)
        return turbohtml.XPath(path)

    def evaluate(element: Element, **variables: Any) -> Any:
        start = _sibling(element.node, near[1], near[2], int(near[3])) if near else element.node
        if start is None:
            return []
        try:
            found = compiled()(start, **variables)
        except (ValueError, TypeError, re.error):
            raise ValueError("XPath failed") from None
        return [_value(node) for node in found] if isinstance(found, list) else found

    return evaluate


def _sibling(node: turbohtml.Element, axis: str, tag: str, number: int) -> turbohtml.Element | None:
    """turbohtml lists all of a row's siblings to take one, which over all the rows is quadratic."""
    siblings = node.next_siblings if axis == "following" else node.previous_siblings
    named = (other for other in siblings if type(other) is turbohtml.Element and tag in ("*", other.tag))
    return next(islice(named, number - 1, None), None)


def _test(_: object, text: Any, pattern: Any, flags: Any = "") -> bool:
    return bool(_regex(pattern, flags).search(_string(text)))


def _replace(_: object, text: Any, pattern: Any, flags: Any, new: Any) -> str:
    return _regex(pattern, flags).sub(_string(new), _string(text), count=0 if "g" in _string(flags) else 1)


def _regex(pattern: Any, flags: Any) -> re.Pattern[str]:
    return re.compile(_string(pattern), re.IGNORECASE if "i" in _string(flags) else 0)


def _string(argument: Any) -> str:
    if isinstance(argument, list):
        argument = argument[0] if argument else ""
    return argument.text if isinstance(argument, turbohtml.Node) else str(argument)


def _value(node: turbohtml.Node | str) -> Element | str:
    if isinstance(node, turbohtml.Element):
        return Element(node)
    if isinstance(node, turbohtml.Document) and node.root:
        return Element(node.root)
    return node if isinstance(node, str) else getattr(node, "data", "")
