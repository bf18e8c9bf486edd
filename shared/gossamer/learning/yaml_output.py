"""Learned rules as the text of a site file."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from gossamer.learning.occurrences import ADDRESSES
from gossamer.learning.records import Records
from gossamer.learning.rules import Rule


def field_spec(rule: Rule) -> str | dict[str, Any]:
    """A field as a site file spells it: the bare selector, if that says everything."""
    options: dict[str, Any] = dict(rule.options)
    if all(path.part.removeprefix("@") in ADDRESSES for path in rule.paths):
        options["type"] = "url"
    if rule.many:
        options["many"] = True
    return {"css" if rule.css else "xpath": rule.selector, **options} if options else rule.selector


def target_spec(records: Records, match: Any = None) -> dict[str, Any]:
    before = {name: field_spec(rule) for name, rule in records.before.items()}
    return {
        **({"match": match} if match else {}),
        **({"before": before} if before else {}),
        **({"each": records.each.selector} if records.each else {}),
        "fields": {name: {"expr": f"before[{name!r}]" if "-" in name else name} for name in before}
        | {name: field_spec(rule) for name, rule in records.fields.items()},
    }


def as_yaml(site: Mapping[str, Any]) -> str:
    writer = YAML(pure=True)
    writer.width = 4096
    writer.indent(mapping=2, sequence=4, offset=2)
    blocks = []
    for key, value in site.items():
        text = io.StringIO()
        writer.dump({key: _styled(value, depth=1)}, text)
        blocks.append(text.getvalue())
    return "\n".join(blocks)


def _styled(value: Any, depth: int) -> Any:
    """A field's options and a URL rule stay on one line."""
    if isinstance(value, list):
        return [_styled(member, depth + 1) for member in value]
    if not isinstance(value, dict):
        return value
    styled = CommentedMap((key, _styled(member, depth + 1)) for key, member in value.items())
    if depth > 3 or (depth == 3 and "not" in value and len(value) == 1):
        styled.fa.set_flow_style()
    return styled
