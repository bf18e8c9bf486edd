"""What is wrong with a run, from its figures. Each reason says what to do next. No I/O."""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from gossamer.browser_notes import CUT_SHORT
from gossamer.durations import format_duration
from gossamer.frontier import counts
from gossamer.frontier.guards import GUARDED_FROM
from gossamer.frontier.records import Counts, Fault, Report, Run
from gossamer.model import Outcome
from gossamer.settings import Settings

_MAX_ERRORS = 0.2
_NOISE = 5  # fewer pages or items than this prove nothing, short of all of them
_FILL_DROP = 0.5
_ADVICE = {
    Outcome.FORBIDDEN: "the site refuses this crawler; it may need a login, or not want to be crawled",
    Outcome.BOT_WALL: "the site answers with a bot wall",
    Outcome.EMPTY_SHELL: "pages are empty without JavaScript; try `render: true`",
    Outcome.SOFT_ERROR: "pages look like error pages, or lead to one; if they are right, use `--accept`",
    Outcome.RATE_LIMITED: "the site asks for a pause or for fewer requests; wait, or raise `delay`",
    Outcome.ROBOTS_DENIED: "robots.txt forbids it",
    Outcome.ROBOTS_UNAVAILABLE: "robots.txt cannot be read, so nothing may be fetched",
    Outcome.PRIVATE_ADDRESS: "the address is not public; set `allow_private: true` if that is meant",
    Outcome.OUT_OF_SCOPE: "it redirects outside the site's hosts or rules",
    Outcome.ACTION_LINK: "it leads to a link that acts; if that is harmless, add it to `allow_actions`",
    Outcome.NOT_ARCHIVED: "the archive has no copy; crawl the site first",
}
_UNREPORTED = (*counts.EVIDENCE, counts.WAS)
_HARMLESS = frozenset({Outcome.DEFERRED, Outcome.CANCELLED, Outcome.REDIRECTED, Outcome.VETOED})


def draft_report(run: Run, settings: Settings, figures: Counts) -> Report:
    figures = {name: n for name, n in counts.without(figures, _UNREPORTED).items() if n > 0}
    return Report(
        settings.name,
        run.number,
        run.order.mode,
        run.start,
        run.opened,
        outcomes=counts.members(figures, counts.OUTCOME),
        counts=figures,
        filled=fill_rates(figures, settings),
        items=run.items,
    )


def is_whole(report: Report, cut: str | None) -> bool:
    """It walked from the seeds to the end."""
    return report.mode in ("full", "reparse") and not cut


def find_faults(
    report: Report,
    settings: Settings,
    run: Run,
    cut: str | None,
    baseline: Report | None,
    broken: Collection[str] = (),
) -> list[Fault]:
    """`cut` is what ended the run early, and `baseline` the last good run.

    The figures of `broken` fields are not judged: their pages are held, which is a fault of its own.
    """
    whole, site = is_whole(report, cut), settings.name
    held = {*broken, *run.broken}
    faults = list(_errors(report, settings))
    if cut == "max_pages" and settings.max_pages is None:
        faults.append(
            Fault("other", f"it reached the default limit of {settings.page_limit:,} pages; set `max_pages`")
        )
    if report.mode in ("full", "reparse"):
        advice = f"`gossamer crawl {site}` looks again; if it lasts, mend the file or change `expect`"
        faults += (
            Fault("figures", f"{unmet}; {advice}") for unmet in _unmet(report, settings, held, whole=whole)
        )
    if whole and settings.policy.compares_runs:
        advice = f"`gossamer crawl {site}` looks again, and with `--accept` takes it as right"
        # A full run has judged the held pages afresh, so an earlier hold does not excuse its fall.
        excused = broken if report.mode == "full" else held
        falls: list[str] = []
        if baseline and not run.order.accept:
            had = counts.members(baseline.counts, counts.ITEMS)
            falls += _item_drops(report, had, f"run {baseline.run}", settings, excused)
            falls += _fill_drops(report, baseline, settings, run, held)
        elif run.order.accept and not run.accepts_anything:
            falls += _item_drops(report, run.health.items, "the run before", settings, excused)
        faults += (Fault("figures", f"{fall}; {advice}") for fall in falls)
    return [*faults, *_gaps(report.counts, settings, cut)]


