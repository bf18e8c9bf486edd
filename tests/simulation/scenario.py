"""One seed: a web, one or two sites, and a few runs of each, checked as they close."""

from contextlib import ExitStack, closing, suppress
from random import Random
from unittest.mock import patch

from msgspec.structs import replace

from gossamer.frontier import counts, heartbeat, runs
from gossamer.frontier.freshness import short_itag
from gossamer.frontier.tuning import Tuning
from gossamer.operations import export
from gossamer.operations.datastore import Datastore
from gossamer.operations.why import why
from gossamer.stages import seed as seed_stage
from gossamer.store.keys import page_partitions, partition, report_key
from gossamer.urls import request_key
from tests.simulation import checks
from tests.simulation.checks import require, require_same
from tests.simulation.cloud import Cloud
from tests.simulation.faults import Faults, Rates
from tests.simulation.oracle import Link, Oracle
from tests.simulation.pages import Pages, kind_of
from tests.simulation.scheduler import Scheduler
from tests.simulation.sites import HOUR, Plan, compiled
from tests.simulation.web import Web

_NEW_YEAR = 1_798_761_600.0
_LONGEST_RUN = 5 * HOUR
_TAGS = [f"v{n}{end}" for n in range(6) for end in ("", "/0", "/1", "/2", "/3")]
_SPELT = {short_itag(tag): tag for tag in (*_TAGS, *(f"2020-01-{day:02d}" for day in range(1, 7)))}
# Sizes that only a large crawl reaches, and small ones to put in their place.
_SIZES = {
    ("frontier.shares.LINKS_PER_JOB",): (2, 5),
    ("frontier.chunks._ENTRIES",): (1, 3),
    ("frontier.host_leases._HOSTS_PER_THREAD",): (1,),
    ("frontier.deferred._PER_STEP",): (1,),
    ("frontier.receipts._PER_FOLD",): (5,),
    ("stages.manifest._MOST_IN_JOB",): (0, 700),
    ("stages.parse.change_log._CHANGES_PER_PART",): (3,),
    ("stages.parse.change_log._JOURNAL_ROWS",): (2,),
    ("stages.parse.start_run._HOSTS_PER_STEP",): (1,),
    ("stages.parse.gone_items._ITEMS_PER_STEP", "stages.parse.gone_items._DOUBTED_PER_STEP"): (2, 4),
    ("stages.parse.planning._PAGES_PER_STEP",): (1, 3),
    ("stages.parse.planning._LEAST_UPDATES",): (4,),
    ("stages.parse.page_links.FEW_LINKS", "stages.parse.start_run.FEW_LINKS"): (0,),
    ("stages.parse.staging._ITEMS_PER_STEP",): (1, 3),
    ("store.item_store._KEYS_PER_ENTRY",): (2,),
    ("store.typed_table._PAGE",): (4,),
}


def simulate(seed, trace=None, *, recrawls=False):
    """Return a count of what happened, or raise BrokenPromise. `trace` is given a line for each step.

    `recrawls` draws more runs, of sites that can be planned, and fewer of the events that force a walk.
    """
    chance = Random(seed)
    with ExitStack() as stack:
        # A record's id sets its compressed length, and so where a batch is full.
        stack.enter_context(patch("gossamer.store.warc.UUID", lambda **_: "id"))
        # Else a broken page that is fetched again and again would pass for a host that is down.
        stack.enter_context(patch("gossamer.frontier.pacing._DOWN_AFTER_FAILURES", 1_000))
        # These pages change at random, which would often pass for a broken field. See feed/ for those.
        for module in ("guards", "broken_fields"):
            stack.enter_context(patch(f"gossamer.frontier.{module}.guarded", lambda settings, run: set()))
        for names, sizes in _SIZES.items():
            size = chance.choice(sizes)
            for name in names if chance.random() < 0.25 else ():
                stack.enter_context(patch(f"gossamer.{name}", size))
        return _Scenario(chance, stack.enter_context(closing(Scheduler(_NEW_YEAR))), trace, recrawls).play()


class _Overtaken(Exception):
    """While another site's run went on, this one rightly began the next, so its last cannot be checked."""


class _Site:
    def __init__(self, plan, pages):
        self.plan = plan
        self.oracle = Oracle(pages)
        self.checked = 0  # runs
        self.items = {}
        self.answers = {}  # of `why`, by URL
        self.walk = 0
        self.is_whole = False  # it is a site file, and its last run was a complete one
        self.edit = None  # the plan that a redeploy replaced during this run

    @property
    def changed_depth(self):
        return self.edit is not None and self.edit.max_depth != self.plan.max_depth


