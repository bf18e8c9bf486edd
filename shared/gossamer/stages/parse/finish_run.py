"""The job that closes a run: judge it, publish what holds up, mark items gone, log, and deliver.

Each step can be repeated, and a long one hands itself on.
"""

from collections.abc import Callable

from msgspec.structs import replace

from gossamer.errors import GossamerError
from gossamer.frontier import (
    carrying,
    chunks,
    counts,
    failure_log,
    guards,
    health,
    monthly_limit,
    outbox,
    outbox_leases,
    receipts,
    verdict,
)
from gossamer.frontier.item_history import ChangeLog
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.records import Counts, Fault, Report, Run
from gossamer.frontier.tasks import Finish
from gossamer.stages.context import Context
from gossamer.stages.notify import run_end
from gossamer.stages.parse import gone_items, judging
from gossamer.stages.parse.change_log import log_some
from gossamer.stages.parse.changed_files import ChangedFiles
from gossamer.stages.parse.holds import hold_or_believe
from gossamer.stages.parse.item_changes import publish_staged
from gossamer.stages.parse.staging import Staging
from gossamer.store.history_index import PARTS_PER_VOLUME
from gossamer.store.keys import partition, progress_key, report_key, run_key, work_blob

_FAILURES_PER_STEP = 500
_BLOBS_PER_STEP = 1_000
_RUNS_WITH_DETAIL = 100
_INDEX_TRIES = 2

# A step does a bounded piece of work from the task's cursor. It returns the task with the next cursor,
# which is None when the step is done.
Progress = tuple[Finish, str | None]
Step = Callable[[Context, ClaimedJob, Finish, Report], Progress]


def finish(context: Context, work: ClaimedJob, task: Finish) -> None:
    if not task.report:
        judged = judging.judge(context, work, task)
        if not judged or not work.checkpoint(task := replace(judged, step=_ORDER[0])):
            return
    while task.report and task.step != _CLOSE:
        done, cursor = _STEPS[task.step](context, work, task, task.report)
        did_nothing = done is task and cursor is None and not task.cursor
        step = task.step if cursor is not None else _ORDER[_ORDER.index(task.step) + 1]
        task = replace(_counted(done, context.usage.take(work.site)), step=step, cursor=cursor or "")
        if not did_nothing and not work.checkpoint(task):
            return
    assert task.report
    _close(context, work, task, task.report)


def _counted(task: Finish, figures: Counts) -> Finish:
    assert task.report
    return replace(task, report=replace(task.report, counts=counts.summed([task.report.counts, figures])))


