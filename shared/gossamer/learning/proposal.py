"""From pages and typed examples to a whole site: what to follow, and what to take."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from gossamer.errors import GossamerError, UsageError
from gossamer.extract.html.tree import Element
from gossamer.learning.examples import by_field, by_page
from gossamer.learning.indexed_page import IndexedPage, select
from gossamer.learning.meanings import learn_field
from gossamer.learning.occurrences import find, locate
from gossamer.learning.records import Records, as_records, records_from
from gossamer.learning.rules import Rule, unwanted_elements
from gossamer.learning.writing import reach
from gossamer.learning.writing.actions import NamedField, add_field, free_field_name, go_on_by
from gossamer.learning.writing.fields import long_form, suggestion_for, typed
from gossamer.learning.writing.following import Lead, home_behind
from gossamer.learning.writing.homes import Home, new_home
from gossamer.learning.writing.keys import propose_key
from gossamer.learning.writing.links import as_links, link_at, links_to, own_links, own_urls
from gossamer.learning.writing.listings import start_rows
from gossamer.learning.writing.paging import likely_links
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import UNKNOWN_URL, Sample, Written
from gossamer.urls import resolve_page, route_of

Examples = Mapping[str, Sequence[str]]  # the texts of each field


class Proposal(NamedTuple):
    site: Written
    pages: Sequence[Sample]  # those that give items
    notes: list[str]


def propose(
    pages: Sequence[Sample],
    examples: Sequence[str],
    *,
    details: Sequence[Sample] = (),
    exclude: Sequence[str] = (),
    next_link: str | None = None,
) -> Proposal:
    """With `details`, `pages` are listings, and examples that have no name are theirs."""
    every = _indexed([*pages, *details])
    fields, unwanted = by_field(examples, every), unwanted_elements(every, exclude)
    plain = fields.get(None, [])
    named = {name: texts for name, texts in fields.items() if name is not None}
    if not details and len(pages) > 1 and len(plain) > 1 and named and all(find(every[0], t) for t in plain):
        pages, details = pages[:1], pages[1:]
    plan = Plan({"seeds": list(dict.fromkeys(page.url for page in pages))}, pages)
    if details:
        details = _listing_and_details(plan, details, plain, named, unwanted)
    else:
        _one_kind_of_page(plan, {name or "": texts for name, texts in fields.items()}, unwanted)
    if next_link:
        places = locate(pages[0].page, next_link)
        go_on_by(plan, pages[0], max(places, key=lambda place: link_at(place.element) is not None).element)
    if any(route_of(page.url) for page in (*pages, *details)):  # only a browser can load `#/a`
        put(plan.site, "render", True)
    _advise(plan, details or pages)
    return Proposal(plan.site, details or pages, plan.notes)


def _one_kind_of_page(plan: Plan, fields: Examples, unwanted: Sequence[Element]) -> None:
    pages = plan.seen
    sample, records = _records(pages, fields, unwanted)
    if records.each is None:
        _write(plan, sample, reach.search_for(plan, pages), records)
        return
    home = start_rows(plan, sample, new_home(plan, sample), records.each.selector)
    _write(plan, sample, home, records)
    propose_key(plan, sample, home)
    if urls := own_urls(sample, home.rows):
        plan.say(f"Each row links to a page, such as {urls[0]}; to read those too, give two with --detail.")


def _listing_and_details(
    plan: Plan,
    details: Sequence[Sample],
    titles: Sequence[str],
    fields: Examples,
    unwanted: Sequence[Element],
) -> list[Sample]:
    """Gives the detail pages, each with an address."""
    listing, pages = plan.seen[0], _indexed(details)
    if not fields:
        fields = {"title": [title for title in titles if any(find(page, title) for page in pages)]}
        if not fields["title"]:
            raise UsageError("give the detail pages' values with their names, as -e price=TEXT")
    of_rows = {
        name: texts
        for name, texts in fields.items()
        if not all(any(find(page, text) for page in pages) for text in texts)
        and all(find(listing.page, text) for text in texts)
    }
    known = [detail.url for detail in details if detail.url != UNKNOWN_URL]
    records = _rows_with_links(listing, titles, of_rows, known, unwanted)
    assert records.each
    home = new_home(plan, listing, each=records.each.selector)
    links = _links(listing, home, records, known)
    # A saved page is previewed as if a link had led to it.
    urls = cycle(listing.followed(home.rule | {"links": links}))
    details = [page if page.url in known else page.at(url) for page, url in zip(details, urls, strict=False)]
    _write(plan, listing, home, Records(records.each, _only(records.fields, of_rows), records.before))
    home = home_behind(plan, Lead(listing, home, links), details)
    own = {name: texts for name, texts in fields.items() if name not in of_rows}
    _write(plan, details[0], home, _one_per_page(pages, own, unwanted))
    return details


def _rows_with_links(
    listing: Sample,
    titles: Sequence[str],
    fields: Examples,
    known: Sequence[str],
    unwanted: Sequence[Element],
) -> Records:
    """The field that has no name is the titles, or else the links to the pages that are known."""
    places = {name: [locate(listing.page, text) for text in texts] for name, texts in fields.items()}
    places[""] = [locate(listing.page, title) for title in titles] or links_to(listing, known)
    records = records_from(listing.page, places, unwanted) if places[""] else None
    if records is None or records.each is None or "" not in records.fields:
        raise UsageError("no list on the listing leads to those pages; give two of its titles with -e TEXT")
    return records


def _links(listing: Sample, home: Home, records: Records, known: Sequence[str]) -> str:
    """The titles' own links, or else those to the pages that were given, or else each row's likeliest."""
    titles = [title for row in home.rows for title in records.fields[""].elements(row)[:1]]
    anchors = (link for row in home.rows for link in row.iter("a"))
    given = {url: link for link in anchors for url in listing.links(".", [link])[0] if url in known}
    for picked in ([link for link in map(link_at, titles[:2]) if link is not None], list(given.values()), []):
        if rule := own_links(listing, home.rows, picked):
            return as_links(rule)
    raise GossamerError(f"the listing's rows ({home.rule['each']}) have no links; give texts that are links")


def _write(plan: Plan, sample: Sample, home: Home, records: Records) -> None:
    for rules, shared in ((records.before, True), (records.fields, False)):
        rows = home.rows if home.has_rows and not shared else [sample.page.tree]
        for name, rule in rules.items():
            suggested = suggestion_for(rule, rows)
            named = name or free_field_name(suggested.name, {*records.before, *records.fields})
            field = NamedField(named, typed(long_form(rule), suggested.type))
            add_field(plan, sample, home, field, shared=shared)


def _advise(plan: Plan, pages: Sequence[Sample]) -> None:
    if plan.unpaged:
        likely = "".join(f", perhaps {link.url}" for link in likely_links(plan.unpaged)[:1])
        plan.say(
            "No link to a next page was found, so only the pages given are listed. "
            f"If there is one, give its address with --next{likely}"
        )
    if (kind := pages[0].kind) and not any("each" in target for target in plan.targets.values()):
        plan.say(f"With `kind: {kind}` in the target, each {kind}'s usual fields are read with no selectors.")


def _records(
    pages: Sequence[Sample], fields: Examples, unwanted: Sequence[Element]
) -> tuple[Sample, Records]:
    """With the page that they were learned on."""
    given = {name: by_page(texts, _indexed(pages)) for name, texts in fields.items()}
    sample_of = {sample.page: sample for sample in pages}
    if len(given) == 1:
        [(name, examples)] = given.items()
        (page, places), listed = examples[0], as_records(name, learn_field(examples, unwanted))
        # Whole rows have a link to be known by, where the values alone may not.
        whole = records_from(page, {name: places}, unwanted) if listed.each else listed
        is_same = all(whole.extract(other.page.tree) == listed.extract(other.page.tree) for other in pages)
        return sample_of[page], whole if is_same else listed
    for page, sample in sample_of.items():
        here = {name: places for name, found in given.items() for on, places in found if on is page}
        if len(here) == len(given) and (len(pages) == 1 or all(len(places) > 1 for places in here.values())):
            return sample, records_from(page, here, unwanted)
    return pages[0], _one_per_page(_indexed(pages), fields, unwanted)


def _one_per_page(pages: Sequence[IndexedPage], fields: Examples, unwanted: Sequence[Element]) -> Records:
    rules = {
        name: learn_field(by_page(texts, pages), unwanted, one_value=True) for name, texts in fields.items()
    }
    return Records(None, rules)


def _only(rules: Mapping[str, Rule], names: Examples) -> dict[str, Rule]:
    return {name: rule for name, rule in rules.items() if name in names}


def _indexed(pages: Sequence[Sample]) -> list[IndexedPage]:
    return [sample.page for sample in pages]


def address_in(tree: Element, text: str) -> str | None:
    """The URL that a saved page says it had."""
    saved = re.search(r"<!-- saved from url=\(\d+\)(\S+)", text[:2000])
    said = [saved[1]] if saved else []
    said += select(tree, "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    return next(filter(None, map(resolve_page, said)), None)
