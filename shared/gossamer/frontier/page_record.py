"""What the frontier stores about one request, from run to run."""

from typing import Any

from msgspec import field
from msgspec.structs import replace

from gossamer.frontier.auto_age import ChangeHistory
from gossamer.frontier.records import Counts, Entry, Hold, Record, Run
from gossamer.model import Outcome, Probe, Request
from gossamer.store.token_patches import Stencil
from gossamer.store.warc import Span


class ArchivedCopy(Record, frozen=True):
    """A page's last good response in the archive."""

    span: Span
    digest: str
    archived_at: float
    fetched_at: float  # when the site last gave or confirmed it
    url: str | None = None  # if redirects led elsewhere
    etag: str | None = None
    last_modified: str | None = None
    rendered: bool = False
    compared_at: float | None = None  # when a later full answer last had the same body
    stencil: Stencil | None = None  # where it has tokens, once two bodies have differed in nothing else
    patch: Span | None = None  # its own tokens, if `span` is of a body with others
    patched_at: float | None = None

    @property
    def spans(self) -> tuple[Span, ...]:
        """The records that make it up, in order."""
        return (self.span, self.patch) if self.patch else (self.span,)

    @property
    def changed_at(self) -> float:
        return self.patched_at or self.archived_at


class EarlierCopy(Record, frozen=True, array_like=True):  # stored by position: add fields only at the end
    """The copy that a page had before it changed, which a repair learns from."""

    span: Span
    run: int  # in which it changed
    parts: int  # see `LastParse`
    patch: Span | None = None

    @property
    def spans(self) -> tuple[Span, ...]:
        return (self.span, self.patch) if self.patch else (self.span,)


class FieldSummary(Record, frozen=True, array_like=True):  # stored by position: add fields only at the end
    """One field over one page's items: enough to tell that the page has lost it. See `guards`."""

    mark: str  # names the value that half of them or more have; "*" if there is none
    filled: int = 1
    items: int = 1
    uniform: bool = True  # all that are filled have that value


class LastParse(Record, frozen=True):
    """What a page gave when it was last parsed."""

    # These two are of the parse that first gave these items, as the items' own sources are.
    run: int
    fetched_at: float
    fingerprint: str  # see `Settings.parser`
    context: str  # all else that the result depends on: see `freshness.parse_context`
    leaf: bool = False  # it gave no links
    counts: Counts = {}  # its items and their empty fields
    fields: dict[str, FieldSummary] = {}  # by `target.field`
    digest: str = ""  # of its items; "" if they must be stored again even if they are the same
    confirmed_at: float | None = None  # when the site last gave the same items, if since
    reach: int = 0  # how many links and keyed rows it gave
    standing: bool = False  # some of its values are from before an edit, as only its copy lacks them
    shared_keys: bool = False  # different items of it have had one key
    identities: str = ""  # the sort key of its one item, or a digest of those of several
    volatile: bool = False  # the same page may give something else another time
    finds: int = 0  # see `Parsed`
    unkeyed: str = ""  # a digest of its keyed items less their keys, if that still tells them apart

    @property
    def parts(self) -> int:
        """How many of the site's selectors found something on it."""
        return self.finds + sum(summary.filled > 0 for summary in self.fields.values())

    @property
    def version(self) -> tuple[int, float]:
        return self.run, self.fetched_at

    @property
    def only_item(self) -> str | None:
        return self.identities if "\t" in self.identities and not self.shared_keys else None


class EarlierOutcome(Record, frozen=True):
    run: int
    outcome: Outcome | None
    detail: str = ""


