"""A site that a stack no longer has. Its open run is closed under its stored settings, with no code."""

from gossamer.frontier import chunks, heartbeat, jobs, runs
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.tasks import Parse, Plan, SendProbes, Start
from gossamer.settings import Settings
from gossamer.sites.site import Compiled
from gossamer.stages.context import Context
from gossamer.stages.manifest import manifest_of
from gossamer.store.keys import PROFILES, partition, work_blob

CAUSE = "removal"
_MOST_JOBS = 10_000  # in one heartbeat


def end_run(context: Context, settings: Settings) -> None:
    """For the heartbeat. Any other function that lacks a site may only be out of date."""
    frontier, site = _standing_in(context, settings).frontier, settings.name
    runs.stop(frontier, site, CAUSE)
    # Listed and not read: a manifest may hold credentials, so the heartbeat's role cannot read one.
    stored = set(frontier.blobs.list(work_blob(site), _MOST_JOBS))
    waiting = []  # their messages found no site
    for (_, name), job, _ in frontier.jobs.scan(partition("job", site)):
        is_fetching = (
            isinstance(job.task, Parse) and not job.task.manifest and work_blob(site, name) not in stored
        )
        if not job.claimed_by and not is_fetching:
            waiting.append((name, 0.0))
    jobs.send(frontier, site, waiting)
    heartbeat.tend(frontier, settings)


def context_for(context: Context, site: str) -> Context:
    """One that has the site, if it was removed."""
    if site in context.sites or context.frontier.run(site).stopped_by != CAUSE:
        return context
    settings = context.frontier.profiles.value((PROFILES, site))
    return _standing_in(context, settings) if settings else context


def gives_up(context: Context, work: ClaimedJob) -> bool:
    """Whether a job needs code that has gone. A batch's pages are queued again, in case the site returns."""
    task, frontier = work.job.task, work.frontier
    has_gone = work.run.stopped_by == CAUSE and context.sites[work.site].spec is None
    if not has_gone or not isinstance(task, Parse | Start | Plan | SendProbes):
        return False
    if isinstance(task, Parse) and (manifest := manifest_of(frontier.blobs, work.site, work.id, task)):
        archive = chunks.archive_host(work.site)
        placed = [
            (archive if each.page.replay else chunks.host_for(each.entry.request, work.site), each.entry)
            for each in manifest.fetches
        ]
        chunks.write(frontier, work.settings, placed)
    return True


def _standing_in(context: Context, settings: Settings) -> Context:
    site = Compiled(settings, "spider", None)  # which has no rules to repair
    tuning = context.frontier.tuning
    return Context(context.backend, {settings.name: site}, tuning, context.report, runtime=context.runtime)
