"""What the frontier stores, but for its pages. docs/storage.md lists where each record lives."""

from typing import Literal

from msgspec import Struct

from gossamer.findings import Finding, Mend
from gossamer.model import Failure, Outcome, Probe, Request

Counts = dict[str, int]  # see `counts.py` for the names


class Record(Struct, frozen=True, omit_defaults=True):
    pass


# The broken fields, by `target.field`, each with the marks that are wrong for it. `guards.LOST` is one.
Broken = dict[str, tuple[str, ...]]


class Hold(Record, frozen=True):
    """Why a page's values are held back, and since when."""

    broken: Broken
    run: int
    since: float
    witness: bool = False  # nothing said that the page had changed


class Entry(Record, frozen=True):
    """A request in the queue. It counts only while its page still has this owner."""

    request: Request
    owner: str
    attempt: int = 0
    failure: Failure | None = None  # of the attempt before
    planned: int = (
        0  # the run whose plan queued it, with no write: its page's record is still an earlier run's
    )
    itags: tuple[str, ...] = ()  # those of all the links to a planned page


class Chunk(Record, frozen=True):
    entries: list[Entry]
    render: bool = False


class Pace(Record, frozen=True):
    """How fast a host may be asked, whichever site or worker asks."""

    last_start: float = 0.0
    delay: float = 0.0  # that of the site which made the last request
    slowdown: float = 1.0
    slowed_at: float = 0.0
    not_before: float = 0.0
    failing_since: float | None = None
    failures: int = 0  # in a row
    latency: float | None = None  # of the last batch's slowest response
    is_instant: bool = False  # it answered the last batch as fast as it could be asked


class Host(Record, frozen=True):
    sites: tuple[str, ...] = ()  # those waiting, next first
    turn: "Turn | None" = None  # the message that may claim it
    offered_at: float = 0.0  # when that message joined the queue
    claimed_by: str | None = None
    expires: float = 0.0
    careful: int = 0  # URLs still to fetch one at a time, since a fetcher died
    pace: Pace = Pace()


class Turn(Record, frozen=True):
    """The fetch queue's message: one site may fetch one batch from one host."""

    host: str
    site: str
    token: str
    render: bool = False


# `full` starts from the seeds. `reparse` does too, but reads only the archive.
# `retry` and `later` fetch failed or due requests, and whatever is new behind them.
Mode = Literal["full", "reparse", "retry", "later"]


class RunOptions(Record, frozen=True):
    """What a run was asked to do."""

    mode: Mode = "full"
    triggers: tuple[str, ...] = ()
    refetch: bool = False
    accept: bool = False  # take its figures as the new normal


class Fired(Record, frozen=True):
    at: float
    times: int = 0


class Fault(Record, frozen=True):
    """One reason for a verdict. Its kind says what can mend it: see `health`."""

    kind: Literal["errors", "figures", "blind", "held", "delivery", "other"]
    reason: str
    verdict: Literal["partial", "bad"] = "bad"


class Health(Record, frozen=True):
    """What was wrong in the site's last full run, and has not been mended since."""

    faults: tuple[Fault, ...] = ()
    failed: int = 0  # pages
    succeeded: int = 0
    items: Counts = {}  # that it found, by target


