"""`extends`: a file laid over others, before anything is validated, so errors keep their own lines."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gossamer.sites.compiler import readers as read
from gossamer.sites.compiler.yaml_nodes import Node, invalid, parse_yaml, read_text

# Their keys are the user's own names, in which letter case counts, and each value is replaced whole.
_NAMED = ("fields", "before", "save", "params", "data", "json", "cookies", "namespaces", "filled")
_WHOLE = ("match", "referrer", "to", "allow", "deny", "each", "next", "seeds", "follow", "deliver", "success")


def extended(root: Node, text_of: Callable[[Path], str] = read_text, chain: tuple[Path, ...] = ()) -> Node:
    if root.value is None:
        return replace(root, value={})
    own, result = {}, replace(root, value={})
    chain = (*chain, root.file.resolve())
    for key, node in read.entries(root, "keys such as `seeds`").items():
        if read.spelling(key) == "extends":
            for member in read.members(node) if node.value is not None else ():
                result = _laid_over(result, _base(member, text_of, chain), "site")
        elif not key.lower().startswith("x-"):
            own[key] = node
    return _laid_over(result, replace(root, value=own), "site")


def _base(node: Node, text_of: Callable[[Path], str], chain: tuple[Path, ...]) -> Node:
    path = node.file.parent / read.text(node)
    spellings = (path, *(path.with_name(path.name + suffix) for suffix in (".yaml", ".yml")))
    path = next((candidate for candidate in spellings if candidate.is_file()), path)
    if path.resolve() in chain:
        raise invalid(node, f"{path.name} extends itself, through `extends`")
    try:
        return extended(parse_yaml(text_of(path), path), text_of, chain)
    except ValueError as error:
        raise invalid(node, str(error)) from None


def _laid_over(under: Node, over: Node, key: str) -> Node:
    if key in _WHOLE or not (isinstance(under.value, dict) and isinstance(over.value, dict)):
        return over
    named = key in _NAMED or key == "targets"
    same = (lambda name: name) if named else read.spelling
    inherited = {same(name): name for name in under.value}
    merged = dict(under.value)
    for name, node in over.value.items():
        old = inherited.pop(same(name), None)
        if old is None:
            merged[name] = node
        elif node.value is None and "#" not in node.rest:
            del merged[old]
        else:
            inner = "target" if key == "targets" else read.spelling(name)
            merged[old] = node if key in _NAMED else _laid_over(merged[old], node, inner)
    return replace(over, value=merged)
