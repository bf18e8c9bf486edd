"""The server: it draws every page anew from `products`, which a test may edit as it likes."""

import base64
import math
from pathlib import Path
from urllib.parse import urlsplit

import jinja2

from tests.support.server import Reply, Server
from tests.support.shops.catalogue import Product, catalogue, money
from tests.support.shops.skins import SKINS

PER_PAGE = 12
IMAGE_WIDTHS = (300, 600, 1200)

_MARKUP = Path(__file__).with_name("markup")
_PIXEL = base64.b64decode("R0lGODlhAQABAIAAAMzMzAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_MARKUP), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters["money"] = money


class Shop(Server):
    """Styles are inline, since the workbench fetches linked ones only when asked to."""

    def __init__(self, skin, *, cookie_dialog=True, linked_styles=False):
        super().__init__()
        self.skin = SKINS[skin]
        self.products = catalogue()
        self.cookie_dialog = cookie_dialog
        self.linked_styles = linked_styles
        self.fallback = self._answer

    def __exit__(self, *exception):
        self.close()

    def product(self, slug):
        return next(product for product in self.products if product.slug == slug)

    def add(self, title, category="seating", price=50, at=0, **more):
        product = Product(max(each.id for each in self.products) + 1, title, category, price, **more)
        self.products.insert(at, product)
        return product

    def remove(self, slug):
        self.products.remove(self.product(slug))

    def on_page(self, number=1):
        return self.products[(number - 1) * PER_PAGE : number * PER_PAGE]

    @property
    def page_count(self):
        return math.ceil(len(self.products) / PER_PAGE)

    def listing_url(self, number=1):
        return self.url + self.listing_path(number)

    def product_url(self, slug):
        return self.url + self.product_path(self.product(slug))

    def image_urls(self, slug):
        """The product's picture in each size, smallest first. Any of them is a real address."""
        return [self.url + self.image_path(self.product(slug), width) for width in IMAGE_WIDTHS]

    def truth(self, *names, page=None):
        """The named facts, or all, of each product in the listing's order."""
        every = map(self._facts, self.on_page(page) if page else self.products)
        return [{name: facts[name] for name in names or facts} for facts in every]

    def html(self, url):
        """A page's text, with no request."""
        return self._page(url.removeprefix(self.url))

    def listing_path(self, number=1):
        return self.skin.listing_path if number == 1 else self.skin.later_page_path.format(number=number)

    def product_path(self, product):
        return self.skin.product_path.format(product=product)

    def image_path(self, product, width=600):
        return self.skin.image_path.format(product=product, width=width)

    def srcset(self, product):
        return ", ".join(f"{self.image_path(product, width)} {width}w" for width in IMAGE_WIDTHS)

    def _facts(self, product):
        return {
            "title": product.title,
            "url": self.product_url(product.slug),
            "price": product.price,
            "price_text": money(product.price),
            "was": product.was,
            "images": self.image_urls(product.slug),
            "badge": product.badge,
            "in_stock": product.in_stock,
            "category": product.category,
            "sku": product.sku,
            "description": " ".join(product.paragraphs),
            "weight": product.weight,
        }

    def _answer(self, hit):
        path = urlsplit(hit.path).path
        if path.endswith((".jpg", ".gif")):
            return Reply(_PIXEL, type="image/gif")
        if path == "/assets/theme.css":
            return Reply(self._styles(), type="text/css")
        return self._page(hit.path) or self._page(path) or Reply("not found", 404)

    def _page(self, path):
        if path == "/":
            return self._draw("listing", rows=self.on_page(1), number=1)
        for number in range(1, self.page_count + 1):
            if path in (self.listing_path(number), self.skin.later_page_path.format(number=number)):
                return self._draw("listing", rows=self.on_page(number), number=number)
        for product in self.products:
            if path == self.product_path(product):
                alike = [each for each in self.products if each.category == product.category]
                related = [each for each in alike if each is not product][:3]
                return self._draw("detail", product=product, related=related)
        if path in ("/about", "/cart", "/help/delivery"):
            return self._draw("plain", title=path.rpartition("/")[2].title())
        return None

    def _draw(self, view, **values):
        template = _TEMPLATES.get_template(f"{self.skin.name}.html")
        return template.render(view=view, shop=self, styles=self._styles(), **values)

    def _styles(self):
        return "".join((_MARKUP / f"{name}.css").read_text() for name in ("common", self.skin.name))
