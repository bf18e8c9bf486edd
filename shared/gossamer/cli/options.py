"""Arguments that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)

site_argument = click.argument("site")
data_option = click.option("--data", type=PATH, metavar="DIR", help="Local state.  [default: .gossamer]")
stack_option = click.option("--stack", metavar="NAME", help="Act on a deployed stack.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
sites_option = click.option(
    "--sites", type=PATH, default="sites", metavar="DIR", show_default=True, help="The folder of site files."
)


def typed_text(argument: str) -> str:
    """Bytes that the locale could not read are taken as UTF-8."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
