"""The promises, as checks on one closed run and on what the hosts saw."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from gossamer.frontier import counts
from gossamer.frontier.records import Report
from gossamer.operations.why import why
from gossamer.urls import host_of
from tests.simulation.oracle import identity
from tests.simulation.pages import REFUSED, kind_of
from tests.simulation.sites import SOON, Plan
from tests.simulation.web import RETRY_AFTER

_LIMITS = ("stopped", "max_pages", "max_duration")
_EPSILON = 1e-5


class BrokenPromise(AssertionError):
    """Its message starts with the kind of breach."""


def kind_of_breach(simulate, seed):
    try:
        simulate(seed)
    except BrokenPromise as breach:
        return str(breach).partition(":")[0]
    return None


def require(holds, breach, *evidence):
    if not holds:
        raise BrokenPromise(f"{breach}: {' '.join(map(str, evidence))}")


def require_same(actual, expected, breach):
    differences = {
        key: f"{actual.get(key)}, expected {expected.get(key)}"
        for key in sorted(actual.keys() | expected.keys(), key=str)
        if actual.get(key) != expected.get(key)
    }
    require(not differences, breach, differences)


@dataclass
class Closed:
    """What a run left behind."""

    plan: Plan
    report: Report
    pages: dict  # the records that it touched, by URL, or by key where a URL does not name one
    before: dict  # items
    after: dict
    changes: list
    hits: list
    left_queued: bool  # a spider keeps its queue, and a fetcher may add to one just as its run is cut short
    walked_again: bool  # since the site was edited while it was open, or its plan was void
    unlinked: dict  # the records of pages that a plan fetched before it found that no link leads to them

    @property
    def cut(self):
        own = [reason for reason in self.report.reasons if not reason.startswith("in run ")]
        return next((limit for limit in _LIMITS for reason in own if limit in reason), None)

    @property
    def requests(self):
        """Those that `max_pages` counts."""
        return [hit for hit in self.hits if not hit.hop_from and kind_of(hit.url) != "robots.txt"]


def by_identity(rows):
    items = {}
    for row in rows:
        fields = {name: value for name, value in row.items() if not name.startswith("_")}
        key = identity(row["_target"], row["_url"], fields)
        require(key not in items, "wrong item", "twice:", key)
        items[key] = row["_url"], fields
    return items


def any_run(run, *, calm):
    """What holds even where the order of arrival decides which pages are reached."""
    if not run.cut:
        lost = [url for url, page in run.pages.items() if page.outcome is None]
        require(not lost, "lost URL", "still queued:", lost)
    _figures(run, calm)
    _changes(run)
    if not run.report.complete:
        require(run.before.keys() <= run.after.keys(), "wrong item", "gone after an incomplete run")
    if calm:
        _once(run)
    for hit in run.hits:
        require(run.report.opened <= hit.start <= run.report.closed, "overrun limit", "outside its run:", hit)
        require(hit.url not in REFUSED and kind_of(hit.url) != "private", "impolite", "forbidden:", hit)
        if kind_of(hit.url) == "soon" and run.report.mode == "full":
            linked = any(page.fresh_by or page.outcome == "server_error" for page in run.pages.values())
            require(linked or hit.start >= run.report.opened + SOON, "impolite", "before its exetime:", hit)


def as_foretold(run, crawl, *, ignored_field=None):
    """The run did just what the oracle did."""
    named = {url: page.outcome for url, page in run.pages.items() if url.startswith("http")}
    require_same(
        named, crawl.outcomes, "lost URL" if crawl.outcomes.keys() - named.keys() else "wrong outcome"
    )
    unnamed = [page.outcome for url, page in run.pages.items() if url not in named]
    require(len(unnamed) == crawl.extras and set(unnamed) <= counts.READ, "lost URL", unnamed, crawl.extras)
    asked = {hit.url for hit in run.hits}
    needless = {hit.url for hit in run.requests if named.get(hit.url) in ("fresh", "deferred")}
    require(not needless, "requested twice", "though fresh or deferred:", needless)
    unasked = {url for url, outcome in named.items() if outcome in ("ok", "unchanged")} - asked
    require(not unasked, "lost URL", "never requested:", unasked)

    sweeps = run.report.mode == "full" and not run.plan.spider
    if sweeps:  # every page may hold links, so one that failed with no copy leaves some unknown
        unread = [
            url for url, outcome in named.items() if outcome in counts.ERRORS and url not in crawl.copies
        ]
        require(run.report.complete == (not unread), "wrong verdict", unread, run.report.reasons)
        sweeps = not unread
    standing = {
        key: item for key, item in run.before.items() if not sweeps or named.get(item[0]) == "deferred"
    }
    # An item that left the page that gave its values may keep them until a run has seen every page.
    waiting = {
        key: item
        for key, item in standing.items()
        if not run.report.complete and (key, item[0]) not in crawl.shown and run.after.get(key) == item
    }
    if not run.report.complete:
        # So may a story that has lost its last part. A page that is found unlinked may update its own.
        waiting |= {
            key: item for key, item in standing.items() if key[0] == "story" and run.after[key] == item
        }
        unlinked = {page.copy.url or url for url, page in run.unlinked.items() if page.copy}
        waiting |= {key: item for key, item in run.after.items() if key in standing and item[0] in unlinked}
    expected = standing | crawl.items | waiting
    after, expected = (_without(items, ignored_field) for items in (run.after, expected))
    require_same(after, expected, "wrong item")
    found = counts.members(run.report.counts, counts.ITEMS)
    require_same(found, dict(crawl.sightings), "wrong count")


def reparsed(run):
    """The archive gives the items that the site gave."""
    require(not run.hits, "requested twice", "during a reparse:", run.hits)
    # A deferred page has no items until it is fetched, yet may have an old copy.
    after, before = (
        _without({key: item for key, item in items.items() if kind_of(item[0]) != "later"}, "colour")
        for items in (run.after, run.before)
    )
    require_same(after, before, "wrong item")


def answers(datastore, run, urls):
    """`why` explains every URL, and agrees with its record."""
    for url in (*urls, *REFUSED):
        answer, page = why(datastore, run.plan.name, url), run.pages.get(url) or run.unlinked.get(url)
        if page:
            states = {_state(page, run)}
        elif url in REFUSED:
            states = {REFUSED[url]}
        elif run.plan.spider or run.report.mode != "full":
            states = {answer.state}  # an earlier run's
        else:
            # It may be the later part of a story, or where a redirect led.
            others = [
                p
                for name, p in (run.pages | run.unlinked).items()
                if (p.copy and p.copy.url == url) or (name[0] == "#" and kind_of(url) == "part")
            ]
            states = {_state(other, run) for other in others} | (
                {"not_seen", "too_deep"} if kind_of(url) == "part" or not others else set()
            )
        require(answer.summary and answer.state in states, "no answer", answer, "expected", states)


def _state(page, run):
    return page.outcome or ("queued" if run.left_queued else "not_reached")


def politeness(hits, plans, crawl_delays, *, calm):
    by_host = defaultdict(list)
    for hit in hits:
        require(hit.open <= plans[hit.site].concurrency, "broken concurrency", hit)
        by_host[host_of(hit.url)].append(hit)
    for host, on_host in by_host.items():
        for earlier, hit in pairwise(on_host):
            asked = 0 if kind_of(hit.url) == "robots.txt" else crawl_delays[host]
            delay = max(plans[hit.site].delay, plans[earlier.site].delay, asked)
            require(hit.start - earlier.start >= delay - _EPSILON, "broken delay", delay, earlier, hit)
        for refusal in (hit for hit in on_host if hit.status == 429 and calm):
            # A request that was already connecting cannot be called back.
            early = [hit for hit in on_host if refusal.end + 0.05 < hit.start < refusal.end + RETRY_AFTER]
            require(not early, "broken delay", "Retry-After:", refusal, early)


def _figures(run, calm):
    report, limit = run.report, run.plan.max_pages
    recorded = Counter(page.outcome for page in run.pages.values() if page.outcome)
    # A page that was fresh, and then queued for another link, stays fresh if the run is cut short.
    recorded.update("fresh" for page in run.pages.values() if page.outcome is None and page.fresh_by)
    require_same(report.outcomes, dict(recorded), "wrong count")
    require(report.items == len(run.after), "wrong count", report.items, "items, expected", len(run.after))
    made, charged = len(run.requests), report.counts.get(counts.REQUESTS, 0)
    require(made == charged if calm else made <= charged, "wrong count", charged, "requests, made", made)
    require(made <= (limit or made), "overrun limit", made, "requests, of", limit)
    if run.cut == "max_pages":
        require(charged >= limit, "lost URL", "cut after", charged, "requests, of", limit)


def _changes(run):
    """The log says exactly how the export moved."""
    expected = {}
    for key in run.before.keys() | run.after.keys():
        old, new = (items[key][1] if key in items else None for items in (run.before, run.after))
        if old != new:
            expected[key] = "new" if old is None else "gone" if new is None else "changed", new or old
    logged = by_identity(run.changes)
    kinds = {key: (row["_change"], logged[key][1]) for key, row in zip(logged, run.changes, strict=True)}
    require_same(kinds, expected, "wrong change")
    require_same(run.report.changes, dict(Counter(kind for kind, _ in expected.values())), "wrong count")


def _once(run):
    failed = Counter(hit.hop_from or hit.url for hit in run.hits if not 200 <= hit.status < 400)
    for url, times in Counter(hit.url for hit in run.hits if not hit.hop_from).items():
        logins = run.walked_again and kind_of(url) == "login"
        require(times <= 1 + failed[url] + logins, "requested twice", url)


def _without(items, field):
    return {key: (url, {**fields, field: None}) for key, (url, fields) in items.items()} if field else items
