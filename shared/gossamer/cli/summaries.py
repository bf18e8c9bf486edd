"""Runs and sites, in words."""

import shutil
import sys
import textwrap
import time
from collections.abc import Iterator, Mapping, Sequence

from gossamer.cli.output import columns, plural, redraw, say
from gossamer.durations import format_duration
from gossamer.findings import Finding
from gossamer.frontier import counts
from gossamer.frontier.records import Report
from gossamer.operations.cost import cost_of, describe, money
from gossamer.operations.failures import FailureGroup
from gossamer.operations.status import Live, ReceiverState, SiteStatus

_LOG_SECONDS = 10.0
_STALLED_SECONDS = 180.0  # twice as long as a batch
_GROUPS_SHOWN = 5
_STATES = {"mended": "repair", "in_force": "repair in force", "dropped": "dropped", "unproven": "not mended"}


class ProgressLine:
    """One line that is rewritten on a terminal, and repeated now and then in a log."""

    def __init__(self, stack: str | None = None) -> None:
        self._terminal = sys.stderr.isatty()
        self._logged = self._moved = time.monotonic()
        self._stack = stack
        self._counts: Mapping[str, int] = {}

    def __call__(self, run: Live) -> None:
        if run.counts != self._counts:
            self._counts, self._moved = run.counts, time.monotonic()
        elif self._stack and time.monotonic() > self._moved + _STALLED_SECONDS:
            self._moved = time.monotonic()
            self.close()
            say(f"No progress lately. A function may be failing: see `sam logs --stack-name {self._stack}`.")
        if self._terminal:
            redraw(live_line(run)[: shutil.get_terminal_size().columns - 1])
        elif time.monotonic() > self._logged + _LOG_SECONDS:
            self._logged = time.monotonic()
            say(live_line(run))

    def close(self) -> None:
        if self._terminal:
            redraw()


def live_line(run: Live) -> str:
    seconds = max(time.time() - run.opened, 0.001)
    failed = counts.total(run.counts, counts.ERRORS)
    parts = [
        f"{plural(run.requests, 'request')} ({run.requests / seconds:.1f}/s)",
        "finishing"
        if run.phase == "finishing"
        else "stopping"
        if run.stopping
        else f"{run.waiting:,} waiting",
        plural(run.found, "item"),
        *([f"{failed:,} failed"] if failed else []),
        format_duration(round(seconds)) if seconds >= 1 else "0s",
    ]
    return f"{run.site} run {run.run}: {', '.join(parts)}"


def headline(report: Report) -> str:
    pages, took = sum(report.outcomes.values()), format_duration(report.closed - report.opened)
    changes = (
        _listed({kind: report.changes.get(kind, 0) for kind in ("new", "changed", "gone")}) or "no changes"
    )
    return (
        f"{report.site} run {report.run}: {report.verdict}. "
        f"{plural(pages, 'page')} in {took}; {plural(report.items, 'item')} ({changes})"
    )


def summary(report: Report, failures: Sequence[FailureGroup]) -> str:
    gaps = {field: rate for field, rate in report.filled.items() if rate < 1}
    rows = [
        *(("because", reason) for reason in report.reasons),
        *_repairs(report),
        ("pages", _listed(report.outcomes)),
        ("unlinked pages", _listed(counts.members(report.counts, counts.UNLINKED))),
        ("missing", _missing(report)),
        ("values kept", _standing(report)),
        ("links left out", _listed(counts.members(report.counts, counts.REFUSED))),
        ("partly filled", _rates(gaps)),
        *(("note", f"{note} ({n:,})") for note, n in counts.members(report.counts, counts.NOTE).items()),
        *(("delivered", path) for path in report.delivered),
        ("cost", describe(cost_of(report))),
    ]
    table = columns([row for row in rows if row[1]], "  ")
    return "\n".join(filter(None, [headline(report), table, *_failures(failures)]))


def _repairs(report: Report) -> Iterator[tuple[str, str]]:
    yield from finding_rows(report.repairs)
    if any(finding.state in ("mended", "in_force") for finding in report.repairs):
        yield "to mend the file", f"`gossamer repair {report.site} --write`"


