"""Settling a page: what its record says once its outcome is final. No I/O."""

from msgspec.structs import replace

from gossamer.frontier import auto_age, counts
from gossamer.frontier.auto_age import ChangeHistory
from gossamer.frontier.freshness import is_rendered, kept_request
from gossamer.frontier.guards import held_for
from gossamer.frontier.link_graph import digest_of, mean_the_same
from gossamer.frontier.page_record import ArchivedCopy, EarlierCopy, PageRecord
from gossamer.frontier.records import Run
from gossamer.frontier.tuning import DOUBT_SECONDS
from gossamer.model import Failure, Outcome, Response
from gossamer.settings import Settings
from gossamer.stages.parse import second_looks
from gossamer.stages.parse.detours import was_led_away
from gossamer.stages.parse.observation import Observation
from gossamer.stages.parse.page_counts import besides
from gossamer.stages.parse.page_links import link_names
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.parse.retry_policy import later_time

_DETAIL_LENGTH = 160  # a page record stays under one write unit; a FailureRecord has the whole text
_MOST_HEADER = 200
_PARSE_FAILURES = frozenset({Outcome.PARSE_ERROR, Outcome.PARSE_TIMEOUT})


def settled(
    page: PageRecord, result: PageResult, seen: Observation | None, stamp: str, settings: Settings, run: Run
) -> PageRecord:
    """The page's record with its final outcome for this run.

    A success replaces the archived copy and the last parse, and only then do its age and itags count.
    A failure keeps all of those, so the page's items stand and the next run fetches it again.
    A departure, such as a 404, forgets them. A replay leaves all that is known of fetching as it was.
    """
    response, outcome = result.fetch.response, result.outcome
    if page.fresh_by and page.fresh_counts is None:  # the job that counted it may yet be repeated
        page = replace(page, fresh_counts=page.last_parse.counts if page.last_parse else {})
    copy = _copy(page, result, settings)
    page = replace(
        _with_parse(page, result, seen, settings, run),
        run=run.number,
        walk=run.walk,
        outcome=outcome,
        settled_by=stamp,
        replay=False,
        carried=False,
        strikes=0,
        links=page.links if result.recalled else digest_of(link_names(result)),
        besides=besides(result, seen, settings, run),
        request=kept_request(result.request) if _is_asked_again(result, seen, settings) else None,
        detail=_last_line(result.failure),
        copy=copy,
        earlier=_earlier(page, copy, settings, run),
        failed_with=settings.fingerprint
        if recorded_failure(result, seen, settings, run)
        else None
        if is_mended(result)
        else page.failed_with,
    )
    if response is None:
        if page.ok_at == run.start:  # the first walk fetched it
            page = replace(page, itags=page.offered)
        return replace(page, fresh_by=stamp) if outcome == Outcome.FRESH else page
    changes = _changes(page, result, run)
    failing_since = (page.failing_since or response.fetched_at) if outcome in counts.ERRORS else None
    page = replace(
        page,
        status=response.status,
        due=later_time(result, settings, changes),
        failing_since=failing_since,
        changes=changes,
        lags=second_looks.lags(result, seen, settings),
    )
    is_suspect = second_looks.has_lost_something(result, settings) or (seen and seen.may_hide_news)
    if (seen and seen.doubt) or (is_suspect and settings.policy.replays_skipped_pages):
        # If that was a fault, its copy must not stand for the page run after run.
        return replace(page, ok_at=None, itags=page.offered)
    if outcome in counts.DEPARTURES and not (response.status and settings.policy.failure_counts_as_crawl):
        return replace(page, ok_at=None, itags=())
    return (
        replace(page, ok_at=run.start, itags=page.offered)
        if _counts_as_crawled(result, response, settings)
        else page
    )


def _changes(page: PageRecord, result: PageResult, run: Run) -> ChangeHistory | None:
    """A page has changed if its values or links have, whatever else is new in its markup."""
    before = result.fetch.page
    if result.request.min_age is None or result.failure or before.ok_at is None:
        return page.changes
    old, new = before.published, page.last_parse
    if not old or not new:
        return page.changes
    has_new_values = old.digest != new.digest if old.digest else old.fields != new.fields
    changed = not result.fetch.unchanged and (has_new_values or not mean_the_same(before.links, page.links))
    return auto_age.observed(page.changes, run.start - before.ok_at, changed=changed)


def _counts_as_crawled(result: PageResult, response: Response, settings: Settings) -> bool:
    if settings.policy.failure_counts_as_crawl:
        return not result.failure or bool(response.status)
    return not result.failure and not was_led_away(result)


