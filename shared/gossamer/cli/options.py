"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Site = Annotated[
    str, typer.Argument(metavar="SITE", help="A .yaml or .py file, or the name of one in sites/.")
]
Data = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="Local state. [default: .gossamer]")]
Stack = Annotated[str | None, typer.Option("--stack", metavar="NAME", help="Act on a deployed stack.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
