"""Plain data as the text of a site file, in the style of the manual."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

NAMING = ("fields", "before", "save")  # the keys of a rule under which its fields are named
_IN_A_RULE = 3  # the depth of what a target's or a follow rule's keys hold


def as_yaml(site: Mapping[str, Any]) -> str:
    return "\n".join(block_text({key: value}, 0) for key, value in site.items())


def block_text(value: Any, depth: int, indent: int = 0) -> str:
    """Whole lines. `depth` is how many keys and indexes lead to the value, which may be a rule's fields."""
    lines = _dump(_styled(value, depth, NAMING[0])).splitlines()
    own = len(lines[0]) - len(lines[0].lstrip())
    return "".join(f"{' ' * indent}{line[own:]}\n" for line in lines)


def flow_text(value: Any) -> str:
    if isinstance(value, list):  # ruamel would leave out the braces of a mapping with one key
        return f"[{', '.join(flow_text({0: member})[4:-1] for member in value)}]"
    return _dump(value, flow=True).strip() if isinstance(value, dict) else flow_text([value])[1:-1]


def _styled(value: Any, depth: int, key: str = "") -> Any:
    """Each rule, each of its keys and each field has a line; what they hold shares it."""
    styled: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        styled = CommentedMap((name, _styled(member, depth + 1, name)) for name, member in value.items())
    elif isinstance(value, list):
        styled = CommentedSeq(_styled(member, depth + 1) for member in value)
    else:
        return value
    if depth > _IN_A_RULE or (depth == _IN_A_RULE and key not in NAMING):
        styled.fa.set_flow_style()
    return styled


def _dump(value: Any, *, flow: bool = False) -> str:
    writer, text = YAML(pure=True), io.StringIO()
    writer.width, writer.default_flow_style = 1_000_000, flow
    writer.indent(mapping=2, sequence=2 if flow else 4, offset=0 if flow else 2)
    writer.dump(value, text)
    return text.getvalue()
