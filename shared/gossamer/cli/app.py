"""The commands, and how an error reaches the shell."""

import io
import sys

import click

from gossamer.cli import (
    crawl_commands,
    data_commands,
    failures_command,
    history_command,
    learn_commands,
    pause_commands,
    project_commands,
    repair_command,
    site_commands,
    testing_command,
    ui_command,
)
from gossamer.cli.notify_command import notify
from gossamer.cli.output import say
from gossamer.errors import GossamerError
from gossamer.terminal import guard_streams


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        crawl_commands.demo,
        project_commands.init,
        crawl_commands.crawl,
        crawl_commands.watch,
        data_commands.export,
        history_command.history,
        data_commands.status,
        failures_command.failures,
        data_commands.why,
        notify,
        site_commands.check,
        project_commands.schema,
        site_commands.parse,
        testing_command.test,
        repair_command.repair,
        project_commands.push,
        crawl_commands.reparse,
        crawl_commands.stop,
        pause_commands.pause,
        pause_commands.resume,
        crawl_commands.retry,
        data_commands.prune,
        crawl_commands.reset,
        learn_commands.learn,
        learn_commands.inspect,
        site_commands.import_,
        ui_command.ui,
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
    guard_streams()
    try:
        app(prog_name="gossamer")
    except GossamerError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
        sys.exit(1)
