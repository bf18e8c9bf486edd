"""A site's state: that of its last full run, less what has been mended since. No I/O."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gossamer.frontier import counts, verdict
from gossamer.frontier.guards import LOST, REKEYED
from gossamer.frontier.records import Broken, FailureRecord, Fault, Health, HeldField, Report, Run
from gossamer.settings import Settings


class Outstanding:
    """What the site's failure records add up to."""

    def __init__(self, failures: Iterable[FailureRecord], run: Run) -> None:
        self.failed = 0  # pages, in the last full run or since
        self.broken: Broken = {}
        self.held: dict[str, HeldField] = {}
        for failure in failures:
            self.failed += failure.outcome in counts.ERRORS and failure.run >= run.last_full
            if hold := failure.hold:
                for field, marks in hold.broken.items():
                    self.broken[field] = tuple(sorted({*self.broken.get(field, ()), *marks}))
                    held = self.held.get(field) or HeldField(0, hold.run, hold.since)
                    self.held[field] = HeldField(
                        held.pages + 1, min(held.run, hold.run), min(held.since, hold.since)
                    )


def after(
    run: Run, report: Report, faults: Sequence[Fault], failed: int, settings: Settings, cut: str | None
) -> Health:
    """The site's health once a run has found `faults` of its own, and left `failed` pages failing."""
    succeeded = counts.total(report.counts, counts.SUCCESSES)
    own = [replace(fault, reason=f"in run {run.number}, {fault.reason}") for fault in faults]
    items = counts.members(report.counts, counts.ITEMS)
    if report.mode == "full":
        return Health(tuple(own), counts.total(report.counts, counts.ERRORS), succeeded, items)
    health, mended = run.health, set()
    if failed < health.failed or (succeeded and not failed):
        now_succeeding = max(health.succeeded + health.failed - failed, succeeded)
        if not verdict.too_many_failed(failed, now_succeeding, settings):
            mended.add("errors")
    if report.mode == "retry" and report.outcomes and not cut and not report.counts.get(counts.BLIND):
        mended.add("blind")
    if report.mode == "reparse" and succeeded and not cut:  # it has worked the figures out again
        mended.add("figures")
        health = replace(health, items=items)
    kept = [fault for fault in health.faults if fault.kind not in mended]
    renewed = [fault for fault in own if fault.kind == "figures"] if "figures" in mended else []
    return replace(health, faults=(*kept, *renewed))


def is_troubled(broken: Broken, faults: Iterable[Fault]) -> bool:
    """Whether the site's rules may have stopped fitting it: fields are broken, or its figures have fallen."""
    return bool(broken) or any(fault.kind == "figures" for fault in faults)


def standing_faults(health: Health, own: Sequence[Fault]) -> list[Fault]:
    """Those of the site that a run has not found again for itself."""
    found = {fault.kind for fault in own} - {"other"}
    return [
        f for f in health.faults if f.kind not in found and not any(f.reason.endswith(o.reason) for o in own)
    ]


def held_faults(outstanding: Outstanding, site: str) -> list[Fault]:
    """Fields that broke together share one."""
    together: dict[tuple[HeldField, str], list[str]] = defaultdict(list)
    for field, held in outstanding.held.items():
        together[held, _how_it_broke(outstanding.broken[field])].append(field)
    return [
        Fault(
            "held",
            f"{what_broke(fields, outstanding.broken[fields[0]])}, so {held.pages:,} "
            f"{'page is' if held.pages == 1 else 'pages are'} {how_a_hold_ends(site, held.run, held.since)}",
        )
        for (held, _), fields in together.items()
    ]


def what_broke(fields: Sequence[str], marks: tuple[str, ...]) -> str:
    named = f"{fields[0]} has" if len(fields) == 1 else f"{', '.join(fields[:-1])} and {fields[-1]} have"
    return f"{named} {_how_it_broke(marks)}"


def _how_it_broke(marks: tuple[str, ...]) -> str:
    if REKEYED in marks:
        return "changed on items that are otherwise the same"
    return "vanished" if marks == (LOST,) else "collapsed to one value"


def how_a_hold_ends(site: str, run: int, since: float) -> str:
    return (
        f"held since run {run} ({time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime(since))}), until the site "
        f"recovers or its file is mended; if the values are right, run `gossamer crawl {site} --accept`"
    )
