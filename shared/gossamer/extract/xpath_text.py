"""What can be told of an XPath from its text alone."""

import re

EXSLT = {"re": "http://exslt.org/regular-expressions"}

_LITERAL = re.compile(r"""("[^"]*"|'[^']*')""")
_PREFIX = re.compile(r"(?<![\w.-])([^\W\d][\w.-]*):(?=[\w*])")
_CHILD_ROW = re.compile(r"(?:(?<!/)/|(?<=\[)|^)(?<!tbody/)(?<!thead/)(?<!tfoot/)(?=tr(?![\w.:-]))")


def without_literals(xpath: str) -> str:
    return _LITERAL.sub("''", xpath)


def prefixes_in(xpath: str) -> frozenset[str]:
    return frozenset(_PREFIX.findall(without_literals(xpath))) - {"xml"}


def with_tbody(path: str) -> str:
    """The browser's tree has a tbody where the source, and a path written from it, may have none."""
    pieces = _LITERAL.split(path)
    pieces[::2] = (_CHILD_ROW.sub(r"\g<0>tbody/", piece) for piece in pieces[::2])
    return "".join(pieces)
