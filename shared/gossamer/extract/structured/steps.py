"""The steps that read structured data. They are loaded only for the sites that use them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gossamer.extract.document import Document
from gossamer.extract.field_context import FieldContext
from gossamer.extract.field_spec import Field, Step
from gossamer.extract.field_steps import Apply, for_machines, members
from gossamer.extract.html.tree import Element
from gossamer.extract.selectors.selection import Selection, select_json
from gossamer.extract.structured import jsonld, kinds, microdata, state, subjects, tables
from gossamer.extract.structured.per_page import once_a_page
from gossamer.extract.structured.table_row import TableRow, as_markup
from gossamer.extract.values import element_of, html_element_of
from gossamer.scope import passes


def _linked_things(value: Any, context: FieldContext, label: str) -> list[jsonld.Thing]:
    data = jsonld.of_page(value) if isinstance(value, Document) else jsonld.linked_data(element_of(value))
    if data.unreadable:
        context.ledger.notes[f"unreadable JSON-LD block: {label}"] += data.unreadable
    return data.things


def _microdata_things(value: Any, context: FieldContext, label: str) -> list[jsonld.Thing]:
    if isinstance(value, Document):
        return microdata.things(value)
    return microdata.things_in(element_of(value), context.page)


def _by_type(
    things_of: Callable[[Any, FieldContext, str], list[jsonld.Thing]], step: Step, field: Field
) -> Apply:
    wanted, _, path = step.argument.partition(".")

    def apply(value: Any, context: FieldContext) -> list[Any]:
        things = things_of(value, context, field.label)
        found: list[Any]
        if field.is_plural:
            found = subjects.of_type(subjects.unrelated(things) if path else things, wanted)
        else:
            found = subjects.subject(things, wanted, partial(subjects.is_page, context.page))
        if step.selector:
            found = [inner for node in found for inner in select_json(step.selector.written, node)]
        # A property may hold one thing or a list of them, as each page pleases.
        for name in () if step.selector else filter(None, path.split(".")):
            found = [inner for node in found if isinstance(node, dict) for inner in members(node.get(name))]
        return for_machines([node.get("@value", node) if isinstance(node, dict) else node for node in found])

    return apply


def _state(step: Step, field: Field) -> Apply:
    def apply(value: Any, context: FieldContext) -> list[Any]:
        held = state.of_page(value) if isinstance(value, Document) else state.State(element_of(value))
        starts = state.starts(held, step.argument, field.is_plural, partial(subjects.is_page, context.page))
        return for_machines([found for start in starts for found in select_json(step.argument, start)])

    return apply


def _captured(step: Step, field: Field) -> Apply:
    def apply(_: Any, context: FieldContext) -> list[Any]:
        captures = context.page.browser_notes.captures
        if not captures and context.ledger.hints is not None:
            hint = f"{field.label}: the page has no captured JSON; see `capture` under `render`"
            context.ledger.hints.setdefault(field.label, hint)
        return [capture.json for capture in captures if passes(step.argument, capture.url)]

    return apply


def _table(step: Step, field: Field) -> Apply:
    selection = step.selector and Selection(step.selector)

    def apply(value: Any, context: FieldContext) -> list[Any]:
        places = selection(value, context.page) if selection else [value]
        found = {table.node: table for place in places for table in tables.tables_in(html_element_of(place))}
        return [row for table in found.values() for row in tables.rows_of(table, step.argument)]

    return apply


def _column(step: Step, field: Field) -> Apply:
    def apply(value: Any, context: FieldContext) -> list[Any]:
        if isinstance(value, Element) and value.tag == "tr":
            value = _with_headings(value, context.page)
        if not isinstance(value, TableRow):
            return []
        cell = value.cell(step.argument)
        if cell is None and context.ledger.hints is not None:
            headings = ", ".join(map(repr, list(value)[:20]))
            hint = f"{field.label}: no one heading is {step.argument!r}; the table has {headings}"
            context.ledger.hints.setdefault(field.label, hint)
        return members(cell)

    return apply


def _with_headings(row: Element, page: Document) -> TableRow | None:
    known, table = _tables_read(page), next(row.iterancestors("table"), None)
    if table is None:
        return None
    if table not in known:
        known[table] = {each.element: each for each in tables.rows_of(table, "row")}
    return known[table].get(row)


@once_a_page
def _tables_read(page: Document) -> dict[Element, dict[Element, TableRow]]:
    return {}


def _auto(step: Step, field: Field) -> Apply:
    kind, _, name = step.argument.partition(".")
    rule = field.label.partition(".")[0]
    return lambda _, context: members((kinds.reading(kind, context, rule) or {}).get(name))


def _amount(step: Step, field: Field) -> Apply:
    from gossamer.extract.auto.price_tag import price_tag

    def apply(value: Any, context: FieldContext) -> list[Any]:
        language = context.page.language if context.page.format == "html" else ""
        tag = price_tag(html_element_of(as_markup(value)), language)
        shown = tag.paid if step.argument == "paid" else tag.former
        return [shown.text] if shown else []

    return apply


STEPS: dict[str, Callable[[Step, Field], Apply]] = {
    "jsonld": partial(_by_type, _linked_things),
    "microdata": partial(_by_type, _microdata_things),
    "state": _state,
    "captured": _captured,
    "screenshot": lambda *_: lambda _, context: members(context.ledger.screenshot),
    "table": _table,
    "column": _column,
    "auto": _auto,
    "amount": _amount,
}
