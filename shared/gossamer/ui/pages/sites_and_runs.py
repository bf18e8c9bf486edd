"""Sites at a glance, a run, and the buttons that start and stop one."""

import time
from typing import Any, NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gossamer.errors import UsageError
from gossamer.frontier import health, outbox, verdict
from gossamer.frontier.records import Counts, Report
from gossamer.operations import cost, failures, status, why
from gossamer.operations.pause import switch
from gossamer.operations.status import Live, SiteStatus
from gossamer.store.keys import partition, report_key
from gossamer.ui.console import SiteView, this_console, this_datastore
from gossamer.ui.launcher import Command

pages = Blueprint("runs", __name__)
_TREND = 12  # runs
_HISTORY = 20
RUNS_OFFERED = 30  # in a menu


class Glance(NamedTuple):
    site: SiteView
    status: SiteStatus
    tended: bool  # false for an open run whose process has gone
    is_broken: bool  # pages are held, or its figures have fallen

    @property
    def last_closed(self) -> int:
        return self.status.runs[0].run if self.status.runs else 0

    @property
    def needs_repair(self) -> bool:
        """A site that is not broken may still have a repair on offer, or one that its file lacks."""
        return bool(self.status.runs and (self.is_broken or self.status.runs[0].repairs))

    @property
    def is_runnable(self) -> bool:
        if this_console().stack:
            return self.site.stored and self.status.held_back != "removed"
        return bool(self.site.file and not self.site.problem)


def known_site(name: str) -> SiteView:
    sites, trouble = this_console().sites(this_datastore())
    return sites.get(name) or abort(404, trouble or f"There is no site named {name}.")


def glance(site: SiteView, runs: int = 1) -> Glance:
    datastore = this_datastore()
    found = status.status_of(datastore, site.settings, runs)
    tended = bool(found.open_run) and this_console().launcher.is_tended(datastore, site.name)
    last = datastore.frontier.run(site.name)
    return Glance(site, found, tended, health.is_troubled(last.broken, last.health.faults))


@pages.get("/")
def overview() -> str:
    console, datastore = this_console(), this_datastore()
    sites, trouble = console.sites(datastore)
    glances = [glance(site, _TREND) for site in sites.values()]
    all_paused = datastore.frontier.controls().all_paused
    return render_template(
        "sites.html", glances=glances, trouble=trouble, all_paused=all_paused, now=time.time()
    )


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
    receivers = status.receiver_states(datastore, name)
    # A stack's settings list none, and a receiver has no state until a run has ended.
    unserved = [] if receivers else list(outbox.labels(seen.site.settings.notify).values())
    return render_template(
        "run.html", seen=seen, run=shown, receivers=receivers, unserved=unserved, **details
    )


@pages.get("/sites/<name>/heading")
def heading(name: str) -> str:
    """All that a page which is costly to read asks for, until the run has moved on."""
    return render_template("site.html", seen=glance(known_site(name)))


@pages.post("/sites/<name>/<any(crawl, retry, reparse):command>")
def start(name: str, command: Command) -> ResponseReturnValue:
    return launch(known_site(name), command)


@pages.post("/sites/<name>/runs/<int(min=1):number>/stop")
def stop(name: str, number: int) -> ResponseReturnValue:
    this_console().launcher.stop(this_datastore(), name, _named(known_site(name)), number)
    return _back(name)


@pages.post("/pause")
@pages.post("/sites/<name>/pause")
def pause(name: str | None = None) -> ResponseReturnValue:
    with this_console().datastore(create=True) as datastore:
        switch(datastore, _named(known_site(name)) if name else None, paused=True)
    return _back(name)


@pages.post("/resume")
@pages.post("/sites/<name>/resume")
def resume(name: str | None = None) -> ResponseReturnValue:
    """A stack goes on with an open run by itself. In a folder, that takes a crawl."""
    console, datastore = this_console(), this_datastore()
    sites = [known_site(name)] if name else console.sites(datastore)[0].values()
    glances = [] if console.stack else [glance(site) for site in sites]
    waiting = [seen for seen in glances if seen.status.open_run and seen.status.held_back == "paused"]
    for seen in waiting:
        console.launcher.await_pause(seen.site.name)
    switch(datastore, _named(known_site(name)) if name else None, paused=False)
    for seen in waiting:
        if seen.is_runnable and datastore.frontier.run(seen.site.name).is_open:
            launch(seen.site, "crawl")
    return _back(name)


@pages.post("/sites/<name>/notify")
def notify(name: str) -> ResponseReturnValue:
    this_console().launcher.notify(this_datastore(), name, _named(known_site(name)))
    return _back(name)


def launch(site: SiteView, command: Command, *options: str) -> ResponseReturnValue:
    """Start a run, and go to its page."""
    console = this_console()
    if site.file is None and not console.stack:
        raise UsageError(f"{site.name} has no file in {console.folder}, so it cannot be run here")
    with console.datastore(create=True) as datastore:
        console.launcher.start(datastore, site.name, _named(site), command, *options)
    return redirect(url_for("runs.run", name=site.name), 303)


def _named(site: SiteView) -> str:
    """As a command's SITE."""
    return site.name if this_console().stack else str(site.file or site.settings.url or site.name)


def _back(name: str | None) -> ResponseReturnValue:
    """To the page whose button was pressed."""
    if request.referrer and request.referrer.startswith(request.url_root):
        return redirect(request.referrer, 303)
    return redirect(url_for(".run", name=name) if name else url_for(".overview"), 303)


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
        "healthy": status.last_healthy(datastore, name, shown.run),
        "filled": verdict.fill_rates(shown.counts, settings) if isinstance(shown, Live) else shown.filled,
        "cost": None if isinstance(shown, Live) else cost.cost_of(shown),
        "failures": failures.failure_groups(datastore, name, None if is_latest else shown.run),
        "slowed": status.slowed_hosts(datastore, name) if is_live else [],
        "last_words": this_console().launcher.last_words(name) if is_live and not seen.tended else None,
        "answer": _answer(name, request.args.get("why", "").strip()),
    }


def _answer(name: str, url: str) -> why.Explanation | None:
    try:
        return why.why(this_datastore(), name, url) if url else None
    except UsageError as error:
        return why.Explanation(url, "not_a_url", str(error))
