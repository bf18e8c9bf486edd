"""The commands, and how an error reaches the shell."""

import io
import sys

import click

from gossamer.cli import authoring, console, learning, reading, running
from gossamer.cli.output import say
from gossamer.errors import GossamerError


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        running.demo,
        running.crawl,
        running.watch,
        reading.export,
        reading.status,
        reading.why,
        authoring.check,
        authoring.parse,
        running.reparse,
        running.stop,
        running.retry,
        running.reset,
        learning.learn,
        learning.inspect,
        authoring.import_,
        console.ui,
    ],
)
@click.version_option(package_name="gossamer", message="%(prog)s %(version)s")
def app() -> None:
    """A serverless crawler for recurring crawls: describe a site, get what changed.

    SITE is a .yaml or .py file, or the name of one in sites/.
    """


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the locale may lack a character of a name or a page
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="gossamer")
    except GossamerError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
        sys.exit(1)
