import pytest
from msgspec.structs import replace

from gossamer.model import Outcome
from gossamer.stages.parse.observation import Observer
from gossamer.stages.parse.page_counts import counted
from gossamer.stages.parse.page_outcome import recorded_failure, settled
from tests.support.records import (
    COPY,
    DAY,
    NOW,
    RUN,
    SITE,
    THEN,
    fetched,
    known,
    last_parse,
    link,
    parse_of,
    product,
    replayed,
)

QUEUED = known(run=2, outcome=None, offered=("new itag",))
UNSEEN = known(copy=None, last_parse=None, ok_at=None)


def settle(result):
    seen = result.parse and Observer(SITE, RUN).observe(result, result.parse, {})
    return settled(result.fetch.page, result, seen, "job", SITE, RUN)


def test_a_success_spends_the_itag_and_keeps_the_published_parse_until_the_run_is_judged():
    page = settle(fetched(parse_of(product(price=11)), QUEUED))
    assert (page.outcome, page.ok_at, page.itags, page.copy.digest) == ("ok", NOW, ("new itag",), "new body")
    assert page.published == QUEUED.last_parse != page.last_parse


def test_a_failure_keeps_the_copy_the_items_and_the_old_itag():
    page = settle(fetched(page=QUEUED, failure=Outcome.SERVER_ERROR))
    assert (page.copy, page.last_parse, page.itags) == (COPY, QUEUED.last_parse, QUEUED.itags)
    assert (page.ok_at, page.failing_since) == (THEN, NOW)


def test_a_404_retires_the_copy():
    page = settle(fetched(page=QUEUED, failure=Outcome.NOT_FOUND, status=404))
    assert (page.copy, page.last_parse, page.ok_at, page.itags) == (None, None, None, ())


def test_a_replay_changes_nothing_that_is_known_of_fetching():
    page = settle(replayed(parse_of(product()), QUEUED))
    assert (page.outcome, page.copy, page.ok_at, page.itags) == ("fresh", COPY, THEN, QUEUED.itags)


@pytest.mark.parametrize(("status", "compared_at"), [(304, None), (200, NOW)])
def test_a_304_confirms_a_copy_but_is_no_sight_of_its_body(status, compared_at):
    page = settle(fetched(parse_of(product()), QUEUED, status=status, unchanged=True))
    assert page.copy == replace(COPY, fetched_at=NOW, compared_at=compared_at)


def test_a_new_page_that_is_led_away_for_now_is_still_to_be_fetched():
    assert settle(fetched(parse_of(), UNSEEN, url="https://shop.example/closed", detoured=True)).ok_at is None


@pytest.mark.parametrize(
    ("failure", "options", "recorded"),
    [
        (Outcome.TIMEOUT, {}, True),
        (Outcome.NOT_FOUND, {}, True),
        (Outcome.NOT_FOUND, {"probe": "unlinked"}, False),
        (Outcome.ROBOTS_DENIED, {}, False),
        (Outcome.ROBOTS_DENIED, {"depth": 0}, True),
    ],
)
def test_which_failures_are_kept_for_retry(failure, options, recorded):
    result = fetched(request=link(**options), failure=failure)
    assert recorded_failure(result, None, SITE, RUN) == (result.failure if recorded else None)


@pytest.mark.parametrize(("failure", "items"), [(Outcome.TIMEOUT, 1), (Outcome.NOT_FOUND, 0)])
def test_a_failed_pages_items_count_while_they_stand(failure, items):
    assert counted(fetched(failure=failure), None, SITE, RUN).get("items:product", 0) == items


@pytest.mark.parametrize(
    ("page", "path", "failure", "gaps"),
    [
        (UNSEEN, "list", Outcome.TIMEOUT, {"blind"}),
        (UNSEEN, "item", Outcome.TIMEOUT, set()),
        (UNSEEN, "list", Outcome.NOT_FOUND, set()),
        (replace(UNSEEN, failing_since=NOW - 6 * DAY), "list", Outcome.TIMEOUT, {"blind"}),
        (replace(UNSEEN, failing_since=NOW - 8 * DAY), "list", Outcome.TIMEOUT, set()),
        (known(last_parse=last_parse(leaf=False)), "list", Outcome.TOO_LARGE, {"overfull"}),
    ],
)
def test_an_unread_page_that_may_hold_links_is_a_gap_for_a_week(page, path, failure, gaps):
    result = fetched(None, page, link(url=f"https://shop.example/{path}"), failure=failure)
    figures = counted(result, None, replace(SITE, listing_pages=("/list",)), RUN)
    assert figures.keys() & {"blind", "overfull"} == gaps
