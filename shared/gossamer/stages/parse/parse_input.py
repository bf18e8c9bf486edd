"""A batch's fetches put to the site: each page's response, or where that will not do, its archived copy."""

from collections.abc import Iterator, Sequence

from gossamer.frontier.page_record import LastParse
from gossamer.frontier.records import Run
from gossamer.frontier.tuning import DOUBT_SECONDS
from gossamer.model import Failure, Outcome
from gossamer.settings import Settings
from gossamer.stages.context import Context
from gossamer.stages.manifest import FetchResult
from gossamer.stages.parse.detours import detour_failure
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.parse.parse_source import falls_back, first_source, recalled_parse
from gossamer.stages.worker.protocol import ParseCall, ParseResult
from gossamer.store.archive_reads import joined, read_records
from gossamer.store.grouping import group_by_weight
from gossamer.store.warc import Span

_GROUP_BYTES = 16 * 1024 * 1024  # of compressed records, in memory at once


def parse_pages(
    context: Context, settings: Settings, run: Run, fetches: Sequence[FetchResult]
) -> Iterator[PageResult]:
    """Parse each fetched page. If that fails, parse its last archived copy."""
    first, has_looked = [], False
    for fetch in fetches:
        result = PageResult(fetch, fetch.response.failure if fetch.response else None)
        result.failure = detour_failure(result, _usual(result, run), settings) or result.failure
        result.source = first_source(result, settings)
        result.parse = recalled_parse(result, settings)
        # One copy is looked for, since a plan would not notice that someone has deleted the archive.
        if result.parse and not fetch.entry.planned and not has_looked:
            has_looked = True
            if (
                joined(_own(result), read_records(context.backend.blobs, context.runtime, _own(result)))
                is None
            ):
                result.parse = None
        result.recalled = result.parse is not None
        if result.source and not result.recalled:
            first.append(result)
        else:
            yield result
    second = []
    for result in _parsed(context, settings, run, first):
        if result.source == "response" and falls_back(result, settings):
            result.source, result.set_aside, result.parse = "copy", result.parse, None
            second.append(result)
        else:
            yield result
    yield from _parsed(context, settings, run, second)


def _parsed(
    context: Context, settings: Settings, run: Run, pending: Sequence[PageResult]
) -> Iterator[PageResult]:
    def weight(result: PageResult) -> int:
        return sum(span.length for span in _spans(result))

    for group in group_by_weight(pending, _GROUP_BYTES, weight):
        records = read_records(
            context.backend.blobs, context.runtime, [span for result in group for span in _spans(result)]
        )
        asked, calls = [], []
        for result in group:
            if call := _call_for(result, settings, run, records):
                asked.append(result)
                calls.append(call)
            else:
                yield _without_record(result, run)
        parses = context.workers.run(context.sites[settings.name], calls)
        for result, parse in zip(asked, parses, strict=True):
            yield _without_record(result, run) if parse.damaged else _with_parse(result, parse, settings, run)


def _spans(result: PageResult) -> tuple[Span, ...]:
    return *_own(result), *_earlier(result)


def _own(result: PageResult) -> tuple[Span, ...]:
    fetch, copy = result.fetch, result.fetch.page.copy
    if result.source != "response":
        return copy.spans if copy else ()
    if not fetch.span:
        return ()
    return (copy.span, fetch.span) if copy and fetch.patched else (fetch.span,)


def _edited(result: PageResult, settings: Settings) -> bool:
    last_parse = result.fetch.page.last_parse
    return last_parse is not None and last_parse.fingerprint != settings.parser


def _earlier(result: PageResult) -> tuple[Span, ...]:
    """The old copy: to tell an error page from a change, an edit's doing from the site's, and tokens."""
    copy = result.fetch.page.copy
    return copy.spans if copy and result.source == "response" and result.request.role == "page" else ()


def _usual(result: PageResult, run: Run) -> LastParse | None:
    """What looks like an error page is believed once it has lasted, or once it is seen and accepted."""
    page = result.fetch.page
    good_until = page.copy.fetched_at if page.copy else page.failing_since
    lasted = good_until and result.fetched_at - good_until > DOUBT_SECONDS
    is_accepted = run.order.accept and not page.hold
    return None if page.failed_with and (is_accepted or lasted) else page.last_parse


def _call_for(
    result: PageResult, settings: Settings, run: Run, records: dict[Span, bytes]
) -> ParseCall | None:
    fetch, own, earlier = result.fetch, _own(result), _earlier(result)
    record = joined(own, records) if own else fetch.inline if result.source == "response" else None
    if record is None:
        return None
    confirmed = fetch.unchanged and fetch.response is not None and fetch.response.status != 304
    return ParseCall(
        result.request,
        record,
        result.fetched_at,
        fetch.response if result.source == "response" or confirmed else None,
        fetch.page.memo,
        joined(earlier, records) or b"",
        _edited(result, settings),
        _usual(result, run) if earlier and not result.failure else None,
        names_links=run.plan == "open" or result.request.min_age is not None,
        apart=fetch.page.carried,
        seeks_tokens=not fetch.patched,
    )


def _with_parse(result: PageResult, parse: ParseResult, settings: Settings, run: Run) -> PageResult:
    result.parse = parse
    if settings.policy.callback_handles_failures or not result.failure:
        result.failure = parse.failure
    if result.source == "response" and (detour := detour_failure(result, _usual(result, run), settings)):
        # The worker has struck its links from those of the batch's later pages, so they must stay.
        links, names = ([], "") if parse.redirected else (parse.links, parse.names)
        result.parse = ParseResult(links=links, names=names, failure=detour)
        result.failure = detour
    return result


def _without_record(result: PageResult, run: Run) -> PageResult:
    if run.order.mode == "reparse":
        result.failure = Failure(Outcome.NOT_ARCHIVED, "the archive has no copy of it")
    elif not result.failure:
        result.copy_lost = True
    return result
