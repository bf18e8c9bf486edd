"""The `learn` and `inspect` commands. They load what they need when run, so that `--help` is quick."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from gossamer.cli.options import json_option
from gossamer.cli.output import plural, say, show, show_json
from gossamer.errors import GossamerError, UsageError
from gossamer.terminal import printable, unguarded

if TYPE_CHECKING:
    from gossamer.learning.inspection.size import ListedPages
    from gossamer.operations.inspect import Inspection

_PREVIEW_ROWS = 10
_CELL_LENGTH = 120


@click.command()
@click.argument("pages", nargs=-1, required=True, metavar="PAGE...")
@click.option(
    "--example",
    "-e",
    "examples",
    multiple=True,
    metavar="TEXT",
    help="A value that you see, or NAME=VALUE. Repeat it.",
)
@click.option(
    "--detail",
    "-d",
    "details",
    multiple=True,
    metavar="PAGE",
    help="A page that the listing PAGE links to. Give two.",
)
@click.option("--not", "exclude", multiple=True, metavar="TEXT", help="A value that must be left out.")
@click.option(
    "--url", "urls", multiple=True, metavar="URL", help="Where a saved file came from; one for each."
)
@click.option("--next", "next_link", metavar="LINK", help="The address or text of the link to the next page.")
@click.option("--site", "like", metavar="SITE", help="Log in, render and fetch as this site file does.")
@click.option("--render", is_flag=True, help="Load the pages in a browser.")
def learn(
    pages: tuple[str, ...],
    examples: tuple[str, ...],
    details: tuple[str, ...],
    exclude: tuple[str, ...],
    urls: tuple[str, ...],
    next_link: str | None,
    like: str | None,
    render: bool,
) -> None:
    """Infer selectors from example values, and print a site file.

    Each PAGE is a URL or a saved file, all of one kind.
    """
    from gossamer.operations.learn import learn_site

    examples, exclude = _as_typed(examples), _as_typed(exclude)
    learned = learn_site(
        pages,
        examples,
        details=details,
        exclude=exclude,
        urls=urls,
        next_link=next_link,
        like=like,
        render=render,
    )
    sys.stdout.buffer.write(learned.site_file.encode())  # a site file is UTF-8, whatever the locale
    sys.stdout.flush()
    _show_preview(learned.preview)
    for note in learned.notes:
        say(note)


@click.command()
@click.argument("url")
@json_option
@click.option(
    "--sample",
    type=click.IntRange(1),
    default=20,
    show_default=True,
    help="Pages to fetch, if the site has no sitemap.",
)
@click.option("--delay", default="1s", show_default=True, help="Between requests, now and in the estimate.")
@click.option("--owner/--no-owner", default=True, help="Ask the domain's registry who owns it.")
def inspect(url: str, as_json: bool, sample: int, delay: str, owner: bool) -> None:
    """Report a site's robots.txt, sitemaps, size, software and owner."""
    from gossamer.durations import parse_duration
    from gossamer.operations.inspect import PUBLIC_REGISTRIES, inspect_site

    try:
        seconds = parse_duration(delay)
    except ValueError as error:
        raise UsageError(f"--delay: {error}") from None
    report = inspect_site(url, sample=sample, delay=seconds, registries=PUBLIC_REGISTRIES if owner else None)
    if as_json:
        show_json(report)
    else:
        for title, lines in _sections(report, owner):
            for number, line in enumerate(lines):
                show(f"{'' if number else title:<14}{' '.join(line.split())}")
    if report.robots is None and report.page is None:
        raise GossamerError(f"{report.url} could not be reached")


