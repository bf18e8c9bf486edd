"""The pages that failed in each closed run.

A page has one `FailureRecord`, which the next run overwrites or deletes. So a closing run copies its own
to blobs. A run in which nothing failed reads and writes nothing for this.
"""

from collections.abc import Iterable, Iterator
from itertools import count

from isal import isal_zlib
from msgspec import Struct, json

from gossamer.frontier import counts
from gossamer.frontier.records import FailureRecord, Report
from gossamer.frontier.tables import Frontier
from gossamer.model import Outcome
from gossamer.store.keys import failures_blob, partition
from gossamer.store.warc import GZIP

RECORDS_PER_PART = 1_000


class FailedPage(Struct, frozen=True):
    """Users read it as JSON. It leaves out the request's headers and body, which may hold credentials."""

    url: str | None  # None when the site's own start failed
    outcome: Outcome
    detail: str  # for a callback, its traceback
    referrer: str | None
    run: int


def may_have_any(report: Report) -> bool:
    has_unread = not report.outcomes.keys() <= counts.READ
    return (
        has_unread
        or bool(report.held)
        or counts.UNRETRIED in report.counts
        or counts.WITHHELD in report.counts
    )


def from_table(
    frontier: Frontier, site: str, run: int | None, after: str = ""
) -> tuple[list[FailedPage], str | None]:
    """Some pages whose last attempt failed, in `run` or in any, and the cursor of the rest."""
    rows = frontier.failures.first(partition("failed", site), RECORDS_PER_PART, after=after)
    following = rows[-1].key[1] if len(rows) == RECORDS_PER_PART else None
    failed = (row.value for row in rows if row.value.outcome != Outcome.OK)
    return _by_url(record for record in failed if run in (None, record.run)), following


def log_some(frontier: Frontier, site: str, run: int, cursor: str) -> str | None:
    """Write one part. The cursor is the next part's number, then the last key that was read."""
    number, _, after = cursor.partition(" ")
    part = int(number or 0)
    pages, following = from_table(frontier, site, run, after)
    if pages:
        lines = json.Encoder().encode_lines(pages)
        frontier.blobs.put(failures_blob(site, run, part), isal_zlib.compress(lines, 1, GZIP))
        part += 1
    return following and f"{part} {following}"


def parts(frontier: Frontier, site: str, run: int) -> Iterator[list[FailedPage]]:
    for part in count():
        packed = frontier.blobs.get(failures_blob(site, run, part))
        if packed is None:
            return
        yield json.Decoder(FailedPage).decode_lines(isal_zlib.decompress(packed, GZIP))


def _by_url(records: Iterable[FailureRecord]) -> list[FailedPage]:
    pages = []
    for record in records:
        url, referrer = (record.request.url, record.request.referrer) if record.request else (None, None)
        pages.append(FailedPage(url, record.outcome, record.detail, referrer, record.run))
    return sorted(pages, key=lambda page: page.url or "")
