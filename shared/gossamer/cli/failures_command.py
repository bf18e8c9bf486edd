"""`gossamer failures`."""

import sys
from pathlib import Path

import click

from gossamer.cli.options import data_option, site_argument, stack_option
from gossamer.errors import UsageError


@click.command()
@site_argument
@data_option
@stack_option
@click.option("--run", type=click.IntRange(1), metavar="N", help="Those that failed in run N.")
@click.option("--outcome", metavar="O", help="Only those that ended so, such as timeout.")
@click.option("--format", "-f", type=click.Choice(["jsonl", "json", "csv"]), default="jsonl")
def failures(
    site: str, data: Path | None, stack: str | None, run: int | None, outcome: str | None, format: str
) -> None:
    """Print every page whose last attempt failed, or that failed in one run."""
    from gossamer.model import Outcome
    from gossamer.operations.datastore import open_datastore
    from gossamer.operations.failures import LAYOUT, as_rows, failed_pages
    from gossamer.operations.site_names import site_name
    from gossamer.store.export.formats import write_rows

    if outcome and outcome not in list(Outcome):
        raise UsageError(f"{outcome} is not an outcome; `gossamer status {site}` shows those of a run")
    with open_datastore(data, stack) as datastore:
        name = site_name(datastore, site)
        datastore.settings(name)
        pages = failed_pages(datastore, name, run, outcome)
        write_rows(lambda: as_rows(pages), format, sys.stdout.buffer, LAYOUT)
