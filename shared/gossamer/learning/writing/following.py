"""Following a listing's links, so that each row and its page make one item."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gossamer.learning.addresses import url_pattern
from gossamer.learning.records import records_from
from gossamer.learning.writing import reach
from gossamer.learning.writing.homes import Home, homes_on, keep, new_home, relay
from gossamer.learning.writing.itags import spare_pages, stop_sparing
from gossamer.learning.writing.keys import ROW_ID, forget_key
from gossamer.learning.writing.links import as_links, links_to, own_links, passing_params
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import Sample, Written, fits, opposite
from gossamer.urls import host_of, www_twin

_OF_THE_LISTING = ("referrer", "before", "when")


class Lead(NamedTuple):
    """Rows of a listing, and the link in each."""

    listing: Sample
    home: Home
    links: Any


def follow_links(plan: Plan, listing: Sample, links: Any) -> None:
    """For links that are not one to a row."""
    rule = _rule_for(plan, listing, listing.followed({"links": links}))
    if "each" not in rule:
        put(rule, "links", links)


def follow_rows(plan: Plan, listing: Sample, home: Home, links: Any, known: Sequence[str] = ()) -> Home:
    """`links` is read in each of the home's rows. Its fields go with them, to the home that is returned.

    `known` are more URLs of the pages that they lead to.
    """
    urls = [url for urls in listing.links(links, home.rows) for url in urls]
    was_searching = reach.is_searching(plan)
    rule = home.rule if home.carries else _rule_for(plan, listing, urls)
    is_new = "each" not in rule
    put(rule, "each", home.rule["each"])
    put(rule, "links", links)
    carrier = _carrier(plan, home, rule, [*urls, *known])
    if was_searching:
        reach.forget_guess(carrier.target)
    tell_pages_apart(plan, listing, carrier, known)
    if not home.carries:
        _hand_over(plan, home, carrier)
    if is_new and "each" not in carrier.target:
        spare_pages(plan, carrier)
    _note_links(plan, listing, carrier, urls, known)
    return carrier


def join_details(plan: Plan, listing: Sample, home: Home) -> Home | None:
    """New rows that link to the pages of another target are the same things, and no items of their own."""
    others = [t for t in plan.targets.values() if t is not home.target and "each" not in t]
    if others and (links := own_links(listing, home.rows)):
        urls = listing.followed(home.rule | {"links": as_links(links)})
        if any(_is_for(plan, target, urls) for target in others):
            return follow_rows(plan, listing, home, as_links(links))
    return None


def listing_of(plan: Plan, detail: Sample) -> Lead | None:
    """The rows that link to this page, or to pages like it, in a listing at hand."""
    for listing in reversed([other for other in plan.seen if other.url != detail.url]):
        for home in _rows_on(plan, listing, detail):
            own = None if home.carries else own_links(listing, home.rows)
            links = home.rule.get("links") or (own and as_links(own))
            urls = listing.followed(home.rule | {"links": links}) if links else []
            if urls and _is_like(detail, urls, listing):
                return Lead(listing, home, links)
    return None


def home_from_listing(plan: Plan, detail: Sample) -> Home | None:
    """The home of a page that a listing at hand links to. That listing's fields come along."""
    lead = listing_of(plan, detail)
    return lead and home_behind(plan, lead, [detail])


def home_behind(plan: Plan, lead: Lead, details: Sequence[Sample]) -> Home:
    """Follows the links, and gives the home of the pages that they lead to."""
    carrier = follow_rows(plan, *lead, [detail.url for detail in details])
    return Home(carrier.name, carrier.target, carrier.target, details[0].whole)


def match_by_links(plan: Plan, detail: Sample) -> Any:
    """A URL rule for all the pages that the follow rules reach as they do this one."""
    for rule in reach.leaders(plan, detail):
        if match := reach.destination(rule):
            return match
        for listing in plan.seen:
            if detail.url in (urls := listing.followed(rule)):
                return reach.match_for(urls, reach.listing_urls(plan, listing, urls))
    return None


def tell_pages_apart(plan: Plan, listing: Sample, carrier: Home, known: Sequence[str] = ()) -> None:
    """The target gets a `match` that fits every link, and the listing's rules keep off those pages."""
    urls = [*listing.followed(carrier.rule), *known]
    listings = reach.listing_urls(plan, listing, urls)
    old = match = carrier.target.get("match") or reach.destination(carrier.rule)
    if not (match and all(fits(match, url) for url in urls) and not any(fits(match, u) for u in listings)):
        match = reach.match_for(urls, listings)
    put(carrier.target, "match", match)
    for rule in plan.follow:
        is_ours = rule is carrier.rule or ("next" in rule and listing.followed(rule))
        if is_ours and rule.get("match") in (None, old and opposite(old)):
            put(rule, "match", opposite(match))
    # As a seed, a detail page would come without its row's values.
    seeds = plan.site.get("seeds", [])
    if details := [seed for seed in seeds if isinstance(seed, str) and seed not in listings and seed in urls]:
        plan.site["seeds"] = [seed for seed in seeds if seed not in details]


