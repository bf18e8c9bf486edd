"""From pages and typed examples to a whole site: what to follow, and what to take."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from gossamer.errors import GossamerError, UsageError
from gossamer.extract.html.tree import Element
from gossamer.learning.addresses import escaped, path_and_query, url_pattern
from gossamer.learning.detail_links import DetailLinks, detail_links
from gossamer.learning.examples import by_field, by_page
from gossamer.learning.indexed_page import IndexedPage, select
from gossamer.learning.meanings import learn_field
from gossamer.learning.next_page import NextPage, find_paging
from gossamer.learning.occurrences import find, locate
from gossamer.learning.records import Records, as_records, records_from
from gossamer.learning.rules import Rule, learn_places, unwanted_elements
from gossamer.learning.yaml_output import target_spec
from gossamer.urls import host_of, origin_of, resolve_page, route_of, www_twin

UNKNOWN_URL = "https://example.invalid/"
UNNAMED = "value"


class Proposal(NamedTuple):
    site: dict[str, Any]  # a site file's content
    pages: Sequence[IndexedPage]  # those that give items
    notes: list[str]


def propose(
    pages: Sequence[IndexedPage],
    typed: Sequence[str],
    *,
    details: Sequence[IndexedPage] = (),
    exclude: Sequence[str] = (),
) -> Proposal:
    """With `details`, `pages` are listings: examples with no name are theirs, and named ones the details'."""
    if not typed:
        raise UsageError("give a value that the page shows, with -e TEXT or -e NAME=TEXT")
    fields = by_field(typed, [*pages, *details])
    unwanted = unwanted_elements([*pages, *details], exclude)
    plain = fields.get(None, [])
    named = {name: texts for name, texts in fields.items() if name is not None}
    if not details and len(pages) > 1 and len(plain) > 1 and named and all(find(pages[0], t) for t in plain):
        pages, details = pages[:1], pages[1:]
    if details:
        return _rendered_if_routed(_listing_and_details(pages, details, plain, named, unwanted))
    records = _records(pages, {name or UNNAMED: texts for name, texts in fields.items()}, unwanted)
    return site_for(pages, records)


def site_for(pages: Sequence[IndexedPage], records: Records) -> Proposal:
    return _rendered_if_routed(_listing(pages, records) if records.each else _details(pages, records))


def _rendered_if_routed(proposal: Proposal) -> Proposal:
    """Only a browser can load a route such as `#/a`."""
    if not any(map(route_of, [*proposal.site["seeds"], *(page.url or "" for page in proposal.pages)])):
        return proposal
    return proposal._replace(site={"seeds": proposal.site["seeds"], "render": True} | proposal.site)


def _records(
    pages: Sequence[IndexedPage], fields: Mapping[str, Sequence[str]], unwanted: Sequence[Element]
) -> Records:
    given = {name: by_page(texts, pages) for name, texts in fields.items()}
    if len(given) == 1:
        [(name, examples)] = given.items()
        return as_records(name, learn_field(examples, unwanted))
    for page in pages:
        here = {name: places for name, found in given.items() for on, places in found if on is page}
        if len(here) == len(given) and (len(pages) == 1 or all(len(places) > 1 for places in here.values())):
            return records_from(page, here, unwanted)
    return _one_per_page(pages, fields, unwanted)


def _one_per_page(
    pages: Sequence[IndexedPage], fields: Mapping[str, Sequence[str]], unwanted: Sequence[Element]
) -> Records:
    rules = {
        name: learn_field(by_page(texts, pages), unwanted, one_value=True) for name, texts in fields.items()
    }
    return Records(None, rules)


def _listing(pages: Sequence[IndexedPage], records: Records) -> Proposal:
    assert records.each
    url = pages[0].url or UNKNOWN_URL
    paging = find_paging(pages[0], url)
    notes = [_paging_note(paging)]
    links = detail_links(pages[0], url, records.each)
    if links and (pattern := url_pattern(links.urls, _listing_urls(pages, paging))):
        notes.append(f"Detail links: {links.rule.selector}, matching {pattern}; see --detail.")
    site = {
        "seeds": _seeds(pages),
        "follow": paging_rules(paging),
        "targets": {"item": target_spec(records)},
    }
    return Proposal(site, pages, notes)


