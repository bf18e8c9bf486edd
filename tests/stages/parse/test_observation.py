import pytest
from msgspec.structs import replace

from gossamer.frontier import counts
from gossamer.frontier.guards import LOST
from gossamer.frontier.records import Hold
from gossamer.model import Outcome
from gossamer.stages.parse.observation import Observer
from tests.support.records import (
    EDITED,
    NOW,
    RUN,
    SITE,
    THEN,
    fetched,
    known,
    parse_of,
    product,
    replayed,
    run_with,
)

PUBLISHED = {product().key: product().fields}
SAME, CHEAPER, BLANK = (parse_of(product(price=price)) for price in (14, 11, None))
HELD = known(hold=Hold({"product.price": (LOST,)}, 1, THEN))


def observe(result, settings=SITE, run=RUN, stored=PUBLISHED):
    observer = Observer(settings, run)
    needed = {key: stored[key] for key in observer.needs(result, result.parse) if key in stored}
    return observer.observe(result, result.parse, needed)


def test_a_page_with_the_same_items_touches_none_of_them():
    assert Observer(SITE, RUN).needs(fetched(SAME), SAME) == []
    seen = observe(fetched(SAME))
    assert (seen.staged, seen.parse.confirmed_at, seen.counts["had:product.price"]) == (None, NOW, 1)


@pytest.mark.parametrize("page", [known(), known(last_parse=None)], ids=["known page", "new cursor"])
def test_a_known_items_lost_value_is_evidence(page):
    seen = observe(fetched(BLANK, page))
    assert (seen.counts["lost:product.price"], seen.staged.suspect["product.price"]) == (1, LOST)


def test_an_archived_copy_is_no_evidence():
    for result in (replayed(SAME), fetched(SAME, failure=Outcome.TIMEOUT)):
        assert counts.without(observe(result).counts, [counts.ODD]) == {}


@pytest.mark.parametrize(("accept", "price"), [(False, 14), (True, None)])
def test_an_edit_blanks_a_guarded_value_through_a_copy_only_if_accepted(accept, price):
    seen = observe(replayed(BLANK), EDITED, run_with(accept=accept))
    assert [item.fields["price"] for item in seen.staged.items] == [price]
    assert ("standing" in seen.counts) != accept


def test_an_edit_may_blank_an_unguarded_value():
    assert observe(replayed(BLANK), EDITED, replace(RUN, levels={})).staged.items == BLANK.items


def test_an_item_stands_when_an_edit_finds_no_key_in_its_copy():
    assert observe(replayed(parse_of(product(None))), EDITED).staged is None


@pytest.mark.parametrize(
    ("result", "settings", "cause"),
    [
        (fetched(CHEAPER), SITE, "site"),
        (replayed(CHEAPER), EDITED, "edit"),
        (fetched(CHEAPER), EDITED, "both"),
        (replayed(CHEAPER, HELD), EDITED, "both"),
    ],
)
def test_an_edit_alone_is_the_cause_only_if_the_page_is_the_one_published(result, settings, cause):
    assert observe(result, settings).staged.cause == cause


def test_rows_that_share_a_key_are_separate_items_in_any_order():
    def keys(prices, stored):
        seen = observe(fetched(parse_of(*(product(price=price) for price in prices))), stored=stored)
        return {item.key: item.fields for item in seen.staged.items}

    first = keys([11, 14, 20], PUBLISHED)
    assert (len(first), first[product().key]["price"]) == (3, 14)
    assert keys([20, 11, 14], first) == first