def _rows_on(plan: Plan, listing: Sample, detail: Sample) -> list[Home]:
    """Nothing need have been picked on a listing for a product that it links to to be one of its rows."""
    if not (detail.kind and reach.is_bare(plan)) or listing.kind or listing.is_json:
        return [home for home in homes_on(plan, listing) if home.has_rows]
    links = links_to(listing, [detail.url])
    each = records_from(listing.page, {"": links}).each if links else None
    return [new_home(plan, listing, each=each.selector)] if each else []


def _rule_for(plan: Plan, listing: Sample, urls: Sequence[str]) -> Written:
    """The rule that already follows most of these links, or else a new one."""
    reach.start_from(plan, listing, urls)
    stop_sparing(plan, listing)
    for rule in plan.follow:
        followed = set(listing.followed(rule)) if "links" in rule else set()
        if len(followed & set(urls)) * 2 > len(followed | set(urls)):
            return rule
    new: Written = {}
    plan.site["follow"] = [*plan.follow, new]
    return new


def _carrier(plan: Plan, home: Home, rule: Written, urls: list[str]) -> Home:
    if home.carries:
        return home
    others = {name: target for name, target in plan.targets.items() if target is not home.target}
    found = next(((name, target) for name, target in others.items() if _is_for(plan, target, urls)), None)
    name, target = found or (home.name, {})
    return Home(name, target, rule, home.rows)


def _is_for(plan: Plan, target: Written, urls: list[str]) -> bool:
    """Whether it reads such pages. Its `match` may have been made from one of them, which is then a seed."""
    urls = [*urls, *_seeds_like(plan, urls)]
    if "match" in target or "kind" in target:
        return any(fits(target.get("match"), url) for url in urls)
    return "each" not in target and any(seed in urls for seed in plan.seeds)


def _hand_over(plan: Plan, home: Home, carrier: Home) -> None:
    """The rows' target gives its fields to the follow rule, and its other keys to the pages' target."""
    if home.target.get("key") == ROW_ID:
        forget_key(home)  # the page's address is the same link
    for key in _OF_THE_LISTING:
        if key in home.target:
            put(carrier.rule, key, home.target[key])
    own = dict(carrier.target.get("fields", {}))
    for name, field in home.target.get("fields", {}).items():
        if name not in own:
            relay(carrier, name, field)
    for key, value in home.target.items():
        if key not in ("match", "each", "fields", *_OF_THE_LISTING):
            carrier.target.setdefault(key, value)
    if home.name in plan.targets:
        if carrier.name != home.name:
            del plan.site["targets"][home.name]
        keep(plan, carrier)
        plan.say("Each row's values go with its link, so that the row and its page make one item.")


def _note_links(plan: Plan, listing: Sample, carrier: Home, urls: list[str], known: Sequence[str]) -> None:
    plan.say(f"Detail links: {len(set(urls))} on the listing, such as {urls[0]}")
    if unlinked := len(carrier.rows) - len(urls):
        plan.say(f"Rows that have no link give no item: {unlinked} on this page.")
    paging = "".join(reach.listing_urls(plan, listing, urls))
    if passing := [name for name in passing_params(urls) if f"{name}=" not in paging]:
        plan.add("ignore_params", *passing)
    if "hosts" in plan.site:
        return
    own = {host for seed in plan.seeds for host in (host_of(seed), www_twin(host_of(seed)))}
    if further := sorted({host_of(url) for url in known} - own):
        plan.add("hosts", *dict.fromkeys(map(host_of, plan.seeds)), *further)
    if away := [url for url in urls if host_of(url) not in {*own, *further}]:
        plan.say(
            f"{len(away)} of them lead to other hosts, such as {host_of(away[0])}; add those to `hosts`."
        )


def _is_like(detail: Sample, urls: list[str], listing: Sample) -> bool:
    pattern = url_pattern(urls, [listing.url], strict=True)
    return detail.url in urls or bool(pattern and detail.kind and fits(pattern, detail.url))


def _seeds_like(plan: Plan, urls: list[str]) -> list[str]:
    pattern = url_pattern(urls, strict=True) if urls else None
    return [seed for seed in plan.seeds if pattern and fits(pattern, seed)]