def unretried(report: Report) -> Iterator[Fault]:
    if count := report.counts.get(counts.UNRETRIED):
        advice = f"`gossamer retry {report.site}` fetches them again"
        yield Fault("blind", f"{_pages(count)} had failed and had yet to be retried; {advice}", "partial")


def with_verdict(report: Report, faults: Iterable[Fault]) -> Report:
    worst_first = sorted(faults, key=lambda fault: fault.verdict != "bad")
    verdict = worst_first[0].verdict if worst_first else "ok"
    return replace(report, verdict=verdict, reasons=tuple(fault.reason for fault in worst_first))


def fill_rates(figures: Counts, settings: Settings) -> dict[str, float]:
    """A spider declares no fields, so each of its rates is among the results that name the field."""
    items, empty, filled = (
        counts.members(figures, group) for group in (counts.ITEMS, counts.EMPTY, counts.FILLED)
    )
    if not settings.targets:
        sizes = {field: filled.get(field, 0) + empty.get(field, 0) for field in sorted(filled | empty)}
    else:
        sizes = {
            f"{target}.{name}": items.get(target, 0)
            for target, names in settings.targets.items()
            for name in names
        }
    return {field: round(1 - empty.get(field, 0) / size, 4) for field, size in sizes.items() if size > 0}


def too_many_failed(failed: int, succeeded: int, settings: Settings) -> bool:
    if not failed:
        return False
    rate, allowed = failed / (failed + succeeded), settings.expect.max_errors
    if allowed is not None:
        return rate > allowed
    return rate > _MAX_ERRORS and failed >= _NOISE


def _errors(report: Report, settings: Settings) -> Iterator[Fault]:
    outcomes = {Outcome(name): n for name, n in report.outcomes.items()}
    errors = {outcome: n for outcome, n in outcomes.items() if outcome in counts.ERRORS}
    failed, succeeded = sum(errors.values()), counts.total(report.counts, counts.SUCCESSES)
    advice = f"`gossamer retry {settings.name}` fetches them again"
    again = f"`gossamer crawl {settings.name}` tries again"
    if Outcome.LOGIN_FAILED in errors or report.counts.get(counts.NO_LOGIN):
        cause = f": {_commonest(errors)}" if errors else ""
        yield Fault(
            "other", f"the login failed{cause}; check `login`, then run `gossamer crawl {settings.name}`"
        )
    elif report.mode == "retry":  # its pages are known to have failed, so only `health` can weigh them
        return
    elif report.counts.get(counts.STOOD_IN) and not counts.total(
        report.counts, counts.READ - {Outcome.FRESH}
    ):
        # Fresh pages were never asked for, so they say nothing of whether the site is up.
        yield Fault("errors", f"no page could be read: {_commonest(errors)}; {again}")
    elif not succeeded:
        # A later run may well meet a page that has since been removed.
        causes = (
            errors if report.mode == "later" else {o: n for o, n in outcomes.items() if o not in _HARMLESS}
        )
        if causes:
            yield Fault("errors", f"no page could be read: {_commonest(causes)}; {again}")
    elif too_many_failed(failed, succeeded, settings):
        yield Fault(
            "errors",
            f"{failed:,} of {failed + succeeded:,} pages failed, mostly {_commonest(errors)}; {advice}",
        )


def _commonest(outcomes: dict[Outcome, int]) -> str:
    outcome = max(outcomes, key=outcomes.__getitem__)
    return f"{outcome} ({_ADVICE[outcome]})" if outcome in _ADVICE else str(outcome)