class _Scenario:
    def __init__(self, chance, scheduler, trace, recrawls):
        self.chance, self.scheduler, self.recrawls = chance, scheduler, recrawls
        self.upsets = 0.2 if recrawls else 1
        self.pages = Pages(chance, timed=not recrawls)
        rates = Rates.drawn(chance) if chance.random() < 0.8 else Rates()
        self.calm = rates == Rates() and not any(kind_of(url) == "kills" for url in self.pages.urls)
        self.faults = Faults(scheduler, chance, rates, trace)
        self.web = Web(scheduler, chance, self.faults, self.pages)
        self.tuning = Tuning(
            lease=chance.choice((180, 180, 330)),
            batch_seconds=chance.choice((3, 30)),
            batch_pages=chance.choice((1, 2, 4, 250, 250, 250)),
            batch_bytes=chance.choice((600, 10**6, 10**6)),
            step_seconds=chance.choice((0, 60, 60, 60, 60, 60)),
        )
        self.cloud = Cloud(scheduler, chance, self.faults, self.tuning, self.web)
        self.datastore = Datastore(self.cloud.backend)
        self.frontier = self.datastore.frontier
        names = ("north", "south")[: chance.choice((1, 1, 1, 1, 1, 2))]
        self.sites = {name: _Site(Plan.drawn(chance, name, plannable=recrawls), self.pages) for name in names}
        self.web.members = {name for name, site in self.sites.items() if site.plan.login}

    def play(self):
        with suppress(_Overtaken):
            self._play_runs()
        self._settle()
        plans = {name: site.plan for name, site in self.sites.items()}
        checks.politeness(self.web.hits, plans, self.pages.crawl_delays, calm=self.calm)
        self.faults.seen.update(calls=self.faults.calls, requests=len(self.web.hits), calm=int(self.calm))
        return self.faults.seen

    def _play_runs(self):
        chance = self.chance
        self._deploy()
        for number in range(5 if self.recrawls else chance.choice((1, 1, 2, 2, 2, 3))):
            if number:
                if chance.random() < 0.7:
                    self._pass_a_night()
                self.pages.change(chance.choice((0, 0.3, 0.6)))
                if chance.random() < 0.15 * self.upsets:
                    self._edit()
            self._run_all()
            if chance.random() < 0.1 and all(site.is_whole for site in self.sites.values()):
                self._reparse()

    def _run_all(self):
        chance, cloud = self.chance, self.cloud
        self._begin()
        cloud.release_stragglers()
        # With no faults, no run may depend on the heartbeat to go on. Only the heartbeat watches the clock,
        # though, for a run whose time runs out while another site has its host.
        timed = len(self.sites) > 1 and any(site.plan.max_duration for site in self.sites.values())
        if not self.calm or chance.random() < 0.4 or timed:
            cloud.start_heartbeat()
        for name in self.sites:
            self.scheduler.after(chance.uniform(0, 3), lambda name=name: self._ask(name))
        for event, likelihood in ((self._stop, 0.1), (self._redeploy, 0.15)):
            if chance.random() < likelihood * self.upsets:
                self.faults.alarms[self.faults.calls + chance.randrange(20, 300)] = event
        self._wait_for(lambda: all(self._has_closed(name) for name in self.sites), "run left open")
        self.faults.alarms.clear()
        for name in self.sites:
            self._check(name)

    def _reparse(self):
        self._begin()
        for name in self.sites:
            self._ask(name, "reparse")
        self._wait_for(lambda: all(map(self._has_closed, self.sites)), "run left open")
        for name in self.sites:
            self._check(name)

    def _pass_a_night(self):
        """Then the heartbeat opens runs for the requests that have come due."""
        self._settle()
        self.scheduler.run(self.scheduler.now + 20 * HOUR)
        due = [name for name, site in self.sites.items() if site.oracle.deferred]
        if due := [name for name in due if not self.frontier.run(name).stopped]:
            self._begin()
            self.cloud.start_heartbeat()
            self._wait_for(lambda: all(map(self._has_closed, due)), "lost URL")
            for name in due:
                self._check(name)
            self._settle()

    def _settle(self):
        table, blobs = self.cloud.backend.frontier, self.cloud.backend.blobs

        def jobs():
            return [job for name in self.sites for job in table.partitions[partition("job", name)].values()]

        self._wait_for(lambda: not self.cloud.busy and not jobs(), "leftover job", jobs)
        self.cloud.stop_heartbeat()
        work = [key for key in blobs.stored if key.startswith("work/")]
        require(not work, "leftover blob", work)

    def _begin(self):
        self.web.new_run()
        self.faults.forgive()
        self.cloud.handed_on.clear()
        self.first_hit = len(self.web.hits)
        self.overdue = {name: self._any_due(name) for name in self.sites}
        for site in self.sites.values():
            site.edit = None

    def _any_due(self, name):
        rows = self.frontier.later.scan(partition("later", name))
        return any(float(row.key[1].split()[0]) < self.scheduler.now + _LONGEST_RUN for row in rows)

    def _has_closed(self, name):
        run = self.frontier.run(name)
        return run.number > self.sites[name].checked and not run.is_open

    def _wait_for(self, condition, breach, evidence=None):
        looked_at = None

        def holds():
            nonlocal looked_at
            changed, looked_at = looked_at != self.cloud.endings, self.cloud.endings
            return changed and condition()

        if not self.scheduler.run(self.scheduler.now + 2 * _LONGEST_RUN, holds):
            require(
                False, breach, evidence() if evidence else [self.frontier.run(name) for name in self.sites]
            )

    def _ask(self, name, mode="full"):
        """Someone starts a run, and does so again if that fails."""
        if self.frontier.run(name).number == self.sites[name].checked:
            calls = [lambda context: seed_stage.handle(context, {"site": name, "mode": mode})]
            self.cloud.invoke("seed", calls, on_failure=lambda: self._ask(name, mode))

    def _stop(self):
        name = self.chance.choice(list(self.sites))

        def stop(context):
            runs.stop(context.frontier, name)
            heartbeat.tend(context.frontier, context.frontier.sites[name])

        self.cloud.invoke("seed", [stop])

    def _redeploy(self):
        before = {name: site.plan for name, site in self.sites.items()}
        self._edit()
        for name, site in self.sites.items():
            site.edit = before[name] if site.plan != before[name] else None

    def _edit(self):
        for site in self.sites.values():
            site.plan = site.plan if site.plan.spider else site.plan.edited(self.chance)
        self._deploy()

    def _deploy(self):
        self.faults.note("deploy", [site.plan for site in self.sites.values()])
        self.cloud.deploy({name: compiled(site.plan) for name, site in self.sites.items()})

    def _check(self, name):
        site, seen = self.sites[name], self.faults.seen
        site.checked += 1
        latest = self.frontier.run(name)
        if latest.number > site.checked and latest.order.mode == "later" and self.overdue[name]:
            raise _Overtaken
        require(latest.number == site.checked, "overrun limit", "a run that nobody asked for")
        run = self._closed(site)
        self.faults.note("closed", run.report)
        announced = [
            report for report in self.cloud.reports if (report.site, report.run) == (name, site.checked)
        ]
        require(announced and announced[-1] == run.report, "wrong verdict", "announced:", announced)
        checks.any_run(run, calm=self.calm and not site.changed_depth)
        if run.report.mode == "reparse":  # it made no request, so what became of each URL stands
            require_same(self._answers(name), site.answers, "no answer")
        else:
            checks.answers(self.datastore, run, self.pages.urls)
            site.answers = self._answers(name)
        handed_on = {url for owner, url in self.cloud.handed_on if owner == name}
        site.is_whole = False
        if run.report.mode == "reparse":
            checks.reparsed(run)
            seen["reparse run"] += 1
        elif crawl := self._foretold(site, run, handed_on):
            self._catch_up_with(site, run, run.unlinked)
            site.is_whole = run.report.complete and not site.plan.spider
            checks.as_foretold(
                run, crawl, ignored_field="colour" if site.edit and not run.walked_again else None
            )
            seen.update(
                {
                    "foretold": 1,
                    f"{run.report.mode} run": 1,
                    "redeploy": int(bool(site.edit)),
                    "second walk": int(run.walked_again),
                }
            )
        else:
            self._catch_up(site, run)
        if run.walked_again:
            self._catch_up_with(site, run, self._of_first_walk(name, run))
        site.oracle.failed = {url for url, page in run.pages.items() if page.outcome not in counts.READ}
        site.oracle.lagging = {url for url, page in self._records(name).items() if page.lags}
        site.oracle.missed -= {url for url, page in run.pages.items() if page.outcome in counts.READ}
        if run.report.complete and not site.plan.spider:
            site.oracle.missed |= site.oracle.copies.keys() - run.pages.keys()
        site.items = run.after
        seen.update(run.report.outcomes)
        seen.update({"runs": 1, f"cut by {run.cut}": 1, **run.report.changes})

    def _answers(self, name):
        return {url: why(self.datastore, name, url).state for url in self.pages.urls}

    def _foretold(self, site, run, handed_on):
        """What the run should have done, unless the order of arrival had a say."""
        if run.cut or site.changed_depth:
            return None
        if run.report.mode == "later":
            return site.oracle.later_run(site.plan, run.report.start)
        # A redirect that was fetched twice may have been followed once and handed on once.
        both_ways = handed_on & {hit.hop_from for hit in run.hits}
        # What a spider's last run left over may have used up its retries.
        troubled = any(not 200 <= hit.status < 400 for hit in self.web.hits[: self.first_hit])
        # An old copy's links count their exetime from when it was fetched, so theirs may have passed.
        undeferred = any("/later/" in url and page.outcome != "deferred" for url, page in run.pages.items())
        overdue = self.overdue[site.plan.name] or (undeferred and "server_error" in run.report.outcomes)
        no_stand_in = any(
            page.outcome == "server_error" for url, page in run.pages.items() if url in site.oracle.missed
        )
        if both_ways or overdue or no_stand_in or (site.oracle.left_over and troubled):
            return None
        was_planned = self.frontier.run(site.plan.name).is_planned or run.walked_again
        asked = [url for url, page in run.pages.items() if was_planned and page.outcome != "fresh"]
        for url in filter(self.pages.by_url.get, run.unlinked):  # its cards count until it is found unlinked
            for card, itag in self.pages.by_url[url].content.cards:
                site.oracle.last_links[card].append(Link(card, 0, itag))
        return site.oracle.full_run(site.plan, run.report.start, handed_on, asked)

    def _catch_up(self, site, run):
        """Tell the oracle which pages the run got to, so that it can foretell the next."""
        oracle, records = site.oracle, self._records(site.plan.name)
        self._catch_up_with(site, run, run.pages | run.unlinked)
        oracle.left_over, oracle.deferred = [], set()
        for url in filter(records.get, self.pages.urls):
            page = records[url]
            if page.due is not None:
                oracle.deferred.add(url)
            if page.outcome is None and site.plan.spider:
                oracle.left_over += [
                    Link(url, page.depth, _SPELT.get(tag), True) for tag in page.offered or [""]
                ]

    def _of_first_walk(self, name, run):
        """The pages that the second walk did not settle, as the first left them."""
        record, left = self.frontier.run(name), {}
        for url, page in self._records(name).items():
            if page.run == record.number and not page.is_in(record):
                left[url] = page
            elif page.is_in(record) and page.outcome is None and page.before_replay:
                left[url] = replace(page, outcome=page.before_replay.outcome)
        return left

    def _catch_up_with(self, site, run, pages):
        oracle = site.oracle
        for url in filter(pages.get, self.pages.urls):
            page = pages[url]
            oracle.remember(
                site.plan, url, page.outcome, run.report.start, [url] * (page.outcome == "redirected")
            )
            oracle.succeeded.pop(url, None)
            oracle.succeeded |= {url: page.ok_at} if page.ok_at else {}
            oracle.itags[url] = {_SPELT[tag] for tag in page.itags}

    def _closed(self, site):
        name, item_store = site.plan.name, self.datastore.item_store(site.plan.name)
        report = self.frontier.reports.value(report_key(name, site.checked))
        require(report, "wrong verdict", "no report")
        record = self.frontier.run(name)
        walked_again, site.walk = record.walk > site.walk, record.walk
        seen = {url: page.as_seen_in(record) for url, page in self._records(name).items()}
        self.faults.seen.update(
            {"planned run": record.is_planned, "void plan": record.walks_until > record.number}
        )
        unlinked = {
            url: page for url, page in seen.items() if page.probe == "unlinked" and page.is_in(record)
        }
        return checks.Closed(
            site.plan,
            report,
            {url: page for url, page in seen.items() if page.is_in(record) and url not in unlinked},
            site.items,
            checks.by_identity(export.items(self.datastore, name)),
            list(item_store.changes(report.run, report.log_parts)),
            [hit for hit in self.web.hits[self.first_hit :] if hit.site == name],
            record.drained < record.number,
            walked_again,
            unlinked,
        )

    def _records(self, name):
        urls = {request_key(url): url for url in self.pages.urls}
        partitions = self.cloud.backend.frontier.partitions
        keys = [row.key for part in page_partitions(name) for row in partitions[part].values()]
        return {
            urls.get(key[1], f"#{key[1]}"): page.value
            for key, page in self.frontier.pages.get_many(keys).items()
        }
