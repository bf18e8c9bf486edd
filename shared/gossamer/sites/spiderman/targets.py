"""A `<target>` as a target."""

from typing import Any

from gossamer.sites.spiderman.fields import Field
from gossamer.sites.spiderman.models import Model, read_model
from gossamer.sites.spiderman.paging import read_next_page
from gossamer.sites.spiderman.reading import Node
from gossamer.sites.spiderman.rules import Rules

_PAGE_BREAK = "_##_"
_MODEL_ATTRIBUTES = (
    "cType",
    "isArray",
    "xpath",
    "isForceUseXmlParser",
    "isIgnoreComments",
)  # some files put them on the target


def read_target(node: Node, rules: Rules, site_method: str) -> dict[str, Any]:
    """All of a target but the rules for where it applies."""
    if element := node.first("model"):
        for name in _MODEL_ATTRIBUTES:
            if (misplaced := node.get(name)) and not element.get(name):
                element.attributes = {name: misplaced} | {
                    k: v for k, v in element.attributes.items() if v.strip()
                }
    before = read_model(element, "before") if (element := node.first("before")) else Model()
    model = read_model(element, "fields", before=before) if (element := node.first("model")) else Model()
    pagers = [(rule, pager) for rule, _ in rules.members if (pager := rule.first("nextPage"))]
    for _, extra in pagers[1:]:
        extra.report("a target can have only one nextPage")
        extra.discard()
    paging = read_next_page(*pagers[0], site_method, before) if pagers else None
    if paging and not any(field.paged for field in model.needed()):
        node.note("A target's nextPage was left out, because none of its fields is read on later pages")
        paging = None

    target: dict[str, Any] = {}
    computed = {field.name: field.written() for field in before.fields if field.read or field.dug}
    fields = {field.name: _field(field, paged=bool(paging)) for field in model.needed()}
    if paging:
        for field in paging.parameters:
            if field.final:  # an ordinary field keeps the value that it had on the first page
                kept = f"first_{field.name}"
                computed[field.name] = {"first": [{"expr": f"fields.get({kept!r})"}, field.written()]}
                fields[kept] = {"expr": field.reference().text, "hidden": True}
            else:
                computed[field.name] = field.written()
        target["next"] = {"links": paging.link} | paging.options if paging.options else paging.link
    origin = {"task_url": {"expr": "url"}, "source_url": {"expr": "referrer"}}
    fields |= {name: spec for name, spec in origin.items() if name not in fields}
    return ({"before": computed} if computed else {}) | model.options | target | {"fields": fields}


def _field(field: Field, *, paged: bool) -> dict[str, Any]:
    spec = field.written()
    if paged and field.paged:
        spec["paged"] = True if field.kind == "list" else _PAGE_BREAK
    return spec | ({"follow": True} if field.dug else {}) | ({"hidden": True} if field.parameter else {})