def _unmet(report: Report, settings: Settings, broken: Collection[str], *, whole: bool) -> Iterator[str]:
    expect = settings.expect
    found = sum(counts.members(report.counts, counts.ITEMS).values())
    if whole and expect.min_items is not None and found < expect.min_items:
        yield f"it found {found:,} items, and at least {expect.min_items:,} are expected"
    for field, least in expect.filled.items():
        if field not in broken and (rate := report.filled.get(field, 1.0)) < least:
            yield f"{field} is filled in {rate:.0%} of items, and at least {least:.0%} is expected"


def _item_drops(
    report: Report, before: Counts, when: str, settings: Settings, broken: Collection[str]
) -> Iterator[str]:
    items = counts.members(report.counts, counts.ITEMS)
    for target, had in before.items():
        if target not in settings.targets or any(field.startswith(f"{target}.") for field in broken):
            continue
        has = items.get(target, 0)
        is_marked = had - has >= _NOISE or not items
        if is_marked and has < had * (1 - settings.expect.max_drop):
            yield f"{target} fell from {had:,} items in {when} to {has:,}"


def _fill_drops(
    report: Report, baseline: Report, settings: Settings, run: Run, broken: Collection[str]
) -> Iterator[str]:
    items = counts.members(report.counts, counts.ITEMS)
    for field, rate in report.filled.items():
        if field in broken or field in settings.expect.filled:
            continue
        was, when = baseline.filled.get(field, 0.0), f"in run {baseline.run}"
        level = run.levels.get(field, 0.0)
        if level >= GUARDED_FROM and level > was:
            was, when = level, "in earlier runs"
        size = next(n for target, n in items.items() if field.startswith(f"{target}."))
        is_marked = (was - rate) * size >= _NOISE or (was == 1 and rate == 0 and size > 1)
        if is_marked and rate < was * _FILL_DROP:
            unguarded = " (it is not guarded, so that is published)" * (level < GUARDED_FROM)
            yield f"{field} fell from {was:.0%} filled {when} to {rate:.0%}{unguarded}"


def _gaps(figures: Counts, settings: Settings, cut: str | None) -> Iterator[Fault]:
    site = settings.name
    if cut == "stop":
        yield _gap(f"it was stopped; `gossamer crawl {site}` starts another run")
    elif cut == "monthly_limit":
        yield _gap("the stack reached its MonthlyPageLimit; raise that, or wait for next month")
    elif cut == "removal":
        yield _gap("the site was removed from the stack; its items are kept")
    elif cut == "max_duration":
        limit = format_duration(settings.max_duration or 0)
        yield _gap(f"it reached max_duration ({limit}); raise that to crawl more")
    elif cut and settings.max_pages is not None:
        yield _gap(f"it reached max_pages ({settings.max_pages:,}); raise that to crawl more")
    if dropped := figures.get(counts.name(counts.REFUSED, counts.QUEUE_FULL)):
        yield _gap(
            f"{dropped:,} links were left out, as far more were waiting than max_pages allows; raise that"
        )
    yield from _overfull(figures)
    advice = f"`gossamer retry {site}` fetches them again"
    if (blind := figures.get(counts.BLIND)) and settings.policy.replays_skipped_pages:
        reason = (
            f"the links or rows of {_pages(blind)} are unknown, with neither an answer nor an archived copy"
        )
        yield Fault("blind", f"{reason}; {advice}", "partial")


def _overfull(figures: Counts) -> Iterator[Fault]:
    pages = figures.get(counts.OVERFULL, 0)
    for note, n in counts.members(figures, counts.NOTE).items():
        if pages > 0 and note.startswith(CUT_SHORT):
            advice = "raise `timeout`" if "`timeout`" in note else "crawl the address that its rows come from"
            yield _gap(f"on {_pages(min(n, pages))} {note}; {advice}")
            pages -= n
    if pages > 0:
        yield _gap(f"{_pages(pages)} had more links or rows than the limit; give the rest other URLs")


def _gap(reason: str) -> Fault:
    return Fault("other", reason, "partial")


def _pages(count: int) -> str:
    return f"{count:,} page{'' if count == 1 else 's'}"
