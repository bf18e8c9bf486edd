"""The commands that start or end work."""

import gc
import shlex
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gossamer.cli.options import data_option, site_argument, sites_option, stack_option
from gossamer.cli.output import place_options, plural, say, with_place
from gossamer.errors import PausedError, UsageError

if TYPE_CHECKING:
    from gossamer.frontier.records import Mode, Report

_INTERRUPTED = 130

_kind_option = click.option(
    "--kind",
    type=click.Choice(["product", "article", "page"], case_sensitive=False),
    help="For a URL: what to read from its pages. Later commands remember it.",
)


@click.command()
def demo() -> None:
    """Serve a small shop on this machine, and crawl it as it changes."""
    from gossamer.cli.demo_command import run_demo

    run_demo()


@click.command()
@site_argument
@data_option
@stack_option
@_kind_option
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help="A trial: fetch N pages, print their items, store nothing.",
)
@click.option("--refetch", is_flag=True, help="Ignore age and itag.")
@click.option("--accept", is_flag=True, help="Publish what is held, and take this run as the new normal.")
def crawl(
    site: str,
    data: Path | None,
    stack: str | None,
    kind: str | None,
    limit: int | None,
    refetch: bool,
    accept: bool,
) -> None:
    """Crawl a site once, or resume its interrupted run.

    SITE may also be a URL, which is crawled with the defaults.
    With --kind product, each run then finds what has changed in a shop.
    """
    if limit is None:
        _run(site, data, stack, "full", kind, refetch=refetch, accept=accept)
    elif stack:
        raise UsageError("--limit is a trial on this machine; leave out --stack")
    else:
        _trial(site, data, kind, limit)


@click.command()
@site_argument
@data_option
@stack_option
@_kind_option
def reparse(site: str, data: Path | None, stack: str | None, kind: str | None) -> None:
    """Extract again from the archive, with no request to the site."""
    _run(site, data, stack, "reparse", kind)


@click.command()
@site_argument
@data_option
@stack_option
def retry(site: str, data: Path | None, stack: str | None) -> None:
    """Fetch the failed pages again, and redrive dead letters."""
    _run(site, data, stack, "retry")


@click.command()
@data_option
@sites_option
def watch(data: Path | None, sites: Path) -> None:
    """Run every site on its schedule, on this machine."""
    from gossamer.cli.summaries import headline
    from gossamer.operations import watch as watching
    from gossamer.operations.datastore import open_datastore
    from gossamer.operations.site_folder import SiteFolder

    folder = SiteFolder(sites, say)
    if not folder.refresh():
        raise UsageError(f"there are no site files in {sites}")
    scheduled = [
        name for name, site in folder.sites.items() if site.settings.schedules and site.settings.enabled
    ]
    say(f"Watching {sites}. Scheduled: {', '.join(scheduled) or 'none yet'}. Ctrl-C stops.")
    with open_datastore(data, create=True) as datastore:
        try:
            watching.watch(
                datastore,
                folder,
                lambda report: say(with_place("\n  ".join((headline(report), *report.reasons)), data, None)),
            )
        except KeyboardInterrupt:
            say("Stopped. Open runs resume when `gossamer watch` starts again.")


@click.command()
@site_argument
@data_option
@stack_option
@click.option("--run", type=click.IntRange(1), metavar="N", help="Only if run N is the open one.")
def stop(site: str, data: Path | None, stack: str | None, run: int | None) -> None:
    """End a site's open run."""
    from gossamer.operations import stop_and_reset
    from gossamer.operations.datastore import open_datastore
    from gossamer.operations.site_names import site_name

    with open_datastore(data, stack) as datastore:
        name = site_name(datastore, site)
        number = stop_and_reset.stop(datastore, site, run)
        if number is None:
            say(f"Run {run} of {name} is not open." if run else f"{name} has no open run.")
        elif datastore.frontier.run(name).is_open:
            say(f"Run {number} ends once the batches in hand are stored.")
        else:
            say(f"Run {number} has ended.")


