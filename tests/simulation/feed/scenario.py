"""One seed: a shop, and twelve runs of it, each checked against the truth as it closes."""

from contextlib import ExitStack, closing
from dataclasses import replace
from random import Random
from unittest.mock import patch

from tests.simulation.faults import Faults, Rates
from tests.simulation.feed import checks, troubles
from tests.simulation.feed.crawler import Crawler
from tests.simulation.feed.server import Server
from tests.simulation.feed.shop import Layout, Shop
from tests.simulation.feed.site_file import SiteFile
from tests.simulation.feed.stock import Stock
from tests.simulation.feed.truth import Truth
from tests.simulation.scheduler import Scheduler
from tests.simulation.sites import HOUR

NEW_YEAR = 1_798_761_600.0
_GAPS = (1, 6, 6, 24, 48)  # hours between runs
_OVER_A_WEEK = (8 * 24,)
# So that a dozen items are published in several steps, and a death can fall between them.
_SMALL_STEPS = {
    "staging._ITEMS_PER_STEP": 3,
    "gone_items._ITEMS_PER_STEP": 4,
    "change_log._CHANGES_PER_PART": 3,
}


def simulate(seed, trace=None):
    """Return a count of what happened, or raise BrokenPromise. `trace` is given a line for each step."""
    # The story has a generator of its own, so that a change to the stages seldom retells it.
    chance, timing = Random(seed), Random(f"timing {seed}")
    rates = Rates.drawn(chance) if chance.random() < 0.25 else Rates()
    with ExitStack() as stack:
        # A record's id sets its compressed length, which the trace shows.
        stack.enter_context(patch("gossamer.store.warc.UUID", lambda **_: "id"))
        for name, size in _SMALL_STEPS.items() if rates != Rates() else ():
            if timing.random() < 0.5:
                stack.enter_context(patch(f"gossamer.stages.parse.{name}", size))
        scheduler = stack.enter_context(closing(Scheduler(NEW_YEAR)))
        return Scenario(chance, timing, scheduler, Faults(scheduler, timing, rates, trace)).play()


