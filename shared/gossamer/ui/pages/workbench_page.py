"""The workbench's page, and what its script asks for. The draft lives in the browser."""

from contextlib import suppress
from typing import Literal, TypeVar

from flask import Blueprint, Response, abort, render_template, request, url_for
from msgspec import DecodeError, Struct, json
from msgspec.structs import asdict

from gossamer import model
from gossamer.errors import UsageError
from gossamer.learning.polite_fetcher import web_address
from gossamer.operations import why
from gossamer.sites.loading import host_name
from gossamer.ui.console import this_console, this_datastore
from gossamer.ui.pages.items_and_changes import framed
from gossamer.ui.readable_urls import readable_path, readable_url, segments
from gossamer.ui.snapshot import Snapshot, snapshot
from gossamer.ui.workbench import drafts, files, picking, trials
from gossamer.ui.workbench.drafts import Draft
from gossamer.ui.workbench.open_pages import OpenPage, OpenPages
from gossamer.ui.workbench.picking import Picks

pages = Blueprint("workbench", __name__, url_prefix="/workbench")
T = TypeVar("T")
_FETCH_SECONDS = 240.0  # a site's own timeout comes first
_MOST_SEEN = 6
_open = OpenPages()


class DraftRequest(Struct):
    name: str = ""
    text: str = ""
    page: str | None = None  # an open page's id
    seen: list[str] = []  # those of the tab's earlier pages, oldest first
    tab: str = ""  # a newer question from the same tab replaces an older one


class Opening(DraftRequest):
    url: str = ""
    key: str | None = None
    # "kept" and "styles" show `page` again. If that has been let go, "kept" looks in the archive.
    source: Literal["archive", "either", "web", "kept", "styles"] = "either"


class Picking(DraftRequest, kw_only=True):
    picks: Picks


class Trying(DraftRequest):
    tried: list[str] = []  # the pages of the last trial, which need not be fetched again


class Saving(DraftRequest):
    version: str = ""


@pages.get("/")
def workbench() -> str:
    console, name = this_console(), request.args.get("site", "")
    file = files.read(console.folder, name) if name else files.SiteFile("", "")
    sites = [site.name for site in console.sites(this_datastore())[0].values() if site.editable]
    return render_template("workbench.html", name=name, file=file, sites=sites)


@pages.post("/open")
def open_page() -> Response:
    asked, call = _asked(Opening), this_console().isolation.call
    kept = _open.find(asked.page) if asked.source == "kept" else None
    page = kept or _obtained(asked)
    if page is None:
        return _answer({"page": None})
    if asked.source == "styles":
        shown = call(snapshot, _draft(asked), page.response, True, seconds=_FETCH_SECONDS)
    else:
        shown = page.shown or call(snapshot, _draft(asked), page.response)
    is_same_copy = kept or asked.source == "styles"
    page_id = _open.add(page._replace(shown=shown), asked.page if is_same_copy else None)
    url = page.response.url
    return _answer(
        {
            "page": page_id,
            "frame": url_for(".frame", page=page_id),
            "outline": url_for(".outline", page=page_id) if shown.outline else None,
            "url": url,
            "archived": page.response.fetched_at if page.archived else None,
            "format": shown.format,
            "sheets": shown.sheets,
            "scripted": shown.scripted,
            "starter": picking.starter(url),
            "name": host_name(url).removeprefix("www."),
        }
    )


@pages.get("/frame/<page>")
def frame(page: str) -> Response:
    return framed(_shown(page).markup)


@pages.get("/outline/<page>")
def outline(page: str) -> Response:
    return Response(_shown(page).outline, mimetype="application/json")


@pages.post("/try")
def try_draft() -> Response:
    asked, call = _asked(DraftRequest), this_console().isolation.call
    response = _open.get(asked.page).response if asked.page else None
    tried = call(drafts.try_draft, _draft(asked), response, _seen(asked), lane=("try", asked.tab))
    return _answer(asdict(tried) | {"labels": [_in_order(readable_url(url)) for url in tried.links]})


@pages.post("/<any(learn, field, rows, follow, next, kind, render, plain):action>")
def pick(action: str) -> Response:
    asked, call = _asked(Picking), this_console().isolation.call
    lesson = _draft(asked), _open.get(asked.page).response, asked.picks, _seen(asked)
    if action == "learn":
        return _answer(call(picking.learn, *lesson, lane=("learn", asked.tab)))
    return _answer(call(picking.edit, action, *lesson))


