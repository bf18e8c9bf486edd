"""Every hook that a plugin may define. A plugin's function takes only the arguments it wants.

Plugins run in the order listed. Where a hook changes a value, each is given its predecessor's
result, and None leaves the value as it was.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gossamer.model import Failure, Item, Parsed, Request, Response

PREFIX = "gossamer_"


def gossamer_run_start(site: str, run: int) -> None:
    """A run has opened."""


def gossamer_run_end(report: dict[str, Any]) -> None:
    """A run has closed."""


def gossamer_veto(request: Request) -> str | bool | None:
    """Return a reason, or True, to leave a request unfetched."""


def gossamer_download(request: Request, download: Callable[[Request], Response]) -> Response | str | None:
    """Fetch a page yourself, or call `download` for the next plugin's answer or Gossamer's."""


def gossamer_response(request: Request, response: Response) -> Response | None:
    """See or change a response before it is archived."""


def gossamer_targets(request: Request, response: Response) -> Iterable[str] | None:
    """Name the targets that apply to a page, in place of those whose `match` fits it."""


def gossamer_parse(
    request: Request, response: Response, parse: Callable[[Response], Parsed]
) -> Parsed | Iterable[dict[str, Any]] | None:
    """Parse a page yourself, or call `parse` for the next plugin's result or the site's."""


def gossamer_steps() -> Mapping[str, Callable[..., Any]] | None:
    """Name functions of `(value)` or `(value, url)` for use as steps in a field."""


def gossamer_item(item: Item, request: Request, response: Response) -> Item | dict[str, Any] | bool | None:
    """Return an item or its new fields, or False to drop it."""


def gossamer_links(
    links: list[Request], request: Request, response: Response
) -> Iterable[Request | str] | None:
    """Add to, rewrite or drop a page's links."""


def gossamer_identity(link: Request) -> str | None:
    """Return text that is the same for all the URLs of one page."""


def gossamer_priority(link: Request) -> int | None:
    """Return a link's priority. Higher goes first."""


def gossamer_admit(link: Request) -> bool | None:
    """Return False to keep a link or a seed out of the queue."""


def gossamer_page(request: Request, response: Response, parsed: Parsed) -> None:
    """A page is done: these are the items, links, refusals and notes about to be stored."""


def gossamer_error(request: Request, failure: Failure) -> None:
    """A request has failed."""


def gossamer_convert(row: Any) -> Any:
    """Turn a row that `gossamer.items` is about to yield into an object of your own."""
