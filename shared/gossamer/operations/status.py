"""How sites and their runs are doing."""

from typing import Literal

from msgspec import Struct

from gossamer.durations import format_duration
from gossamer.frontier import counts, monthly_limit, outbox_leases, pacing, receipts, schedules
from gossamer.frontier.records import Controls, Counts, Report, Run
from gossamer.operations.cost import Cost, cost_of
from gossamer.operations.datastore import Datastore
from gossamer.operations.failures import FailureGroup, failure_groups
from gossamer.settings import Settings
from gossamer.store.keys import HOSTS, partition, progress_key, report_key

HeldBack = Literal["paused", "removed", "over the limit"]


class Live(Struct):
    """An open run."""

    site: str
    run: int
    mode: str
    phase: str
    opened: float
    requests: int
    waiting: int  # roughly
    found: int  # items
    outcomes: Counts
    counts: Counts
    stopping: bool = False


class SlowedHost(Struct):
    host: str
    gap: float  # seconds between requests now
    paused_for: float


class ReceiverState(Struct):
    """How far a receiver, or the plugins' `run_end`, has got."""

    receiver: str
    owed_from: int | None  # the first run that it has not been given
    error: str | None
    failing_since: float | None
    next_try: float | None  # None while one is under way, or if none is due


class SiteStatus(Struct):
    site: str
    schedule: str | None
    next_run: float | None
    items: int
    open_run: Live | None
    runs: list[Report]  # newest first
    costs: list[Cost] = []  # of each of those runs
    failures: list[FailureGroup] = []
    receivers: list[ReceiverState] = []  # those that have failed or are behind
    held_back: HeldBack | None = None
    limit: str | None = None  # what to know of the stack's monthly limit, once that is reached


def overview(datastore: Datastore, runs: int = 1) -> list[SiteStatus]:
    return [status_of(datastore, settings, runs) for settings in datastore.sites().values()]


def site_status(datastore: Datastore, site: str, runs: int = 10) -> SiteStatus:
    status = status_of(datastore, datastore.settings(site), runs)
    status.failures = failure_groups(datastore, site)
    return status


def live(datastore: Datastore, site: str, run: Run) -> Live:
    figures = receipts.total(datastore.frontier, site, run.number).counts
    outcomes = counts.members(figures, counts.OUTCOME)
    waiting = counts.waiting(figures)
    found = sum(counts.members(figures, counts.ITEMS).values())
    requests = figures.get(counts.REQUESTS, 0)
    return Live(
        site,
        run.number,
        run.order.mode,
        run.phase,
        run.opened,
        requests,
        waiting,
        found,
        outcomes,
        figures,
        run.stopped,
    )


def report_of(datastore: Datastore, site: str, run: int) -> Report | None:
    return datastore.frontier.reports.value(report_key(site, run))


def timeline(datastore: Datastore, site: str, run: int) -> list[tuple[float, Counts]]:
    """The outcomes so far at some moments of a run. It is kept for the last 100 runs."""
    progress = datastore.frontier.progress.value(progress_key(site, run))
    return list(progress.timeline) if progress else []


def last_healthy(datastore: Datastore, site: str, before: int) -> Report | None:
    """The last run before that one which walked the site, read items, and found nothing broken."""
    run = datastore.frontier.run(site)
    newest = min(before - 1, max(run.healthy, run.baseline))
    reports = datastore.frontier.reports.scan(
        partition("report", site), after=report_key(site, newest + 1)[1]
    )
    for _, report, _ in reports:
        is_sound = report.verdict != "bad" or report.complete  # then only its delivery failed
        if is_sound and report.mode in ("full", "reparse") and report.filled:
            return report
    return None


def receiver_states(datastore: Datastore, site: str) -> list[ReceiverState]:
    recipients, through = outbox_leases.current(datastore.frontier, site)
    now = datastore.frontier.runtime.now()
    return [
        ReceiverState(
            each.label,
            each.place.run + 1 if each.place.run < through else None,
            each.error,
            each.failing_since or None,
            max(now, each.not_before) if each.place.run < through and not each.sender else None,
        )
        for each in recipients.values()
    ]


def receiver_troubles(datastore: Datastore, site: str) -> list[ReceiverState]:
    return [each for each in receiver_states(datastore, site) if each.owed_from or each.error]


def slowed_hosts(datastore: Datastore, site: str) -> list[SlowedHost]:
    now = datastore.frontier.runtime.now()
    return [
        SlowedHost(key[1], pacing.gap(host.pace, host.pace.delay), max(0.0, host.pace.not_before - now))
        for key, host, _ in datastore.frontier.hosts.scan(HOSTS)
        if site in host.sites and (host.pace.slowdown > 1 or host.pace.not_before > now)
    ]


def status_of(datastore: Datastore, settings: Settings, runs: int) -> SiteStatus:
    frontier, site = datastore.frontier, settings.name
    run, controls, now = frontier.run(site), frontier.controls(), frontier.runtime.now()
    limit = monthly_limit.refusal(controls, now)
    held_back = _held_back(controls, site, limit)
    reports = [report for _, report, _ in frontier.reports.first(partition("report", site), runs)]
    return SiteStatus(
        site,
        _describe(settings),
        None if held_back else schedules.next_start(settings, run, now),
        run.items,
        live(datastore, site, run) if run.is_open else None,
        reports,
        [cost_of(report) for report in reports],
        receivers=receiver_troubles(datastore, site),
        held_back=held_back,
        limit=limit,
    )


def _held_back(controls: Controls, site: str, limit: str | None) -> HeldBack | None:
    if site in controls.removed:
        return "removed"
    if controls.is_paused(site):
        return "paused"
    return "over the limit" if limit else None


def _describe(settings: Settings) -> str | None:
    if settings.schedules and not settings.enabled:
        return "disabled"
    described = (
        f"every {format_duration(s.every)}" if s.every else f"{s.cron} {s.timezone}"
        for s in settings.schedules
    )
    return ", ".join(dict.fromkeys(described)) or None
