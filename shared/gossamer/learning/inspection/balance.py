"""Unbalanced tags. A browser repairs them, and content may then sit elsewhere than the source suggests."""

import re
from collections import Counter

from msgspec import Struct

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1\s*>|\Z)"
    r"""|<(/?)([a-z][^\s/<>]*+)((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)(?:>|\Z)""",
    re.IGNORECASE | re.DOTALL,
)
# These need an end tag and hold other content. Those whose end may be implied, like <li>, move nothing.
_HOLDERS = frozenset(
    """a article aside b blockquote button center div dl em fieldset figure font footer form h1 h2 h3 h4 h5 h6
    header i label main nav ol pre section select span strong table ul""".split()  # noqa: SIM905
)


class Imbalance(Struct, frozen=True):
    line: int
    problem: str


def imbalances(html: str) -> list[Imbalance]:
    found = []
    stack: list[tuple[str, int]] = []
    open_tags: Counter[str] = Counter()
    line, counted, ended = 1, 0, None
    for token in _TAG.finditer(html):
        name = (token[3] or "").lower()
        if name not in _HOLDERS and not (token[2] and name in ("body", "html")):
            continue
        line += html.count("\n", counted, token.start())
        counted = token.start()
        if name in ("body", "html"):
            ended = ended or Imbalance(line, f"content follows </{name}>")
        elif not token[2]:
            if ended:
                found.append(ended)
                ended = None
            stack.append((name, line))
            open_tags[name] += 1
        elif not open_tags[name]:
            found.append(Imbalance(line, f"</{name}> closes nothing"))
        else:
            while True:
                inner, opened = stack.pop()
                open_tags[inner] -= 1
                if inner == name:
                    break
                found.append(Imbalance(opened, f"<{inner}> is still open at the </{name}> of line {line}"))
    found += [Imbalance(opened, f"<{name}> is never closed") for name, opened in stack]
    return sorted(found, key=lambda imbalance: imbalance.line)
