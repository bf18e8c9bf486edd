"""What a page's parse says beside its last published one: the same items, or others to stage. No I/O."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gossamer.extract.types.estimates import steadied
from gossamer.frontier import counts, guards, page_traits
from gossamer.frontier.freshness import parse_context, short_itag
from gossamer.frontier.page_record import LastParse
from gossamer.frontier.records import Counts, Run
from gossamer.settings import Settings
from gossamer.stages.parse import doubts, rekeying
from gossamer.stages.parse.change_cause import cause_of
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.parse.shared_keys import content_key, shares_keys, with_own_keys
from gossamer.stages.parse.staging import StagedPage
from gossamer.stages.worker.page_items import summary_of
from gossamer.stages.worker.protocol import ExtractedItem, ItemsSummary, ParseResult
from gossamer.store.item_record import Cause, Fields

Known = Mapping[str, Fields]  # the published values of some items, by sort key


class Observation(NamedTuple):
    parse: LastParse  # for the page's record, if it was read whole
    staged: StagedPage | None = None  # None if its items are those that are published
    counts: Counts = {}
    may_hide_news: bool = False  # it lacks guarded fields that it never had, which a fault could explain
    doubt: str = ""  # why nothing that it gave is published until the site has said it twice


class Observer:
    def __init__(self, settings: Settings, run: Run) -> None:
        self._settings = settings
        self._run = run
        self._guarded = [] if run.began_empty else sorted(guards.guarded(settings, run))
        self._doubts = doubts.Doubts(settings, run, self._guarded)

    def needs(self, result: PageResult, parse: ParseResult) -> list[str]:
        """The items to read before `observe`. Most pages need none."""
        published = result.fetch.page.published
        if self._is_same(published, parse):
            return []
        keys = [item.key for item in parse.items]
        if shares_keys(published, parse.items):
            return keys + [content_key(item) for item in parse.items]
        if self._run.began_empty:
            return []
        is_new_here = not published or not parse.summary.fields.keys() <= published.fields.keys()
        is_unsure = (
            is_new_here
            or rekeying.is_possible(result, parse, self._settings)
            or not self._is_answered(result)
        )
        return keys if is_unsure or parse.estimates else []

    def observe(self, result: PageResult, parse: ParseResult, known: Known) -> Observation:
        seen = self._compared(result, parse, known)
        if len(parse.items) != 1 or seen.doubt or parse.items[0].target in self._settings.listings:
            return seen
        return seen._replace(counts=seen.counts | page_traits.counted(parse.oddities))

    def _compared(self, result: PageResult, parse: ParseResult, known: Known) -> Observation:
        """Compare a page with what it last published, and stage its items if they differ.

        Where only an archived copy lacks a guarded value, the published value stands. If the page's
        items cannot be paired with the published ones, all of those stand.
        """
        page, published = result.fetch.page, result.fetch.page.published
        parse = self._with_steady_dates(parse, known) if parse.estimates else parse
        if published and self._is_same(published, parse):
            evidence = self._evidence(result, published.fields, parse, known).evidence
            return self._unchanged(result, parse, published, evidence)
        items = with_own_keys(parse.items, known) if shares_keys(published, parse.items) else parse.items
        # A page may be new while its items are not, as with each cursor of an API.
        counterparts = [replace(item, fields=known[item.key]) for item in items if item.key in known]
        before = summary_of(counterparts, self._settings).fields | (published.fields if published else {})
        comparison = self._evidence(result, before, parse, known)
        stays_held = guards.held_for(comparison.suspect, page.hold.broken) if page.hold else {}
        answered, accepts = self._is_answered(result), self._run.order.accept
        if answered:  # a new page's key can show neither a fault nor a recovery
            shown = (field for field, marks in stays_held.items() if published or guards.NEW_KEY not in marks)
            comparison.evidence.update({counts.name(counts.STILL_HELD, field): 1 for field in shown})
        if doubt := self._doubts.reason(result, parse, comparison, answered=answered):
            return self._withheld(result, parse, comparison, doubt)
        if not (answered or stays_held or accepts) and (blanked := _blanked(before, comparison)):
            standing = guards.Comparison({counts.STANDING: 1}, {})
            kept = _with_standing_values(items, blanked, known)
            if kept is not None:
                return self._changed(result, parse, kept, summary_of(kept, self._settings), standing)
            if published:
                return self._unchanged(result, parse, published, standing.evidence)
        return self._changed(result, parse, items, parse.summary, comparison)

    def _withheld(
        self, result: PageResult, parse: ParseResult, comparison: guards.Comparison, doubt: str
    ) -> Observation:
        """As if it gave nothing new, until the next run asks again. It is staged so that it can be held."""
        last_parse = result.fetch.page.published
        if not last_parse or not last_parse.counts:
            last_parse = self._changed(result, replace(parse, items=[]), [], ItemsSummary(), comparison).parse
        if doubt == doubts.NO_ITEM:  # as with any list, under a target that has no `match`
            return Observation(last_parse, may_hide_news=True)
        staged = StagedPage(
            result.request.key,
            [],
            result.fetched_at,
            self._cause(result),
            digest=last_parse.digest,
            suspect=comparison.suspect,
            answered=self._is_answered(result),
        )
        evidence = comparison.evidence | {counts.STAGED: 1, counts.WITHHELD: 1}
        return Observation(last_parse, staged, evidence, doubt=f"{doubt}, so the next run asks again")

    def _with_steady_dates(self, parse: ParseResult, known: Known) -> ParseResult:
        items = [
            replace(item, fields=steadied(item.fields, known.get(item.key), parse.estimates))
            for item in parse.items
        ]
        return replace(parse, items=items, summary=summary_of(items, self._settings))

    def _changed(
        self,
        result: PageResult,
        parse: ParseResult,
        items: list[ExtractedItem],
        summary: ItemsSummary,
        comparison: guards.Comparison,
    ) -> Observation:
        page, settings = result.fetch.page, self._settings
        last_parse = LastParse(
            self._run.number,
            result.fetched_at,
            settings.parser,
            parse_context(result.request, settings),
            parse.leaf,
            summary.counts,
            summary.fields,
            summary.digest,
            reach=parse.reach,
            standing=counts.STANDING in comparison.evidence,
            shared_keys=any(a.key != b.key for a, b in zip(items, parse.items, strict=True)),
            identities=summary.identities,
            volatile=parse.volatile,
            finds=parse.finds,
            unkeyed=summary.unkeyed,
        )
        had_items = page.published and page.published.counts
        if not items and not had_items:
            return Observation(last_parse)
        staged = StagedPage(
            result.request.key,
            items,
            result.fetched_at,
            self._cause(result),
            compared=parse.compared and not page.hold,  # a held page's old copy is not what was published
            digest=summary.digest if result.was_read else None,
            suspect=comparison.suspect,
            answered=self._is_answered(result),
        )
        return Observation(last_parse, staged, comparison.evidence | {counts.STAGED: 1})

    def _is_same(self, published: LastParse | None, parse: ParseResult) -> bool:
        return (
            published is not None
            and published.digest == parse.summary.digest != ""
            and published.fingerprint == self._settings.parser
        )

    def _unchanged(
        self, result: PageResult, parse: ParseResult, published: LastParse, evidence: Counts
    ) -> Observation:
        last_parse = replace(
            published,
            fingerprint=self._settings.parser,
            context=parse_context(result.request, self._settings),
            leaf=parse.leaf,
            reach=parse.reach,
            volatile=parse.volatile,
            finds=parse.finds,
            standing=counts.STANDING in evidence,
            confirmed_at=result.fetched_at if result.fetched_at > published.fetched_at else None,
        )
        return Observation(last_parse, None, evidence, self._may_hide_news(result, published))

    def _may_hide_news(self, result: PageResult, published: LastParse) -> bool:
        """It lacks a guarded field, and its itag has just said that it changed, or the field was broken."""
        lacking = {
            field for field, had in published.fields.items() if not had.filled and field in self._guarded
        }
        if not lacking or result.failure:
            return False
        itag = result.request.itag
        has_new_itag = itag is not None and short_itag(itag) not in result.fetch.page.itags
        return has_new_itag or not lacking.isdisjoint(self._run.broken)

    def _is_answered(self, result: PageResult) -> bool:
        """Whether what it gave is the site's word in this run, and not only the archive's."""
        page = result.fetch.page
        if result.outcome in counts.ERRORS:
            return False
        if result.fetch.response or page.was_fetched_in(self._run):
            return True
        # Values that another page saves for it have changed.
        published = page.published
        return (
            published is not None
            and published.fingerprint == self._settings.parser
            and not published.standing
            and published.context != parse_context(result.request, self._settings)
        )

    def _evidence(
        self, result: PageResult, before: guards.Summary, parse: ParseResult, known: Known
    ) -> guards.Comparison:
        page, now, answered = result.fetch.page, parse.summary.fields, self._is_answered(result)
        fields = [field for field in self._guarded if field in now or self._is_missed(field, parse, answered)]
        witness = result.request.probe == "witness" or bool(page.hold and page.hold.witness)
        comparison = guards.compared(before, now, fields, self._run, witness=witness)
        comparison = rekeying.compared(comparison, result, parse, known, self._settings, self._run)
        return comparison if answered else comparison._replace(evidence={})

    def _is_missed(self, field: str, parse: ParseResult, answered: bool) -> bool:
        """Whether it would be a loss that the page gives no item with the field."""
        if parse.begins_items or parse.redirected:  # its items come from other pages now
            return False
        if answered:
            return self._settings.expect.max_drop < 1 or bool(parse.items)
        # An edit may well leave a page out of a target.
        return not self._settings.targets or any(field.startswith(f"{target}.") for target in parse.targets)

    def _cause(self, result: PageResult) -> Cause:
        page, run = result.fetch.page, self._run
        published = page.published
        edited = published.fingerprint != self._settings.parser if published else run.edited
        # The copy itself may be newer than what is published: it was held, or a first walk fetched it.
        is_new_copy = bool(page.hold or (page.copy and page.copy.changed_at >= run.opened))
        return cause_of(edit_played_part=edited, site_played_part=result.source != "copy" or is_new_copy)


def _blanked(before: guards.Summary, comparison: guards.Comparison) -> list[str]:
    lost = (field for field, mark in comparison.suspect.items() if mark == guards.LOST)
    return [field for field in lost if field in before and before[field].filled]


def _with_standing_values(
    items: Sequence[ExtractedItem], blanked: Sequence[str], known: Known
) -> list[ExtractedItem] | None:
    """The items with their published values in place of blanks, or None if they cannot be paired."""
    kept = []
    restored: set[str] = set()
    for item in items:
        prefix = f"{item.target}."
        names = [field.removeprefix(prefix) for field in blanked if field.startswith(prefix)]
        if names and item.key not in known:
            return None
        blanks = [name for name in names if guards.is_empty(item.fields.get(name))]
        kept.append(replace(item, fields=item.fields | {name: known[item.key].get(name) for name in blanks}))
        restored.update(prefix + name for name in names)
    return kept if restored.issuperset(blanked) else None
