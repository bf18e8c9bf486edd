"""The hosts that a script's author chose to crawl, as opposed to those that pages lead it to.

They are the hosts of the URLs written in the script that can reach the first argument of a
`crawl` call. A Referer, a database's address or a URL in a comment is not among them.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gossamer.urls import host_of, resolve

_ORIGIN = re.compile(r"\s*(https?://[^/?#\s]+)", re.IGNORECASE)


def named_hosts(trees: Iterable[ast.Module], values: Mapping[str, Any]) -> list[str]:
    """`values` are the module's and the class's, so a URL read from a file at import counts too.

    The trees are altered.
    """
    nodes = [node for tree in trees for node in ast.walk(_with_private_locals(tree))]
    sources = _sources_by_name(nodes)
    waiting = [url for node in nodes if isinstance(node, ast.Call) for url in _crawled(node)]
    texts: list[str] = []
    seen: set[str] = set()
    while waiting:
        for node in ast.walk(waiting.pop()):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                texts.append(node.value)
            elif (name := _name_of(node)) and name not in seen:
                seen.add(name)
                waiting += sources[name]
                texts += _strings_in(values.get(name))
    origins = {origin[1] for text in texts if (origin := _ORIGIN.match(_url_in(text)))}
    return sorted({host_of(url) for origin in origins if (url := resolve(origin))})


def _with_private_locals(tree: ast.Module) -> ast.Module:
    """Rename, so that one function's `url` is not another's, and `response.url` is not `self.url`."""
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        inside = list(ast.walk(function))
        local = {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        local |= {n.arg for n in inside if isinstance(n, ast.arg)} - {"self", "cls"}
        for node in inside:  # parents come before their children
            if isinstance(node, ast.Attribute) and _name_of(node.value) in local:
                node.attr += f" in {id(function)}"
            elif isinstance(node, ast.Name) and node.id in local:
                node.id += f" in {id(function)}"
    return tree


def _crawled(call: ast.Call) -> list[ast.expr]:
    if _name_of(call.func) != "crawl":
        return []
    return [*call.args[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "url")]


def _sources_by_name(nodes: list[ast.AST]) -> dict[str, list[ast.expr]]:
    """Each expression that is assigned to a name, or looped over by it."""
    sources: dict[str, list[ast.expr]] = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.Assign):
            targets, value = node.targets, node.value
        elif isinstance(node, ast.AnnAssign | ast.AugAssign) and node.value:
            targets, value = [node.target], node.value
        elif isinstance(node, ast.For | ast.comprehension):
            targets, value = [node.target], node.iter
        else:
            continue
        for target in targets:
            for part in target.elts if isinstance(target, ast.Tuple) else [target]:
                if name := _name_of(part):
                    sources[name].append(value)
    return sources


def _name_of(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else None


def _strings_in(value: Any, levels: int = 3) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif levels and isinstance(value, dict | list | tuple | set | frozenset):
        for member in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _strings_in(member, levels - 1)


def _url_in(text: str) -> str:
    if not text.lstrip().startswith("curl "):
        return text
    from gossamer.sites.spiders.curl import read_curl

    try:
        return read_curl(text)[0]
    except (TypeError, ValueError):  # a part of a command, or one that `self.crawl` will explain
        return ""
