"""Whether a page is an article, and not a front page, a list, a product, a form or a thread."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from gossamer.extract.auto.article_claims import Claims
from gossamer.extract.document import Document
from gossamer.extract.html.hrefs import absolute
from gossamer.extract.html.main_content import MUCH_PROSE, Content
from gossamer.extract.html.nodes import ElementNode

_ENOUGH = 2.5  # of the signs' weights
_FRONT = re.compile(r"/?(?:[a-z]{2}(?:[-_][a-zA-Z]{2})?/?)?(?:(?:index|home|default)(?:\.\w+)?)?")
_ONE_POST = re.compile(r"(?:^|&)(?:p|\w*id|article|story|post|itemid)=", re.IGNORECASE)
_SEARCH = re.compile(r"(?:^|&)(?:s|q|query|search|keywords?|cat|tag|paged)=")
_LIST = re.compile(
    r"/(?:tags?|category|categories|topics?|authors?|archives?|collections?|search)(?:/[^/]+)?/?$|/page/\d+/?$"
    r"|/(?:blog|news|articles|posts|log-?in|sign-?in|register|cart|checkout|(?:19|20)\d\d(?:/\d\d?){0,2})/?$",
    re.IGNORECASE,
)
_LIST_CLASSES = frozenset(
    {"archive", "search-results", "search-no-results", "error404", "single-product", "login"}
)
_GOODS = frozenset({"Product", "ProductGroup", "Offer", "AggregateOffer"})
_LISTS = frozenset({"CollectionPage", "SearchResultsPage", "ProfilePage", "OfferCatalog"})
_BUY = (
    "form[action*=cart i], [name=add-to-cart], button:is([class*=add-to-cart i], [class*=addtocart i]),"
    ":is(img, input):is([alt='add to cart' i], [alt='add to basket' i])"
)


def is_ruled_out(page: Document) -> bool:
    """By what is quick to see."""
    body = page.html.node.select_one("body")
    classes = set((body.attr("class") or "").split()) if body else set()
    if page.response.status >= 400:
        return True
    if "single-post" in classes:
        return False
    address = urlsplit(page.url)
    is_front = bool(_FRONT.fullmatch(address.path)) and not _ONE_POST.search(address.query)
    return bool(classes & _LIST_CLASSES) or bool("home" in classes and classes & {"blog", "page"}) or is_front


def is_article(
    page: Document,
    claims: Claims,
    content: Content,
    heading: ElementNode | None,
    is_dated: bool,
    is_signed: bool,
) -> bool:
    """No one sign settles it: plugins call every page an article, and many articles have no markup at all."""
    address = urlsplit(page.url)
    node, body = page.html.node, content.body.node
    kind = claims.meta.get("og:type", "").lower()
    size = _size(body.text)
    linked = sum(_size(link.text) for link in body.iter_elements("a"))
    is_stated = bool(claims.articles)
    is_claimed = is_stated or (kind == "article" and is_dated)
    sells = "product" in kind or (claims.types & _GOODS and kind != "article")
    signs: list[tuple[float, object]] = [
        (4, node.select_one("body.single-post")),
        (3, is_stated),
        (1, kind == "article"),
        (1.5, is_dated),
        (1, is_signed),
        (1, content.is_declared),
        (1, heading and heading.closest("article")),
        (1, content.paragraphs > MUCH_PROSE / 3),
        (1.5, content.paragraphs > MUCH_PROSE),
        (1, content.paragraphs > size * 0.4),
        (-0.5, content.paragraphs < size * 0.2),
        (-1, heading is None),
        (-2, size < 100),
        (-2, linked > size * 0.4),
        (-2 if is_claimed else -4, content.is_list or _is_several_posts(body, size)),
        (-5, heading and _leads_to_its_post(heading, page)),
        (-3, _LIST.search(address.path) or _SEARCH.search(address.query)),
        (-3, claims.types & _LISTS and not is_stated),
        (-5, sells and not is_stated),
        (-2.5, not is_claimed and node.select_one(_BUY)),
        (-2, size < 1000 and node.select_one("input[type=password]")),
    ]
    return sum(weight for weight, holds in signs if holds) >= _ENOUGH


def _is_several_posts(body: ElementNode, size: int) -> bool:
    """A blog's index may show its posts whole, each under a link to its own page."""
    posts = [
        _size(post.text)
        for post in body.select("article:not(article *)")
        if post.select_one(":is(h1, h2, h3) a[href]:not([href*='#'])")
    ]
    return len(posts) > 1 and sum(posts) > 0.8 * size > max(posts)


def _leads_to_its_post(heading: ElementNode, page: Document) -> bool:
    """A list may show one post whole, but its heading then links to the post's own page."""
    link = heading.select_one("a[href]")
    if not link or _size(link.text) < _size(heading.text):
        return False
    here, there = urlsplit(page.url), urlsplit(absolute(link.attr("href") or "", page) or "")
    if there.netloc != here.netloc or _FRONT.fullmatch(there.path) or _LIST.search(there.path):
        return False
    canonical = page.html.node.select_one("link[rel=canonical]")
    addresses = f"{here.path} {canonical.attr('href') if canonical else ''}"
    name = PurePosixPath(there.path.removesuffix("index.html")).stem
    return unquote(name).lower() not in unquote(addresses).lower()


def _size(text: str) -> int:
    return len("".join(text.split()).encode())
