"""What happened to a URL, or which rule refused it."""

import time
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from gossamer import scope
from gossamer.durations import format_duration
from gossamer.errors import UsageError
from gossamer.frontier import auto_age, counts, health, receipts, url_index
from gossamer.frontier.page_record import ArchivedCopy, PageRecord
from gossamer.frontier.records import Run
from gossamer.model import Outcome, Response
from gossamer.operations.datastore import Datastore
from gossamer.settings import Settings
from gossamer.store.keys import failure_key, page_key, report_key
from gossamer.store.warc import DamagedRecordError, read_record
from gossamer.urls import request_key, resolve, with_route

_MEANINGS = {
    Outcome.OK: "it was fetched",
    Outcome.UNCHANGED: "it was fetched, and had not changed",
    Outcome.FRESH: "it was not requested, being fresh by its age or itag",
    Outcome.REDIRECTED: "it redirects, and the target became a request of its own",
    Outcome.DEFERRED: "it is waiting for its exetime",
    Outcome.CANCELLED: "it was cancelled",
}
_PROBES = {
    "unlinked": "no link led to it, so it was asked whether it is alive",
    "witness": "it was fresh, and was fetched as a witness, since other pages had lost a guarded field",
}


class Explanation(Struct):
    url: str
    state: str  # an outcome, a refusal's reason, `queued`, `not_reached` or `not_seen`
    summary: str
    details: list[str] = []


def why(datastore: Datastore, site: str, url: str) -> Explanation:
    settings, run = datastore.settings(site), datastore.frontier.run(site)
    resolved = _page_url(datastore, settings, url.strip())
    if not resolved:
        raise UsageError(f"{url} is not an http or https URL")
    requests = _requests(datastore, settings, resolved)
    if not requests:
        return _unreached(datastore, settings, resolved, run)
    (key, page), *others = requests
    known = _known(datastore, site, resolved, key, page, run)
    if others:
        outcomes = Counter(str(other.outcome or "queued") for _, other in others)
        listed = ", ".join(f"{n} {outcome}" for outcome, n in outcomes.most_common())
        known.details.append(f"other requests with this URL: {listed}")
    # Runs of other kinds see only a part of the site, so the last full run is the one that speaks.
    is_void = page.walk != run.walk  # only a walk that was then made again reached it
    was_reached = _is_carried(page, run) or (
        (page.before_replay or page).run >= run.last_full and not is_void
    )
    if was_reached or not settings.policy.replays_skipped_pages:
        return known
    unreached = _unreached(datastore, settings, resolved, run)
    unreached.details += [f"earlier, {known.summary}", *known.details]
    return unreached


def archived(
    datastore: Datastore, site: str, url: str, key: str | None = None, *, earlier: bool = False
) -> Response | None:
    """A page's last good copy. `key` is the request's, where the URL alone does not name it.

    With a key, `earlier` asks for the copy from before the page's last change.
    """
    # A prune may move the copy between the reads of its record and its file.
    return _archived(datastore, site, url, key, earlier) or _archived(datastore, site, url, key, earlier)


def last_copies(datastore: Datastore, site: str, url: str) -> list[ArchivedCopy | None]:
    """One for each request that has the URL, the latest first."""
    settings = datastore.settings(site)
    requests = _requests(datastore, settings, _page_url(datastore, settings, url) or url)
    return [page.copy for _, page in requests]


def _archived(datastore: Datastore, site: str, url: str, key: str | None, earlier: bool) -> Response | None:
    if key:
        page = datastore.frontier.pages.value(page_key(site, key))
        copy = page and (page.earlier if earlier else page.copy)
    else:
        copy = next(iter(last_copies(datastore, site, url)), None)
    spans = copy.spans if copy else ()
    record = b"".join(
        datastore.backend.blobs.get(span.blob, span.start, span.length) or b"" for span in spans
    )
    try:
        return read_record(record) if record else None
    except DamagedRecordError:
        return None


def _page_url(datastore: Datastore, settings: Settings, typed: str) -> str | None:
    """A route is a page of its own, unless its URL is fetched without a browser."""
    url = resolve(typed, keep_fragment=True)
    if url is None or settings.policy.tells_fragments_apart:
        return url
    routed, plain = with_route(url), url.partition("#")[0]
    if routed == plain or _requests(datastore, settings, routed):
        return routed
    pages = _requests(datastore, settings, plain)
    return plain if any(page.copy and not page.copy.rendered for _, page in pages) else routed


def _requests(datastore: Datastore, settings: Settings, url: str) -> list[tuple[str, PageRecord]]:
    """Each request that has the URL, with its key: the latest first, and of equals the plain GET."""
    key = _plain_key(url, settings)
    plain = datastore.frontier.pages.value(page_key(settings.name, key))
    found = ({key: plain} if plain else {}) | url_index.find(datastore.frontier, settings, url)
    run = datastore.frontier.run(settings.name)

    def latest(page: PageRecord) -> tuple[int, int]:
        return run.last_full if _is_carried(page, run) else (page.before_replay or page).run, page.walk

    return sorted(found.items(), key=lambda pair: latest(pair[1]), reverse=True)


