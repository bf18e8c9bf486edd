"""How a crawl gets to the pages that were shown: its seeds, the next page, and which URLs are which."""

from collections.abc import Sequence
from typing import Any

from gossamer.extract.field_spec import KINDS
from gossamer.learning.addresses import link_pattern, path_and_query, url_pattern
from gossamer.learning.writing.homes import Home, drop, new_home
from gossamer.learning.writing.links import acting_params, any_numbers
from gossamer.learning.writing.paging import Paging, found_paging
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import UNKNOWN_URL, Sample, Written, fits
from gossamer.urls import origin_of


def search_for(plan: Plan, pages: Sequence[Sample]) -> Home:
    """The home of pages that no listing leads to. The site is searched for their like from its front page."""
    plan.add("seeds", *(page.url for page in pages))
    known = [page for page in pages if page.url != UNKNOWN_URL]
    urls = [page.url for page in known]
    kind = pages[0].kind if len({page.kind for page in pages}) == 1 else None
    # Other categories have other URLs, and only pages of a known kind can be told from what else those fit.
    pattern_for = link_pattern if kind else url_pattern
    pattern = pattern_for(urls, [_front_page(urls[0])], strict=True) if urls else None
    home = new_home(plan, pages[0], pattern)
    if pattern is None:
        plan.add("follow")
        plan.say("The crawl will read only its seeds. For more, start from a listing that links to them.")
        return home
    if kind and pattern.count("[^/?]+") > 1:
        put(home.target, "before", {f"is_{kind}": {"auto": f"{kind}.{next(iter(KINDS[kind]))}"}})
        put(home.target, "when", f"is_{kind}")
    _search_from_front_page(plan, known[0])
    plan.say(f"The crawl will search the whole site for pages that match {pattern}")
    return home


def search_everywhere(plan: Plan, sample: Sample, home: Home) -> None:
    """A `kind` knows its pages, so it needs no guess at their URLs."""
    forget_guess(home.target)
    plan.site.pop("follow", None)
    _search_from_front_page(plan, sample)
    plan.notes = [f"The crawl will search the whole site for {sample.kind}s."]


def forget_guess(target: Written) -> None:
    """Takes back what `search_for` made of a page or two."""
    target.pop("match", None)
    if target.get("when") in [f"is_{kind}" for kind in KINDS]:
        drop(target, "before", target.pop("when"))


def add_seed(plan: Plan, sample: Sample) -> bool:
    """Unless the crawl gets to the page as it is. Whether it was added."""
    if _is_reached(plan, sample):
        return False
    plan.add("seeds", sample.url)
    return True


def is_bare(plan: Plan) -> bool:
    """Whether the file says no more of its pages than where to start."""
    return not plan.site.keys() & {"follow", "targets", "sitemaps"}


def is_searching(plan: Plan) -> bool:
    """Whether it is as `search_for` left it."""
    seeds = plan.seeds
    if plan.site.keys() & {"follow", "sitemaps"} or len(seeds) < 2:
        return False
    return seeds[-1] == _front_page(seeds[0])


def start_from(plan: Plan, listing: Sample, listed: Sequence[str]) -> None:
    """Sees that the crawl gets to a listing, and through all of its pages. Its rows link to `listed`."""
    if is_searching(plan):
        plan.site["seeds"] = plan.site["seeds"][:-1]
    plan.add("follow")
    add_seed(plan, listing)
    if any("next" in rule and fits(rule.get("match"), listing.url) for rule in plan.follow):
        return
    if paging := found_paging(listing, listed):
        page_by(plan, listing, paging)
    else:
        plan.unpaged = listing


def page_by(plan: Plan, listing: Sample, paging: Paging) -> None:
    """`paging` takes the place of the listing's rule for its next page."""
    rule = next((r for r in plan.follow if "next" in r and fits(r.get("match"), listing.url)), None)
    if rule is None:
        plan.add("follow", rule := {})
    rule.pop("to", None)
    for key, value in paging.rule.items():
        put(rule, key, value)
    for leader in leaders(plan, listing):  # what led to the first page holds for the later ones
        if "match" not in rule and (match := destination(leader)) and fits(match, paging.url):
            put(rule, "match", match)
        if saved := {name: {"save": name} for name in leader.get("save", ())}:
            put(rule, "save", saved | rule.get("save", {}))
    plan.unpaged = None
    plan.say(f"Next page: {paging.url}")


def listing_urls(plan: Plan, listing: Sample, links: Sequence[str]) -> list[str]:
    """The pages that `links` must be told apart from."""
    nexts = (url for rule in plan.follow if "next" in rule for url in listing.followed(rule))
    others = [listing.url, *nexts]
    like = url_pattern(links, others)
    seeds = (seed for seed in plan.seeds if seed not in links and not (like and fits(like, seed)))
    return list(dict.fromkeys([*others, *seeds]))


def match_for(links: Sequence[str], listings: Sequence[str]) -> Any:
    """A URL rule that fits all the links. With no pattern in them, it is whatever is no listing."""
    if pattern := link_pattern(links, listings):
        return pattern
    pattern = link_pattern(links, listings[:1])  # as /shop/page/2/ is like /shop/seating/oak-chair/
    alike = [url for url in listings if fits(pattern, url)]
    return ({"regex": pattern} if pattern else {}) | {"not": _shapes(alike)}


def destination(rule: Written) -> Any:
    """A rule that applies everywhere but on one kind of page was written to lead to those pages."""
    match = rule.get("match")
    return match["not"] if "links" in rule and isinstance(match, dict) and list(match) == ["not"] else None


def leaders(plan: Plan, sample: Sample) -> list[Written]:
    """The follow rules that lead to this page."""

    def leads_here(rule: Written) -> bool:
        if (match := destination(rule)) and fits(match, sample.url):
            return True
        return "links" in rule and any(sample.url in other.followed(rule) for other in plan.seen)

    return [] if sample.url in plan.seeds else list(filter(leads_here, plan.follow))


def fit_later_pages(plan: Plan, listing: Sample, home: Home) -> None:
    """A `match` that was made for one page must not shut out the rest of its listing."""
    nexts = [url for rule in plan.follow if "next" in rule for url in listing.followed(rule)]
    if missed := [url for url in nexts if not fits(home.rule.get("match"), url)]:
        home.rule["match"] = [home.rule["match"], _shapes(missed)]


def _is_reached(plan: Plan, listing: Sample) -> bool:
    rules = plan.follow
    if listing.url in plan.seeds or leaders(plan, listing) or "sitemaps" in plan.site:
        return True
    follows_every_link = "follow" not in plan.site and not is_bare(plan)
    if follows_every_link or any("next" not in rule and not destination(rule) for rule in rules):
        return True
    is_later_page = any(listing.url.startswith(seed.partition("?")[0]) for seed in plan.seeds)
    return is_later_page and any("next" in rule for rule in rules)


def _shapes(urls: Sequence[str]) -> str:
    """A pattern for these URLs, whatever their numbers."""
    shapes = dict.fromkeys(any_numbers(path_and_query(url)) for url in urls)
    return f"^https?://[^/]+({'|'.join(shapes)})$"


def _search_from_front_page(plan: Plan, sample: Sample) -> None:
    if acting := acting_params(sample):  # each would give the same item again
        plan.add("ignore_params", *acting)
    front = _front_page(sample.url)
    plan.site["seeds"] = [*(seed for seed in plan.site["seeds"] if seed != front), front]


def _front_page(url: str) -> str:
    return f"{origin_of(url)}/"
