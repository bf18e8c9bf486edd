import pytest

from gossamer.model import Item, Outcome, Parsed
from gossamer.stages.worker.soft_errors import gives_less, soft_error
from tests.support.records import URL, link
from tests.support.server import page
from tests.support.sites import response

MUG = response(page("Stoneware mug | Shop"))
OOPS = response(page("Etwas ging schief | Shop"))
LONG_OOPS = response(page("Etwas ging schief | Shop", body="Fehler " * 300))
MOVED = response(page("Closed"), url="https://shop.example/closed")


def gave(fields=0, links=0):
    items = [Item("product", URL, {str(n): "value" for n in range(fields)})] if fields else []
    return Parsed(items, [link()] * links)


def data(text):
    return response(text, type="application/json")


@pytest.mark.parametrize(
    ("answer", "now", "copy", "is_error"),
    [
        pytest.param(LONG_OOPS, gave(1, 10), MUG, True, id="most fields"),
        pytest.param(LONG_OOPS, gave(2, 10), MUG, False, id="half the fields"),
        pytest.param(OOPS, gave(2, 10), MUG, True, id="brief, half the fields"),
        pytest.param(OOPS, gave(4, 4), MUG, True, id="brief, most links"),
        pytest.param(OOPS, gave(3, 5), MUG, False, id="brief, little lost"),
        pytest.param(MUG, gave(), MUG, False, id="same heading"),
        pytest.param(response(page("Mugs (0)")), gave(), response(page("Mugs (12)")), False, id="sold out"),
        pytest.param(MOVED, gave(), MUG, True, id="moved, gives nothing"),
        pytest.param(MOVED, gave(0, 1), MUG, False, id="moved, gives a link"),
        pytest.param(data('{"error": 1}'), gave(), data('{"rows": [1]}'), True, id="other JSON names"),
        pytest.param(data('{"rows": []}'), gave(), data('{"rows": [1]}'), False, id="same JSON names"),
        pytest.param(OOPS, gave(), data('{"rows": [1]}'), True, id="HTML for JSON"),
    ],
)
def test_an_error_page_has_lost_what_it_gave_and_calls_itself_something_else(answer, now, copy, is_error):
    failure = soft_error(answer, now, copy, gave(4, 10), set(), continued=False)
    assert (failure and failure.outcome) == (Outcome.SOFT_ERROR if is_error else None)


@pytest.mark.parametrize(
    ("now", "less"),
    [
        ({}, True),
        ({"items:t": 1}, False),
        ({"items:t": 2, "empty:t.price": 1}, False),
        ({"items:t": 2, "empty:t.price": 2}, True),
        ({"items:t": 2, "empty:t.never": 2}, False),
    ],
)
def test_a_page_gives_less_when_a_field_has_no_value_left(now, less):
    assert gives_less(now, {"items:t": 3, "empty:t.never": 3}) == less
