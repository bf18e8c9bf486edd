"""Sites at a glance, a run, and the buttons that start and stop one."""

import time
from typing import Any, NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gossamer.errors import UsageError
from gossamer.frontier import verdict
from gossamer.frontier.records import Counts, Report
from gossamer.operations import cost, failures, status, why
from gossamer.operations.status import Live, SiteStatus
from gossamer.store.keys import partition, report_key
from gossamer.ui.console import SiteView, this_console, this_datastore
from gossamer.ui.launcher import Command

pages = Blueprint("runs", __name__)
_TREND = 12  # runs
_HISTORY = 20


class Glance(NamedTuple):
    site: SiteView
    status: SiteStatus
    tended: bool  # false for an open run whose process has gone


def known_site(name: str) -> SiteView:
    sites, trouble = this_console().sites(this_datastore())
    return sites.get(name) or abort(404, trouble or f"There is no site named {name}.")


def glance(site: SiteView, runs: int = 1) -> Glance:
    datastore = this_datastore()
    found = status.status_of(datastore, site.settings, runs)
    return Glance(
        site, found, bool(found.open_run) and this_console().launcher.is_tended(datastore, site.name)
    )


@pages.get("/")
def overview() -> str:
    console, datastore = this_console(), this_datastore()
    sites, trouble = console.sites(datastore)
    glances = [glance(site, _TREND) for site in sites.values()]
    return render_template("sites.html", glances=glances, trouble=trouble, now=time.time())


@pages.get("/sites/<name>/")
@pages.get("/sites/<name>/runs/<int:number>")
def run(name: str, number: int | None = None) -> str:
    datastore, seen = this_datastore(), glance(known_site(name))
    live, last = seen.status.open_run, next(iter(seen.status.runs), None)
    latest = live or last
    shown = (
        latest
        if number is None or (latest and number == latest.run)
        else status.report_of(datastore, name, number)
    )
    if shown is None and number is not None:
        abort(404, f"{name} has no run {number}.")
    details = _details(seen, shown, is_latest=shown is latest) if shown else {}
    return render_template("run.html", seen=seen, run=shown, **details)


@pages.post("/sites/<name>/<any(crawl, retry, reparse):command>")
def start(name: str, command: Command) -> ResponseReturnValue:
    console, site = this_console(), known_site(name)
    if console.stack:
        console.launcher.start(this_datastore(), command, name, name)
    elif site.file is None:
        raise UsageError(f"{name} has no file in {console.folder}, so it cannot be run here")
    else:
        with console.datastore(create=True) as datastore:
            console.launcher.start(datastore, command, name, site.file)
    return redirect(url_for(".run", name=name), 303)


@pages.post("/sites/<name>/stop")
def stop(name: str) -> ResponseReturnValue:
    this_console().launcher.stop(this_datastore(), name, known_site(name).file or name)
    return redirect(url_for(".run", name=name), 303)


def _details(seen: Glance, shown: Live | Report, *, is_latest: bool) -> dict[str, Any]:
    datastore, name, settings = this_datastore(), seen.site.name, seen.site.settings
    # A page of history starts a little after the run that is shown, so that newer ones can be reached.
    newest = report_key(name, shown.run + _HISTORY // 2)[1]
    history = [
        r.value
        for r in datastore.frontier.reports.first(partition("report", name), 2 * _HISTORY, after=newest)
    ]
    earlier = [report for report in history if report.run < shown.run and report.filled][:_TREND]
    is_live = isinstance(shown, Live)
    ended = time.time() if isinstance(shown, Live) else shown.closed
    moments: list[tuple[float, Counts]] = [
        (shown.opened, {}),
        *(
            moment
            for moment in status.timeline(datastore, name, shown.run)
            if shown.opened < moment[0] < ended
        ),
        (ended, shown.outcomes),
    ]
    return {
        "is_live": is_live,
        "is_latest": is_latest,
        "seconds": max(0.0, ended - shown.opened),
        "moments": moments,
        "history": history[:_HISTORY],
        "earlier": earlier,
        "filled": verdict.fill_rates(shown.counts, settings) if isinstance(shown, Live) else shown.filled,
        "cost": None if isinstance(shown, Live) else cost.cost_of(shown),
        "failures": failures.failure_groups(datastore, name) if is_latest else [],
        "slowed": status.slowed_hosts(datastore, name) if is_live else [],
        "last_words": this_console().launcher.last_words(name) if is_live and not seen.tended else None,
        "answer": _answer(name, request.args.get("why", "").strip()),
    }


def _answer(name: str, url: str) -> why.Explanation | None:
    try:
        return why.why(this_datastore(), name, url) if url else None
    except UsageError as error:
        return why.Explanation(url, "not_a_url", str(error))
