"""What can be wrong with the shop for one run.

Each trouble touches some parts of the shop, and no part is touched twice between two healthy runs.
Twice would be evidence: an item that two complete runs miss is gone, and a page that fails again may be
believed. Troubles of different parts do follow one another, so that a bad copy gets to stand in for a page.
"""

from tests.simulation.feed.shop import FIELDS, NOT_FOUND, ORIGIN, Page, html

LISTS, PAGES, VALUES = "lists", "product pages", "values"
_EVERYTHING = frozenset({LISTS, PAGES, VALUES})
_WALL = html("Just a moment...", "<p>Verify you are human.</p>")
_MAINTENANCE = html("Back soon", "<p>We are making the shop better.</p>")
_UNAVAILABLE = html("Service unavailable", status=503)


class Trouble:
    """It begins after the true changes that precede its run."""

    touches = frozenset()
    follows_a_healthy_run = False
    allows_arrivals = True
    allows_edits = True
    may_be_retried = False

    def __init__(self, chance, shop, server, truth):
        self.chance, self.shop, self.server, self.truth = chance, shop, server, truth
        self.name = self.begin()

    @staticmethod
    def suits(shop):
        return True

    def begin(self):
        """Return its name."""
        raise NotImplementedError

    def answer(self, url, page):
        return page

    def end(self):
        pass

    def _have_fetched(self, number):
        """Move some published prices, since a fault shows only on the pages that their itags pick."""
        if self.shop.layout.picks_pages:
            steady = [each for each in self.shop.stock.priced if self.truth.has_stayed_on_sale(each.sku)]
            for product in self.chance.sample(steady, min(number, len(steady))):
                self.shop.stock.reprice(product)

    def _field_to_lose(self):
        field = self.chance.choice((*FIELDS, "price"))
        if field == "price":  # a page that was sold out and is restocked would show no loss by itself
            self._have_fetched(1)
        return field


class Redirects(Trouble):
    touches = frozenset({PAGES})
    may_be_retried = True
    _TARGETS = {
        "a maintenance page": f"{ORIGIN}/maintenance",
        "a captcha": f"{ORIGIN}/captcha",
        "another host": "http://status.test/",
        "its www host": "http://www.shop.test/maintenance",  # in scope, and a request of its own
    }

    @staticmethod
    def suits(shop):
        return shop.layout.shape != "rows"

    def begin(self):
        chance, products = self.chance, self.shop.stock.listed
        self._products = chance.sample(products, chance.randint(1, len(products)))
        target = chance.choice(list(self._TARGETS))
        self._redirect = Page(chance.choice((302, 303, 307)), location=self._TARGETS[target])
        return f"redirects to {target}"

    def answer(self, url, page):
        if url == self._redirect.location:
            return _WALL if "captcha" in url else _MAINTENANCE
        return self._redirect if self.shop.product_at(url) in self._products else page


class Stopgaps(Trouble):
    """Served as 200 in place of product pages, the newest among them, which may have no copy yet."""

    touches = frozenset({PAGES})
    may_be_retried = True
    _PAGES = {
        "with no field": _MAINTENANCE,
        "with a title": html("Back soon", '<span class="title">Back soon</span>'),
    }

    @staticmethod
    def suits(shop):
        return shop.layout.shape != "rows"

    def begin(self):
        chance, (newest, *others) = self.chance, self.shop.stock.listed
        self._products = [newest, *chance.sample(others, chance.randint(0, len(others)))]
        self._way = chance.choice(list(self._PAGES))
        return f"a stopgap {self._way}"

    def answer(self, url, page):
        return self._PAGES[self._way] if self.shop.product_at(url) in self._products else page


class BadList(Trouble):
    """One list page, sitemap or cursor."""

    touches = frozenset({LISTS})
    may_be_retried = True
    _WAYS = ("404", "empty", "of the wrong type", "503", "a wall")

    def begin(self):
        department = self.chance.randrange(self.shop.layout.departments)
        self._way = self.chance.choice(self._WAYS)
        what, number = self._choose(department)
        self._place = department, number
        return f"{what} is {self._way}"

    def _choose(self, department):
        if self.shop.layout.shape == "sitemap":
            return "a sitemap", 1
        number = self.chance.randint(1, self.shop.page_count(department))
        return (
            "a seed" if number == 1 else "a cursor" if self.shop.layout.lists == "cursor" else "a list",
            number,
        )

    def answer(self, url, page):
        if self.shop.place_of(url) != self._place:
            return page
        return {
            "404": NOT_FOUND,
            "empty": self.shop.no_results(),
            "of the wrong type": Page(200, "GIF89a", "image/gif"),
            "503": _UNAVAILABLE,
            "a wall": _WALL,
        }[self._way]


class BadNewList(BadList):
    """New products push old ones on to a page that the last run did not have."""

    @staticmethod
    def suits(shop):
        return shop.layout.shape != "sitemap"

    def _choose(self, department):
        number = self.shop.page_count(department) + 1
        while self.shop.page_count(department) < number:
            self.shop.stock.add()
        return "a new list", number


