"""The commands for a project of one's own."""

import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from gossamer.cli.options import PATH, sites_option
from gossamer.cli.output import columns, plural, say, show


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Make a project that can be deployed, or upgrade one.

    In a project, it pins this Gossamer and brings its files up to date. Your sites, settings and edits stay.
    """
    from gossamer.operations.project import init as project

    is_new = not (folder / project.ORIGINALS).exists()
    outcomes = project.init(folder)
    if is_new:
        say(f"Made a project in {folder}. Next:\n")
        say(f"  cd {shlex.quote(str(folder))} && make test\n  sam build && sam deploy")
        return
    say(columns([(outcome, name) for name, outcome in outcomes.items()]) or f"{folder} is up to date.")
    project.check_merged(folder)


@click.command()
def schema() -> None:
    """Print the JSON Schema of site files, for editors."""
    from gossamer.sites.compiler.schema import schema_text

    sys.stdout.write(schema_text())


@click.command()
@click.option("--stack", required=True, metavar="NAME", help="The deployed stack.")
@sites_option
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--yes", is_flag=True, help="Remove sites without asking.")
def push(stack: str, sites: Path, dry_run: bool, yes: bool) -> None:
    """Put all of sites/ on a stack, with no deploy."""
    from gossamer.operations.project.push import propose

    with redirect_stdout(sys.stderr):  # a spider's prints are not data
        proposal = propose(sites, stack)
    review = proposal.review
    if not review.differs:
        say(f"Stack {stack} already has these sites.")
        return
    lines = [
        *(("add", name) for name in review.added),
        *(("change", f"{name}: {', '.join(parts)}") for name, parts in review.changed.items()),
        *(("remove", name) for name in review.removed),
        *(("file", name) for name in review.files),
    ]
    show(columns(lines))
    if review.paused and review.added:
        say(f"The pause of {', '.join(review.paused)} does not pass to a new name, which starts on schedule.")
    if dry_run:
        return
    if review.removed and not yes:
        question = f"Remove {plural(len(review.removed), 'site')} from {stack}? Stored items are kept."
        click.confirm(question, abort=True, err=True)
    proposal.push()
    say(f"Pushed to {stack}.")
