"""Ending a run, and forgetting a site."""

from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from gossamer.errors import GossamerError, UsageError
from gossamer.frontier import heartbeat, runs, takeover
from gossamer.frontier.records import Run
from gossamer.operations.datastore import Datastore
from gossamer.operations.held_sites import alone_with
from gossamer.operations.site_names import as_stored, load_as_before, site_name
from gossamer.sites.site import Compiled
from gossamer.store.keys import (
    PROFILES,
    item_partition,
    run_key,
    site_folders,
    site_partitions,
)
from gossamer.store.local.locks import FolderBusyError, is_locked


def stop(datastore: Datastore, named: str | Path, number: int | None = None) -> int | None:
    """End the open run once the batches in hand are stored, and return its number.

    With a `number`, any other run is left alone.
    """
    site = site_name(datastore, named)
    settings = datastore.settings(site)
    last, compiled = datastore.frontier.run(site), None
    is_wanted = last.is_open and number in (None, last.number)
    if is_wanted and datastore.folder and not is_locked(datastore.folder, site):
        # Before the run is marked: a stop that failed must not end it when it is resumed.
        compiled = _load_to_close(datastore, named)
    run = runs.stop(datastore.frontier, site, number=number)
    if not run or not run.is_open or number not in (None, run.number):
        return None
    if datastore.stack:
        heartbeat.tend(datastore.frontier, settings)
        return run.number
    from gossamer.operations.local_runner import running
    from gossamer.operations.notify import after_run

    # A process that holds the site sees the mark by itself. With none, the run is closed here.
    with suppress(FolderBusyError):
        with alone_with(datastore, site) as is_alone:
            if not is_alone or not datastore.frontier.run(site).is_open:
                return run.number
            compiled = compiled or _load_to_close(datastore, named)

        def has_ended() -> bool:
            now = datastore.frontier.run(site)
            return (
                now.number != run.number or not now.is_open or not (runner.held.names or runner.take([site]))
            )

        with running(datastore, {site: compiled}) as runner:
            runner.run_until(has_ended)
        after_run(datastore, compiled)
    return run.number


def _load_to_close(datastore: Datastore, named: str | Path) -> Compiled:
    """Closing a run takes the site's file, since some pages may be fetched and not yet parsed."""
    try:
        compiled = as_stored(datastore, load_as_before(datastore, named))
        takeover.check(datastore.frontier, compiled.settings)
    except UsageError as error:
        raise UsageError(f"the run is still open, since closing it takes the site's file:\n{error}") from None
    return compiled


def reset(datastore: Datastore, named: str | Path) -> None:
    """Delete a site's items, changes, archive and state. Run numbers go on, so `--since` stays right."""
    site = site_name(datastore, named)
    datastore.settings(site)
    with ExitStack() as stack:
        alone = bool(datastore.folder) and stack.enter_context(alone_with(datastore, site))
        if datastore.folder and not alone and not datastore.frontier.run(site).is_open:
            raise FolderBusyError(f"{site} is in use by another process; try again when that has ended")
        stored = datastore.frontier.runs.update(
            run_key(site),
            lambda run: (
                None if run and run.is_open and not alone else replace(run or Run(), phase="resetting")
            ),
        )
        assert stored
        if stored.value.is_open:
            raise GossamerError(f"run {stored.value.number} of {site} is open; `gossamer stop` it first")
        last = stored.value.number
        _forget(datastore, site, stored.value)
        # A URL may now go by its other name, and its run numbers go on there.
        datastore.frontier.runs.update(
            run_key(site_name(datastore, named)), lambda run: None if run else Run(last, drained=last)
        )


def _forget(datastore: Datastore, site: str, last: Run) -> None:
    frontier, blobs = datastore.frontier, datastore.backend.blobs
    for name in site_partitions(site, last.number):
        while frontier.pages.purge(name):
            pass
    while datastore.item_store(site).records.purge(item_partition(site)):
        pass
    for folder in site_folders(site):
        while keys := blobs.list(folder, 1_000):
            blobs.delete(keys)
    blank = Run(last.number, drained=last.number, month=last.month, month_pages=last.month_pages)
    frontier.runs.put({run_key(site): blank})
    if datastore.folder or site in frontier.controls().removed:
        frontier.profiles.delete([(PROFILES, site)])
