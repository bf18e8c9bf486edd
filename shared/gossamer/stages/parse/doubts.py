"""Answers that nothing proves wrong, but that the site must give twice before they are published. No I/O."""

from collections.abc import Sequence

from gossamer.frontier import page_traits
from gossamer.frontier.guards import Comparison
from gossamer.frontier.page_record import LastParse
from gossamer.frontier.records import Run
from gossamer.settings import Settings
from gossamer.stages.parse import rekeying
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.worker.protocol import ParseResult

NO_ITEM = "it gave no item"
_ODDITIES = {
    page_traits.NO_MENU: "unlike the site's other pages it has hardly a link",
    page_traits.UNCLOSED: "unlike the site's other pages it ends before its </html>",
}


class Doubts:
    def __init__(self, settings: Settings, run: Run, guarded: Sequence[str]) -> None:
        self._settings = settings
        self._run = run
        self._guarded = guarded

    def reason(
        self, result: PageResult, parse: ParseResult, comparison: Comparison, *, answered: bool
    ) -> str | None:
        run, request, page = self._run, result.request, result.fetch.page
        is_accepted = run.order.accept and page.failed_with
        if run.began_empty or is_accepted or request.role != "page" or request.url.startswith("data:"):
            return None
        published, is_retry = page.published, run.order.mode == "retry"  # which may follow too soon
        is_news = answered and (published is None or published.fingerprint == self._settings.parser)
        if published and published.counts:
            is_first_look = is_news and (page.ok_at is not None or (is_retry and not page.hold))
            return self._of_known_items(published, parse, comparison) if is_first_look else None
        if page.ok_at is not None:  # it is known as a page that gives no item
            return self._like_a_stopgap(parse) if is_news and parse.items else None
        # What a page said before it was held or unlinked confirms nothing.
        may_confirm = answered and not (page.hold or page.was_missed or is_retry)
        is_confirmed = may_confirm and published and published.run < run.number
        return None if is_confirmed else self._like_a_stopgap(parse)

    def _of_known_items(self, published: LastParse, parse: ParseResult, comparison: Comparison) -> str | None:
        """With no keys, or other ones, they would all be gone and new."""
        for target, names in self._settings.keys.items():
            fields = [f"{target}.{name}" for name in names]
            had = any(published.fields[f].filled for f in fields if f in published.fields)
            now = [parse.summary.fields[f] for f in fields if f in parse.summary.fields]
            if had and now and not any(summary.filled for summary in now):
                return "it has lost its key"
        if rekeying.has_struck_rows(comparison):
            return "its rows are the same under other keys"
        # A site file's page has been compared with its copy, which tells more.
        return None if self._settings.policy.compares_copies else self._like_a_stopgap(parse)

    def _like_a_stopgap(self, parse: ParseResult) -> str | None:
        """As a "Back soon" page is."""
        if len(parse.items) > 1 or parse.begins_items or parse.redirected:
            return None
        odd = [_ODDITIES[oddity] for oddity in parse.oddities if oddity in self._run.rare_oddities]
        if odd and (parse.items or parse.leaf):
            return odd[0]
        fields = parse.summary.fields
        if self._settings.targets:
            targets = tuple(f"{target}." for target in [item.target for item in parse.items] or parse.targets)
            expected = [field for field in self._guarded if field.startswith(targets)]
        else:  # a spider's callbacks each give fields of their own
            expected = [field for field in self._guarded if field in fields]
        if 2 * sum(field in fields and fields[field].filled > 0 for field in expected) >= len(expected):
            return None
        return "it lacks most guarded fields" if parse.items else NO_ITEM
