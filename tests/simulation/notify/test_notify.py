import json
from collections import Counter
from contextlib import closing
from random import Random

import pytest

from gossamer.operations.status import receiver_troubles
from gossamer.sites.loading import compile_site
from gossamer.sites.plugins.plugins import Plugins
from tests.simulation.checks import kind_of_breach
from tests.simulation.faults import Faults, Rates
from tests.simulation.feed.planted import CAUGHT_AS
from tests.simulation.feed.scenario import NEW_YEAR, Scenario
from tests.simulation.feed.shop import seed_url
from tests.simulation.feed.site_file import NAME
from tests.simulation.notify.planted import BUGS
from tests.simulation.notify.scenario import simulate
from tests.simulation.scheduler import Scheduler

_QUICK = {"failure_skips_the_run", "each_try_has_a_new_id", "failed_delivery_is_not_made_up"}
_EVENTS = {"repeat", "price rise", "a receiver moves", "announced: bad", "announced: recovered"}
_RARE_EVENTS = {
    event.format(name)
    for event in ("{} refuses", "{} hangs", "{} loses its answer", "death before {}", "death after {}")
    for name in ("all", "mail", "bucket")
}


@pytest.mark.parametrize("seeds", [6, pytest.param(150, marks=pytest.mark.slow)])
def test_every_change_arrives_in_order_and_none_early(seeds):
    seen = Counter()
    for seed in range(seeds):
        try:
            seen += simulate(seed)
        except Exception as error:
            error.add_note(f"replay it: python -m tests.simulation.soak --scenario notify --replay {seed}")
            raise
    assert not (_EVENTS | _RARE_EVENTS if seeds > 100 else _EVENTS) - seen.keys()


@pytest.mark.parametrize(
    "bug", [pytest.param(bug, marks=[pytest.mark.slow] * (bug not in _QUICK)) for bug in BUGS]
)
def test_a_planted_bug_is_caught_by_its_check(bug):
    with BUGS[bug]():
        assert any(kind_of_breach(simulate, seed) == CAUGHT_AS[bug] for seed in range(200))


@pytest.mark.parametrize("ending", ["is killed", "times out"])
def test_a_function_that_dies_in_run_end_has_three_tries_and_the_run_is_closed(ending, tmp_path, monkeypatch):
    with closing(Scheduler(NEW_YEAR)) as scheduler:
        story = Scenario(Random(0), Random(0), scheduler, Faults(scheduler, Random(0), Rates()))
        crawler, heard = story.crawler, []

        def run_end(plugins, report):
            heard.append(report["run"])
            if report["run"] == 1:
                scheduler.die() if ending == "is killed" else scheduler.wait(1_000)

        monkeypatch.setattr(Plugins, "run_finished", run_end)
        (tmp_path / "_listener.py").write_text("def gossamer_run_end(report): pass")
        file = tmp_path / f"{NAME}.yaml"
        file.write_text(json.dumps({"seeds": seed_url("plain", 0), "follow": False, "plugins": "_listener"}))
        crawler.cloud.deploy({NAME: compile_site(file)})
        crawler.run()
        crawler.beat_for(1_500)
        [trouble] = receiver_troubles(crawler.datastore, NAME)
        assert (heard, trouble.error) == ([1, 1, 1], "for run 1, it was killed 3 times, and given up")
        crawler.run()
        crawler.beat_for(100)
        assert (heard, receiver_troubles(crawler.datastore, NAME)) == ([1, 1, 1, 2], [])
