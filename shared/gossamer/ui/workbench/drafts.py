"""A site file that is being edited, tried on one page. Its code runs, so call this where it can be killed."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, convert
from msgspec.structs import replace

from gossamer.errors import GossamerError, SiteError
from gossamer.extract.charset import decode
from gossamer.extract.field_context import Ledger
from gossamer.learning.polite_fetcher import web_address
from gossamer.learning.writing.sample import Sample
from gossamer.model import Request, Response
from gossamer.operations.parse_preview import fetch_page, parse_response, visitor_for
from gossamer.settings import Settings
from gossamer.sites.compiler.yaml_nodes import read_text
from gossamer.sites.interpreter.page_state import PageState
from gossamer.sites.interpreter.request_builder import matches
from gossamer.sites.loading import compile_site, compile_text, compile_url
from gossamer.sites.preview import preview, request_for, saved_for
from gossamer.sites.seed_ranges import first_url
from gossamer.sites.site import Compiled
from gossamer.sites.spec import Spec
from gossamer.urls import resolve
from gossamer.web.browser.render_policy import may_render

_ROWS_SHOWN = 200
_MOST_SHEETS = 20
_IMPORT = re.compile(r"""@import\s*+(?:url\(\s*+)?["']?([^"')\s;]{1,2000}+)["']?\s*+\)?\s*+;""")


class Draft(NamedTuple):
    text: str
    path: Path  # where it would be saved

    @classmethod
    def of(cls, path: Path) -> "Draft":
        try:
            return cls(read_text(path), path)
        except ValueError as error:
            raise SiteError(str(error)) from None

    def compiled(self) -> Compiled:
        return compile_text(self.text, self.path)

    def spec(self) -> Spec:
        return convert(self.compiled().spec, Spec) if self.text.strip() else Spec()

    def sample(self, response: Response) -> Sample:
        return Sample(self.page_state(response).page())

    def page_state(self, response: Response) -> PageState:
        """The page as this site would read it, or with the defaults while the file is invalid."""
        try:
            spec = self.spec()
        except SiteError:
            spec = Spec()
        return PageState(spec, Request(response.url, ""), response, Ledger(), {})


class Tried(Struct):
    problems: list[str] = []  # why the file is invalid, each as `file:line: problem`
    targets: list[str] = []
    seed: str | None = None
    items: list[dict[str, Any]] = []  # the first few
    item_count: int = 0
    links: list[str] = []
    link_count: int = 0
    hints: list[str] = []
    kind: str | None = None  # what the page is, if the draft does not read it so
    renders: bool = False  # the draft loads this page in a browser


def check_files(paths: list[Path]) -> list[Settings | str]:
    """Each file's settings, or what is wrong with it."""
    checked: list[Settings | str] = []
    for path in paths:
        try:
            checked.append(compile_site(path).settings)
        except GossamerError as error:
            checked.append(str(error))
    return checked


def try_draft(draft: Draft, response: Response | None, seen: Sequence[Response] = ()) -> Tried:
    """What `gossamer check` and `gossamer parse` would say. Nothing is fetched."""
    try:
        site = draft.compiled()
    except SiteError as error:
        return Tried(problems=str(error).splitlines())
    spec = convert(site.spec, Spec)
    tried = Tried(targets=[target.name for target in spec.targets if not target.implicit])
    if response is None:
        return replace(tried, seed=next((first_url(url) for seeds in spec.seeds for url in seeds.urls), None))
    request = request_for(site, response.url)
    if any(rule.save for rule in spec.follow):
        request = replace(request, save=saved_for(site, response.url, seen) or request.save)
    items, links, hints, failure = parse_response(site, request, response)
    if not items and (carried := _carried(site, spec, response)):
        items, hints = carried, [hint for hint in hints if not hint.startswith("no target's `match`")]
        hints.append("these values go with each row's link, into the item of the page that it leads to")
    is_read_as_kind = any(target.kind and matches(target.match, response.url) for target in spec.targets)
    return replace(
        tried,
        items=items[:_ROWS_SHOWN],
        item_count=len(items),
        links=links[:_ROWS_SHOWN],
        link_count=len(links),
        hints=[*([f"{failure.outcome}: {failure.detail}"] if failure else []), *hints],
        kind=None if is_read_as_kind else draft.sample(response).kind,
        renders=may_render(request, site.settings),
    )


def _carried(site: Compiled, spec: Spec, response: Response) -> list[dict[str, Any]]:
    """What a listing's rows save, as the items that it will be part of."""
    if not any(rule.save for rule in spec.follow):
        return []
    return [
        {**link.save, "_url": link.url, "_target": target.name}
        for link in preview(site, response.url, response).parsed.links
        for target in spec.targets
        if isinstance(link.save, dict) and link.depth and matches(target.match, link.url)
    ]


def fetch(draft: Draft, typed: str) -> Response:
    """A page, requested as the site would request it, or with the defaults while the file is invalid."""
    url = web_address(typed)
    site = _site_for(draft, url)
    with visitor_for(site, url) as fetcher:
        return fetch_page(fetcher, request_for(site, url))


def fetch_styles(draft: Draft, page_url: str, urls: list[str]) -> dict[str, str]:
    """The text of those style sheets that could be had, through the same guard and robots.txt as a page."""
    site = _site_for(draft, page_url)
    plain = replace(site, settings=replace(site.settings, http=replace(site.settings.http, render=False)))
    asked: set[str] = set()

    def sheet(url: str | None) -> str:
        if url is None or url in asked or len(asked) >= _MOST_SHEETS:
            return ""
        asked.add(url)
        response = fetcher.send(Request(url, "", referrer=page_url, role="file"))
        text = "" if response.failure else decode(response.body, response.header("content-type"))
        return _IMPORT.sub(lambda rule: sheet(resolve(rule[1], response.url)), text)

    with visitor_for(plain, page_url) as fetcher:
        return {url: text for url in urls if (text := sheet(url))}


def _site_for(draft: Draft, url: str) -> Compiled:
    try:
        return draft.compiled()
    except SiteError:
        return compile_url(url)
