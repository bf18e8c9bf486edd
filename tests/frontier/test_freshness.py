import pytest
from msgspec.structs import replace

from gossamer.frontier.freshness import may_ask_conditionally, needs_fetch, needs_parse
from gossamer.model import NEVER, Http, Render
from tests.support.records import COPY, DAY, EDITED, HOUR, NOW, RUN, SITE, known, last_parse, link, run_with


@pytest.mark.parametrize(
    ("options", "fetched"),
    [
        ({}, True),
        ({"age": DAY}, True),
        ({"age": 2 * DAY}, False),
        ({"age": NEVER}, False),
        ({"itag": "v1"}, False),
        ({"itag": "v2"}, True),
        ({"itag": ""}, True),
        ({"itag": "v1", "age": HOUR}, True),
        ({"itag": "v2", "age": NEVER}, True),
        ({"age": NEVER, "force": True}, True),
        ({"itag": "v1", "probe": "witness"}, True),
    ],
    ids=str,
)
def test_when_yesterdays_page_is_fetched_again(options, fetched):
    assert needs_fetch(known(), link(**options), RUN) == fetched


@pytest.mark.parametrize(("age", "slack"), [(HOUR, 180), (DAY, HOUR), (30 * DAY, HOUR)])
def test_an_age_is_short_by_five_percent_and_an_hour_at_most(age, slack):
    assert needs_fetch(known(ok_at=NOW - age + slack), link(age=age), RUN)
    assert not needs_fetch(known(ok_at=NOW - age + slack + 1), link(age=age), RUN)


@pytest.mark.parametrize("page", [None, known(ok_at=None)])
def test_a_page_with_no_success_is_fetched_except_by_a_reparse(page):
    assert needs_fetch(page, link(age=NEVER), run_with(mode="retry"))
    assert not needs_fetch(page, link(force=True), run_with(mode="reparse"))


def test_refetch_overrides_age_and_itag():
    assert needs_fetch(known(), link(age=NEVER, itag="v1"), run_with(refetch=True))


@pytest.mark.parametrize("mode", ["retry", "later"])
def test_a_run_with_no_seeds_does_not_spread_over_known_pages(mode):
    assert not needs_fetch(known(), link(), run_with(mode=mode))


def test_a_second_walk_does_not_fetch_what_the_first_did():
    assert not needs_fetch(known(run=2, copy=replace(COPY, fetched_at=NOW)), link(), replace(RUN, walk=1))


def test_a_fresh_page_that_gave_no_links_is_not_read():
    assert not needs_parse(known(), link(), SITE, RUN)


@pytest.mark.parametrize(
    ("page", "request_", "settings", "run"),
    [
        pytest.param(known(last_parse=last_parse(leaf=False)), link(), SITE, RUN, id="links"),
        pytest.param(known(), link(), EDITED, RUN, id="an edit"),
        pytest.param(known(), link(save={"shelf": 2}), SITE, RUN, id="a new save"),
        pytest.param(known(), link(http=Http(render=Render())), SITE, RUN, id="a plain copy"),
        pytest.param(known(), link(), SITE, run_with(mode="reparse"), id="reparse"),
        pytest.param(known(), link(), SITE, run_with(accept=True), id="accept"),
    ],
)
def test_what_has_a_fresh_page_read_again(page, request_, settings, run):
    assert needs_parse(page, request_, settings, run)


@pytest.mark.parametrize(
    ("page", "run", "conditional"),
    [
        (known(), RUN, True),
        (known(), run_with(refetch=True), False),
        (known(copy=None), RUN, False),
        (known(ok_at=None), RUN, False),
        (known(was_missed=True), RUN, False),
        (known(copy=replace(COPY, archived_at=NOW - 8 * DAY)), RUN, False),
        (known(copy=replace(COPY, archived_at=NOW - 8 * DAY, compared_at=NOW - DAY)), RUN, True),
    ],
)
def test_validators_are_trusted_for_a_week_unless_the_page_is_in_doubt(page, run, conditional):
    assert may_ask_conditionally(page, link(), run, NOW) == conditional