def _unretried(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    if not task.cut or not report.counts.get(counts.RETRIES):
        return task, None
    found, following = judging.record_unretried(work, task.cursor)
    return _counted(task, {counts.UNRETRIED: found}), following


def _hold(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    if work.run.began_empty:
        return task, None
    staged, following = Staging(context, work.site, work.run).some(task.cursor)
    hold_or_believe(context.item_store(work.site), work, staged, task.broken)
    return task, following


def _publish(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    if work.run.began_empty:
        return task, None
    staged, following = Staging(context, work.site, work.run).some(task.cursor)
    publish_staged(context.item_store(work.site), work, staged)
    return task, following


def _sweep(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    if report.complete:
        is_needed = gone_items.may_have_lost(work, report.counts, gone_items.baseline_of(work))
    else:
        is_needed = report.mode == "full" and work.run.missing > 0
    if not is_needed:
        return task, None
    figures, following = gone_items.sweep_some(context.item_store(work.site), work, report, task.cursor)
    return _counted(task, figures), following


def _publish_files(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    if work.run.began_empty:
        return task, None
    return task, ChangedFiles(context, work.site).publish_some(report.run, task.cursor)


def _log(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    report, following = log_some(context.item_store(work.site), work.run, report, task.cursor)
    return replace(task, report=report), following


def _tidy(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    frontier, site, item_store = work.frontier, work.site, context.item_store(work.site)
    more = (
        Staging(context, site, work.run).purge()
        or ChangedFiles(context, site).purge()
        or item_store.journal.purge(item_store.journal_partition)
        or receipts.fold(frontier, site, report.run)
    )
    if not more and not work.settings.policy.keeps_queue_between_runs:
        more = frontier.chunks.purge(partition("chunk", site))
    if more:
        return task, ""
    # A job that died just after deleting itself left its blob, which may hold credentials.
    if strays := frontier.blobs.list(work_blob(site), _BLOBS_PER_STEP):
        frontier.blobs.delete(strays)
        return task, ""
    if report.run > _RUNS_WITH_DETAIL and report.run - _RUNS_WITH_DETAIL != work.run.base:  # `why` reads that
        frontier.progress.delete([progress_key(site, report.run - _RUNS_WITH_DETAIL)])
    return task, None


def _forget_failures(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    """Those that a complete crawl did not meet again are of pages that it no longer reaches.

    `--accept` also ends the holds of pages that it did not get to.
    """
    is_swept, accepts = _is_swept(work, report) and report.mode == "full", work.run.order.accept
    if not is_swept and not accepts:
        return task, None
    rows = work.frontier.failures.first(partition("failed", work.site), _FAILURES_PER_STEP, after=task.cursor)
    work.frontier.failures.delete(
        [key for key, failed, _ in rows if failed.run < report.run and (is_swept or failed.hold)]
    )
    return task, rows[-1].key[1] if len(rows) == _FAILURES_PER_STEP else None


def _assess(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    """Give the report the state of the site: what this run found wrong, and what is still wrong besides."""
    run, settings = work.run, work.settings
    matters = task.broken or run.broken or (report.mode != "full" and run.health.faults)
    failures = work.frontier.failures.scan(partition("failed", work.site)) if matters else ()
    outstanding = health.Outstanding((failure for _, failure, _ in failures), run)
    own = [*task.faults, *verdict.unretried(report)]
    state = health.after(run, report, own, outstanding.failed, settings, task.cut)
    faults = (*own, *health.held_faults(outstanding, work.site), *health.standing_faults(state, own))
    report = replace(verdict.with_verdict(report, faults), held=outstanding.held)
    return replace(task, report=report, faults=faults, broken=outstanding.broken, health=state), None


def _log_failures(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    if not failure_log.may_have_any(report):
        return task, None
    return task, failure_log.log_some(work.frontier, work.site, report.run, task.cursor)


def _deliver(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    index = int(task.cursor or 0)
    if index >= len(work.settings.deliver):
        return task, None
    from gossamer.stages.parse.delivery import deliver_next

    delivery = work.settings.deliver[index]
    given = deliver_next(context, work, report, delivery, task.delivered)
    task = replace(task, delivered=task.delivered | {given.name: given.run})
    if given.error:
        failed = f"the {delivery.format} delivery of {delivery.what} to {delivery.to} failed"
        reason = f"{failed}: {given.error}; once that is mended, the next run makes it up"
        task = replace(task, faults=(*task.faults, Fault("delivery", reason)))
        report = verdict.with_verdict(report, task.faults)
    report = replace(report, delivered=(*report.delivered, *given.places))
    is_done = given.error or given.run == report.run
    return replace(task, report=report), str(index + 1 if is_done else index)


def _index(context: Context, work: ClaimedJob, task: Finish, report: Report) -> Progress:
    """Index the change log whenever it fills another volume, or if it is of unknown length."""
    logged = 0 if report.run == 1 else work.run.log_parts
    if logged is not None and logged % PARTS_PER_VOLUME + report.log_parts < PARTS_PER_VOLUME:
        return task, None
    if work.job.tries > _INDEX_TRIES:  # the index is only a shortcut, and must not hold a run open
        return task, None
    log = ChangeLog(work.frontier, context.item_store(work.site), report)
    try:
        is_done = not log.index_more()
    except GossamerError:  # someone deleted a part, which `history` will say
        is_done = True
    return replace(task, log_parts=len(log.parts)), None if is_done else ""


# A job stores the number of its step, so each keeps its own whatever the order.
_CLOSE = 5
_STEPS: dict[int, Step] = {
    6: _unretried,
    7: _hold,
    8: _publish,
    0: _sweep,
    11: _publish_files,
    1: _log,
    2: _tidy,
    3: _forget_failures,
    9: _assess,
    12: _log_failures,
    4: _deliver,
    10: _index,
}
_ORDER = (*_STEPS, _CLOSE)


def _is_swept(work: ClaimedJob, report: Report) -> bool:
    return report.complete and work.settings.policy.marks_items_gone


def _close(context: Context, work: ClaimedJob, task: Finish, report: Report) -> None:
    frontier, site = work.frontier, work.site
    report = replace(report, closed=context.runtime.now(), missing=report.counts.get(counts.MISSING, 0))
    frontier.reports.put({report_key(site, report.run): report})
    context.report(report)
    recipients = outbox.labels(work.settings.notify) | run_end.labels(context, site)
    outbox_leases.add_run(frontier, site, recipients, report.run)
    drained = chunks.next_place(frontier, site) is None

    def closed(run: Run | None) -> Run | None:
        if not run or run.lead_job != work.id or run.phase != "finishing":
            return None
        run = _carried_over(run, work, task, report)
        return replace(
            run, phase="closed", closed=report.closed, drained=run.number if drained else run.drained
        )

    frontier.runs.update(run_key(site), closed)


def _carried_over(run: Run, work: ClaimedJob, task: Finish, report: Report) -> Run:
    """The run's record with what the next must know of it."""
    run = replace(run, items=report.items, broken=task.broken, health=task.health, delivered=task.delivered)
    run = replace(run, log_parts=task.log_parts or (run.log_parts or 0) + report.log_parts)
    run = replace(run, rare_oddities=task.rare_oddities, lacking=task.lacking)
    run = monthly_limit.with_run(run, report)
    if report.verdict == "bad":
        run = replace(run, last_bad=run.number)
    run = carrying.closing(run, report, task.broken, task.cut)
    is_healthy = not any(fault.verdict == "bad" and fault.kind != "delivery" for fault in task.faults)
    if is_healthy and report.mode in ("full", "reparse"):
        whole = verdict.is_whole(report, task.cut) and work.settings.policy.compares_runs
        run = replace(run, levels=guards.raised_levels(run, report.filled, whole=whole), healthy=run.number)
    if report.complete:
        run = replace(run, baseline=run.number)
    reach = work.settings.reach if run.fingerprint == work.settings.fingerprint else run.fingerprint
    if _is_swept(work, report):
        restates = counts.CROWDED in report.counts
        run = replace(run, swept_from=run.carries if run.is_planned else 0)
        return replace(run, swept=run.number, swept_with=reach, missing=report.missing, restates=restates)
    return replace(run, swept_with=run.swept_with or reach)
