"""A site's rules from YAML nodes to `written_rules` and back, so that a repair compiles as a file would."""

from pathlib import Path
from typing import Any

from gossamer.sites.compiler import readers as read
from gossamer.sites.compiler.yaml_nodes import Node
from gossamer.sites.written_rules import TYPED, is_mapping

_NOWHERE = Path("repair")


def written_rules(keys: dict[str, Node]) -> dict[str, Any]:
    rules: dict[str, Any] = {
        key: _written(keys[key]) for key in ("allow", "follow", "targets") if key in keys
    }
    if "follow" in keys and not read.is_flag(keys["follow"]):
        rules["follow"] = list(map(_written, read.members(keys["follow"])))
    return rules


def _written(node: Node) -> Any:
    if isinstance(node.value, list):
        return list(map(_written, node.value))
    if isinstance(node.value, dict):
        return {key: _written(value) for key, value in node.value.items()}
    return {f"!{node.kind}": node.value} if f"!{node.kind}" in TYPED else node.value


def as_node(written: Any) -> Node:
    if isinstance(written, list):
        return Node(list(map(as_node, written)), _NOWHERE, 1)
    if is_mapping(written):
        return Node({key: as_node(value) for key, value in written.items()}, _NOWHERE, 1)
    if isinstance(written, dict):
        ((tag, text),) = written.items()
        return Node(text, _NOWHERE, 1, tag[1:])
    if isinstance(written, int | float):  # as plain data has it
        return Node(str(written).lower(), _NOWHERE, 1, type(written).__name__)
    return Node(written, _NOWHERE, 1)


def as_data(written: Any) -> Any:
    """With numbers and flags as such, to show or to write as YAML."""
    return read.literal(as_node(written), read.secret_text)
