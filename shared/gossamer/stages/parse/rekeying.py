"""The signs that a page's keys are misread, as when `.sku` starts to include its label. No I/O."""

from collections.abc import Container

from gossamer.frontier import counts
from gossamer.frontier.guards import LOST, NEW_KEY, REKEYED, WIDE_PAGE, Comparison
from gossamer.frontier.records import Run
from gossamer.settings import Settings
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.worker.protocol import ParseResult


def is_possible(result: PageResult, parse: ParseResult, settings: Settings) -> bool:
    """An edit may mean to change the keys, unless it is to mend a held page."""
    published, hold = result.fetch.page.published, result.fetch.page.hold
    if not published or not published.unkeyed or published.identities == parse.summary.identities:
        return False
    return published.fingerprint == settings.parser or hold is not None


def compared(
    comparison: Comparison,
    result: PageResult,
    parse: ParseResult,
    known: Container[str],
    settings: Settings,
    run: Run,
) -> Comparison:
    """With the signs added, for each target of which most of the page's items are not `known`.

    They count as evidence if the items are alike in all else. A page that its itag picked has changed
    anyway, so it can only call for witnesses.
    """
    published = result.fetch.page.published
    is_new = published is None and not run.began_empty and bool(result.fetch.response or not run.edited)
    if not is_new and not is_possible(result, parse, settings):
        return comparison
    evidence, suspect = dict(comparison.evidence), dict(comparison.suspect)
    is_alike = published is not None and published.unkeyed == parse.summary.unkeyed
    groups = (
        [counts.REKEYED] + [counts.ALIKE] * is_alike + [counts.PICKED] * (result.request.itag is not None)
    )
    for target, names in settings.keys.items():
        found = [item.key in known for item in parse.items if item.target == target]
        for field in (f"{target}.{name}" for name in names) if 2 * sum(found) < len(found) else ():
            if suspect.get(field) == LOST:
                continue
            suspect[field] = f"{suspect.get(field, '')} {NEW_KEY if is_new else REKEYED}".lstrip()
            if counts.name(counts.HAD, field) in evidence:
                evidence.pop(counts.name(counts.UPHELD, field), None)
                evidence |= {counts.name(group, field): 1 for group in groups}
                if is_alike and len(found) >= WIDE_PAGE:
                    evidence[counts.name(counts.WIDE, f"{REKEYED} {field}")] = 1
    return Comparison(evidence, suspect)


def has_struck_rows(comparison: Comparison) -> bool:
    return any(name.startswith(REKEYED) for name in counts.members(comparison.evidence, counts.WIDE))
