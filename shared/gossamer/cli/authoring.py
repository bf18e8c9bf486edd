"""The commands for writing a site."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from gossamer.cli.options import Site
from gossamer.cli.output import say, show_json
from gossamer.errors import GossamerError, SiteError, UsageError


def check(
    sites: Annotated[
        list[str] | None, typer.Argument(metavar="[SITE]...", help="Leave out for all of sites/.")
    ] = None,
) -> None:
    """Validate site files, with the file and line of each error."""
    from gossamer.operations.naming import load_site
    from gossamer.sites.loading import list_sites

    named = sites or [str(path) for path in list_sites()]
    if not named:
        raise UsageError("there are no site files in sites/; name one")
    errors = []
    for site in named:
        try:
            load_site(site)
        except UsageError as error:
            errors.append(str(error))
        else:
            say(f"{site}: ok")
    if errors:
        raise SiteError("\n".join(errors))


def parse(
    site: Site,
    page: Annotated[str, typer.Argument(metavar="PAGE", help="A URL or a saved file.")],
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Where the saved file came from.")
    ] = None,
    callback: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a spider: the callback to run.")
    ] = None,
) -> None:
    """Print the items and links of one page. Nothing is stored."""
    from gossamer.operations.naming import load_site
    from gossamer.operations.preview import parse_page

    with redirect_stdout(sys.stderr):  # a spider's prints are not data
        previewed = parse_page(load_site(site), page, url, callback)
    show_json({"items": previewed.items, "links": previewed.links})
    for hint in previewed.hints:
        say(hint)
    if failure := previewed.failure:
        raise GossamerError(f"{failure.outcome}: {failure.detail}")


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.xml", help="A Spiderman site.")],
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Which of the file's sites.")] = None,
) -> None:
    """Print a Spiderman site as a site file."""
    from gossamer.sites.spiderman.importing import import_site

    imported = import_site(file, site)
    sys.stdout.buffer.write(imported.text.encode())
    sys.stdout.flush()
    if imported.problems:
        raise SiteError("\n".join(imported.problems))
