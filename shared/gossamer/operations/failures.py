"""The pages that failed in a run, or that are failing now, and their causes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct, to_builtins

from gossamer.errors import UsageError
from gossamer.frontier import failure_log
from gossamer.frontier.failure_log import FailedPage
from gossamer.model import Outcome
from gossamer.operations.datastore import Datastore
from gossamer.store.export.cells import Row
from gossamer.store.export.layout import Layout
from gossamer.store.keys import report_key
from gossamer.urls import digest

SAMPLE = failure_log.RECORDS_PER_PART
LAYOUT = Layout({"url": [""], "outcome": [""], "detail": [""], "referrer": [""], "run": [0]})
_EXAMPLES = 3


class FailureGroup(Struct):
    outcome: Outcome
    detail: str  # of one of them
    count: int
    examples: list[FailedPage]
    cause: str  # see `cause_of`


def failed_pages(
    datastore: Datastore, site: str, run: int | None = None, cause: str | None = None
) -> Iterator[FailedPage]:
    """Those of one run, or with none, those whose last attempt failed. `cause` may be an outcome."""
    pages = _still_failing(datastore, site, None) if run is None else _of_run(datastore, site, run)
    return (page for page in pages if not cause or cause in (page.outcome, cause_of(page)))


def failure_groups(datastore: Datastore, site: str, run: int | None = None) -> list[FailureGroup]:
    """The same pages by cause. Of very many, a sample is read."""
    return grouped(islice(failed_pages(datastore, site, run), SAMPLE))


def grouped(pages: Iterable[FailedPage], examples: int = _EXAMPLES) -> list[FailureGroup]:
    """The commonest cause first."""
    groups: dict[str, FailureGroup] = {}
    for page in pages:
        cause = cause_of(page)
        group = groups.setdefault(cause, FailureGroup(page.outcome, page.detail, 0, [], cause))
        group.count += 1
        if len(group.examples) < examples:
            group.examples.append(page)
    return sorted(groups.values(), key=lambda group: -group.count)


def cause_of(page: FailedPage) -> str:
    """Tracebacks are told apart by where they end and what they raise; other details often name the URL."""
    lines = page.detail.strip().splitlines() or [""]
    place_in_code = [line for line in lines if line.lstrip().startswith("File ")][-1:]
    return digest(page.outcome, *place_in_code, lines[-1].partition(":")[0][:40])


def as_rows(pages: Iterable[FailedPage]) -> Iterator[Row]:
    return map(to_builtins, pages)


def _of_run(datastore: Datastore, site: str, run: int) -> Iterator[FailedPage]:
    frontier = datastore.frontier
    last = frontier.run(site)
    if last.is_open and last.number == run:
        return _still_failing(datastore, site, run)
    report = frontier.reports.value(report_key(site, run))
    if report is None:
        raise UsageError(f"{site} has no run {run}")
    return _logged(datastore, site, run) if failure_log.may_have_any(report) else iter(())


def _logged(datastore: Datastore, site: str, run: int) -> Iterator[FailedPage]:
    is_logged = False
    for part in failure_log.parts(datastore.frontier, site, run):
        is_logged = True
        yield from part
    if not is_logged:  # an earlier release closed the run, and kept only each page's last failure
        yield from _still_failing(datastore, site, run)


def _still_failing(datastore: Datastore, site: str, run: int | None) -> Iterator[FailedPage]:
    after: str | None = ""
    while after is not None:
        pages, after = failure_log.from_table(datastore.frontier, site, run, after)
        yield from pages
