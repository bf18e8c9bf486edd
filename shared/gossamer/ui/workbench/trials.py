"""A draft tried on a few pages that it would crawl. Its code runs, so call this where it can be killed."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from gossamer.extract.document import Document
from gossamer.model import Parsed, Request, Response
from gossamer.operations import why
from gossamer.operations.datastore import open_datastore
from gossamer.operations.site_fetcher import SiteFetcher
from gossamer.scope import refusal
from gossamer.settings import REPARSE
from gossamer.sites.building import build
from gossamer.sites.compiler.page_rules import EVERY_LINK
from gossamer.sites.interpreter.request_builder import matches
from gossamer.sites.preview import request_for
from gossamer.ui.workbench.drafts import Draft
from gossamer.ui.workbench.open_pages import OpenPage
from gossamer.ui.workbench.scripted import is_drawn_by_script
from gossamer.ui.workbench.shortfalls import Sample, Shortfall, shortfalls
from gossamer.web.browser.render_policy import may_render

_DETAIL_PAGES = 4
_MOST_LEVELS = 3
_MOST_PARTS = 4  # further pages of one item
_PATIENCE = 60.0  # seconds of waiting between requests, in all


class Archive(NamedTuple):
    """Where a site's pages are stored."""

    site: str
    data: Path | None
    stack: str | None


class TriedPage(NamedTuple):
    page: OpenPage
    rows: int
    leads_on: bool
    shortfalls: list[Shortfall]


def try_elsewhere(
    draft: Draft, opened: Sequence[OpenPage], kept: Sequence[OpenPage], archive: Archive | None
) -> list[TriedPage]:
    """`opened` are the pages that the user has seen, the latest first, and `kept` those of earlier trials."""
    site, spec = draft.compiled(), draft.spec()
    if all(target.implicit for target in spec.targets):
        return []
    follows_every_link = spec.follow == (EVERY_LINK,)
    opened = [page for page in opened if not refusal(site.settings.scope, page.response.url, seed=True)]
    requests = [request_for(site, page.response.url) for page in opened]
    pages = {page.key: page for page in kept} | {
        request.key: page for request, page in zip(requests, opened, strict=True)
    }
    with ExitStack() as closing:
        fetcher = closing.enter_context(SiteFetcher(site, delay=site.settings.delay, patience=_PATIENCE))
        datastore = archive and closing.enter_context(open_datastore(archive.data, archive.stack))

        def get(request: Request) -> Response:
            page = pages.get(request.key)
            if page is None and archive and datastore:
                copy = why.archived(datastore, archive.site, request.url, request.key)
                page = OpenPage(copy, True) if copy else None
            if page and may_render(request, site.settings) and is_drawn_by_script(Document(page.response)):
                page = None  # it is from before the draft asked for a browser
            page = page or OpenPage(fetcher.send(request), False)
            pages[request.key] = page._replace(key=request.key)
            return page.response

        def fits(link: Request) -> bool:
            return any(matches(target.match, link.url) for target in spec.targets)

        built = build(site)
        starts = built.start(REPARSE, time.time()).links  # with no login, which the fetcher sees to
        samples = _Walk(built.parse, get, fits).samples(requests, starts, follows_every_link)
    return [
        TriedPage(pages[sample.request.key], len(sample.rows), bool(sample.onward), found)
        for sample, found in zip(samples, shortfalls(samples, follows_every_link), strict=True)
    ]


class _Walk:
    """A listing, its next page, and some of the pages that they lead to."""

    def __init__(
        self,
        parse: Callable[[Request, Response], Parsed],
        get: Callable[[Request], Response],
        fits: Callable[[Request], bool],
    ) -> None:
        self._parse, self._get, self._fits = parse, get, fits

    def samples(
        self, opened: Sequence[Request], starts: list[Request], follows_every_link: bool
    ) -> list[Sample]:
        seeds = self._first_pages(starts)
        # The open page may be a detail page, so the walk starts from the one that leads to the most others.
        # Where every link is followed, that would be any page with a large menu.
        tried = map(self._sample, [*opened, *seeds[:1]][: 1 if follows_every_link else None])
        first = max(tried, key=lambda sample: len(sample.links), default=None)
        if first and first.links:
            samples, others = self._beneath(first), seeds[1:][-1:]
        else:
            samples, others = {}, [*opened[:1], *self._choice(seeds)]
        for request in others:
            if request.key not in samples:
                samples[request.key] = self._sample(request)
        return list(samples.values())

    def _first_pages(self, links: list[Request]) -> list[Request]:
        """The seeds, or else the pages of the first sitemap."""
        for _ in range(_MOST_LEVELS):
            if not links or any(link.role == "page" for link in links):
                break
            links = self._parsed(links[0]).links
        return [link for link in links if link.role == "page"]

    def _beneath(self, first: Sample) -> dict[str, Sample]:
        samples = {first.request.key: first}
        level = [first]
        for _ in range(_MOST_LEVELS):
            for link in [link for link in level[0].further if link.key not in samples][:1]:
                level.append(samples.setdefault(link.key, self._sample(link)))
            onward = {link.key: link for sample in level for link in sample.onward if link.key not in samples}
            level = [self._sample(link) for link in self._choice(list(onward.values()))]
            samples |= {sample.request.key: sample for sample in level}
            if not level or any(sample.parsed.items for sample in level):
                break
        return samples

    def _choice(self, links: list[Request]) -> list[Request]:
        """From all over the list, with one that no target fits if there is one: it may show a narrow rule."""
        unfit = [link for link in links if not self._fits(link)]
        fit = [link for link in links if self._fits(link)]
        chosen = _spread(fit, _DETAIL_PAGES - bool(unfit))
        return chosen + _spread(unfit, 1 if chosen else _DETAIL_PAGES)

    def _sample(self, request: Request) -> Sample:
        parsed = self._parsed(request)
        parts = [link for link in parsed.links if link.continues_item]
        # An item that has fields on other pages is whole only after the last of them.
        for _ in range(_MOST_PARTS):
            if not parts:
                break
            more = self._parsed(parts.pop())
            parsed.items += more.items
            parts += [link for link in more.links if link.continues_item]
        return Sample(request, parsed)

    def _parsed(self, request: Request) -> Parsed:
        response = self._get(request)
        if response.failure and not request.catch:
            return Parsed(failure=response.failure)
        return self._parse(request, response)


def _spread(links: list[Request], count: int) -> list[Request]:
    count = min(count, len(links))
    return [links[(2 * n + 1) * len(links) // (2 * count)] for n in range(count)]
