"""Every page that failed in a run, or that is failing now."""

from collections.abc import Iterator
from itertools import islice

from flask import Blueprint, Response, render_template, request

from gossamer.frontier.failure_log import FailedPage
from gossamer.operations import failures
from gossamer.ui.console import this_datastore
from gossamer.ui.downloads import as_download
from gossamer.ui.pages.sites_and_runs import RUNS_OFFERED, glance, known_site
from gossamer.ui.row_search import PAGE

pages = Blueprint("failures", __name__, url_prefix="/sites/<name>")
_MOST_SKIPPED = 10**9


@pages.get("/failures")
def listing(name: str) -> str:
    seen = glance(known_site(name), RUNS_OFFERED)
    start = min(max(0, request.args.get("start", 0, type=int)), _MOST_SKIPPED)
    rows = list(islice(_asked_for(name), start, start + PAGE + 1))
    number = request.args.get("run", type=int)
    return render_template(
        "failures.html",
        seen=seen,
        number=number,
        cause=request.args.get("cause") or None,
        groups=failures.failure_groups(this_datastore(), name, number),
        rows=rows[:PAGE],
        start=start,
        has_more=len(rows) > PAGE,
        page_size=PAGE,
    )


@pages.get("/download/failures.<format>")
def download(name: str, format: str) -> Response:
    known_site(name)
    number = request.args.get("run", type=int)
    label = "failures" if number is None else f"failures-{number}"
    return as_download(failures.as_rows(_asked_for(name)), format, failures.LAYOUT, name, label)


def _asked_for(name: str) -> Iterator[FailedPage]:
    asked = request.args
    return failures.failed_pages(this_datastore(), name, asked.get("run", type=int), asked.get("cause"))
