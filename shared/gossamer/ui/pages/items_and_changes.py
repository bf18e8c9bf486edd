"""Items, changes, archived pages and downloads."""

from collections import Counter
from itertools import groupby
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, render_template, request
from werkzeug.datastructures import MultiDict

from gossamer.errors import GossamerError
from gossamer.frontier.records import Report
from gossamer.operations import archived_pages, export, history, status, why
from gossamer.operations.archived_pages import OutOfTimeError, RunCopy
from gossamer.store.keys import item_partition
from gossamer.store.rows import ExportRow, item_id, item_row, own_fields
from gossamer.ui import charts, row_search, snapshot, wording
from gossamer.ui.console import SiteView, this_console, this_datastore
from gossamer.ui.differences import word_changes
from gossamer.ui.downloads import as_download
from gossamer.ui.item_names import name_field
from gossamer.ui.pages.sites_and_runs import RUNS_OFFERED, Glance, glance, known_site
from gossamer.ui.row_search import Cursor, Found
from gossamer.ui.search_query import Query
from gossamer.ui.workbench.drafts import Draft

pages = Blueprint("data", __name__, url_prefix="/sites/<name>")
_FIRST_LOOK_SECONDS = 0.35
_FURTHER_SECONDS = 5.0  # when the user asks for a search to go on
_ARCHIVE_SECONDS = 20.0  # to search an earlier run's files for a page
_BESIDE_SECONDS = 2.0  # the same, for the page beside a gone item
_KINDS = ("new", "changed", "gone")
_HELPERS = {
    "causes": history.CAUSES,
    "own_fields": own_fields,
    "page_size": row_search.PAGE,
    "word_changes": word_changes,
}


class Table(NamedTuple):
    """Neighbouring items of one target."""

    target: str
    rows: list[Found]
    name: str | None  # the field that names them
    columns: list[str]


@pages.get("/items")
def items(name: str) -> str:
    datastore, seen = this_datastore(), glance(known_site(name))
    target = request.args.get("target") or None
    found = row_search.items(datastore, name, target, *_search(), gone_too="gone" in request.args)
    by_target = groupby(found.rows, key=lambda listed: listed.row.target)
    tables = [_table(seen.site, target, list(rows)) for target, rows in by_target]
    return _render("items.html", seen, found=found, tables=tables, **_listing(name))


@pages.get("/item")
def item(name: str) -> str:
    """By its sort key, or by the `_id` that its changes have."""
    datastore, seen = this_datastore(), glance(known_site(name))
    key = (item_partition(name), request.args.get("key") or "-")
    record = datastore.item_store(name).records.value(key)
    story = history.changes_of(datastore, name, item_id(key) if record else request.args.get("id", ""))
    if not record and not story:
        abort(404, f"{name} has no such item.")
    record = record or history.stored_item(datastore, name, story[-1])
    row: ExportRow = item_row(key, record) | {"_reason": record.gone} if record else story[-1]
    if row["_reason"] and story:
        copy_asked = {"run": story[-1]["_run"] - 1, "at": story[-1]["_fetched_at"]}
    else:
        copy_asked = {"key": record.sources[0].page if record else None}
    before = request.args.get("before", type=int)
    earlier = [change for change in reversed(story) if before is None or change["_run"] < before]
    return _render(
        "item.html",
        seen,
        row=row,
        record=record,
        story=story,
        entries=earlier[: row_search.PAGE],
        has_older=len(earlier) > row_search.PAGE,
        number_charts=charts.number_charts(story, seen.last_closed),
        copy_asked=copy_asked,
        **_looked_for(seen.site, MultiDict({"url": row["_url"], **copy_asked}), _BESIDE_SECONDS),
    )


@pages.get("/changes")
def changes(name: str) -> str:
    datastore, seen = this_datastore(), glance(known_site(name), RUNS_OFFERED)
    number, target = request.args.get("run", type=int), request.args.get("target") or None
    report = None if number is None else _closed_run(name, number)
    kind = kind if (kind := request.args.get("kind")) in _KINDS else None
    found = row_search.changes(datastore, name, number, *_search(), kind=kind, target=target)
    return _render("changes.html", seen, report=report, kind=kind, found=found, **_listing(name))