def _with_parse(
    page: PageRecord, result: PageResult, seen: Observation | None, settings: Settings, run: Run
) -> PageRecord:
    """The record with what the page gave, and with what is published beside it if that differs."""
    parse, published = result.parse, page.published
    if parse and (result.was_read or parse.memo is not None):
        page = replace(page, memo=parse.memo)
    if parse and seen and result.was_read:
        if page.was_missed and seen.parse.standing:  # its items may be gone, and only the site can say
            page = replace(page, ok_at=None)
        staged = seen.staged
        stays_held = (
            staged and page.hold and held_for(staged.suspect, page.hold.broken) and not run.order.accept
        )
        return replace(
            page,
            last_parse=seen.parse,
            staged=staged is not None,
            prior_parse=published if staged else None,
            hold=page.hold if stays_held else None,
            was_missed=page.was_missed and staged is not None,  # an edit may yet void this parse
            first_page=result.request.first_page,
        )
    if result.outcome in counts.DEPARTURES:
        return replace(page, last_parse=None, staged=True, prior_parse=published, hold=None)
    if seen and seen.staged and page.last_parse:  # what little it gave may replace its items
        return replace(page, last_parse=replace(page.last_parse, digest=""))
    return page


def _is_asked_again(result: PageResult, seen: Observation | None, settings: Settings) -> bool:
    """Whether a plan, a probe or a hold may need its request."""
    if result.request.role == "login" or result.request.url.startswith("data:"):
        return False
    last_parse = seen.parse if seen else result.fetch.page.last_parse
    has_items = (seen and (seen.staged or seen.doubt)) or (last_parse and last_parse.counts)
    return settings.policy.replays_skipped_pages or bool(has_items)


def recorded_failure(
    result: PageResult, seen: Observation | None, settings: Settings, run: Run
) -> Failure | None:
    """One that is worth showing and retrying. A link that is merely refused is not, but a seed is."""
    page, outcome = result.fetch.page, result.outcome
    if not result.failure:
        if seen and seen.doubt:
            return Failure(Outcome.HELD, seen.doubt)
        is_owed = (
            seen and _is_asked_again(result, seen, settings) and second_looks.is_owed(result, seen, settings)
        )
        return Failure(Outcome.OK, "the next run asks for it once more") if is_owed else None
    if result.request.probe == "unlinked":  # its record is what has it asked again, for a week
        has_lasted = page.failing_since and run.opened - page.failing_since > DOUBT_SECONDS
        is_kept = settings.keeps_items and page.failed_with and not has_lasted
        return result.failure if is_kept and outcome in counts.ERRORS else None
    refused_seed = outcome in counts.DEPARTURES and result.request.depth == 0 and outcome != Outcome.VETOED
    is_recorded = outcome in counts.ERRORS or outcome == Outcome.NOT_FOUND or refused_seed
    return result.failure if is_recorded else None


def is_mended(result: PageResult) -> bool:
    """Whether an earlier failure is over. Reading the archive cannot mend one of fetching."""
    if result.fetch.response:
        return True
    earlier = result.fetch.page.before_replay
    # With no outcome, it was still waiting for a retry when its run was cut short.
    failed_to_fetch = earlier is not None and earlier.outcome in {None, *counts.ERRORS} - _PARSE_FAILURES
    return result.was_read and not failed_to_fetch


def _last_line(failure: Failure | None) -> str:
    return failure.detail.strip().rpartition("\n")[2][:_DETAIL_LENGTH] if failure else ""


def _copy(page: PageRecord, result: PageResult, settings: Settings) -> ArchivedCopy | None:
    fetch, response = result.fetch, result.fetch.response
    if result.outcome in counts.DEPARTURES:
        return None
    if response is None or response.failure:
        return page.copy
    etag, modified = (_validator(response.header(name)) for name in ("etag", "last-modified"))
    if fetch.unchanged and (old := page.copy):
        return replace(
            old,
            fetched_at=response.fetched_at,
            compared_at=old.compared_at if response.status == 304 else response.fetched_at,
            etag=etag or old.etag,
            last_modified=modified or old.last_modified,
        )
    # A page that the site's own code failed on is worth keeping, to parse again once that is mended.
    needs_old_copy = page.copy is not None and settings.policy.replays_skipped_pages
    mendable = result.outcome == Outcome.PARSE_ERROR and not needs_old_copy
    if (
        not fetch.span
        or response.status == 304
        or (result.failure and not mendable)
        or (fetch.patched and not page.copy)
    ):
        return page.copy
    moved = None if response.url == result.request.url else response.url
    rendered = is_rendered(result.request, settings)
    at, stencil = response.fetched_at, result.parse.stencil if result.parse else None
    copy = ArchivedCopy(fetch.span, fetch.digest, at, at, moved, etag, modified, rendered, stencil=stencil)
    if fetch.patched and (old := page.copy):
        copy = replace(copy, span=old.span, archived_at=old.archived_at, stencil=old.stencil)
        return replace(copy, patch=fetch.span, patched_at=at, compared_at=at)
    return copy


def _earlier(page: PageRecord, copy: ArchivedCopy | None, settings: Settings, run: Run) -> EarlierCopy | None:
    """The copy that is replaced, unless the one before that may be the last good one."""
    old = page.copy
    if not old or (copy and copy.span == old.span) or not settings.policy.compares_copies:
        return page.earlier
    if page.needs_earlier(run):
        return page.earlier
    return EarlierCopy(old.span, run.number, page.published.parts if page.published else 0, old.patch)


def _validator(header: str | None) -> str | None:
    return header if header and len(header) <= _MOST_HEADER else None
