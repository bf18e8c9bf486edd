import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.simulation.checks import kind_of_breach
from tests.simulation.feed.planted import BUGS, CAUGHT_AS, SLOW
from tests.simulation.feed.scenario import simulate

SEEDS = range(70)
_SHAPES = {
    "plain": ("next", "numbers"),
    "itags": ("next", "numbers"),
    "sitemap": ("times", "dates", "text"),
    "rows": ("next", "numbers", "cursor"),
}
_TROUBLES = (
    *(f"redirects to {target}" for target in ("a maintenance page", "a captcha", "another host")),
    *("redirects to its www host", "a stopgap with no field", "a stopgap with a title"),
    *(f"{page} is " for page in ("a seed", "a list", "a new list", "a cursor", "a sitemap")),
    *(f" is {way}" for way in ("404", "empty", "of the wrong type", "503", "a wall", "cut", "stuck")),
    *(f"the {field} vanishes" for field in ("sku", "title", "price")),
    *(f"the {field} collapses" for field in ("title", "price")),
    *("a removal shifts", "an addition shifts", "some pages are 500", "a redesign"),
    *("the keys are respelt", "the product pages are stale"),
)
_EVENTS = (
    *("repriced", "renamed", "sold out", "restocked", "deleted", "unlisted", "returned"),
    *("edited twice in a day", "an edit in mid-run", "retry run", "refetch", "a week passes"),
    *("mended between runs", "mended in mid-run", "mended later"),
    *("reported: changed", "reported: gone", "verdict: partial", "verdict: bad"),
    *("death before swap", "death after swap", "stale_read", "dropped", "duplicated"),
)


@pytest.mark.long
def test_the_feed_is_true_through_every_trouble_and_shape():
    """One test, since two could be given to two processes, which would each run the seeds."""
    seen = Counter()
    for seed in SEEDS:
        try:
            seen += simulate(seed)
        except Exception as error:
            error.add_note(f"replay it: python -m tests.simulation.soak --scenario feed --replay {seed}")
            raise
    shapes = {f"shape: {shape}, by {lists}" for shape, kinds in _SHAPES.items() for lists in kinds}
    assert not {*shapes, *_EVENTS} - seen.keys()
    met = "\n".join(event for event in seen if event.startswith("trouble: "))
    assert not [trouble for trouble in _TROUBLES if trouble not in met]


@pytest.mark.parametrize("bug", [pytest.param(bug, marks=[pytest.mark.slow] * (bug in SLOW)) for bug in BUGS])
def test_a_planted_bug_is_caught_by_its_check(bug):
    with BUGS[bug]():
        assert any(kind_of_breach(simulate, seed) == CAUGHT_AS[bug] for seed in SEEDS)


def test_a_seed_replays_exactly():
    """In another process, with other hashes, and whichever seeds ran before it."""
    trace = []
    simulate(0)
    assert simulate(1, trace.append)["storage faults"]
    replayed = subprocess.run(
        [sys.executable, "-m", "tests.simulation.soak", "--scenario", "feed", "--replay", "1"],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"PYTHONHASHSEED": "random"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert replayed.stdout.splitlines() == trace