class Run(Record, frozen=True):
    """A site's current or last run, and what carries over to the next."""

    number: int = 0
    phase: Literal["crawling", "finishing", "closed", "resetting"] = "closed"
    order: RunOptions = RunOptions()
    start: float = 0.0  # as scheduled; ages are measured between these
    opened: float = 0.0
    closed: float = 0.0  # while a run is open, that of the one before
    lead_job: str = ""  # the job that goes with the last change of phase or level
    level: int = 0
    reserved: int = 0  # requests
    stopped: bool = False
    followed_up: bool = False  # it has begun what waits for all else: see `runs._owes_follow_up`
    edited: bool = False  # the site's fingerprint is not that of the run before
    fingerprint: str = ""
    drained: int = 0  # the last run that left nothing queued
    swept: int = 0  # the last run that marked items gone
    swept_with: str = ""  # and its fingerprint
    baseline: int = 0  # the last good run, which verdicts compare with
    items: int = 0  # current items
    fired: dict[str, Fired] = {}  # by schedule
    walk: int = 0  # grows when a run starts again from its seeds, as the site was edited under it
    reopened: float = 0.0  # when it last went back from finishing to crawling
    probed: tuple[Probe, ...] = ()  # the kinds that it has sent
    restates: bool = False  # it stores every page's items again: see `ItemRecord.crowded`
    last_full: int = 0  # the last run that started from the seeds, which may be this one
    missing: int = 0  # items that the last sweep missed, but did not yet mark gone
    levels: dict[str, float] = {}  # how often each field is filled when the site is healthy
    broken: Broken = {}  # what pages are held for
    health: Health = Health()
    delivered: dict[str, int] = {}  # the last run that each delivery has been given
    # See `carrying`. A plan is open until the link graph is up to date, and void if it cannot be trusted.
    plan: Literal["", "open", "done", "void"] = ""
    plan_deaths: int = 0  # in a row
    plans_for: str = ""  # the digest of the settings under which the next run may be planned
    carries: int = 0  # the walk whose pages the last full run carried, if it was planned
    swept_from: int = 0  # the same for the last sweep
    next_start: float = 0.0  # of the run after it, as far as can be told
    walks_until: int = 0  # the last run that keeps no graph
    healthy: int = 0  # the last full run or reparse that was not bad
    log_parts: int | None = None  # in the change logs of all closed runs; None until they are counted
    stopped_by: str = ""  # `monthly_limit` or `removal`, if no person stopped it
    paused: float = 0.0  # since when: see `pauses`
    paused_for: float = 0.0  # seconds of this run, in pauses that have ended
    month_pages: int = 0  # requests of the closed runs that opened in `month`
    month: str = ""
    last_bad: int = 0  # the last run with that verdict
    rare_oddities: tuple[str, ...] = ()  # see `page_traits`
    lacking: Counts = {}  # by guarded field, how many new pages in a row have lacked it

    @property
    def base(self) -> int:
        """The last run that walked the site. A page that it or a later one reached is part of the site."""
        return self.carries or self.last_full

    @property
    def is_planned(self) -> bool:
        return self.order.mode == "full" and self.carries > 0

    @property
    def accepts_anything(self) -> bool:
        """After a bad run, `--accept` answers what that run found, and not a fault that has come since."""
        was_bad = self.broken or any(fault.verdict == "bad" for fault in self.health.faults)
        return self.order.accept and (self.edited or not was_bad)

    @property
    def is_open(self) -> bool:
        return self.phase in ("crawling", "finishing")

    @property
    def began_empty(self) -> bool:
        """The site had no items, current or gone. So every item is new, and the log needs no journal."""
        return not self.items and not self.swept


class Controls(Record, frozen=True):
    """What holds sites back, besides their own files. A data folder or a stack has one."""

    all_paused: bool = False  # sites that come later too
    exceptions: frozenset[str] = frozenset()  # the sites that are paused, or with `all_paused`, are not
    limit_reached: int = 0  # the monthly limit, if the stack has used it up
    limit_month: str = ""
    removed: frozenset[str] = frozenset()  # sites that a stack has the data of, and no longer runs

    def is_paused(self, site: str) -> bool:
        return self.all_paused != (site in self.exceptions)


class Standstill(Record, frozen=True):
    mark: str  # a digest of how far a run has got
    since: float


class Alerts(Record, frozen=True):
    """What a stack's keeper has been told."""

    told: dict[str, float] = {}  # when, by trouble
    seen: dict[str, int] = {}  # by site, the last closed run that was worth telling
    standstills: dict[str, Standstill] = {}  # by site


class Receipt(Record, frozen=True):
    """What one job did. A repeat of the job overwrites it, so figures stay exact."""

    counts: Counts = {}
    refused: dict[str, str] = {}  # a sample of links left out: the reason by URL


class Progress(Record, frozen=True):
    """A run's receipts so far, folded into one."""

    total: Receipt = Receipt()
    folded: tuple[str, ...] = ()  # receipts in `total` that may not be deleted yet
    timeline: tuple[tuple[float, Counts], ...] = ()  # outcomes so far, at some moments


class FailureRecord(Record, frozen=True):
    """A request whose last attempt failed, kept for `status` and `retry`.

    With the outcome `ok` it is never listed, and only sees to it that the page is asked for once more.
    """

    run: int
    outcome: Outcome
    detail: str
    request: Request | None = None  # None when the site's own start failed
    hold: Hold | None = None


class HeldField(Record, frozen=True, omit_defaults=False):
    pages: int
    run: int  # the first of those that have held one
    since: float


class Report(Record, frozen=True, omit_defaults=False):
    """A closed run. Users read it as JSON, so every field is written."""

    site: str
    run: int
    mode: Mode
    start: float
    opened: float
    closed: float = 0.0
    verdict: Literal["ok", "partial", "bad"] = "ok"
    reasons: tuple[str, ...] = ()
    complete: bool = False  # it could mark items gone
    outcomes: Counts = {}  # pages by how they ended
    counts: Counts = {}
    filled: dict[str, float] = {}  # the share of items with a value, by `target.field`
    items: int = 0  # current items, after this run
    changes: Counts = {}  # new, changed, gone
    log_parts: int = 0
    delivered: tuple[str, ...] = ()
    held: dict[str, HeldField] = {}  # by `target.field`
    missing: int = 0  # items that it did not find, and that are gone if later runs do not either
    repairs: tuple[Finding, ...] = ()  # those in force, those on offer, and what cannot be mended


class Repair(Record, frozen=True):
    """What `repair: auto` has changed in a site's rules."""

    version: int = 0
    mends: tuple[Mend, ...] = ()
    run: int = 0  # the last that added to them
    rounds: int = 0  # and how often it did
