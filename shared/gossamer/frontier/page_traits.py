"""What whole pages have in common, and an error page or half a page may lack. No I/O.

A new page has no copy to be compared with, so it is compared with the traits of its site's other pages.
"""

import re
from itertools import islice

from gossamer.frontier import counts
from gossamer.frontier.guards import GUARDED_FROM
from gossamer.frontier.records import Counts, Run
from gossamer.model import Response
from gossamer.settings import Settings

NO_MENU = "no_menu"
UNCLOSED = "unclosed"
_MENU_LINKS = 3  # a "Back soon" page may link to the front page and to a status page
_FEWEST_PAGES = 3
_LINK = re.compile(rb"<[aA]\s")


def oddities(response: Response) -> list[str]:
    """Found in its bytes, since this is asked of every page."""
    if "html" not in (response.header("content-type") or ""):
        return []
    body = response.body
    is_closed = body.rfind(b"</html") >= 0 or body.rfind(b"</HTML") >= 0
    return [NO_MENU] * (not _has_links(response, _MENU_LINKS)) + [UNCLOSED] * (not is_closed)


def has_lost_menu(response: Response, copy: Response) -> bool:
    return _has_links(copy, 2 * _MENU_LINKS) and not _has_links(response, _MENU_LINKS)


def _has_links(response: Response, number: int) -> bool:
    return any(islice(_LINK.finditer(response.body), number - 1, None))


def counted(found: list[str]) -> Counts:
    """For a page that gave one item."""
    return {counts.name(counts.ODD, oddity): 1 for oddity in ("", *found)}


def rare_oddities(figures: Counts, settings: Settings, run: Run) -> tuple[str, ...]:
    """Those that the site's pages hardly ever have. Only a run that read most of its pages can tell."""
    found = counts.members(figures, counts.ODD)
    read, items = found.get("", 0), counts.members(figures, counts.ITEMS)
    pages = sum(n for target, n in items.items() if target not in settings.listings)
    if read < _FEWEST_PAGES or 2 * read < pages:
        return run.rare_oddities
    return tuple(each for each in (NO_MENU, UNCLOSED) if read - found.get(each, 0) >= GUARDED_FROM * read)
