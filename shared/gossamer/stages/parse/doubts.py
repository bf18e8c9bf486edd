"""Answers that nothing proves wrong, but that the site must give twice before they are published. No I/O."""

from collections.abc import Sequence

from gossamer.frontier import page_traits
from gossamer.frontier.page_record import LastParse
from gossamer.frontier.records import Run
from gossamer.settings import Settings
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.worker.protocol import ParseResult

NO_ITEM = "it gave no item"
_ODDITIES = {
    page_traits.NO_MENU: "unlike the site's other pages it has hardly a link",
    page_traits.UNCLOSED: "unlike the site's other pages it ends before its </html>",
}


def reason(
    result: PageResult,
    parse: ParseResult,
    guarded: Sequence[str],
    settings: Settings,
    run: Run,
    *,
    answered: bool,
) -> str | None:
    request, page, published = result.request, result.fetch.page, result.fetch.page.published
    is_accepted = run.order.accept and page.failed_with
    if run.began_empty or is_accepted or request.role != "page" or request.url.startswith("data:"):
        return None
    is_read_alike = published is None or published.fingerprint == settings.parser
    is_first_look = page.ok_at is not None and answered and is_read_alike
    if published and published.counts:
        is_too_soon = run.order.mode == "retry" and answered and is_read_alike and not page.hold
        is_doubted = (is_first_look or is_too_soon) and published.digest
        return _lost_key(published, parse, settings) if is_doubted else None
    if page.ok_at is not None:  # it is known as a page that gives no item
        return _like_a_stopgap(parse, guarded, settings, run) if is_first_look and parse.items else None
    # What a page said before it was held or unlinked confirms nothing, and a retry may follow too soon.
    is_second_look = answered and not (page.hold or page.was_missed) and run.order.mode != "retry"
    if is_second_look and published and published.run < run.number:
        return None
    return _like_a_stopgap(parse, guarded, settings, run)


def _lost_key(published: LastParse, parse: ParseResult, settings: Settings) -> str | None:
    """Its items would be gone, and others with no key would take their place."""
    for target, names in settings.keys.items():
        fields = [f"{target}.{name}" for name in names]
        had = any(published.fields[f].filled for f in fields if f in published.fields)
        now = [parse.summary.fields[f] for f in fields if f in parse.summary.fields]
        if had and now and not any(summary.filled for summary in now):
            return "it has lost its key"
    return None


def _like_a_stopgap(parse: ParseResult, guarded: Sequence[str], settings: Settings, run: Run) -> str | None:
    """As a "Back soon" page is."""
    if len(parse.items) > 1 or parse.begins_items or parse.redirected:
        return None
    odd = [_ODDITIES[oddity] for oddity in parse.oddities if oddity in run.rare_oddities]
    if odd and (parse.items or parse.leaf):
        return odd[0]
    fields = parse.summary.fields
    if settings.targets:
        targets = tuple(f"{target}." for target in [item.target for item in parse.items] or parse.targets)
        expected = [field for field in guarded if field.startswith(targets)]
    else:  # a spider's callbacks each give fields of their own
        expected = [field for field in guarded if field in fields]
    if 2 * sum(field in fields and fields[field].filled > 0 for field in expected) >= len(expected):
        return None
    return "it lacks most guarded fields" if parse.items else NO_ITEM
