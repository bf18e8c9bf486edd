import re

import pytest

from gossamer.learning.addresses import link_pattern, url_pattern
from gossamer.learning.indexed_page import IndexedPage
from gossamer.learning.next_page import find_paging

SITE = "https://shop.example"


def paging(html, path="/list"):
    return find_paging(IndexedPage(html, SITE + path), SITE + path)


@pytest.mark.parametrize(
    ("html", "selector"),
    [
        ("<a rel=next href=?p=2>2</a>", "a[rel=next]"),
        ("<link rel=next href=?p=2>", "link[rel=next]"),
        ("<li class=pager-next><a href=?p=2>→</a>", "li.pager-next > a"),
        ("<a aria-label='Next page' href=?p=2><svg></svg></a>", "//a[@aria-label='Next page']"),
        ("<a href=?p=2>下一页</a>", "//a[normalize-space()='下一页']"),
        ("<a href=?p=9>»</a><a href=?p=2>›</a>", "//a[normalize-space()='›']"),
        (
            "<a class=next href=/june>June</a><a href=?p=2>2</a><a href=?p=2>Weiter</a>",
            "//a[normalize-space()='Weiter']",
        ),
    ],
)
def test_the_next_link(html, selector):
    assert paging(html) == (f"{SITE}/list?p=2", selector, None)


def test_numbered_pages_without_the_first_again():
    found = paging(
        "<a href=/t/7?p=2>2</a><a href=/t/7?p=3>3</a><a href=/list?at=20>2</a><a href=/list?at=40>3</a>"
    )
    paths = ["/list?at=0", "/list?at=20", "/list?at=400", "/t/7?p=2"]
    assert [path for path in paths if re.search(found.pattern, SITE + path)] == paths[1:3]


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/a>More</a><a href=/b>More</a>",
        "<a class=next href=#>Next</a><a href='javascript:go()'>Next</a>",
        "<a href=https://other.example/>Next</a>",
        "<a href=/a>Next year's plans</a>",
    ],
)
def test_what_is_no_next_page(html):
    assert paging(html) is None


@pytest.mark.parametrize(
    ("details", "listing", "pattern"),
    [
        (["/item/1", "/item/22"], "/catalog", r"/item/\d+"),
        (["/p/brass-lamp", "/p/jug"], "/", r"/p/[^/?]+"),
        (["/news/2024/05/a.html", "/news/2024/05/b.html"], "/news/", r"/news/\d+"),
        (["/view.php?id=1&ref=x", "/view.php?id=2&ref=x"], "/view.php", r"/view\.php\?(.*[&;])?id="),
        (["/books/a_1/index.html", "/books/b-c_2/index.html"], "/books/page-2.html", r"/books/[^/?]+_\d+"),
        (["/shop/lamps/1", "/shop/lamps/2"], "/all", r"/shop/[^/?]+"),
        (["/en/item/1", "/en/item/2"], "/en/all", "/en/item"),
        (["/lamp", "/jug"], "/catalog", None),
    ],
)
def test_the_pattern_of_detail_pages(details, listing, pattern):
    assert url_pattern([SITE + path for path in details], [SITE + listing]) == pattern


@pytest.mark.parametrize(
    ("here", "links", "followed"),
    [
        ("/list", ["/list?page=2"], ["/list?page=2", "/list?page=31"]),
        ("/list?sort=new", ["/list?sort=old", "/list?page=2&sort=new"], ["/list?page=3&sort=new"]),
        ("/shop/", ["/blog/page/2/", "/shop/page/2/"], ["/shop/page/3/"]),
        ("/books/index.html", ["/books/page-2.html"], ["/books/page-9.html"]),
        ("/list", ["/list?offset=24"], ["/list?offset=48"]),
        ("/list?p=4", ["/list?p=3", "/list?p=5"], ["/list?p=6", "/list?p=1"]),
    ],
)
def test_a_next_link_that_is_only_an_icon_is_known_by_its_address(here, links, followed):
    found = paging("".join(f"<a href='{link}'><svg></svg></a>" for link in links), here)
    assert found.url == SITE + links[-1]
    others = ["/list?page=1", "/list?offset=0", "/shop/page/1/", "/blog/page/2/"]
    assert [path for path in followed + others if re.search(found.pattern, SITE + path)] == followed


@pytest.mark.parametrize("link", ["/item/2", "/other?page=2", "/list?page=9", "/list?from=2024-01-01"])
def test_other_numbers_in_an_address_are_no_next_page(link):
    assert paging(f"<a href='{link}'><svg></svg></a>") is None


@pytest.mark.parametrize(
    ("links", "listing", "later", "is_pattern"),
    [
        (["/seating/oak-chair", "/seating/stool"], "/catalog", "/lighting/desk-lamp", True),
        (["/shop/seating/oak/", "/shop/seating/elm/"], "/shop/", "/shop/tables/ash/", True),
        (["/seating/12", "/seating/13"], "/all", "/tables/99", True),
        (["/products/oak", "/products/elm"], "/collections/all", "/products/ash", True),
        (["/seating/oak", "/seating/elm"], "/collections/all", "/tables/ash", False),
    ],
)
def test_the_pattern_of_links_fits_the_categories_of_later_pages(links, listing, later, is_pattern):
    pattern = link_pattern([SITE + link for link in links], [SITE + listing])
    assert bool(pattern) == is_pattern
    if pattern:
        assert re.search(pattern, SITE + later)
        assert not re.search(pattern, SITE + listing)


def test_a_row_s_own_page_is_no_next_page():
    def next_of(html):
        found = find_paging(IndexedPage(html, SITE), f"{SITE}/", [f"{SITE}/abort", f"{SITE}/?p=2"])
        return found and found.url.removeprefix(SITE)

    contents = "<link rel=next href=/abort><a href=/abort>Next</a><li><a href=/abort>ABORT</a></li>"
    assert next_of(contents) is None
    assert next_of(f"{contents}<li><a href=/?p=2>2</a> <a href=/?p=2>Older</a>") == "/?p=2"
