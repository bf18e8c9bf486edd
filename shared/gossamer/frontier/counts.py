"""A run's figures: one flat counter, whose names are `group:member` or one of the totals below."""

from collections.abc import Container, Iterable, Mapping

from gossamer.model import Outcome

OUTCOME = "outcome"
UNLINKED = "unlinked"  # pages that were asked whether they are alive, by outcome
ITEMS = "items"  # by target
EMPTY = "empty"  # by `target.field`
FILLED = "filled"  # the same, for targets that do not declare their fields
PAGES = "pages"  # that gave rows, by target
REFUSED = "refused"  # links, by reason
NOTE = "note"
WAS = "was"  # the last run's counts of the carried pages that this run has touched: see `carrying`
USAGE = "usage"  # meter readings: the one group that is not exact when work is repeated
# The evidence on guarded fields, in pages that the site answered for. `guards` explains it.
HAD = "had"  # by field, as are the next nine
LOST = "lost"
REKEYED = "rekeyed"
ALIKE = "alike"
PICKED = "picked"
STILL_HELD = "still_held"
NEW = "new"
NEW_LACKING = "new_lacking"
WITNESSED = "witnessed"
UPHELD = "upheld"
BECAME = "became"  # by mark and field, as is the next
WIDE = "wide"
MOVED = "moved"  # by mark, earlier mark and field
ODD = "odd"  # pages of one item, by oddity, and all of them under "": see `page_traits`
EVIDENCE = (
    HAD,
    LOST,
    REKEYED,
    ALIKE,
    PICKED,
    STILL_HELD,
    NEW,
    NEW_LACKING,
    WITNESSED,
    UPHELD,
    BECAME,
    WIDE,
    MOVED,
    ODD,
)

QUEUE_FULL = "queue_full"  # among the refused, as is the next
ENDLESS_CALENDAR = "endless_calendar"

REQUESTS = "requests"  # those charged to `max_pages`
ADMITTED = "admitted"  # for progress only: a job that is split may count a page twice
RETRIES = "retries"
BYTES = "bytes"
BLIND = "blind"  # pages that may hold links or rows, but could be neither read whole nor replayed
STOOD_IN = "stood_in"  # pages that have lately begun to fail, and were read from their copies
UNCONFIRMED = "unconfirmed"  # those of them whose copy had lost something, which a second look might undo
OVERFULL = "overfull"  # pages with more links or rows than a limit lets be read
GAPS = (BLIND, STOOD_IN, UNCONFIRMED, OVERFULL)
UNPLANNED = "unplanned"  # what only a walk can deal with, such as a link with an `exetime`
DOUBTED = "doubted"  # pages that may no longer show their one item: see `doubted_items`
SHED = "shed"  # the same, for pages that had several
STAGED = "staged"  # pages whose items differ from those published
FINDS_LESS = "finds_less"  # pages on which a follow rule's selector has stopped finding anything
STANDING = "standing"  # pages whose values stand, as only an archived copy lacks them
WITHHELD = "withheld"  # pages that may be error pages, and so wait for a second answer
UNRETRIED = "unretried"  # pages that failed, and were waiting for a retry when the run ended
MISSING = "missing"  # items that the sweep did not find, and that are not yet gone
CROWDED = "crowded"  # those of them that may be on pages which their records had no room for
NO_LOGIN = "no_login"  # login requests that failed, under whatever outcome
MOST_NOTES = 100  # distinct ones, since a note may quote a page
_UNBOUNDED = (NOTE, f"{WAS}:{NOTE}", BECAME, WIDE, MOVED)

SUCCESSES = frozenset({Outcome.OK, Outcome.UNCHANGED, Outcome.FRESH})
READ = SUCCESSES | {Outcome.REDIRECTED}
# The page is no longer part of the site, as opposed to out of reach for now.
DEPARTURES = frozenset(
    {
        Outcome.NOT_FOUND,
        Outcome.CANCELLED,
        Outcome.ROBOTS_DENIED,
        Outcome.OUT_OF_SCOPE,
        Outcome.ACTION_LINK,
        Outcome.PRIVATE_ADDRESS,
        Outcome.UNWANTED_TYPE,
        Outcome.VETOED,
    }
)
ERRORS = frozenset(Outcome) - READ - DEPARTURES - {Outcome.DEFERRED, Outcome.NOT_ARCHIVED, Outcome.HELD}
TRANSIENT = frozenset(
    {
        Outcome.RATE_LIMITED,
        Outcome.SERVER_ERROR,
        Outcome.TIMEOUT,
        Outcome.DNS_ERROR,
        Outcome.CONNECTION_ERROR,
        Outcome.PROXY_ERROR,
        Outcome.CUT_BODY,
        Outcome.ROBOTS_UNAVAILABLE,
        Outcome.RENDER_ERROR,
    }
)


def name(group: str, member: str) -> str:
    return f"{group}:{member}"


def members(counts: Mapping[str, int], group: str) -> dict[str, int]:
    """One group's counts, largest first."""
    prefix = f"{group}:"
    found = {key.removeprefix(prefix): n for key, n in counts.items() if n and key.startswith(prefix)}
    return dict(sorted(found.items(), key=lambda pair: (-pair[1], pair[0])))


def total(counts: Mapping[str, int], outcomes: Iterable[Outcome]) -> int:
    return sum(counts.get(name(OUTCOME, outcome), 0) for outcome in outcomes)


def waiting(counts: Mapping[str, int]) -> int:
    """Roughly how many pages are queued."""
    return max(0, counts.get(ADMITTED, 0) - total(counts, Outcome) - sum(members(counts, UNLINKED).values()))


def without(counts: Mapping[str, int], groups: Container[str]) -> dict[str, int]:
    return {key: n for key, n in counts.items() if key.partition(":")[0] not in groups}


def negated(counts: Mapping[str, int]) -> dict[str, int]:
    return {key: -n for key, n in counts.items()}


def summed(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """Of groups that pages name the members of, only the commonest are kept, and of equals the newest."""
    counter: dict[str, int] = {}
    for part in parts:
        for key, n in part.items():
            counter[key] = counter.get(key, 0) + n
    for group in _UNBOUNDED if len(counter) > MOST_NOTES else ():
        newest_first = (key for key in reversed(counter) if key.startswith(f"{group}:"))
        for rare in sorted(newest_first, key=lambda key: -abs(counter[key]))[MOST_NOTES:]:
            del counter[rare]
    return {key: n for key, n in counter.items() if n}
