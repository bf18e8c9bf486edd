"""The commands, and how each kind of ending reaches the shell."""

import os
import sys

import typer

from gossamer.cli import authoring, learning, reading, running
from gossamer.cli.output import say
from gossamer.errors import GossamerError

app = typer.Typer(
    help="A serverless crawler for recurring crawls: describe a site, get what changed.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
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
):
    app.command()(command)
app.command("import")(authoring.import_)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gossamer {version('gossamer')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass


def run() -> None:
    try:
        app(prog_name="gossamer")
    except GossamerError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
        sys.exit(1)
