"""`gossamer parse`: what a site makes of one page. Nothing is stored."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from gossamer.errors import GossamerError, UsageError
from gossamer.model import Failure, Parsed, Request, Response
from gossamer.operations.saved_pages import read_saved
from gossamer.operations.site_names import is_url
from gossamer.settings import MANUAL, REPARSE
from gossamer.sites.building import build
from gossamer.sites.preview import preview, request_for
from gossamer.sites.site import Compiled
from gossamer.urls import host_of, resolve

if TYPE_CHECKING:
    from gossamer.learning.polite_fetcher import PoliteFetcher

_PATIENCE = 60.0  # seconds that robots.txt may make us wait, in all


class Previewed(NamedTuple):
    items: list[dict[str, Any]]
    links: list[str]
    hints: list[str]
    failure: Failure | None


def parse_page(site: Compiled, page: str, url: str | None = None, callback: str | None = None) -> Previewed:
    """`page` is a URL or a saved file, and `url` where that file came from: by default, the first seed."""
    if callback and site.kind != "spider":
        raise UsageError("only a spider has callbacks; a site file chooses its targets by URL")
    if is_url(page):
        if url:
            raise UsageError("--url says where a saved file came from; leave it out when PAGE is a URL")
        return _fetched(site, page_request(site, page, callback))
    request = page_request(site, url, callback)
    previewed = parse_response(
        site, request, Response(request.url, 200, [], read_saved(Path(page)), time.time())
    )
    if not url:
        previewed.hints.append(f"the page was taken to be {request.url}; --url says otherwise")
    return previewed


def parse_response(
    site: Compiled, request: Request, response: Response, fetch: Callable[[Request], Response] | None = None
) -> Previewed:
    if site.kind == "spider":
        return _plain(build(site).parse(request, response), [])
    return _plain(*preview(site, request.url, response, fetch, save=request.save))


def visitor_for(site: Compiled, url: str) -> "PoliteFetcher":
    """Fetches as the site would. Typing an address names it, as a seed does."""
    from gossamer.operations.site_fetcher import SiteFetcher

    scope = site.settings.scope
    scope = replace(scope, named_addresses=(*scope.named_addresses, host_of(url)))
    return SiteFetcher(
        replace(site, settings=replace(site.settings, scope=scope)), delay=0, patience=_PATIENCE
    )


def fetch_page(fetcher: "PoliteFetcher", request: Request) -> Response:
    response = fetcher.send(request)
    if response.failure and not request.catch:
        raise GossamerError(f"cannot fetch {request.url}: {response.failure.detail}")
    return response


def _fetched(site: Compiled, request: Request) -> Previewed:
    with visitor_for(site, request.url) as fetcher:
        return parse_response(site, request, fetch_page(fetcher, request), fetcher.send)


def page_request(site: Compiled, url: str | None, callback: str | None) -> Request:
    if url and site.kind == "file":
        return request_for(site, url)
    started = build(site).start(MANUAL if site.kind == "spider" else REPARSE, time.time())
    seeds = [link for link in started.links if link.role == "page"]
    if url is None and not seeds:
        raise UsageError("the site has no seed to stand for the page's address; give --url")
    resolved = resolve(url, keep_fragment=True) if url else seeds[0].url
    if not resolved:
        raise UsageError(f"{url} is not an http or https URL")
    like = next((seed for seed in seeds if seed.url == resolved), None)
    request = like or Request(resolved, "", state=seeds[0].state if seeds else None)
    return replace(request, state=callback) if callback else request


def _plain(parsed: Parsed, hints: list[str]) -> Previewed:
    items = [{**item.fields, "_url": item.url, "_target": item.target} for item in parsed.items]
    links = list(dict.fromkeys(link.url for link in parsed.links))
    return Previewed(
        items, links, [*hints, *(f"{note} ({n:,})" for note, n in parsed.notes.items())], parsed.failure
    )
