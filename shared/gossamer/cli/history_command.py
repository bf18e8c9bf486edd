"""`gossamer history`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from gossamer.cli.options import data_option, json_option, site_argument, stack_option, typed_text
from gossamer.cli.output import show, show_json

_LONG = 60  # characters, past which text is shown as a word diff
_CONTEXT = 40  # characters on each side of a difference
_MOST_SHOWN = 200  # of a value that is not compared


@click.command()
@site_argument
@click.argument("item", type=typed_text)
@data_option
@stack_option
@click.option("--target", type=typed_text, metavar="T", help="Only this target's items.")
@json_option
def history(
    site: str, item: str, data: Path | None, stack: str | None, target: str | None, as_json: bool
) -> None:
    """Show an item's values run by run. ITEM is its key, URL or _id."""
    from gossamer.operations import history as recalling
    from gossamer.operations.datastore import open_datastore
    from gossamer.operations.site_names import site_name

    with open_datastore(data, stack) as datastore:
        rows = recalling.history(datastore, site_name(datastore, site), item, target)
    if as_json:
        show_json(rows)
        return
    by_item: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        by_item.setdefault(row["_id"], []).append(row)
    show("\n\n".join("\n".join(_story(changes)) for changes in by_item.values()))


def _story(changes: list[dict[str, Any]]) -> Iterator[str]:
    from gossamer.operations.history import CAUSES
    from gossamer.store.rows import own_fields

    yield "  ".join(changes[-1][name] for name in ("_target", "_id", "_url"))
    for row in changes:
        notes = "; ".join(filter(None, (row["_reason"], CAUSES.get(row["_cause"]))))
        yield f"run {row['_run']}  {row['_changed_at']}  {row['_change']}" + (f" ({notes})" if notes else "")
        if row["_change"] == "new":
            yield from (f"  {_line(name)}: {_value(value)}" for name, value in own_fields(row).items())
        for name, old in (row["_old"] or {}).items():
            yield f"  {_line(name)}: {_difference(old, row.get(name))}"


def _difference(old: Any, new: Any) -> str:
    from gossamer.operations.word_diff import abridged, word_diff

    was, now = _text(old), _text(new)
    if max(len(was), len(now)) <= _LONG or type(old) is not type(new):
        return f"{_value(old)} -> {_value(new)}"
    spans, shown, space = list(abridged(word_diff(was, now), _CONTEXT, "...")), [], ""
    for number, (kind, text) in enumerate(spans):
        if kind != "same":
            # The space before a word stays outside the marks, and a replacement shares it.
            if not number or spans[number - 1].kind != "removed":
                space = text[: -len(text.lstrip())]
                shown.append(space)
            marked = text.removeprefix(space)
            shown.append(f"[-{marked}-]" if kind == "removed" else f"{{+{marked}+}}")
        else:
            shown.append(text)
    return _line("".join(shown))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _value(value: Any) -> str:
    text = _line(_text(value))
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}... ({len(text):,} characters)"


def _line(text: str) -> str:
    """So that crawled text cannot pass for a line of the history."""
    return text.replace("\n", "\\n")