class PageRecord(Record, frozen=True):
    """All that is known of one request."""

    run: int  # the last that reached it
    owner: str  # the stamp of the job that admitted it, by which a retry of that job knows its own work
    outcome: Outcome | None = None  # None while it is queued
    replay: bool = False  # queued to be read from the archive, not fetched
    depth: int = 0
    settled_by: str | None = None
    fresh_by: str | None = None  # who counted it as fresh in this run
    fresh_counts: Counts | None = None  # what they counted, once a fetch has replaced that reading
    strikes: int = 0
    due: float | None = None  # names its row among those for later
    ok_at: float | None = None  # the start of the run of its last success
    itags: tuple[str, ...] = ()  # those known to describe the copy
    offered: tuple[str, ...] = ()  # those seen in this run
    copy: ArchivedCopy | None = None
    last_parse: LastParse | None = field(default=None, name="reading")
    failed_with: str | None = None  # the site's fingerprint, while a FailureRecord exists
    status: int = 0
    detail: str = ""
    memo: Any = None
    aliases: tuple[str, ...] = ()  # see `url_index`
    walk: int = 0  # the last that reached it: see `Run.walk`
    request: Request | None = None  # to plan or probe it by; its key is left out
    first_page: str | None = None  # if it continues an item
    probe: Probe | None = None  # why its run asked for it, if no link did; or that no link leads to it now
    # Its run found other items than `published`. They are staged until the run has been judged.
    staged: bool = False
    prior_parse: LastParse | None = None
    hold: Hold | None = None
    was_missed: bool = False  # by a sweep, since its published parse; so its copy may be far behind
    failing_since: float | None = None
    before_replay: EarlierOutcome | None = None  # what a reparse or a second walk would otherwise hide
    links: str = ""  # the digest of their names: see `link_graph`
    besides: Counts = {}  # what it adds to a run's figures besides its outcome and items, such as notes
    changes: ChangeHistory | None = None  # under `age: auto`
    unlinked_in: int = 0  # the run whose plan found that no link leads to it
    carried: bool = False  # while it is queued: its run's figures still have it as fresh
    earlier: EarlierCopy | None = None
    lags: bool = False  # it was the same under a new itag, so it is asked once more

    @property
    def published(self) -> LastParse | None:
        """The parse that its items came from when its run opened."""
        return self.prior_parse if self.staged else self.last_parse

    @property
    def finds_less(self) -> bool:
        """Fewer selectors find something than did in its earlier copy."""
        return bool(self.earlier and self.last_parse and self.last_parse.parts < self.earlier.parts)

    def needs_earlier(self, run: Run) -> bool:
        """Its change may have broken the site: no run has been healthy since, or a selector finds less."""
        return self.earlier is not None and (self.finds_less or self.earlier.run > run.healthy)

    def is_in(self, run: Run) -> bool:
        return self.run == run.number and self.walk == run.walk

    def is_carried_by(self, run: Run) -> bool:
        """It is part of a planned run that has not touched it."""
        return run.is_planned and self.run < run.number and self.was_linked_in(run)

    def was_linked_in(self, run: Run) -> bool:
        """In the site's last full run, which may be this one, or since."""
        was_carried = self.run >= run.base and self.walk == run.walk
        return (self.run >= run.last_full or was_carried) and self.probe != "unlinked"

    def was_swept_past(self, run: Run) -> bool:
        """A sweep found no link to it, and so may have marked its items gone."""
        is_unlinked = self.probe == "unlinked" and self.unlinked_in <= run.swept
        return self.run < (run.swept_from or run.swept) or is_unlinked

    def was_fetched_in(self, run: Run) -> bool:
        return self.run == run.number and self.copy is not None and self.copy.fetched_at >= run.opened

    def joining(self, run: Run, probe: Probe | None = None) -> "PageRecord":
        """The record as a run takes it over, without what applied only to an earlier run or walk."""
        if self.is_in(run) or self.run > run.number:
            return replace(self, probe=probe) if probe else self
        walked_again = self.run == run.number
        last_parse = self.published if walked_again else self.last_parse
        was_missed = not probe and self.was_swept_past(run)
        was_unlinked = was_missed or (not probe and self.probe == "unlinked")
        if last_parse and (was_unlinked or run.restates or self.walk != run.walk):
            last_parse = replace(last_parse, digest="")
        has_returned = self.staged and self.last_parse is not None and not walked_again
        before_replay = None
        if run.order.mode == "reparse":
            before_replay = self.before_replay or EarlierOutcome(self.run, self.outcome, self.detail)
        elif walked_again:
            before_replay = EarlierOutcome(self.run, self.outcome, self.detail)
        return replace(
            self,
            run=run.number,
            walk=run.walk,
            offered=(),
            fresh_by=None,
            fresh_counts=None,
            last_parse=last_parse,
            probe=probe,
            unlinked_in=0,
            was_missed=was_missed or (self.was_missed and not has_returned),
            staged=False,
            prior_parse=None,
            before_replay=before_replay,
            carried=self.is_carried_by(run),
        )

    def as_seen_in(self, run: Run) -> "PageRecord":
        """A carried page as a walk would have left it."""
        return replace(self.joining(run), outcome=Outcome.FRESH) if self.is_carried_by(run) else self

    def as_queued(self, entry: Entry, run: Run) -> "PageRecord":
        """A planned page as a link would have left it."""
        if entry.planned <= self.run:
            return self
        queued = self.joining(run)
        return replace(queued, owner=entry.owner, outcome=None, settled_by=None, offered=entry.itags)

    def waits_for(self, entry: Entry, *, replay: bool) -> bool:
        """False once the page is settled, or has been admitted anew with another entry."""
        if entry.planned > self.run:
            return not replay
        return self.outcome is None and self.owner == entry.owner and self.replay == replay


class Alias(Record, frozen=True):
    """A row of `url_index`, whose key names the URL and the request."""

    by_redirect: bool = False  # so it holds only while the page still leads there
