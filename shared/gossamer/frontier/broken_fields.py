"""Whether a guarded field is broken across the site, from the evidence that `guards` counts. No I/O."""

from typing import NamedTuple

from gossamer.frontier import counts
from gossamer.frontier.guards import LOST, NEW_KEY, REKEYED, VARIED, ZERO, guarded
from gossamer.frontier.records import Broken, Counts, Run
from gossamer.settings import Settings

WITNESSES = 10
_FEWEST_PAGES = 3
_MANY_HELD = 5


class _Tally(NamedTuple):
    """The evidence on one field."""

    pages: int  # that had it; or the new pages, if no page that had it answered
    struck: int  # those of them that lost it, or collapsed to one value
    marks: tuple[str, ...]

    @property
    def is_most(self) -> bool:
        return 2 * self.struck > self.pages


def _tally(field: str, figures: Counts, run: Run) -> _Tally:
    def count(group: str) -> int:
        return figures.get(counts.name(group, field), 0)

    if not count(counts.HAD):
        return _Tally(count(counts.NEW), count(counts.NEW_LACKING), (LOST,))
    became = _by_mark(figures, counts.BECAME, field)
    mark, n = next(iter(became.items()), (LOST, 0))
    # Pages that move from one value to another together, as from "sold out" to "in stock", do not collapse.
    moved = _by_mark(figures, counts.MOVED, field, f"{mark} ")
    commonest = max((m for old, m in moved.items() if old != VARIED), default=0)
    differed = 2 * commonest <= n or len(moved) >= _FEWEST_PAGES
    if n and (differed or (mark == ZERO and n == 1) or mark in run.broken.get(field, ())):
        return _Tally(count(counts.HAD), count(counts.LOST) + n, (LOST, mark))
    # A page such as /latest has another item in every run, and that is no reason to ask witnesses.
    may_be_misread = count(counts.ALIKE) or count(counts.PICKED) or REKEYED in run.broken.get(field, ())
    if may_be_misread and count(counts.REKEYED) > count(counts.LOST):
        return _Tally(count(counts.HAD), count(counts.LOST) + count(counts.REKEYED), (LOST, REKEYED, NEW_KEY))
    return _Tally(count(counts.HAD), count(counts.LOST), (LOST,))


def _by_mark(figures: Counts, group: str, field: str, prefix: str = "") -> dict[str, int]:
    """A group's counts for one field, largest first."""
    members = counts.members(figures, group).items()
    named = (
        (member.removeprefix(prefix).partition(" "), n) for member, n in members if member.startswith(prefix)
    )
    return {mark: n for (mark, _, own), n in named if own == field and n > 0}


def _judged(settings: Settings, run: Run) -> list[str]:
    if run.accepts_anything:
        return []
    return sorted(guarded(settings, run).difference(run.broken if run.order.accept else ()))


def lacking_in_a_row(figures: Counts, settings: Settings, run: Run) -> Counts:
    """A spider's new pages call no witnesses, so on a slow site their evidence adds up over several runs."""
    if settings.policy.replays_skipped_pages or run.order.accept or run.order.mode == "reparse":
        return {}
    tallies = {field: _tally(field, figures, run) for field in guarded(settings, run)}
    streaks = {
        field: run.lacking.get(field, 0) + figures.get(counts.name(counts.NEW_LACKING, field), 0)
        for field, tally in tallies.items()
        if tally.is_most or not tally.pages
    }
    return {field: n for field, n in streaks.items() if n}


def wanting_witnesses(figures: Counts, settings: Settings, run: Run) -> dict[str, int]:
    """How many more witnesses each field needs, of those that most pages answered so far have lost.

    A spider's old pages are left alone for as long as it fetches only new ones.
    """
    wanted = {
        field: WITNESSES - figures.get(counts.name(counts.WITNESSED, field), 0)
        for field in _judged(settings, run)
        if _tally(field, figures, run).is_most
        and (settings.policy.replays_skipped_pages or counts.name(counts.HAD, field) in figures)
    }
    return {field: n for field, n in wanted.items() if n > 0}


def find_broken(figures: Counts, baseline: Counts, settings: Settings, run: Run) -> Broken:
    broken = {}
    for field in _judged(settings, run):
        tally = _tally(field, figures, run)
        if tally.is_most and _is_enough(field, tally, figures, run):
            # Witnesses speak for the pages that were not fetched, and cannot outvote most of the site.
            in_all = max(_pages_with(field, figures), _pages_with(field, baseline))
            if not _is_upheld(field, figures) or 2 * tally.struck > max(in_all, tally.pages):
                # Pages that did not answer still show the fault that they were held for.
                broken[field] = tuple(dict.fromkeys((*tally.marks, *run.broken.get(field, ()))))
        # A few pages may have sold out during a fault. More than that have yet to recover from it.
        if field in run.broken and figures.get(counts.name(counts.STILL_HELD, field), 0) >= _MANY_HELD:
            broken.setdefault(field, run.broken[field])
    return broken


def _is_enough(field: str, tally: _Tally, figures: Counts, run: Run) -> bool:
    mostly_lost = 2 * figures.get(counts.name(counts.LOST, field), 0) > tally.pages
    is_known_fault = field in run.broken and (mostly_lost or set(tally.marks) <= set(run.broken[field]))
    if is_known_fault or any(figures.get(counts.name(counts.WIDE, f"{m} {field}")) for m in tally.marks):
        return True
    if REKEYED in tally.marks:
        return figures.get(counts.name(counts.ALIKE, field), 0) >= _FEWEST_PAGES
    had, lost, new, witnessed = (
        figures.get(counts.name(group, field), 0)
        for group in (counts.HAD, counts.LOST, counts.NEW, counts.WITNESSED)
    )
    if lost and not witnessed and _pages_with(field, figures) > had + new:
        return True  # others could have spoken for the field, but none could be asked
    lacking = figures.get(counts.name(counts.NEW_LACKING, field), 0) if had else 0
    return tally.struck + lacking + run.lacking.get(field, 0) >= _FEWEST_PAGES


def _is_upheld(field: str, figures: Counts) -> bool:
    upheld, witnessed = (
        figures.get(counts.name(group, field), 0) for group in (counts.UPHELD, counts.WITNESSED)
    )
    return 2 * upheld > witnessed


def _pages_with(field: str, figures: Counts) -> int:
    """Those that gave items of its target."""
    pages = counts.members(figures, counts.ITEMS) | counts.members(figures, counts.PAGES)
    return max((n for target, n in pages.items() if field.startswith(f"{target}.")), default=0)
