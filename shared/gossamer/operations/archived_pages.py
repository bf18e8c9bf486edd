"""A page as an earlier run archived it.

Only a page's latest copy is indexed. Any other is searched for in its run's files, nearest in time first.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from gossamer.errors import GossamerError
from gossamer.model import Response
from gossamer.operations import why
from gossamer.operations.datastore import Datastore
from gossamer.store import warc
from gossamer.store.keys import archive_blob, partition, report_key

_MOST_FILES = 100_000
_HEAD_BYTES = 4096
_READS_AT_ONCE = 8
_NEIGHBOURS = 8  # files that may have been filling at one moment


class RunCopy(NamedTuple):
    response: Response
    is_one_of_several: bool = False  # other requests, such as POSTs, had its URL at the same time


class OutOfTimeError(GossamerError):
    pass


class _Found(NamedTuple):
    entry: warc.Indexed
    data: bytes
    run: int
    is_one_of_several: bool


def copy_in_run(
    datastore: Datastore, site: str, url: str, run: int, moment: float | None, seconds: float
) -> RunCopy | None:
    """What a run was answered for a URL, or None if that is not kept.

    `moment` is a change's `_fetched_at`. It may lie in an earlier run, whose copy this one relied on.
    """
    search = _Search(datastore, site, url.partition("#")[0], time.monotonic() + seconds)
    runs = [run] if moment is None else search.runs_open_at(moment, run)
    if moment is not None and runs:
        copies = why.last_copies(datastore, site, url)
        copy = copies[0] if len(copies) == 1 else None
        has_not_changed_since = copy is not None and _run_of(copy.spans[-1].blob) <= runs[0]
        if has_not_changed_since and (response := why.archived(datastore, site, url)):
            return RunCopy(response)
    found = search.nearest(runs, moment, lambda _: True)
    try:
        return search.whole(found) if found else None
    except warc.DamagedRecordError:
        return None


class _Search:
    def __init__(self, datastore: Datastore, site: str, url: str, deadline: float) -> None:
        self._datastore, self._site, self._url, self._deadline = datastore, site, url, deadline
        self._blobs = datastore.backend.blobs

    def runs_open_at(self, moment: float, latest: int) -> list[int]:
        """Newest first. Dates are in whole seconds, so there can be several."""
        runs, newer = [], report_key(self._site, latest + 1)[1]
        for _, report, _ in self._datastore.frontier.reports.scan(
            partition("report", self._site), after=newer
        ):
            if int(report.opened) <= moment:
                runs.append(report.run)
            if report.opened < moment:
                break
        return runs

    def whole(self, found: _Found) -> RunCopy | None:
        """A revisit has no body of its own, so its original is looked for too."""
        entry, data = found.entry, found.data
        if (archived_at := entry.original_at) is not None:
            runs = self.runs_open_at(archived_at, found.run)
            original = self.nearest(
                runs, archived_at, lambda e: e.original_at is None and e.at == archived_at
            )
            if not original:
                return None
            data = original.data + data if entry.is_patch else original.data
        return RunCopy(warc.read_record(data), found.is_one_of_several)

    def nearest(
        self, runs: list[int], moment: float | None, is_wanted: Callable[[warc.Indexed], bool]
    ) -> _Found | None:
        """With no moment, the last. It need not be exact: an item of several pages is dated by its last."""
        for run in runs:
            records: list[tuple[warc.Indexed, bytes]] = []
            further = _NEIGHBOURS
            for file in self._files(run, moment):
                wanted = (e for e in warc.index(file) if e.url == self._url and is_wanted(e))
                records += [(entry, file[entry.start : entry.start + entry.length]) for entry in wanted]
                further -= bool(records)
                if not further:
                    break
            if records:
                # Of records with one date, a success beats the failed attempts before it.
                entry, data = min(records, key=lambda r: (_distance(r[0].at, moment), r[0].status >= 400))
                rivals = {e.digest for e, _ in records if e.at == entry.at and e.status < 400}
                return _Found(entry, data, run, len(rivals) > 1)
        return None

    def _files(self, run: int, moment: float | None) -> Iterator[bytes]:
        folder = archive_blob(self._site, run, "").rpartition("/")[0]
        names = self._blobs.list(f"{folder}/", _MOST_FILES)
        with ThreadPoolExecutor(_READS_AT_ONCE) as threads:
            starts = dict(zip(names, threads.map(self._start_of, names), strict=True))
        for name in sorted(names, key=lambda name: _distance(starts[name], moment)):
            self._check_time()
            yield self._blobs.get(name) or b""

    def _start_of(self, name: str) -> float:
        self._check_time()
        return warc.first_date(self._blobs.get(name, 0, _HEAD_BYTES) or b"")

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError(
                "The run's archive is large, and the page was not found in the time allowed."
            )


def _distance(date: float, moment: float | None) -> float:
    return -date if moment is None else abs(date - moment)


def _run_of(blob: str) -> int:
    return int(blob.rsplit("/", 2)[1])
