"""A site applied to one page, outside any crawl, with hints for the site's author."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from gossamer.errors import UsageError
from gossamer.model import Failure, Outcome, Parsed, Request, Response
from gossamer.sites.interpreter.file_site import FileSite
from gossamer.sites.interpreter.request_builder import NO_OPTIONS, matches
from gossamer.sites.interpreter.seeds import seed_urls
from gossamer.sites.site import Compiled, Site
from gossamer.urls import resolve, with_route

_MOST_OTHER_PAGES = 50


class Preview(NamedTuple):
    parsed: Parsed
    hints: list[str]


def request_for(compiled: Compiled, url: str, referrer: str | None = None) -> Request:
    """The request that a site file makes for a URL: as the seed that it is, or else as a link."""
    resolved = resolve(url, keep_fragment=True)
    if resolved is None:
        raise UsageError(f"{url!r} is not an http(s) URL")
    site = FileSite(compiled)
    path, now = with_route(resolved).partition("?")[0], time.time()
    for group in site.spec.seeds if referrer is None else ():
        draft = site.requests.draft(resolved, group.options, seed=True)
        alike = (seed for seed in seed_urls(group) if seed.partition("?")[0] == path)
        if draft.request.key in (site.requests.draft(seed, group.options).request.key for seed in alike):
            return site.requests.placed(draft, 0, None, now)
    return site.requests.placed(site.requests.draft(resolved, NO_OPTIONS), 0, referrer, now)


def preview(
    compiled: Compiled,
    url: str,
    response: Response,
    fetch: Callable[[Request], Response] | None = None,
    referrer: str | None = None,
    save: Any = None,
) -> Preview:
    """Parse a page of a site file. `fetch` gets an item's other pages; without it, they give nothing."""
    plugins = None
    if compiled.plugins:
        from gossamer.sites.plugins.discovery import load_plugins

        plugins = load_plugins(compiled)
    file_site = FileSite(compiled, plugins.steps if plugins else None)
    hints = file_site.hints = {}
    site: Site = plugins.wrap(file_site) if plugins else file_site
    request = request_for(compiled, url, referrer)
    request = replace(request, save=save) if save else request
    parsed = site.parse(request, response)
    _complete(site, parsed, fetch, hints)

    targets = [target for target in file_site.spec.targets if matches(target.match, response.url)]
    if file_site.spec.targets and not targets:
        hints["match"] = f"no target's `match` fits {response.url}"
    for target in targets:
        items = [item for item in parsed.items if item.target == target.name]
        if not matches(target.referrer, referrer):
            hints[target.name] = f"{target.name}: not applied, as it needs a `referrer`"
        elif not items and not parsed.failure and target.kind:
            hints[target.name] = f"{target.name}: no item; the page may not be one {target.kind}'s"
        elif not items and not parsed.failure:
            hints[target.name] = (
                f"{target.name}: no item; check {'`each` and ' * bool(target.each)}its selectors"
            )
        for field in target.fields if items else ():
            if not field.hidden and all(item.fields.get(field.name) in (None, []) for item in items):
                hints.setdefault(field.label, f"{field.label}: found nothing")
    return Preview(parsed, list(hints.values()))


def saved_for(compiled: Compiled, url: str, others: Sequence[Response]) -> Any:
    """The values that a link to the page brings along, if one of the other pages has such a link."""
    links = (link for other in others for link in preview(compiled, other.url, other).parsed.links)
    return next((link.save for link in links if link.url == url and link.save), None)


def _complete(
    site: Site, parsed: Parsed, fetch: Callable[[Request], Response] | None, hints: dict[str, str]
) -> None:
    def is_part(link: Request) -> bool:
        return link.continues_item

    waiting = list(filter(is_part, parsed.links))
    parsed.links = [link for link in parsed.links if not is_part(link)]
    for count, request in enumerate(waiting):  # it grows
        if fetch and count < _MOST_OTHER_PAGES:
            more = site.parse(request, fetch(request))
            parsed.failure = parsed.failure or more.failure
            for note, times in more.notes.items():
                parsed.notes[note] = parsed.notes.get(note, 0) + times
        else:
            hints["other pages"] = f"not fetched, so paged and `from` fields lack what is at {request.url}"
            more = site.parse(request, Response(request.url, failure=Failure(Outcome.NOT_FOUND)))
        parsed.items += more.items
        waiting += filter(is_part, more.links)