@click.command()
@site_argument
@data_option
@stack_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def reset(site: str, data: Path | None, stack: str | None, yes: bool) -> None:
    """Delete a site's items, changes, archive and state."""
    from gossamer.cli.summaries import receiver_lines
    from gossamer.frontier.outbox import last_closed
    from gossamer.operations import stop_and_reset
    from gossamer.operations.datastore import open_datastore
    from gossamer.operations.site_names import site_name
    from gossamer.operations.status import receiver_troubles

    with open_datastore(data, stack) as datastore:
        name = site_name(datastore, site)
        datastore.settings(name)
        if owed := [trouble for trouble in receiver_troubles(datastore, name) if trouble.owed_from]:
            advice = "" if yes else f"; `gossamer notify {name}` sends them first"
            say(with_place(f"A reset drops the notifications that are still owed{advice}.", data, stack))
            say("\n".join(receiver_lines(owed, "  ")))
        run = datastore.frontier.run(name)
        if (given := min(run.delivered.values(), default=run.number)) < last_closed(run):
            say(f"A reset drops run {given + 1} and any since, which a failed delivery is still owed.")
        items, where = plural(run.items, "item"), stack or datastore.folder
        if not yes:
            click.confirm(
                f"Delete {name}'s {items}, its changes and its archive from {where}?", abort=True, err=True
            )
        stop_and_reset.reset(datastore, site)
    say(f"{name} has been reset.")


def _run(
    site: str, data: Path | None, stack: str | None, mode: "Mode", kind: str | None = None, **options: bool
) -> None:
    from gossamer.stages.worker.pool import for_this_machine

    if stack and kind:
        raise UsageError(f"a stack runs the files that it was deployed with; put `kind: {kind}` on a target")
    with closing(for_this_machine()) as workers:
        if not stack:
            workers.warm_up(1)  # it loads while this process does
        from gossamer.cli.summaries import ProgressLine, receiver_lines, summary
        from gossamer.operations import crawl as crawling
        from gossamer.operations.datastore import open_datastore
        from gossamer.operations.failures import failure_groups
        from gossamer.operations.site_names import last_kind, load_site, site_name
        from gossamer.operations.status import receiver_troubles

        gc.freeze()  # imports make no garbage, and a collection would walk them all
        loaded = site if stack else load_site(site, kind)
        with open_datastore(data, stack, create=mode == "full") as datastore:
            if not (stack or kind) and (before := last_kind(datastore, site)):
                loaded = load_site(site, before)
            if mode != "full":
                datastore.settings(site_name(datastore, loaded))
            if mode == "retry" and (letters := datastore.backend.queue.redrive()):
                say(f"{plural(letters, 'dead letter')} sent back.")
            try:
                with closing(ProgressLine(stack)) as line:
                    report = crawling.crawl(
                        datastore, loaded, mode, progress=line, workers=workers, **options
                    )
            except KeyboardInterrupt:
                say(
                    "The run goes on in the stack."
                    if stack
                    else "Interrupted. The same command resumes the run."
                )
                raise SystemExit(_INTERRUPTED) from None
            except PausedError as error:
                raise PausedError(with_place(str(error), data, stack)) from None
            say(with_place(summary(report, failure_groups(datastore, report.site)), data, stack))
            troubles = receiver_troubles(datastore, report.site)
            # On a stack, all are behind until the next heartbeat.
            for trouble in receiver_lines([each for each in troubles if each.error or not stack]):
                say(trouble)
    if report.mode == "full" and report.verdict == "ok" and report.run > 1 and not report.outcomes:
        say("Nothing was due: a spider fetches a page once, unless it has an `age`. --refetch fetches all.")
    if report.items:
        where = place_options(data, stack)
        command = shlex.join(["gossamer", "export", report.site, *where])
        say(f"Get the data: {command}  (add --changes, or --format csv)")
    _exit_for(report)


def _trial(site: str, data: Path | None, kind: str | None, pages: int) -> None:
    import tempfile

    from gossamer.cli.summaries import ProgressLine, summary
    from gossamer.operations import crawl as crawling
    from gossamer.operations import export
    from gossamer.operations.datastore import open_datastore
    from gossamer.operations.failures import failure_groups
    from gossamer.operations.site_names import is_url, last_kind, load_site
    from gossamer.store.export.formats import write_rows

    if is_url(site) and not kind:
        with suppress(UsageError), open_datastore(data) as stored:  # there may be none
            kind = last_kind(stored, site)
    trial = crawling.as_trial(load_site(site, kind), pages)
    with tempfile.TemporaryDirectory() as scratch, open_datastore(Path(scratch), create=True) as datastore:
        with closing(ProgressLine()) as line:
            report = crawling.crawl(datastore, trial, progress=line)
        write_rows(lambda: export.items(datastore, report.site), "jsonl", sys.stdout.buffer)
        sys.stdout.flush()
        say(summary(report, failure_groups(datastore, report.site)))
    say("This was a trial: nothing was stored.")
    _exit_for(report)


def _exit_for(report: "Report") -> None:
    if report.verdict == "bad":
        raise SystemExit(1)