def _details(pages: Sequence[IndexedPage], records: Records) -> Proposal:
    """With no listing to go by, the whole site is searched for pages whose URLs are like these."""
    urls = [page.url for page in pages if page.url]
    home = f"{origin_of(urls[0])}/" if urls else UNKNOWN_URL
    pattern = url_pattern(urls, [home], strict=True) if urls else None
    site: dict[str, Any] = {"seeds": _seeds(pages)}
    if pattern:
        site["seeds"].append(home)
        note = f"The crawl will search the whole site for pages that match {pattern}"
    else:
        site["follow"] = []
        note = "The crawl will read only its seeds. For more, give a listing, and these with --detail."
    return Proposal(site | {"targets": {"item": target_spec(records, pattern)}}, pages, [note])


def _listing_and_details(
    listings: Sequence[IndexedPage],
    details: Sequence[IndexedPage],
    titles: Sequence[str],
    fields: Mapping[str, Sequence[str]],
    unwanted: Sequence[Element],
) -> Proposal:
    listing, url = listings[0], listings[0].url or UNKNOWN_URL
    known = [page.url for page in details if page.url]
    if not fields:
        fields = {"title": [title for title in titles if any(find(page, title) for page in details)]}
        if not fields["title"]:
            raise UsageError("give the detail pages' values with their names, as -e price=TEXT")
    links = _links(listings, titles, known, unwanted)
    paging = find_paging(listing, url)
    others = _listing_urls(listings, paging)
    for page, link in zip(details, cycle(links.urls)):
        page.url = page.url or link  # a saved page is previewed as if a link had led to it
    match: Any = url_pattern([*links.urls, *known], others)
    is_listing: Any = {"not": match}
    if match is None:  # then a detail page is whatever is no listing
        shapes = (r"\d+".join(map(escaped, re.split(r"\d+", path_and_query(other)))) for other in others)
        is_listing = f"^https?://[^/]+({'|'.join(dict.fromkeys(shapes))})$"
        match = {"not": is_listing}
    follow = [*paging_rules(paging), {"links": links.rule.selector}]
    site: dict[str, Any] = {"seeds": _seeds(listings)}
    own = {host for seed in site["seeds"] for host in (host_of(seed), www_twin(host_of(seed)))}
    if further := sorted({host_of(link) for link in known} - own):
        site["hosts"] = [host_of(url), *further]
    records = _one_per_page(details, fields, unwanted)
    site |= {
        "follow": [{"match": is_listing, **rule} for rule in follow],
        "targets": {"item": target_spec(records, match)},
    }
    notes = [_paging_note(paging), f"Detail links: {len(links.urls)} on the listing, such as {links.urls[0]}"]
    if away := [link for link in links.urls if host_of(link) not in {*own, *further}]:
        notes.append(
            f"{len(away)} of them lead to other hosts, such as {host_of(away[0])}; add those to `hosts`."
        )
    return Proposal(site, details, notes)


def _links(
    listings: Sequence[IndexedPage], titles: Sequence[str], known: Sequence[str], unwanted: Sequence[Element]
) -> DetailLinks:
    listing = listings[0]
    rule: Rule | None = None
    if titles:
        rule = learn_places(by_page(titles, listings), unwanted)
    elif linked := [url for url in known if find(listing, url)]:
        rule = learn_places([(listing, [locate(listing, url) for url in linked])], unwanted)
    if rule is None:
        raise UsageError(
            "the listing does not link to those detail pages; give two of its titles with -e TEXT"
        )
    links = detail_links(listing, listing.url or UNKNOWN_URL, rule, known)
    if links is None:
        raise GossamerError(f"the listing's rows ({rule.selector}) have no links; give texts that are links")
    return links


def _seeds(pages: Sequence[IndexedPage]) -> list[str]:
    return list(dict.fromkeys(page.url for page in pages if page.url)) or [UNKNOWN_URL]


def _listing_urls(pages: Sequence[IndexedPage], paging: NextPage | None) -> list[str]:
    return [*_seeds(pages), *([paging.url] if paging else [])]


def paging_rules(paging: NextPage | None) -> list[dict[str, str]]:
    if paging and paging.selector:
        return [{"next": paging.selector}]
    return [{"next": "a", "to": paging.pattern}] if paging and paging.pattern else []


def _paging_note(paging: NextPage | None) -> str:
    return f"Next page: {paging.url}" if paging else "No link to a next page was found."


def address_in(page: IndexedPage, text: str) -> str | None:
    """The URL that a saved page says it had."""
    saved = re.search(r"<!-- saved from url=\(\d+\)(\S+)", text[:2000])
    said = [saved[1]] if saved else []
    said += select(page.tree, "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    return next(filter(None, map(resolve_page, said)), None)