class Scenario:
    runs = 12

    def __init__(self, chance, timing, scheduler, faults):
        self.chance, self.scheduler, self.faults = chance, scheduler, faults
        layout = Layout.drawn(self.chance)
        self._tell(f"shape: {layout.shape}, by {layout.lists}", layout)
        self._tell("no storage faults" if faults.rates == Rates() else "storage faults", faults.rates)
        self.stock = Stock(self.chance, lambda: scheduler.now, self._tell)
        self.shop = Shop(layout, self.stock)
        self.truth = Truth(self.stock)
        self.server = Server(scheduler, timing, self.faults, self.shop)
        self.crawler = Crawler(scheduler, timing, self.faults, self.server)
        self.file = SiteFile.drawn(self.chance, layout)
        self.arrivals = checks.Arrivals(self.truth)
        self.items = {}  # the last export
        self.touched = frozenset()  # by troubles, since the last healthy run
        self.was_stuck = False
        self.last_crawled = None  # the file with which the last run began

    def play(self):
        self.crawler.deploy(self.file)
        self._run(healthy=True)
        for number in range(2, self.runs + 1):
            may_falter = number <= self.runs - 2  # two healthy runs at the end bring in all that is owed
            if self.was_stuck:
                self._ask_unconditionally()
            elif self.file.renamed != self.shop.renamed:
                self._after_a_redesign(may_falter)
            else:
                self._next_run(may_falter)
        self.faults.seen["calls"] = self.faults.calls
        return self.faults.seen

    def _next_run(self, may_falter):
        chance = self.chance
        kind = (
            troubles.drawn(chance, self.shop, self.touched) if may_falter and chance.random() < 0.6 else None
        )
        if kind and not kind.allows_edits and self.file != self.last_crawled:
            kind = None
        self._pass_time(arrivals=not kind or kind.allows_arrivals)
        edit = replace(self.file, colour=True) if not self.file.colour and chance.random() < 0.06 else None
        if not kind:
            self._run(healthy=True, edit=edit)
            return
        trouble = self.server.trouble = kind(chance, self.shop, self.server, self.truth)
        self._tell(f"trouble: {trouble.name}")
        self.touched |= kind.touches
        self.was_stuck = kind is troubles.StuckLastModified
        self._run(healthy=False, edit=edit if kind.allows_edits else None)
        trouble.end()
        self.server.trouble = None
        if kind.may_be_retried and chance.random() < 0.3:
            self._pass_time(hours=(0.5,))
            self._run(healthy=False, mode="retry")

    def _after_a_redesign(self, may_falter):
        mended = replace(self.file, renamed=self.shop.renamed)
        when = self.chance.choice(("between runs", "in mid-run", "later")) if may_falter else "between runs"
        self._tell(f"mended {when}")
        if when == "between runs":
            self._deploy(mended)
            self._next_run(may_falter)
        else:
            self._pass_time()
            self._run(healthy=False, edit=mended if when == "in mid-run" else None)

    def _ask_unconditionally(self):
        """Waiting is no remedy for a page whose itag was spent on a false 304: it is not asked at all."""
        refetch = self.shop.layout.picks_pages or self.chance.random() < 0.5
        self._tell("refetch" if refetch else "a week passes")
        self._pass_time(_GAPS if refetch else _OVER_A_WEEK)
        self._run(healthy=True, refetch=refetch)
        self.was_stuck = False

    def _pass_time(self, hours=_GAPS, *, arrivals=True):
        """The stock changes soon after the last run, so that a date-only lastmod often stays the same."""
        self.scheduler.run(self.scheduler.now + 600)
        before = {product: product.edited for product in self.stock.listed}
        self.stock.change(arrivals=arrivals)
        for product, edited in before.items() if self.shop.layout.lists == "dates" else ():
            if edited != product.edited and self.shop.lastmod(edited) == self.shop.lastmod(product.edited):
                self._tell("edited twice in a day", product)
        self.scheduler.run(self.scheduler.now + HOUR * self.chance.choice(hours))

    def _run(self, *, healthy, edit=None, **options):
        """`edit` is a site file to deploy while the run is open."""
        self.shop.visit += 1
        self.last_crawled = self.file
        self.truth.record()
        if healthy:
            self.truth.healthy.append(self.truth.now)
            self.touched = frozenset()
        if edit:
            self.faults.alarms[self.faults.calls + self.chance.randrange(20, 150)] = lambda: self._edit(edit)
        self._tell(
            "healthy run" if healthy else f"{options.get('mode', 'troubled')} run", self.crawler.runs + 1
        )
        report = self.crawler.run(**options)
        self.faults.alarms.clear()
        if edit and self.file != edit:  # the run was over first
            self._deploy(edit)
        self._tell(f"verdict: {report.verdict}", report.reasons, report.outcomes)
        self._check(healthy)

    def _edit(self, file):
        self._tell("an edit in mid-run")
        self._deploy(file)

    def _deploy(self, file):
        self.file = file
        self.crawler.deploy(file)

    def _check(self, healthy):
        rows, changes = self.crawler.items(), self.crawler.changes()
        for row in changes:
            self._tell(f"reported: {row['_change']}", row)
        checks.no_false_values(self.truth, map(checks.fields_of, rows + changes), checks.FALSE_VALUE)
        checks.no_false_values(self.truth, self.crawler.take_writes(), checks.FALSE_WRITE)
        checks.none_falsely_gone(self.truth, changes)
        before, self.items = self.items, checks.by_sku(rows)
        checks.changes_add_up(before, changes, self.items)
        self.arrivals.check(self.items)
        # An old copy that lacks the key cannot be paired with its item, which then stands whole.
        if healthy and self.file.renamed != "sku":
            checks.one_shape(self.truth, self.items)
        self.faults.seen["runs"] += 1

    def _tell(self, event, *details):
        """Count it, and mark it in the trace, so that the story can be read without the storage calls."""
        self.faults.seen[event] += 1
        self.faults.note(f"* {event}", " ".join(map(str, details)))
