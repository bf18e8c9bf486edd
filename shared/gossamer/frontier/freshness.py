"""The age and itag check: whether a known page must be fetched again, or parsed again. No I/O."""

from msgspec import Struct, json
from msgspec.structs import replace

from gossamer.frontier import auto_age
from gossamer.frontier.page_record import ArchivedCopy, PageRecord
from gossamer.frontier.records import Run
from gossamer.frontier.tuning import CLOCK_SKEW
from gossamer.model import NEVER, Request
from gossamer.settings import Settings
from gossamer.urls import digest
from gossamer.web.browser.render_policy import render_of, renders_if_empty

MOST_ITAGS = 32  # that a page remembers
_AGE_SLACK = 0.05  # so that a daily run finds yesterday's pages a day old, despite jitter
_MOST_AGE_SLACK = 3600.0  # and despite summer time
_CLOCK_SLACK = 0.001
_VALIDATOR_SECONDS = 7 * 24 * 3600.0


class Due(Struct, frozen=True, array_like=True, gc=False):
    """When a page is fetched again."""

    at: float = 0.0  # by the first run that starts then or later
    by: float | None = None  # or under `age: auto`, by the last that starts before this

    def has_come(self, run: Run) -> bool:
        return run.start >= self.at or (self.by is not None and self.by + _CLOCK_SLACK < run.next_start)


def needs_fetch(page: PageRecord | None, link: Request, run: Run) -> bool:
    options = run.order
    if options.mode == "reparse":
        return False
    if page is None or link.force:
        return True
    if page.was_fetched_in(run):  # by a walk that an edit made void
        return False
    if page.ok_at is None or link.probe or options.refetch:
        return True
    if options.accept and link.age != NEVER and _has_broken_field(page, run):
        return True  # the witnesses spoke for it too
    if page.last_parse and page.last_parse.standing and page.was_swept_past(run):
        return True  # its items may be gone, and its copy cannot bring them back
    if page.copy and page.copy.url and page.was_swept_past(run):
        return True  # it redirected when links left it, so their return says that it may have moved back
    if link.age is None and link.itag is None:
        # A run with no seeds must not spread over the whole site through its navigation.
        return options.mode == "full"
    if link.age is not None and link.age < NEVER and page.ok_at > max(run.start, run.opened) + CLOCK_SKEW:
        return True  # by a clock that was ahead, so its age is unknown
    itag = None if link.itag is None else short_itag(link.itag)
    return when_due(page, link.age, link.min_age, itag).has_come(run)


def _has_broken_field(page: PageRecord, run: Run) -> bool:
    fields = page.last_parse.fields if page.last_parse else {}
    return any(fields[field].filled for field in run.broken if field in fields)


def when_due(page: PageRecord, age: float | None, min_age: float | None, itag: str | None) -> Due:
    """For a link with these ages and this short itag."""
    if page.ok_at is None or page.lags or (itag is not None and itag not in page.itags):
        return Due()
    if age is None:
        return Due() if itag is None else Due(NEVER)
    interval = age if min_age is None else auto_age.interval(page.changes, min_age, age)
    at = page.ok_at + interval - min(interval * _AGE_SLACK, _MOST_AGE_SLACK)
    return Due(at, None if min_age is None else page.ok_at + age)


def needs_parse(page: PageRecord, link: Request, settings: Settings, run: Run) -> bool:
    """Whether a fresh page must be read from the archive: for its links, or since it may give other items."""
    last = page.last_parse
    if last is None or not last.leaf or (last.counts and not last.digest and not last.standing):
        return True
    if run.order.mode == "reparse" or run.order.accept or page.was_fetched_in(run):
        return True
    if last.fingerprint != settings.parser or last.context != parse_context(link, settings):
        return True
    return page.copy is not None and usable_copy(page, link, settings) is None


def may_ask_conditionally(page: PageRecord, request: Request, run: Run, now: float) -> bool:
    """Some servers' validators never move, so a 304 is not trusted for long, nor for a doubted copy."""
    if not page.copy or page.ok_at is None or request.probe or run.order.refetch:
        return False
    if page.was_missed or (page.last_parse and page.last_parse.standing):
        return False
    return now - (page.copy.compared_at or page.copy.archived_at) <= _VALIDATOR_SECONDS


def parse_context(link: Request, settings: Settings) -> str:
    """Names what, besides the page and the site file, decides the result of parsing."""
    at_limit = settings.max_depth is not None and link.depth >= settings.max_depth
    referrer = link.referrer if settings.reads_referrer else None
    context = json.encode((link.save, link.state, link.role, at_limit, referrer), order="deterministic")
    return digest(context + b"auto" * renders_if_empty(link, settings))[:8]


def kept_request(request: Request) -> Request:
    """For a page's record: less what is of one run only, or is known otherwise."""
    return replace(
        request, key="", trail=None, probe=None, exetime=0, auto_recrawl=False, force=False, shell=False
    )


def usable_copy(page: PageRecord, link: Request, settings: Settings) -> ArchivedCopy | None:
    """A plain copy cannot stand for a rendered page, nor the reverse. Under `render: auto`, either may."""
    fits = page.copy and page.copy.rendered == is_rendered(link, settings)
    return page.copy if fits or renders_if_empty(link, settings) else None


def is_rendered(link: Request, settings: Settings) -> bool:
    return render_of(link, settings) is not None


def as_known(link: Request, page: PageRecord, settings: Settings, run: Run) -> Request:
    """Under `render: auto`, what needed a browser before goes straight to one. `--refetch` looks again."""
    was_rendered = page.copy is not None and page.copy.rendered and not run.order.refetch
    return replace(link, shell=True) if was_rendered and renders_if_empty(link, settings) else link


def short_itag(itag: str) -> str:
    return digest(itag)[:8]