class CutSitemap(Trouble):
    touches = frozenset({LISTS})

    @staticmethod
    def suits(shop):
        return shop.layout.shape == "sitemap"

    def begin(self):
        self._department = self.chance.randrange(self.shop.layout.departments)
        self._share = self.chance.random()
        return "a sitemap is cut"

    def answer(self, url, page):
        if self.shop.place_of(url) != (self._department, 1):
            return page
        return page._replace(body=page.body[: int(self._share * len(page.body))])


class ShiftedPaging(Trouble):
    """Once the first page is served, one of its products goes or a new one comes before it."""

    touches = frozenset({LISTS})

    @staticmethod
    def suits(shop):
        return shop.layout.shape != "sitemap"

    def begin(self):
        self._pending = True
        self._removes = self.shop.stock.can_shrink and self.chance.random() < 0.8
        return f"{'a removal' if self._removes else 'an addition'} shifts the paging"

    def answer(self, url, page):
        if self._pending and self.shop.place_of(url) == (0, 1) and (first := self.shop.on_page(0, 1)):
            self._pending = False
            if self._removes:
                self.shop.stock.delete(self.chance.choice(first))
            else:
                self.shop.stock.add()
            self.truth.record()
        return page


class ServerErrors(Trouble):
    touches = frozenset({LISTS, PAGES})
    may_be_retried = True

    def begin(self):
        self._share = self.chance.choice((0.1, 0.25, 0.25, 0.6))
        self._fails = {}
        return "some pages are 500"

    def answer(self, url, page):
        if url not in self._fails:
            self._fails[url] = self.chance.random() < self._share and not url.endswith("/robots.txt")
        return html("Oops", status=500) if self._fails[url] else page


class VanishedField(Trouble):
    touches = frozenset({VALUES})
    may_be_retried = True

    def begin(self):
        field = self._field_to_lose()
        self.shop.garbled = {field: None}
        return f"the {field} vanishes"

    def end(self):
        self.shop.garbled = {}


class CollapsedField(VanishedField):
    """A new item with all its fields may be published at once, so none may be waiting to be found.

    That rules out the key too: a key that collapses makes just such an item.
    """

    follows_a_healthy_run = True
    allows_arrivals = False

    def begin(self):
        field, value = self.chance.choice((("price", 0), ("price", 0), ("title", "Your basket")))
        self.shop.garbled = {field: value}
        self._have_fetched(3)  # one or two pages with a new value show no collapse
        return f"the {field} collapses"


class RespeltKeys(VanishedField):
    """Every key is shown in another way. It takes pages that have not changed otherwise to tell."""

    touches = _EVERYTHING
    follows_a_healthy_run = True
    allows_arrivals = False
    allows_edits = False  # one may mean to change the keys

    @staticmethod
    def suits(shop):
        return shop.layout.shape != "rows" and not shop.renamed

    def begin(self):
        self.shop.key_prefix = "SKU: "
        self._have_fetched(1)
        return "the keys are respelt"

    def end(self):
        self.shop.key_prefix = ""


class StaleCache(Trouble):
    """The listing or the sitemap is ahead of the product pages, which are served as they last were."""

    touches = _EVERYTHING
    follows_a_healthy_run = True

    @staticmethod
    def suits(shop):
        return (shop.layout.shape == "itags" or shop.layout.lists == "times") and not shop.renamed

    def begin(self):
        self._cached = {url: page for url, page in self.server.served.items() if page.status == 200}
        self._have_fetched(1)
        return "the product pages are stale"

    def answer(self, url, page):
        return self._cached.get(url, page) if self.shop.product_at(url) in self.shop.stock.listed else page


class Redesign(Trouble):
    """It outlasts its run, and does harm until the site file is mended."""

    touches = frozenset({VALUES})

    @staticmethod
    def suits(shop):
        return not shop.renamed

    def begin(self):
        self.shop.renamed = self._field_to_lose()
        return f"a redesign moves the {self.shop.renamed}"


class StuckLastModified(Trouble):
    """What changed before this run never moves Last-Modified, so the next run has to ask unconditionally."""

    touches = _EVERYTHING

    @staticmethod
    def suits(shop):
        # A false 304 would vouch for a spared page's copy from before a redesign, and its loss be believed.
        has_outdated_copies = shop.renamed and shop.layout.picks_pages
        return shop.layout.validator == "Last-Modified" and not has_outdated_copies

    def begin(self):
        return "Last-Modified is stuck"

    def answer(self, url, page):
        self.server.stuck = self.shop.layout.shape == "rows" or not self.shop.place_of(url)
        return page

    def end(self):
        self.server.stuck = False


_WEIGHTS = {
    Redirects: 3,
    Stopgaps: 2,
    BadList: 5,
    BadNewList: 1,
    CutSitemap: 3,
    ShiftedPaging: 2,
    ServerErrors: 2,
    VanishedField: 3,
    CollapsedField: 3,
    RespeltKeys: 1,
    StaleCache: 2,
    Redesign: 1,
    StuckLastModified: 3,
}


def drawn(chance, shop, touched):
    """A kind of trouble that may come now, given the parts `touched` since the last healthy run; or None."""
    kinds = [
        kind
        for kind in _WEIGHTS
        if kind.suits(shop) and not kind.touches & touched and not (kind.follows_a_healthy_run and touched)
    ]
    return chance.choices(kinds, [_WEIGHTS[kind] for kind in kinds])[0] if kinds else None