def _as_typed(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """In an ASCII locale, Python leaves the terminal's UTF-8 undecoded."""
    return tuple(text.encode("utf-8", "surrogateescape").decode("utf-8", "replace") for text in arguments)


def _show_preview(records: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD)
    for name in records[0] if records else ():
        table.add_column(Text(printable(name)), overflow="fold")
    # The last rows are where a rule that takes too much shows it.
    shown = records if len(records) <= _PREVIEW_ROWS else [*records[: _PREVIEW_ROWS - 4], None, *records[-3:]]
    for record in shown:
        values = record.values() if record else ["…"]
        cells = map(_cell, values)
        table.add_row(*(Text(printable(cell[:_CELL_LENGTH])) for cell in cells))
    Console(file=unguarded(sys.stderr)).print(table)
    say(f"{plural(len(records), 'item')} on the pages given.")


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else str(value)


def _sections(report: "Inspection", owner: bool) -> Iterator[tuple[str, list[str]]]:
    from gossamer.durations import format_duration

    def missing(part: str) -> list[str]:
        return [f"not reached: {report.unreachable[part]}"] if part in report.unreachable else []

    moved = [f"redirects to {report.final_url}"] if report.final_url != report.url else []
    yield "Site", [report.url, *moved]
    yield "robots.txt", missing("robots") or list(_robots_lines(report))
    yield "Sitemaps", list(map(_listed_line, report.sitemaps)) or ["none found"]
    yield "Feeds", list(map(_listed_line, report.feeds)) or ["none found"]
    if (size := report.size) and (crawl := report.crawl):
        count = f"{size.certainty} {plural(size.pages, 'page')}".removeprefix("exactly ")
        cost = "under $0.01" if crawl.aws_dollars < 0.01 else f"${crawl.aws_dollars:,.2f}"
        pace = f"{format_duration(crawl.seconds)} at a delay of {format_duration(crawl.delay)}"
        yield "Size", [f"{count}, {size.basis}"]
        yield (
            "A crawl",
            [f"{pace}, and {cost} on AWS (modelled){', or more' * (size.certainty == 'at least')}"],
        )
    yield "Size", missing("size")
    names = [f"{t.name}{f' {t.version}' if t.version else ''} ({t.kind})" for t in report.technologies]
    yield "Technologies", names or ["none recognised"]
    unasked = "none: an address or private name is not registered" if owner else "not asked"
    yield "Registration", missing("registration") or list(_registration_lines(report)) or [unasked]
    yield "Page", missing("page")
    if page := report.page:
        yield "Page", [page.title or "no title", *filter(None, [page.obstacle])]
        yield "Charset", [f"{page.charset}, from {page.charset_from}"]
        formats = [f"{format}: {', '.join(kinds)}" for format, kinds in page.structured_data.items()]
        yield "Data", formats or ["no structured data"]
        faults = [f"line {fault.line}: {fault.problem}" for fault in page.unbalanced[:5]]
        more = [f"and {page.unbalanced_count - 5:,} more"] if page.unbalanced_count > 5 else []
        yield "Tags", [*faults, *more] or ["balanced"]


def _robots_lines(report: "Inspection") -> Iterator[str]:
    robots = report.robots
    if not (robots and robots.found):
        yield "none, so every page is allowed"
        return
    delay = f"asks for {robots.delay:g}s between requests" if robots.delay else "asks for no delay"
    yield f"{'allows' if robots.allowed else 'forbids'} this URL, and {delay}"
    if robots.forbidden:
        more = f" and {len(robots.forbidden) - 8} more" if len(robots.forbidden) > 8 else ""
        yield f"forbids {' '.join(robots.forbidden[:8])}{more}"


def _listed_line(listed: "ListedPages") -> str:
    counts = [plural(n, what) for n, what in ((listed.pages, "page"), (listed.sitemaps, "sitemap")) if n]
    return f"{listed.url}: {', '.join([*counts, *filter(None, [listed.problem])]) or 'empty'}"


def _registration_lines(report: "Inspection") -> Iterator[str]:
    if found := report.registration:
        yield f"{found.domain}, by {found.source}"
        facts = {
            "registrant": found.registrant,
            "registrar": found.registrar,
            "created": found.created,
            "expires": found.expires,
            "name servers": ", ".join(found.name_servers),
        }
        yield from (f"{name}: {fact}" for name, fact in facts.items() if fact)
