"""A run whose queue has drained is judged, unless it must first walk the site again or ask more pages."""

from typing import Any

from msgspec.structs import replace

from gossamer.frontier import broken_fields, counts, health, page_traits, receipts, runs, verdict
from gossamer.frontier.item_pages import read_pages
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.page_record import PageRecord
from gossamer.frontier.records import Counts, FailureRecord, Report
from gossamer.frontier.tasks import Finish, SendProbes, Start, Task
from gossamer.stages.context import Context
from gossamer.stages.parse import repairing
from gossamer.stages.parse.gone_items import baseline_of, may_have_lost
from gossamer.stages.parse.probes import unreached_doubts
from gossamer.store.keys import failure_key, page_key, partition
from gossamer.store.ports import Key

_SPENT = (counts.USAGE, counts.REQUESTS, counts.BYTES, counts.RETRIES)  # a second walk does not undo these
_CHUNKS_PER_STEP = 100


def judge(context: Context, work: ClaimedJob, task: Finish) -> Finish | None:
    """The task with the run's report and faults, or None if the run has been reopened."""
    run, settings = work.run, work.settings
    figures = receipts.figures(work.frontier, work.site, run)
    baseline = baseline_of(work)
    # A limit that only probes reached has cut nothing from the walk.
    cut = None if run.probed and task.cut in ("max_pages", "max_duration") else task.cut
    broken = broken_fields.find_broken(figures, baseline.counts if baseline else {}, settings, run)
    report = verdict.draft_report(run, settings, figures)
    faults = verdict.find_faults(report, settings, run, cut, baseline, broken)
    is_sound = verdict.is_whole(report, cut) and not faults and not broken
    if not task.cut and (further := _further_work(work, figures, baseline, is_sound=is_sound)):
        runs.reopen(work, further[0], **further[1])
        return None
    is_troubled = health.is_troubled(broken, faults)
    repairs = repairing.look_into(context, work, figures, is_troubled=is_troubled, may_apply=not task.cut)
    if repairs is None:  # one was applied, so the run walks again
        return judge(context, work, task)
    report = replace(verdict.with_verdict(report, faults), complete=is_sound, repairs=repairs)
    task = replace(
        task,
        rare_oddities=page_traits.rare_oddities(figures, settings, run),
        lacking=broken_fields.lacking_in_a_row(figures, settings, run),
    )
    return replace(task, cut=cut, report=report, faults=tuple(faults), broken=broken)


def _further_work(
    work: ClaimedJob, figures: Counts, baseline: Report | None, *, is_sound: bool
) -> tuple[Task, dict[str, Any]] | None:
    """A task, and how it changes the run."""
    run, settings, mode = work.run, work.settings, work.run.order.mode
    is_walk = mode in ("full", "reparse")
    is_edited = run.fingerprint != settings.fingerprint
    is_void = run.is_planned and (run.plan == "void" or counts.UNPLANNED in figures)
    if is_void or (is_edited and is_walk and settings.policy.walks_again_after_edit):
        own = receipts.total(work.frontier, work.site, run.number).counts
        undo = counts.negated(counts.without(own, _SPENT))
        changes = {
            "walk": run.walk + 1,
            "fingerprint": settings.fingerprint,
            "edited": run.edited or is_edited,
        }
        # It keeps no graph, so the run after it is a walk too.
        changes |= {"probed": (), "plan": "", "carries": 0 if mode == "full" else run.carries}
        return Start(run.order.triggers, undo), changes
    if mode == "reparse":
        return None
    room = settings.page_limit - figures.get(counts.REQUESTS, 0)
    if mode == "full" and "unlinked" not in run.probed:
        doubts = tuple(unreached_doubts(work)[:room])
        looks = is_sound and may_have_lost(work, figures, baseline)
        if doubts or looks:
            task = SendProbes("unlinked", room - len(doubts), after="" if looks else None, chosen=doubts)
            return task, {"probed": (*run.probed, "unlinked")}
    if "witness" not in run.probed and (wanted := broken_fields.wanting_witnesses(figures, settings, run)):
        task = SendProbes("witness", min(room, max(wanted.values())), tuple(wanted))
        return task, {"probed": (*run.probed, "witness")}
    return None


def record_unretried(work: ClaimedJob, after: str) -> tuple[int, str | None]:
    """Record the failures of requests that a run cut short left waiting for a retry. Return how many."""
    frontier, site = work.frontier, work.site
    rows = frontier.chunks.first(partition("chunk", site), _CHUNKS_PER_STEP, after=after)
    entries = [entry for row in rows for entry in row.value.entries if entry.failure]
    pages = read_pages(frontier, site, (entry.request.key for entry in entries))
    waiting = {
        key: entry
        for entry in entries
        if (key := entry.request.key) in pages and pages[key].waits_for(entry, replay=False)
    }
    failures = {
        failure_key(site, key): FailureRecord(work.run.number, failed.outcome, failed.detail, entry.request)
        for key, entry in waiting.items()
        if (failed := entry.failure)
    }
    frontier.failures.put(failures)

    def marked(key: Key, page: PageRecord | None) -> PageRecord | None:
        """A plan queues a page with no write, so its record may still be an earlier run's."""
        new = page and replace(
            page.as_queued(waiting[key[1]], work.run), failed_with=work.settings.fingerprint
        )
        return None if new == page else new

    frontier.pages.update_many(frontier.pages.get_many(page_key(site, key) for key in waiting), marked)
    return len(failures), rows[-1].key[1] if len(rows) == _CHUNKS_PER_STEP else None
