"""`gossamer learn`: pages and example values in, a site file out."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from gossamer.errors import GossamerError, UsageError
from gossamer.extract.bot_walls import obstacle
from gossamer.extract.document import Document
from gossamer.learning.occurrences import NotOnPage
from gossamer.learning.polite_fetcher import PoliteFetcher, web_address
from gossamer.learning.proposal import address_in, propose
from gossamer.learning.prose import fold
from gossamer.learning.writing.sample import UNKNOWN_URL, Sample
from gossamer.model import Http, Outcome, Render, Response
from gossamer.operations.parse_preview import visitor_for
from gossamer.operations.saved_pages import read_saved
from gossamer.sites.compiler.extends import extended
from gossamer.sites.compiler.readers import entries, literal, secret_text, spelling
from gossamer.sites.compiler.yaml_nodes import parse_yaml, read_text
from gossamer.sites.loading import compile_site, compile_text, compile_url, find_site
from gossamer.sites.preview import preview, request_for, saved_for
from gossamer.sites.site import Compiled
from gossamer.sites.yaml_text import as_yaml
from gossamer.urls import origin_of

_FETCHING = (
    *("login", "digest", "headers", "cookies", "params", "user_agent", "credential_hosts", "allow_actions"),
    *("render", "browser", "proxies", "validate_cert", "allow_private", "timeout", "delay", "robots"),
)
_HOST_FIRST = re.compile(
    r"(?:localhost|\d+(?:\.\d+){3}|www\.[\w.-]+)(?::\d+)?(?:/.*)?|[\w-]+(?:\.[\w-]+)+(?::\d+)?/.*"
)


class Learned(NamedTuple):
    site_file: str
    preview: list[dict[str, Any]]  # the items of the pages that were given
    notes: list[str]


def learn_site(
    pages: Sequence[str],
    examples: Sequence[str],
    *,
    details: Sequence[str] = (),
    exclude: Sequence[str] = (),
    urls: Sequence[str] = (),
    next_link: str | None = None,
    like: str | Path | None = None,
    render: bool = False,
) -> Learned:
    """Each page is a URL or a saved file. `urls` are where the saved files came from, in order.

    Pages are fetched as the site `like` would fetch them, and the new file says the same.
    """
    if not examples:
        raise UsageError("give a value that the page shows, with -e TEXT or -e NAME=TEXT")
    model, fetching = _model(like) if like else (None, {})
    loaded = _load([*pages, *details], urls, model, render=render)
    listings, others = loaded[: len(pages)], loaded[len(pages) :]
    try:
        proposal = propose(listings, examples, details=others, exclude=exclude, next_link=next_link)
    except NotOnPage as error:
        document = next(sample.document for sample in loaded if sample.page is error.page)
        raise GossamerError(f"{error}{_why_missing(error.example, document)}") from None
    notes = list(proposal.notes)
    if UNKNOWN_URL in proposal.site["seeds"]:
        notes.append("The saved page does not say where it is from: give --url, or put its URL in `seeds`.")
    text = as_yaml(
        {"seeds": None}
        | fetching
        | ({"render": fetching.get("render") or True} if render else {})
        | proposal.site
    )
    # The preview comes from the site file itself, so it shows just what a crawl will give.
    site = compile_text(text, Path("learned.yaml"))
    seen = [sample.document.response for sample in listings]
    responses = (sample.document.response for sample in proposal.pages)
    parsed = (
        preview(site, page.url, page, save=saved_for(site, page.url, seen)).parsed for page in responses
    )
    return Learned(text, [item.fields for page in parsed for item in page.items], notes)


def _model(name: str | Path) -> tuple[Compiled, dict[str, Any]]:
    """The site, and those of its keys that say how to fetch, as they are written."""
    path = find_site(str(name))
    site = compile_site(path)
    if site.kind != "file":
        raise UsageError(f"{path} is a spider; --site takes a site file")
    keys = entries(extended(parse_yaml(read_text(path), path)), "keys")
    wanted = set(map(spelling, _FETCHING))
    return site, {key: literal(node, secret_text) for key, node in keys.items() if spelling(key) in wanted}


def _load(
    sources: Sequence[str], urls: Sequence[str], model: Compiled | None, *, render: bool
) -> list[Sample]:
    samples = []
    origins = [web_address(url) for url in urls]
    with ExitStack() as stack:
        visitors: dict[str, tuple[Compiled, PoliteFetcher]] = {}
        for source in sources:
            if "://" in source or (_HOST_FIRST.fullmatch(source) and not _looks_local(source)):
                url = web_address(source)
                if origin_of(url) not in visitors:
                    site = model or compile_url(url)
                    visitors[origin_of(url)] = site, stack.enter_context(visitor_for(site, url))
                document = Document(_fetch(*visitors[origin_of(url)], url, render=render))
            else:
                document = Document(Response(UNKNOWN_URL, 200, body=read_saved(Path(source))))
                if origin := origins.pop(0) if origins else address_in(document.html, document.text):
                    document = Document(replace(document.response, url=origin))
            if document.format != "html":
                raise UsageError(
                    f"{source} is {document.format.upper()}, and selectors are learned from HTML"
                )
            samples.append(Sample(document))
    if origins:
        raise UsageError("--url says where a saved file came from, and there are more of them than files")
    return samples


def _looks_local(source: str) -> bool:
    """`wget` saves a site in a folder that is named after its host."""
    return Path(source.partition("/")[0]).exists()


def _fetch(site: Compiled, fetcher: PoliteFetcher, url: str, *, render: bool) -> Response:
    request = request_for(site, re.sub(r"(?<=//)[^/]*@", "", url, count=1))
    if render and not site.settings.http.under(request.http).render:
        request = replace(request, http=replace(request.http or Http(), render=Render()))
    response = fetcher.send(request)
    if response.failure:
        raise GossamerError(f"cannot fetch {response.url}: {response.failure.detail}")
    return response


def _why_missing(example: str, document: Document) -> str:
    advice = "Add --render, which loads it in a browser and puts `render: true` in the site file."
    wall = obstacle(document.response, document.html)
    if wall and wall.outcome is not Outcome.EMPTY_SHELL:
        return f"\nThe site did not show its content: {wall.detail}."
    if wall:
        return f"\nThe page is empty until JavaScript runs. {advice}"
    scripts = "".join(script.text or "" for script in document.html.iter("script"))
    unescaped = re.sub(r"\\u([0-9a-fA-F]{4})|\\(/)", lambda code: code[2] or chr(int(code[1], 16)), scripts)
    if fold(example) in fold(unescaped):
        return f"\nIt is only in a script, so JavaScript puts it on the page. {advice}"
    return ""
