"""Answers that are published, but whose pages the next run fetches once more. No I/O."""

from gossamer.frontier import counts
from gossamer.frontier.freshness import parse_context
from gossamer.frontier.guards import LOST
from gossamer.settings import Settings
from gossamer.stages.parse.observation import Observation
from gossamer.stages.parse.page_result import PageResult


def has_lost_something(result: PageResult, settings: Settings) -> bool:
    """Links, keyed rows, its one item or a field, guarded or not."""
    before, parse = result.fetch.page.published, result.parse
    if not before or not parse or result.failure:
        return False
    # At `max_depth`, for one, the same page gives fewer links.
    is_read_alike = (before.fingerprint, before.context) == (
        settings.parser,
        parse_context(result.request, settings),
    )
    if not is_read_alike or result.source != "response":
        return False
    now = parse.summary
    has_other_item = bool(before.only_item and now.identities) and all(
        item.key != before.only_item for item in parse.items
    )
    has_blanks = any(
        had.filled and f in now.fields and not now.fields[f].filled for f, had in before.fields.items()
    )
    return parse.reach < before.reach or has_other_item or has_blanks


def lags(result: PageResult, seen: Observation | None, settings: Settings) -> bool:
    """Its itag has moved and its values have not, as when a cache is behind the listing.

    Where several lists each describe a page in their own way, that is no contradiction. A sitemap's
    `lastmod`, which comes at depth 0, always speaks of the page itself.
    """
    page = result.fetch.page
    is_its_own = len(page.itags) == 1 or (bool(page.itags) and result.request.depth == 0)
    has_moved = is_its_own and not set(page.offered) <= set(page.itags)
    has_same_items = bool(seen and seen.parse.counts and not seen.staged) and not result.failure
    return has_moved and (result.fetch.unchanged or has_same_items) and settings.policy.replays_skipped_pages


def is_owed(result: PageResult, seen: Observation, settings: Settings) -> bool:
    """It is to be fetched once more, and its items would outlast the links to it."""
    targets = counts.members((result.fetch.page.published or seen.parse).counts, counts.ITEMS)
    if not result.fetch.response or all(map(settings.can_lose, targets)):
        return False
    lacks_guarded = seen.staged is not None and LOST in seen.staged.suspect.values()
    has_lost = settings.policy.replays_skipped_pages and has_lost_something(result, settings)
    return lacks_guarded or has_lost or lags(result, seen, settings)
