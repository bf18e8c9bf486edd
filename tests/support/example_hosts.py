"""The pages of the hosts that the docs' examples name, for loopback servers to stand for them."""

import json
from urllib.parse import parse_qs

from tests.support.pdfs import line, pdf
from tests.support.server import Reply, page, redirect

SECRET = "open-sesame-42"
PROSE = "Install the package, and then run it from a terminal as shown here."


def _json(value):
    return Reply(json.dumps(value), type="application/json")


NEWS = {
    "/": "<div class=headlines><a href=/story/1>one</a></div>",
    "/story/1": """<h1>Rain</h1><time datetime=2024-03-05>today</time>
        <a class=author href=/ada>Ada</a>
        <div class=story><p>It <b>rained</b>.<p class=ad>Buy</div>
        <a rel=next href=/story/1/2>2</a>""",
    "/story/1/2": "<div class=story><p>Then hail.</div><a rel=next href=/story/1/3>3</a>",
    "/story/1/3": "<div class=story><p>Then sun.</div><a rel=next href=/story/1/3>3</a>",
    "/ada": "<p class=bio>Ada writes.",
}

_FEED = """<?xml version="1.0"?><rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Blog</title>
    <item><title>A & B</title><link>https://blog.example/1</link><dc:creator>Ada</dc:creator>
    <pubDate>Tue, 05 Mar 2024 10:00:00 +0100</pubDate><description>&lt;p>Hi &lt;i>all&lt;/i></description>
    </item></channel></rss>"""
BLOG = {"/feed.xml": Reply(_FEED, type="application/rss+xml")}


def _search(hit):
    if (
        hit.headers["Authorization"] != f"Bearer {SECRET}"
        or hit.headers["Content-Type"] != "application/json"
    ):
        return Reply(status=401)
    n = json.loads(hit.body).get("after", 0) + 1
    row = {"id": n, "name": f"N{n}", "address": {"city": "Oslo"}, "tags": ["a"] * (n - 1)}
    return _json({"results": [row], "paging": {"next": n if n < 3 else None}})


API = {"/v1/search": _search}

RATES = {
    "/today": """<table id=rates><caption>Rates on 5 March 2024</caption><tr><th>Currency<th>Buy<th>Sell
        <tr><td>EUR<td>1.08<td>1.09<tr><td>JPY<td><td>150.25</table>"""
}

_FORM = """<form method=post action=/session><input type=hidden name=csrf value=t0>
    <input type=password name=password>"""


def _session(hit):
    if parse_qs(hit.body.decode()) != {"csrf": ["t0"], "user": ["ada"], "password": [SECRET]}:
        return _FORM
    return redirect("/orders", **{"Set-Cookie": "id=ada"})


def _orders(hit):
    if hit.headers["Cookie"] != "id=ada":
        return redirect("/login")
    return (
        "<a class=logout href=/logout>out</a><p class=order><b class=number>A1</b><i class=total>12,50 €</i>"
    )


PORTAL = {"/login": _FORM, "/session": _session, "/orders": _orders}

MANUAL = {
    "/": page("Manuals", "/manual/", "/sheet.pdf"),
    "/manual/": f"""<title>Start</title><nav><a href=/blog/>Blog</a></nav><div class=body>
        <h1 id=s>Start<a class=headerlink href=#s>¶</a></h1>
        <p>{PROSE}<pre class=language-sh>run --now</pre></div>""",
    "/sheet.pdf": Reply(pdf([line(PROSE, 700)], title="Sheet"), type="application/pdf"),
}

_PRODUCTS = {
    1: ("Brass desk lamp", "LIG-1037", 89),
    2: ("Oak dining chair", "SEA-1074", 185),
    3: ("Stoneware mug", "KIT-1111", 14),
    6: ("Walnut armchair", "SEA-1222", 640),
    7: ("Oak reading lamp", "LMP-7", 74),
}
_CONTROLS = """<button class=accept-cookies>Accept</button><input name=q>
    <select name=sort><option>Name<option>Newest</select>
    <button class=more onclick="this.parentNode.className = 'page-2'; this.remove()">More</button>
    <script>fetch("/api/products")</script>"""


class Shop:
    """shop.example: five products, whose pages have something for every selector in the docs."""

    def __init__(self):
        self.restock()
        self.pages = PORTAL | {
            "/": lambda hit: self._listing([1, 2, 3], more="/catalog?page=2"),
            "/catalog": lambda hit: self._listing([1, 2, 3], more="/catalog?page=2"),
            "/catalog?page=2": lambda hit: self._listing([6, 7]),
            "/api/products": _json({"products": [{"name": name} for name, _, _ in _PRODUCTS.values()]}),
            "/lamp.png": Reply(b"\x89PNG\0", type="image/png"),
            "/story/1": f"<h1>Our story</h1><p class=body>{PROSE}</p><a class=author href=/ada>Ada</a>",
            "/ada": NEWS["/ada"],
        }
        self.pages |= {f"/item/{n}": lambda hit, n=n: self._product(n) for n in _PRODUCTS}

    def restock(self):
        self.prices = {n: price for n, (_, _, price) in _PRODUCTS.items()}
        self.price_class = "price"
        self.broken = set()

    def _price(self, n):
        return f"<p class={self.price_class}>${self.prices[n]:.2f}</p>"

    def _listing(self, numbers, more=None):
        cards = "".join(
            f"""<li class=card><a class=title href=/item/{n}>{_PRODUCTS[n][0]}</a>{self._price(n)}
            <span class=sku>{_PRODUCTS[n][1]}</span> <i class=badge>Home</i> <i class=tag>new</i>
            <time class="updated released">2026-03-0{n}</time></li>"""
            for n in numbers
        )
        pager = f"<a class=next rel=next href={more}>Next</a>" if more else "<a href=/story/1>Our story</a>"
        return f"<title>Catalogue</title><main>{_CONTROLS if more else ''}<ul>{cards}</ul>{pager}</main>"

    def _product(self, n):
        if n in self.broken:
            return Reply("Internal error", 500)
        name, sku, _ = _PRODUCTS[n]
        offer = {"price": self.prices[n], "priceCurrency": "USD", "availability": "InStock"}
        data = {"@type": "Product", "name": name, "sku": sku, "brand": "Loom", "offers": offer}
        data["gtin13"] = "4006381333931"
        offer["priceSpecification"] = {"priceType": "https://schema.org/StrikethroughPrice", "price": 999}
        state = {"product": {"price": self.prices[n], "stock": n}}
        return f"""<title>{name}</title><script type=application/ld+json>{json.dumps(data)}</script>
            <script id=state type=application/json>{json.dumps(state)}</script>
            <main><article><h1>{name}</h1><img class=main src=/lamp.png>{self._price(n)}
            <p class=byline>By <a>Ada</a>, 2026</p><p>{name} is made by hand. {PROSE}</p>
            <p class="swatch selected">Red</p><p class=tags><a>home</a></p><button class=buy>Buy</button>
            <p class=seller><b>Loom</b> <i class=stars>4.5</i></p><p class=contact>Tel: 555 0100</p>
            <table class=specs><tr><th>SKU<td class=sku>{sku}<tr><th>Weight<td>2 kg</table>
            <table class=sizes><tr><th>Size<th>Width<tr><td>S<td>20</table>
            <table id=prices><tr><th rowspan=2>Product<th colspan=2>Price<tr><th>Net<th>Gross
            <tr><td><a href=/item/1>Shade</a><img src=/lamp.png><td>10<td>12</table></article></main>"""