def finding_rows(findings: Sequence[Finding]) -> list[tuple[str, str]]:
    return [(_STATES[finding.state], f"{finding.part}: {finding.evidence}") for finding in findings]


def _missing(report: Report) -> str:
    if not report.missing:
        return ""
    return f"{plural(report.missing, 'item')}, not gone until missed again"


def _standing(report: Report) -> str:
    if not (pages := report.counts.get(counts.STANDING)):
        return ""
    return (
        f"{plural(pages, 'archived page')} no longer gave a guarded field, so the earlier values stand; "
        f"that is right after a redesign, and otherwise check the selector. To drop them, run "
        f"`gossamer crawl {report.site} --accept`"
    )


def site_table(sites: Sequence[SiteStatus]) -> str:
    rows = [("SITE", "SCHEDULE", "LAST RUN", "VERDICT", "ITEMS", "NEXT RUN")]
    for site in sites:
        last = site.runs[0] if site.runs else None
        rows.append(
            (
                site.site,
                site.schedule or "when asked",
                f"{last.run} at {_clock(last.closed)}" if last else "never",
                last.verdict if last else "-",
                f"{site.items:,}",
                _next(site),
            )
        )
    troubles = (line for site in sites for line in receiver_lines(site.receivers, f"{site.site}: "))
    limits = {f"Note: {site.limit}." for site in sites if site.limit}
    return "\n".join([columns(rows), *troubles, *limits])


def receiver_lines(troubles: Sequence[ReceiverState], prefix: str = "") -> Iterator[str]:
    for trouble in troubles:
        states = [
            *([f"is owed run {trouble.owed_from} and any since"] if trouble.owed_from else []),
            *([f"has been failing since {_clock(trouble.failing_since)}"] if trouble.failing_since else []),
        ]
        error = f": {trouble.error.strip()}".replace("\n", "\n    ") if trouble.error else ""
        yield f"{prefix}{trouble.receiver} {', and '.join(states)}{error}"


def site_details(site: SiteStatus) -> str:
    parts = [site_table([site])]
    if site.open_run:
        parts.append(live_line(site.open_run))
    if site.runs:
        last = site.runs[0]
        parts.append(summary(last, site.failures))
        if last.filled:
            parts.append(
                columns([("FIELD", "FILLED"), *((f, f"{rate:.0%}") for f, rate in last.filled.items())])
            )
        parts.append(
            columns(
                [
                    (
                        "RUN",
                        "KIND",
                        "STARTED",
                        "TOOK",
                        "VERDICT",
                        "PAGES",
                        "FAILED",
                        "NEW",
                        "CHANGED",
                        "GONE",
                        "AWS COST",
                    ),
                    *map(_run_row, site.runs),
                ]
            )
        )
    else:
        parts += _failures(site.failures)
    return "\n\n".join(parts)


def _run_row(report: Report) -> tuple[str, ...]:
    numbers = (
        sum(report.outcomes.values()),
        counts.total(report.counts, counts.ERRORS),
        *(report.changes.get(kind, 0) for kind in ("new", "changed", "gone")),
    )
    took = format_duration(report.closed - report.opened)
    return (
        str(report.run),
        report.mode,
        _clock(report.opened),
        took,
        report.verdict,
        *(f"{n:,}" for n in numbers),
        money(cost_of(report).dollars),
    )


def _failures(groups: Sequence[FailureGroup]) -> Iterator[str]:
    for group in groups[:_GROUPS_SHOWN]:
        example = group.examples[0]
        where = f"{'such as ' if group.count > 1 else ''}{example.url or 'the start of the run'}"
        yield f"  {group.count:,} {group.outcome}: {where}\n{textwrap.indent(group.detail.strip(), '      ')}"


def _next(site: SiteStatus) -> str:
    if site.held_back:
        return f"{site.held_back}; run {site.open_run.run} is open" if site.open_run else site.held_back
    if site.open_run:
        return f"run {site.open_run.run} is open"
    if site.next_run is None:
        return "-"
    return "due" if site.next_run <= time.time() else _clock(site.next_run)


def _listed(numbers: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in numbers.items() if n)


def _rates(rates: Mapping[str, float]) -> str:
    return ", ".join(f"{field} {int(rate * 100)}%" for field, rate in rates.items())


def _clock(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
