"""When an item is gone. A loss needs evidence: its own page's word, or several runs that miss it. No I/O."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from gossamer import scope
from gossamer.frontier import counts
from gossamer.frontier.item_pages import Pages, confirmed_at, gave, request_of
from gossamer.frontier.page_record import PageRecord
from gossamer.frontier.records import Counts, Run
from gossamer.model import Outcome, Request
from gossamer.settings import DEFAULT_GONE_AFTER, Settings
from gossamer.stages.parse.change_cause import cause_of
from gossamer.store.item_record import (
    Cause,
    Change,
    ItemRecord,
    Missing,
    Source,
    marked_gone,
    ranked,
    with_sources,
)
from gossamer.web.redirects import TEMPORARY

_NOT_REACHED = "not_reached"
_LEFT_PAGE = "left_page"


class Absence(NamedTuple):
    """Why one of an item's pages does not show it."""

    reason: str
    cause: Cause
    is_certain: bool
    page: PageRecord | None  # the item's own: the first, if it has several


class GonePolicy:
    def __init__(self, settings: Settings, run: Run, figures: Counts, baseline: Counts, pages: Pages) -> None:
        self._settings = settings
        self._run = run
        self._figures = figures
        self._baseline = baseline
        self._pages = pages

    def after_complete_run(self, item: ItemRecord, by: str) -> ItemRecord | None:
        """The item with only the pages that still show it, or missing, or gone. None leaves it be."""
        run, sources = self._run, item.full_sources()
        absences = [self._absence(item, source) for source in sources]
        confirmed = {source.page: confirmed_at(source, self._pages.get(source.page)) for source in sources}
        showing = ranked(
            (s for s, absent in zip(sources, absences, strict=True) if not absent), confirmed, run.opened
        )
        first = absences[0]
        missing = self._missed_again(item, first)
        change = Change(run.number, by, cause=missing.cause)
        is_due = self._is_due(item, len(missing.runs))
        is_proven = is_due or all(absent and absent.is_certain for absent in absences)
        if showing:
            # Another page's values take over at once, unless the page that gave the item's is in trouble.
            is_troubled = first is not None and self._is_troubled(item, first)
            waits = is_troubled and not is_due and showing[0].fields != item.fields
            if not waits:
                found = replace(item, missing=None)
                new = with_sources(found, item.target, showing, change) or found
                return None if new == item else new
        elif first and is_proven and (run.restates or not item.crowded):
            last_seen = replace(item.sources[0], fetched_at=confirmed[sources[0].page])
            return marked_gone(replace(item, sources=(last_seen, *item.sources[1:])), first.reason, change)
        return None if missing == item.missing else replace(item, missing=missing)

    def after_incomplete_run(self, item: ItemRecord) -> ItemRecord | None:
        """Such a run can find a missing item, but not miss one."""
        is_found = item.missing and not self._absence(item, item.sources[0])
        return replace(item, missing=None) if is_found else None

    def requests_to_ask(self, item: ItemRecord) -> Iterator[Request]:
        """The unlinked pages of an item that the run has not found, unless it is gone whatever they say."""
        if self._may_have_moved(item, None) or self._is_due(item, len(self._missed_again(item, None).runs)):
            return
        absences = [self._absence(item, source) for source in item.sources]
        if not all(absences):
            return
        for source, absent in zip(item.sources, filter(None, absences), strict=True):
            if absent.page and not absent.page.is_in(self._run) and not absent.is_certain:
                own_page = self._pages[source.page].first_page or source.page
                yield from filter(None, [request_of(self._pages, own_page)])

    def _absence(self, item: ItemRecord, source: Source) -> Absence | None:
        """None if the page is linked and shows the item. An item of several pages answers to its first."""
        page = self._pages.get(source.page)
        if page and page.is_in(self._run):
            if gave(page.last_parse, source) and page.probe != "unlinked":
                return None
            is_unlinked = gave(page.last_parse, source)
        else:
            page = self._pages.get(page.first_page or "", page) if page else None
            is_unlinked = not page or not page.is_in(self._run) or _was_asked_alone(page)
        if not page or is_unlinked or page.outcome is None:
            reason, is_certain = _NOT_REACHED, False
        elif page.outcome == Outcome.REDIRECTED:
            reason, is_certain = str(page.outcome), page.status not in TEMPORARY
        elif page.last_parse:
            reason, is_certain = _LEFT_PAGE, page.outcome in counts.SUCCESSES and not page.failed_with
        else:
            reason, is_certain = str(page.outcome), page.outcome == Outcome.NOT_FOUND
        cause = self._cause(item, source, page, reason)
        is_certain = cause == "edit" or (is_certain and not self._may_have_moved(item, page))
        if reason == _NOT_REACHED and self._has_begun_refusing_actions():
            cause = "edit"  # it may have been behind such a link; if so, the next run will miss it too
        return Absence(reason, cause, is_certain, page)

    def _has_begun_refusing_actions(self) -> bool:
        return self._settings.scope.refuses_actions and self._run.swept_with == self._settings.fingerprint

    def _may_have_moved(self, item: ItemRecord, page: PageRecord | None) -> bool:
        """A keyed row of a listing with several pages may have slipped from one to another in mid-crawl."""
        if item.target not in self._settings.listings or item.target not in self._settings.keys:
            return False
        if self._baseline.get(counts.name(counts.PAGES, item.target), 0) > 1:
            return True
        return self._figures.get(counts.name(counts.ITEMS, item.target), 0) > _rows_of(page, item.target)

    def _is_troubled(self, item: ItemRecord, absent: Absence) -> bool:
        reads_well = absent.reason == _LEFT_PAGE and _rows_of(absent.page, item.target) > 0
        return not absent.is_certain and not reads_well

    def _missed_again(self, item: ItemRecord, absent: Absence | None) -> Missing:
        """A run that rests on the same doubtful copies as the one before is no further miss."""
        missing = item.missing or Missing((), absent.cause if absent else "site")
        is_new_look = self._run.order.mode == "full" and counts.UNCONFIRMED not in self._figures
        if not is_new_look or self._run.number in missing.runs:
            return missing
        return replace(missing, runs=(*missing.runs, self._run.number))

    def _is_due(self, item: ItemRecord, misses: int) -> bool:
        run = self._run
        keys = (f"{item.target}.{name}" for name in self._settings.keys.get(item.target, ()))
        was_missed = any(fault.kind == "figures" for fault in run.health.faults)
        if run.order.accept and (was_missed or any(key in run.broken for key in keys)):
            return True  # the run before did not find it either, and the user says that it was right
        return max(misses, 1) >= self._settings.gone_after.get(item.target, DEFAULT_GONE_AFTER)

    def _cause(self, item: ItemRecord, source: Source, page: PageRecord | None, reason: str) -> Cause:
        settings, run = self._settings, self._run
        was_read_otherwise = bool(page and page.published and page.published.fingerprint != settings.parser)
        edited = run.swept_with != settings.reach or (reason == _LEFT_PAGE and was_read_otherwise)
        withdrawn = reason in (Outcome.NOT_FOUND, Outcome.ROBOTS_DENIED)
        if item.target not in settings.targets:
            edit_explains_it = True
        elif reason == Outcome.ACTION_LINK:
            edit_explains_it = edited
        elif reason == _NOT_REACHED:
            # A reparse walks through the very copies that led the last full run to it.
            same_walk = run.order.mode == "reparse" and page is not None and page.was_linked_in(run)
            edit_explains_it = edited and (same_walk or _is_out_of_scope(source, page, settings))
        else:
            is_same_page = page is not None and page.outcome in (Outcome.FRESH, Outcome.UNCHANGED)
            # An earlier run may have seen it leave, or have held a page that the site changed.
            left_now = page is not None and page.staged and gave(page.prior_parse, source)
            was_on_copy = bool(page and page.copy and page.copy.changed_at <= confirmed_at(source, page))
            edit_explains_it = is_same_page and left_now and was_on_copy
        return cause_of(edit_played_part=edited and not withdrawn, site_played_part=not edit_explains_it)


def _was_asked_alone(page: PageRecord) -> bool:
    """A plan fetched it before finding it unlinked, and so never went on to its item's other pages."""
    return page.unlinked_in > 0 and page.last_parse is not None


def _is_out_of_scope(source: Source, page: PageRecord | None, settings: Settings) -> bool:
    is_seed = page is not None and page.depth == 0
    return scope.refusal(settings.scope, source.url, seed=is_seed) is not None


def _rows_of(page: PageRecord | None, target: str) -> int:
    return page.last_parse.counts.get(counts.name(counts.ITEMS, target), 0) if page and page.last_parse else 0