@pages.post("/trial")
def trial() -> Response:
    asked, console = _asked(Trying), this_console()
    opened = _open.still_open([asked.page or "", *reversed(asked.seen[-_MOST_SEEN:])])
    kept = _open.still_open(asked.tried)
    is_stored = asked.name in this_datastore().sites()
    tried = console.isolation.call(
        trials.try_elsewhere,
        _draft(asked),
        [page._replace(shown=None) for page in opened.values()],
        [page._replace(shown=None) for page in kept.values()],
        trials.Archive(asked.name, console.data, console.stack) if is_stored else None,
        seconds=_FETCH_SECONDS,
        lane=("trial", asked.tab),
    )
    return _answer({"pages": [_tried_page(each, kept | opened) for each in tried]})


@pages.post("/disk")
def look_at_disk() -> Response:
    asked = _asked(Saving)
    try:
        files.unchanged(files.path_of(this_console().folder, asked.name), asked.version)
    except files.ChangedOnDisk as error:
        return _answer(_conflict(error, asked.text))
    return _answer({})


@pages.post("/save")
def save() -> Response:
    asked, folder = _asked(Saving), this_console().folder
    try:
        saved = files.save(folder, asked.name, asked.text, asked.version)
    except files.ChangedOnDisk as error:
        return _answer(_conflict(error, asked.text), 409)
    return _answer(
        {
            "version": saved.version,
            "path": str(files.path_of(folder, asked.name)),
            "run": url_for("runs.start", name=asked.name, command="crawl"),
        }
    )


def _asked(kind: type[T]) -> T:
    if not request.is_json:
        abort(415)
    try:
        return json.decode(request.get_data(), type=kind)
    except DecodeError as error:
        raise UsageError(f"bad request: {error}") from None


def _answer(value: object, status: int = 200) -> Response:
    return Response(json.encode(value), status, mimetype="application/json")


def _draft(asked: DraftRequest) -> Draft:
    """It needs no name until it is saved."""
    folder = this_console().folder
    with suppress(UsageError):
        return Draft(asked.text, files.path_of(folder, asked.name))
    return Draft(asked.text, folder / "draft.yaml")


def _obtained(asked: Opening) -> OpenPage | None:
    if asked.source == "styles":
        return _open.get(asked.page)
    url, datastore = web_address(asked.url), this_datastore()
    is_stored = asked.source != "web" and asked.name in datastore.sites()
    if is_stored and (copy := why.archived(datastore, asked.name, url, asked.key)):
        return OpenPage(copy, True)
    if asked.source in ("archive", "kept"):
        return None
    call = this_console().isolation.call
    return OpenPage(call(drafts.fetch, _draft(asked), url, seconds=_FETCH_SECONDS), False)


def _shown(page_id: str) -> Snapshot:
    return _open.get(page_id).shown or abort(404)


def _seen(asked: DraftRequest) -> list[model.Response]:
    """The latest copy of each other page."""
    latest = {page.response.url: page.response for page in _open.still_open(asked.seen).values()}
    if this := _open.find(asked.page):
        latest.pop(this.response.url, None)
    return list(latest.values())[-_MOST_SEEN:]


def _tried_page(tried: trials.TriedPage, known: dict[str, OpenPage]) -> dict[str, object]:
    response = tried.page.response
    same = next((page_id for page_id, page in known.items() if page.response == response), None)
    return {
        "page": None if response.failure else same or _open.add(tried.page),
        "url": response.url,
        "label": _in_order(readable_path(response.url)),
        "archived": tried.page.archived,
        "rows": tried.rows,
        "leads_on": tried.leads_on,
        "shortfalls": [shortfall._asdict() for shortfall in tried.shortfalls],
    }


def _conflict(error: files.ChangedOnDisk, text: str) -> dict[str, object]:
    return {
        "error": str(error),
        "disk": error.current._asdict(),
        "diff": files.diff(error.current.text, text),
    }


def _in_order(url: str) -> str:
    """With each right-to-left segment isolated, as <bdi> would do."""
    return "".join(f"\u2068{piece}\u2069" if is_rtl else piece for piece, is_rtl in segments(url))