@pages.get("/page")
def page(name: str) -> str:
    seen, run = glance(known_site(name)), request.args.get("run", type=int)
    return _render("page.html", seen, run=run, **_looked_for(seen.site, request.args, _ARCHIVE_SECONDS))


@pages.get("/snapshot")
def archived(name: str) -> Response:
    console, site = this_console(), known_site(name)
    try:
        if (copy := _copy(site, request.args, _ARCHIVE_SECONDS)) is None:
            raise GossamerError("The archive has no copy of this page.")
        draft = (
            Draft.of(site.file) if site.file and site.editable else Draft("", console.folder / "site.yaml")
        )
        return framed(console.isolation.call(snapshot.snapshot, draft, copy.response).markup)
    except GossamerError as error:
        return framed(str(error), "text/plain")


@pages.get("/download/<any(items, changes):what>.<format>")
def download(name: str, what: str, format: str) -> Response:
    datastore, target = this_datastore(), request.args.get("target") or None
    known_site(name)
    if what == "items":
        rows = export.items(datastore, name, target, gone_too="gone" in request.args)
        label, layout = target, export.layout(datastore, name, target, gone_too="gone" in request.args)
    else:
        label, layout = "changes", export.layout(datastore, name, target, of_changes=True)
        if (number := request.args.get("run", type=int)) is None:
            rows = export.changes(datastore, name, target, since=0)
        else:
            rows = datastore.item_store(name).changes(number, _closed_run(name, number).log_parts, target)
            label = f"changes-{number}"
    query, kind = Query(request.args.get("q", "")), request.args.get("kind")
    chosen = (row for row in rows if kind in (None, row.get("_change")) and row_search.match(query, row))
    return as_download(chosen, format, layout, name, label)


def framed(content: str, media_type: str = "text/html") -> Response:
    return Response(content, mimetype=media_type, headers={"Content-Security-Policy": snapshot.POLICY})


def _render(template: str, seen: Glance, **context: Any) -> str:
    def name_of(row: ExportRow) -> str | None:
        return name_field(own_fields(row), row["_target"], seen.site.settings.keys.get(row["_target"], ()))

    return render_template(template, seen=seen, name_of=name_of, **_HELPERS, **context)


def _table(site: SiteView, target: str, rows: list[Found]) -> Table:
    key = site.settings.keys.get(target, ())
    names = Counter(name_field(listed.row.fields, target, key) for listed in rows)
    name = next((field for field, _ in names.most_common() if field), None)
    fields = dict.fromkeys(field for listed in rows for field in listed.row.fields)
    return Table(target, rows, name, sorted(fields, key=lambda field: field != name))


def _closed_run(name: str, number: int) -> Report:
    return status.report_of(this_datastore(), name, number) or abort(
        404, f"{name} has no closed run {number}."
    )


def _looked_for(site: SiteView, asked: MultiDict[str, Any], seconds: float) -> dict[str, Any]:
    try:
        return {"found": _copy(site, asked, seconds), "trouble": None}
    except OutOfTimeError as error:
        return {"found": None, "trouble": str(error)}


def _copy(site: SiteView, asked: MultiDict[str, Any], seconds: float) -> RunCopy | None:
    """The latest, unless a `run` is asked for. `at` is then a change's `_fetched_at`."""
    datastore = this_datastore()
    url, run, at = asked.get("url"), asked.get("run", type=int), asked.get("at", type=wording.moment)
    if not (site.stored and url):
        return None
    if run is not None:
        return archived_pages.copy_in_run(datastore, site.name, url, run, at, seconds)
    latest = why.archived(datastore, site.name, url, asked.get("key"), earlier="earlier" in asked)
    return RunCopy(latest) if latest else None


def _search() -> tuple[str, Cursor, float]:
    asked = request.args
    cursor = Cursor(asked.get("after", ""), asked.get("read", 0, type=int), asked.get("exact_after", ""))
    return asked.get("q", ""), cursor, _FURTHER_SECONDS if "further" in asked else _FIRST_LOOK_SECONDS


def _listing(name: str) -> dict[str, Any]:
    filters = {
        key: request.args[key] for key in ("target", "q", "gone", "run", "kind") if request.args.get(key)
    }
    targets = this_datastore().item_store(name).targets()
    return {"filters": filters, "targets": targets, "cursor": _search()[1]}
