"""What the parse stage asks of a site, and what comes back. Both cross a pipe."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct, field, json
from msgspec.structs import replace

from gossamer import limits
from gossamer.findings import Finding
from gossamer.frontier.page_record import FieldSummary, LastParse
from gossamer.model import Failure, Request, Response
from gossamer.sites.site import Compiled
from gossamer.store.token_patches import Stencil


class StartCall(Struct, tag=True):
    trigger: str
    now: float
    names_links: bool = False


class ParseCall(Struct, tag=True, omit_defaults=True):
    request: Request
    record: bytes  # a WARC record, or nothing if no answer came
    fetched_at: float
    response: Response | None = None  # stands in for all of the record but its body
    memo: Any = None
    earlier: bytes = b""  # the record read last time, when the page has changed
    edited: bool = False  # the site file has changed since, too
    usual: LastParse | None = None  # what it gave then, unless the new page is to be believed whatever it is
    names_links: bool = False
    apart: bool = False  # its links may not be admitted, so they stand for no other page's
    seeks_tokens: bool = False


class SampledPage(Struct, omit_defaults=True):
    """A page for a repair to work from."""

    request: Request
    record: bytes = b""  # its WARC record, unless it is gone
    earlier: bytes = b""  # the one before it changed
    items: dict[str, list[dict[str, Any]]] = {}  # as published, by target, if it has changed
    has_changed: bool = False  # or is new, since the site was last healthy
    is_current: bool = False  # the site gave it in the last full run, or since


class RepairCall(Struct, tag=True):
    site: Compiled
    pages: list[SampledPage]
    mixed: list[str]  # targets that also have pages which have not changed
    is_troubled: bool  # the site as a whole
    seconds: float


class RepairResult(Struct):
    rules: dict[str, Any]
    findings: list[Finding] = []
    moves: list[tuple[Request, Request]] = []  # some pages to add to the sample, at both their addresses


WorkerCall = StartCall | ParseCall | RepairCall


def as_messages(calls: Sequence[WorkerCall]) -> Iterator[bytes]:
    """Records follow the rest as they are: in JSON they would be copied three times and grow by a third."""
    bare = [replace(q, record=b"", earlier=b"") if isinstance(q, ParseCall) else q for q in calls]
    yield json.encode(bare)
    for call in calls:
        if isinstance(call, ParseCall):
            yield from (call.record, call.earlier)


def from_messages(receive: Callable[[], bytes]) -> list[WorkerCall]:
    calls = json.decode(receive(), type=list[WorkerCall])
    for call in calls:
        if isinstance(call, ParseCall):
            call.record, call.earlier = receive(), receive()
    return calls


def seconds_for(call: WorkerCall) -> float:
    if isinstance(call, RepairCall):
        return call.seconds + limits.PAGE_SECONDS
    # A million seeds take longer than any page should, and they come at the start or after a login.
    if isinstance(call, StartCall) or call.request.role == "login":
        return limits.RESPONSE_SECONDS
    return min(call.request.parse_seconds or limits.PAGE_SECONDS, limits.RESPONSE_SECONDS)


class ExtractedItem(Struct, array_like=True):  # stored by position, while it is staged
    key: str  # the item's sort key
    target: str
    url: str
    fields: dict[str, Any]
    earlier: dict[str, Any] | None  # what today's site file makes of the page as it was
    own_key: str | None = None  # the values of its key fields, which may be hidden ones


class ItemsSummary(Struct, omit_defaults=True):
    """What a page's record keeps of its items: see `LastParse`."""

    counts: dict[str, int] = {}
    fields: dict[str, FieldSummary] = {}
    digest: str = ""
    identities: str = ""
    unkeyed: str = ""


class ParseResult(Struct, omit_defaults=True):
    items: list[ExtractedItem] = []
    links: list[Request] = []  # less those of the batch's earlier pages
    shares: list[bytes] = []  # in place of more `links` than a page may have: lists of them, compressed
    names: str = ""  # of all its links, a line each: see `link_names`
    volatile: bool = False  # see `LastParse`
    estimates: list[tuple[str | None, str, str]] = []
    stencil: Stencil | None = None  # if it differs from the earlier record only in tokens
    size: int = 0  # in bytes, as it arrived
    leaf: bool = True
    redirected: bool = False
    compared: bool = False  # with the earlier record
    other_items: bool = False  # it was redirected for now, and gave none of the earlier record's items
    other_links: bool = False  # the same, and lacks many of its links
    oddities: list[str] = []  # see `page_traits`
    damaged: bool = False  # the record could not be read
    summary: ItemsSummary = field(default_factory=ItemsSummary)
    targets: list[str] = []  # that applied to the page
    reach: int = 0  # see `LastParse`
    finds: int = 0
    begins_items: bool = False  # that further pages will finish
    counts: dict[str, int] = {}  # all others
    refused: dict[str, str] = {}  # a few links refused for a reason that their URL does not show
    failure: Failure | None = None
    files: list[tuple[str, bytes]] = []
    messages: list[tuple[str, Request]] = []
    memo: Any = None
    repair: RepairResult | None = None
