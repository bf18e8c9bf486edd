"""What a run should do, by a plain sequential crawl. It shares no code with the product."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.simulation.pages import HOME, LAST_PAGE, REFUSED, ROBOTS, SITEMAP, Content, kind_of

_LOGIN_PAGES = {None: 0, "url": 1, "page": 2}
_SITEMAP_PAGES = {None: 0, SITEMAP: 1, ROBOTS: 2}
_FAILURES = {404: "not_found", 500: "server_error"}


class Link(NamedTuple):
    url: str
    depth: int
    itag: str | None = None
    insists: bool = False  # whatever the page's age


class Copy(NamedTuple):
    url: str  # after redirects
    content: Content
    fetched: float


@dataclass
class Crawl:
    outcomes: dict = field(default_factory=dict)  # by URL
    copies: dict = field(default_factory=dict)  # what each page's items come from
    extras: int = 0  # pages read that a URL alone does not name: logins, sitemaps and the parts of stories
    items: dict = field(default_factory=dict)  # (URL, fields) by identity
    sightings: Counter = field(default_factory=Counter)  # by target
    shown: set = field(default_factory=set)  # each item's identity, with each URL that shows it


def identity(target, url, fields):
    own = {"product": fields.get("sku"), "offer": fields.get("code"), "review": (url, fields.get("text"))}
    return target, own.get(target, url)


class Oracle:
    """One site's memory from run to run."""

    def __init__(self, pages):
        self.pages = pages
        self.copies = {}
        self.succeeded = {}  # the start of the run that last fetched each URL
        self.itags = defaultdict(set)
        self.deferred = set()
        self.failed = set()  # in the last run; a plan asks those again whatever their links say
        self.lagging = set()  # the same under a new itag; which link came first has a say in that
        self.missed = (
            set()
        )  # by a complete run, since they were last read, so their copies stand in for nothing
        self.left_over = []  # links that a spider's last run did not get to
        self.last_links = defaultdict(list)  # by the URL that they lead to

    def full_run(self, plan, start, handed_on, planned=()):
        """`handed_on` are redirects within a host that came too late for their batch, which is no fault.

        A plan may fetch a page for a link of the last run, before it finds that link gone: see `planned`.
        """
        crawl, offered = Crawl(), defaultdict(set)
        early = {
            url for url in planned if any(self._is_due(plan, old, start) for old in self.last_links[url])
        }
        early |= self.failed.intersection(planned)
        self.last_links.clear()
        seeds = [Link(HOME, 0), *self.left_over]
        seeds += [Link(url, 0, day) for url, day in self.pages.sitemap] if plan.sitemap else []
        crawl.extras = _LOGIN_PAGES[plan.login] + _SITEMAP_PAGES[plan.sitemap]
        self.left_over = []
        for links in (seeds, [Link(LAST_PAGE, 0)] * plan.spider):
            levels = defaultdict(deque)
            for link in links:
                levels[link.depth].append(link)
            while levels:
                level = levels[depth := min(levels)]
                while level:
                    link = level.popleft()
                    self.last_links[link.url].append(link)
                    link = link._replace(insists=True) if link.url in early else link
                    offered[link.url] |= {link.itag} - {None}
                    for found in self._visit(plan, link, start, handed_on, crawl):
                        if found.url not in REFUSED and found.depth <= (plan.max_depth or found.depth):
                            levels[found.depth].append(found)
                del levels[depth]
        for url in crawl.outcomes:
            if self.succeeded.get(url) == start:
                self.itags[url] = offered[url]
        return self._with_items(plan, crawl)

    def later_run(self, plan, start):
        crawl = Crawl(extras=_LOGIN_PAGES[plan.login])
        while self.deferred:
            self._fetch(plan, self.deferred.pop(), start, (), crawl)
        return self._with_items(plan, crawl)

    def remember(self, plan, url, outcome, start, handed_on):
        """Take in that a run fetched a URL, in a run whose course could not be foretold."""
        if outcome in ("ok", "unchanged", "redirected", "not_found"):
            self._fetch(plan, url, start, handed_on, Crawl())
        if outcome == "redirected" and (target := self.pages.by_url[url].content.location):
            self.last_links[target].append(Link(target, 0, insists=True))

    def _visit(self, plan, link, start, handed_on, crawl):
        url, before = link.url, crawl.outcomes.get(link.url)
        if before not in (None, "fresh"):
            return []
        if kind_of(url) == "later":
            crawl.outcomes[url] = "deferred"
            self.deferred.add(url)
        elif self._is_due(plan, link, start):
            self._fetch(plan, url, start, handed_on, crawl)
        elif not plan.spider:
            crawl.outcomes[url], crawl.copies[url] = "fresh", self.copies[url]
        return (
            self._links(plan, crawl.copies[url].content, link) if url in crawl.copies and not before else []
        )

    def _is_due(self, plan, link, start):
        url = link.url
        if url not in self.succeeded or link.insists or url in self.lagging or kind_of(url) != "item":
            return True
        if link.itag and link.itag not in self.itags[url]:
            return True
        if plan.age:
            return start - self.succeeded[url] >= plan.age
        return not link.itag and not plan.spider

    def _fetch(self, plan, url, start, handed_on, crawl):
        final, page = url, self.pages.by_url[url]
        target = page.content.location
        if target and target.split("/")[2] == url.split("/")[2] and url not in handed_on:
            final, page = target, self.pages.by_url[target]
        outcome = {"private": "robots_denied", "kills": "crashed"}.get(
            kind_of(url), _FAILURES.get(page.status)
        )
        old = self.copies.get(url)
        if not outcome:
            same = old and (old.url, old.content) == (final, page.content)
            outcome = "redirected" if page.status == 301 else "unchanged" if same else "ok"
            self.copies[url], self.succeeded[url] = Copy(final, page.content, start), start
        elif outcome == "not_found":
            self.copies.pop(url, None)
            self.succeeded.pop(url, None)
        crawl.outcomes[url] = outcome
        crawl.copies.pop(url, None)
        if plan.spider and outcome in _FAILURES.values():
            self.succeeded[url] = start  # a spider counts a failure as a crawl, and reads no copy
            crawl.sightings.update(["result"] * (url in self.copies and kind_of(url) == "item"))  # it stands
        elif url in self.copies:
            crawl.copies[url] = self.copies[url]

    def _links(self, plan, content, source):
        if content.location:
            return [Link(content.location, source.depth, insists=True)]
        links = [Link(url, source.depth + 1) for url in content.links]
        links += [Link(url, source.depth + 1, tag[:-2] if plan.spider else tag) for url, tag in content.cards]
        return [link for link in links if not plan.spider or kind_of(link.url) in ("list", "item", "private")]

    def _with_items(self, plan, crawl):
        # Of several pages that show an item, the first by URL gives its values; of two copies, the newer.
        for url, content, _ in sorted(crawl.copies.values(), key=lambda copy: (copy.url, -copy.fetched)):
            for target, fields in self._items(plan, url, content, crawl):
                crawl.sightings[target] += 1
                crawl.shown.add((identity(target, url, fields), url))
                crawl.items.setdefault(identity(target, url, fields), (url, fields))
        return crawl

    def _items(self, plan, url, content, crawl):
        kind = kind_of(url)
        if plan.spider:
            return [("result", {"price": content.text})] * (kind == "item")
        items = [("review", {"text": review}) for review in content.reviews]
        items += [("offer", {"code": code, "price": price}) for code, price in content.offers]
        if kind == "item":
            colour = {"colour": f"{content.text} in red"} if plan.colour else {}
            items.append(("product", {"sku": content.sku, "price": content.text} | colour))
        elif kind in ("soon", "later"):
            items.append(("note", {"text": content.text}))
        elif kind == "story":
            texts = [content.text]
            while content.next:
                content = self.pages.by_url[content.next].content
                texts.append(content.text)
                crawl.extras += 1
            items.append(("story", {"text": "+".join(texts)}))
        return items
