"""A run's figures: one flat counter, whose names are `group:member` or one of the totals below."""

from collections import Counter
from collections.abc import Iterable, Mapping

from gossamer.model import Outcome

OUTCOME = "outcome"
ITEMS = "items"  # by target
EMPTY = "empty"  # by `target.field`
REFUSED = "refused"  # links, by reason
NOTE = "note"
USAGE = "usage"  # meter readings: the one group that is not exact when work is repeated

QUEUE_FULL = "queue_full"  # among the refused

REQUESTS = "requests"  # those charged to `max_pages`
ADMITTED = "admitted"  # for progress only: a job that is split may count a page twice
RETRIES = "retries"
BYTES = "bytes"
BLIND = "blind"  # pages that had links, but could be neither fetched nor replayed
NO_LOGIN = "no_login"  # login requests that failed, under whatever outcome
MOST_NOTES = 100  # distinct ones, since a note may quote a page

SUCCESSES = frozenset({Outcome.OK, Outcome.UNCHANGED, Outcome.FRESH})
READ = SUCCESSES | {Outcome.REDIRECTED}
# The page is no longer part of the site, as opposed to out of reach for now.
DEPARTURES = frozenset(
    {
        Outcome.NOT_FOUND,
        Outcome.CANCELLED,
        Outcome.ROBOTS_DENIED,
        Outcome.OUT_OF_SCOPE,
        Outcome.PRIVATE_ADDRESS,
        Outcome.UNWANTED_TYPE,
        Outcome.VETOED,
    }
)
ERRORS = frozenset(Outcome) - READ - DEPARTURES - {Outcome.DEFERRED, Outcome.NOT_ARCHIVED}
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
    return max(0, counts.get(ADMITTED, 0) - total(counts, Outcome))


def summed(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    counter: Counter[str] = Counter()
    for part in parts:
        counter.update(part)
    if len(counter) > MOST_NOTES:
        for rare in list(members(counter, NOTE))[MOST_NOTES:]:
            del counter[name(NOTE, rare)]
    return {key: n for key, n in counter.items() if n}
