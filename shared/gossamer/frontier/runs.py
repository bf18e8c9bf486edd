"""A run opens, moves from level to level, and ends when nothing is left."""

from typing import Any

from msgspec.structs import replace

from gossamer.frontier import carrying, chunks, counts, deferred, host_leases, jobs, receipts, schedules
from gossamer.frontier.budget import halted_by
from gossamer.frontier.records import Run, RunOptions
from gossamer.frontier.tables import Frontier
from gossamer.frontier.tasks import Finish, Plan, Start, Task, Wake
from gossamer.frontier.tuning import CLOCK_SKEW
from gossamer.settings import FINISHED, Settings
from gossamer.store.keys import run_key
from gossamer.store.typed_table import Stored


def open_run(
    frontier: Frontier,
    settings: Settings,
    stored: Stored[Run] | None,
    last: Run,
    order: RunOptions,
    start: float,
) -> None:
    """Open the run after `last`, unless the site's record is no longer `stored`."""
    if last.start > frontier.runtime.now() + CLOCK_SKEW:  # its plan would find no page due until then
        last = replace(last, plans_for="", start=0.0)
    run = replace(
        last,
        number=last.number + 1,
        phase="crawling",
        order=order,
        start=start,
        opened=frontier.runtime.now(),
        level=0,
        reserved=0,
        stopped=False,
        stopped_by="",
        paused_for=0.0,
        followed_up=False,
        edited=last.fingerprint not in ("", settings.fingerprint),
        fingerprint=settings.fingerprint,
        probed=(),
        last_full=last.number + 1 if order.mode == "full" else last.last_full,
        next_start=_next_start(settings, last, start),
        plan_deaths=0,
        **carrying.opening(last, order, settings),
    )
    _move(frontier, settings.name, stored, run, Start(order.triggers))


def _next_start(settings: Settings, last: Run, start: float) -> float:
    """By the schedule. Where runs are started by other means, the last gap is the best guess."""
    scheduled = schedules.next_start(settings, last, start)
    if scheduled is not None and scheduled > start:
        return scheduled
    return start + (start - last.start if last.start else 0.0)


def stop(frontier: Frontier, site: str, by: str = "", number: int | None = None) -> Run | None:
    """End the open run. If `by` names no cause, work kept for later waits until another run opens.

    With a `number`, nothing happens unless that run is the open one.
    """

    def stopped(run: Run | None) -> Run | None:
        if not run or (run.stopped and by in ("", run.stopped_by)):
            return None
        if number is not None and not (run.is_open and run.number == number):
            return None
        return replace(run, stopped=True, stopped_by=by)

    stored = frontier.runs.update(run_key(site), stopped)
    return stored.value if stored else None


def advance(frontier: Frontier, site: str, *, nudge: bool = False) -> None:
    """If all work in hand is done, move the run to its next level or to its end.

    Each move is made on the revision read first; any batch begun since has changed it.
    `nudge` also wakes the first waiting host, which a job that was given up may not have done.
    """
    settings = frontier.sites.get(site)
    stored = frontier.runs.get(run_key(site))
    if not settings or not stored or stored.value.phase != "crawling":
        return
    # Jobs come before chunks, because a job writes its chunks before it vanishes.
    if jobs.any_exist(frontier, site):
        return
    run = stored.value
    place = chunks.next_place(frontier, site)
    cut = halted_by(run, settings, frontier.runtime.now())
    if place and not cut:
        level, host = place
        if run.reserved >= settings.page_limit:
            host = chunks.archive_host(site)
            if not chunks.best(frontier, site, level, host):
                _recount(frontier, settings, stored, level)
                return
        if level != run.level:
            _move(frontier, site, stored, replace(run, level=level), Wake())
        elif nudge and not run.paused:
            host_leases.wake(frontier, site, [host])
    elif not cut and _owes_follow_up(frontier, settings, run):
        _move(frontier, site, stored, replace(run, followed_up=True), Start((FINISHED,)))
    elif not cut and run.plan == "open":
        _move(frontier, site, stored, run, Plan())
    else:
        is_midway = run.stopped or (run.is_planned and run.plan != "done")
        unfinished = cut and (place or is_midway or _owes_follow_up(frontier, settings, run))
        _move(frontier, site, stored, replace(run, phase="finishing"), Finish(cut if unfinished else None))


def reopen(work: jobs.ClaimedJob, task: Task, **changes: Any) -> None:
    """Take a finishing run back to crawling, for more work that must come before it is judged."""
    frontier = work.frontier
    while (stored := frontier.runs.get(run_key(work.site))) and stored.value.lead_job == work.id:
        run = replace(stored.value, phase="crawling", reopened=frontier.runtime.now(), **changes)
        _move(frontier, work.site, stored, run, task)


def _recount(frontier: Frontier, settings: Settings, stored: Stored[Run], level: int) -> None:
    """The pages are all reserved. Go on if some reservations were never used."""
    run = stored.value
    spent = receipts.total(frontier, settings.name, run.number).counts.get(counts.REQUESTS, 0)
    if spent < settings.page_limit:
        _move(frontier, settings.name, stored, replace(run, level=level, reserved=spent), Wake())
    else:
        _move(frontier, settings.name, stored, replace(run, phase="finishing"), Finish("max_pages"))


def _owes_follow_up(frontier: Frontier, settings: Settings, run: Run) -> bool:
    """Whether work waits for the queue to empty: a spider's `on_finished`, or requests behind a login."""
    if run.followed_up or run.order.mode == "reparse":
        return False
    if settings.logs_in:  # its failed and due requests have waited for the login
        return run.order.mode == "retry" or deferred.any_due(frontier, settings.name)
    return settings.calls_finished and not deferred.any_waiting(frontier, settings.name)


def _move(frontier: Frontier, site: str, stored: Stored[Run] | None, run: Run, task: Task) -> None:
    """The job is written first, or the run could end before it exists. A loser's job does nothing."""
    job = frontier.runtime.new_id()
    jobs.post(frontier, site, job, run.number, task)
    frontier.runs.swap(run_key(site), stored, replace(run, lead_job=job))
    jobs.send(frontier, site, [(job, 0.0)])
