"""A temporary redirect away from a page's item, as to a maintenance page, is a failure. No I/O."""

from gossamer.frontier import counts
from gossamer.frontier.guards import has_fewer
from gossamer.frontier.page_record import LastParse
from gossamer.model import Failure, Outcome, Response
from gossamer.settings import Settings
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.worker.protocol import ParseResult
from gossamer.urls import resolve
from gossamer.web.redirects import is_redirect


def detour_failure(result: PageResult, usual: LastParse | None, settings: Settings) -> Failure | None:
    """`usual` is what the page gave before, unless the answer is to be believed whatever it is."""
    response, copy, parse = result.fetch.response, result.fetch.page.copy, result.parse
    if not response or not response.detoured or not usual:
        return None
    url, usual_url = _destination(response), copy.url if copy else None
    if url in (result.request.url, usual_url):
        return None
    if result.outcome in counts.DEPARTURES:
        # An unlinked page that leads to a 404 is dead, and a spider loses nothing by one.
        is_lost = result.request.probe != "unlinked" and settings.policy.marks_items_gone
    elif not parse or parse.failure:
        is_lost = False
    elif not usual.counts:  # a list of links
        is_lost = parse.other_links and not usual_url and not parse.begins_items
    elif parse.redirected:
        is_lost = not _is_same_path(url, result.request.url)
    else:
        is_lost = not parse.begins_items and not _is_the_item(usual, parse, settings, moves=bool(usual_url))
    detail = f"it redirects for now to {url[:200]}, which is not the page; `crawl --accept` believes it"
    return Failure(Outcome.SOFT_ERROR, detail) if is_lost else None


def was_led_away(result: PageResult) -> bool:
    """It redirects for now to where no item of its own is seen, so the page itself is still to be read."""
    response, request, parse = result.fetch.response, result.request, result.parse
    if not response or not response.detoured or not parse or request.role != "page":
        return False
    if parse.redirected:  # another request follows it, and cannot report back
        return not _is_same_path(_destination(response), request.url)
    return response.url != request.url and not (parse.items or parse.begins_items)


def _destination(response: Response) -> str:
    """A chain ends in a redirect if that was refused, leads to another host, or came too late to follow."""
    if is_redirect(response):
        return resolve(response.header("location") or "", response.url) or response.url
    return response.url


def _is_same_path(url: str, other: str) -> bool:
    """Without a fetch, only a page's own address on another host can be told to be the same page."""
    return url.split("/", 3)[3] == other.split("/", 3)[3]


def _is_the_item(usual: LastParse, parse: ParseResult, settings: Settings, *, moves: bool) -> bool:
    """An address that always redirects, such as /latest, `moves` from one whole item to another."""
    now = parse.summary
    for target in counts.members(usual.counts, counts.ITEMS).keys() & counts.members(
        now.counts, counts.ITEMS
    ):
        keys = [f"{target}.{name}" for name in settings.keys.get(target, ())]
        had = {f: old for f, old in usual.fields.items() if old.filled and f.startswith(f"{target}.")}
        same = {
            field for field, old in had.items() if field in now.fields and now.fields[field].mark == old.mark
        }
        is_whole = not any(has_fewer(old, now.fields.get(field)) for field, old in had.items())
        is_same = same.issuperset(had.keys() & keys) if keys else 2 * len(same) >= len(had)
        if target in settings.listings:  # a summary cannot tell one page of rows from the next
            is_same = is_whole and not parse.other_items
        if is_same or (is_whole and moves):
            return True
    return False