def _is_carried(page: PageRecord, run: Run) -> bool:
    """The last full run left it fresh without a word in its record."""
    is_planning = run.is_planned and run.plan != "done"
    return (
        not is_planning
        and run.base <= (page.before_replay or page).run < run.last_full
        and page.was_linked_in(run)
    )


def _plain_key(url: str, settings: Settings) -> str:
    if settings.policy.tells_fragments_apart:
        from gossamer.sites.spiders.identity import task_key

        return task_key(url, ignore_params=settings.scope.ignore_params)
    return request_key(url, "GET", b"", settings.scope.ignore_params)


def _known(datastore: Datastore, site: str, url: str, key: str, page: PageRecord, run: Run) -> Explanation:
    failed = datastore.frontier.failures.value(failure_key(site, key)) if page.failed_with else None
    # A reparse made no request, so it has nothing to add, unless the page's own parse failed in it.
    if page.before_replay and page.before_replay.run < page.run and page.outcome not in counts.ERRORS:
        earlier = page.before_replay
        page = replace(page, run=earlier.run, outcome=earlier.outcome, detail=earlier.detail)
    if page.run < run.last_full and _is_carried(page, run):
        page = replace(page, run=run.last_full, outcome=Outcome.FRESH, detail="")
    if page.outcome is None:
        waiting = _waiting(datastore, site, url, page, run)
        if failed:
            attempt = f"its last attempt failed in run {failed.run}, as {failed.outcome}"
            waiting.details += [waiting.summary]
            waiting.summary = f"{attempt}: {failed.detail.strip()}"
        return waiting
    meaning = _MEANINGS.get(page.outcome) or page.detail or "it failed"
    details = [f"depth {page.depth}"]
    if (request := page.request) and (request.method, request.url) != ("GET", url):
        details.append(f"requested as {request.method} {request.url}")
    if hold := page.hold:
        details.append(f"in run {page.run}: {meaning}")
    if page.probe and page.run >= run.last_full:
        details.append(_PROBES[page.probe])
    if failed and not failed.hold:
        details += (
            [f"linked from {failed.request.referrer}"] if failed.request and failed.request.referrer else []
        )
        details += [failed.detail.strip()] if failed.detail.strip() != page.detail else []
    if copy := page.copy:
        kind, place = "held" if hold else "last good", f"{copy.span.blob} at byte {copy.span.start}"
        details.append(f"{kind} copy: {_when(copy.fetched_at)}, in {place}")
        details += [f"it redirects to {copy.url}"] if copy.url else []
    if page.last_parse:
        found = counts.members(page.last_parse.counts, counts.ITEMS)
        details.append("items: " + (", ".join(f"{n} {target}" for target, n in found.items()) or "none"))
    if (asked := page.request) and asked.min_age is not None and asked.age is not None:
        interval = auto_age.interval(page.changes, asked.min_age, asked.age)
        details.append(f"by `age: auto`, it stays fresh for {format_duration(round(interval))}")
    if page.due is not None:
        details.append(f"due again: {_when(page.due)}")
    if hold:
        faults = " and ".join(health.what_broke([field], marks) for field, marks in hold.broken.items())
        return Explanation(
            url,
            Outcome.HELD,
            f"{faults}, so it is {health.how_a_hold_ends(site, hold.run, hold.since)}",
            details,
        )
    return Explanation(url, page.outcome, f"in run {page.run}: {meaning}", details)


def _waiting(datastore: Datastore, site: str, url: str, page: PageRecord, run: Run) -> Explanation:
    if page.run > run.drained:
        return Explanation(url, "queued", f"it was admitted in run {page.run}, and is waiting its turn")
    report = datastore.frontier.reports.value(report_key(site, page.run))
    cause = "; ".join(report.reasons) if report and report.reasons else "it ended"
    return Explanation(url, "not_reached", f"it was still queued when run {page.run} ended: {cause}")


def _unreached(datastore: Datastore, settings: Settings, url: str, run: Run) -> Explanation:
    """Refusals are not stored. Those of scope are worked out again; of the rest there is a sample."""
    if refused := scope.refusal(settings.scope, url):
        return Explanation(url, refused.reason, f"links to it are not followed: {refused.rule}")
    number = run.last_full or run.number
    total = receipts.total(datastore.frontier, settings.name, number)
    # A planned run reads only the pages that changed.
    walked = receipts.total(datastore.frontier, settings.name, run.carries) if run.carries else total
    if reason := total.refused.get(url) or walked.refused.get(url):
        rule = f"it is deeper than max_depth ({settings.max_depth})" if reason == "too_deep" else reason
        return Explanation(url, reason, f"run {number} found a link to it, and did not follow it: {rule}")
    tense = (
        "has followed no link to it yet" if run.is_open and number == run.number else "followed no link to it"
    )
    details = [
        f"it may be among the {n:,} links left out as {reason}"
        for reason, n in counts.members(walked.counts, counts.REFUSED).items()
        if reason in walked.refused.values()
    ]
    report = datastore.frontier.reports.value(report_key(settings.name, number))
    details += [f"the run was not complete: {reason}" for reason in report.reasons] if report else []
    details.append("either no page that was read links to it, or no follow rule selects that link")
    return Explanation(url, "not_seen", f"it is in scope, but run {number} {tense}", details)


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(moment))
