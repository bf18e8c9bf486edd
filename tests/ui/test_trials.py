"""Which pages a draft is tried on, what counts as falling short, and which pages need a browser."""

import pytest

from gossamer.extract.document import Document
from gossamer.model import Response
from gossamer.ui.workbench import drafts
from gossamer.ui.workbench.drafts import Draft
from gossamer.ui.workbench.open_pages import OpenPage
from gossamer.ui.workbench.scripted import is_drawn_by_script
from gossamer.ui.workbench.trials import try_elsewhere
from tests.support.server import Reply

DETAILS = "follow: []\ntargets: {lamp: {fields: {title: h1, price: b}}}\n"
LAMPS = {"/1": "<h1>Arc</h1><b>9</b>", "/2": "<h1>Opal</h1>"}


@pytest.fixture
def trial(tmp_path):
    def problems_by_path(site, text, *opened):
        draft = Draft(f"delay: 0\n{text}".replace("SITE", site.url), tmp_path / "site.yaml")
        pages = [OpenPage(drafts.fetch(draft, url), False) for url in opened]
        return {
            tried.page.response.url.removeprefix(site.url): [
                " ".join(filter(None, shortfall)) for shortfall in tried.shortfalls
            ]
            for tried in try_elsewhere(draft, pages, [], None)
        }

    return problems_by_path


def test_the_next_page_is_tried_and_a_field_that_few_rows_have_is_no_fault(serve, trial):
    first = (
        "<li><i>Arc</i><b>9</b><s>12</s><li><i>Opal</i><b>8</b><li><i>Clay</i><b>7</b></li><a href=2>on</a>"
    )
    site = serve({"/": first, "/2": "<li><i>Elm</i><b>6</b><li><i>Elm</i><li><i>Ash</i><b>5</b>"})
    text = (
        "seeds: [SITE/]\nfollow: [next: a]\ntargets: {lamp: {each: li, fields: {title: i, price: b, was: s}}}"
    )
    assert trial(site, text) == {"/": [], "/2": ["price is empty in 1 of 3 rows"]}


def test_where_every_link_is_followed_only_some_pages_need_give_items(serve, trial):
    site = serve({"/": "<a href=1>Arc</a><a href=about>Us</a>", "/about": "<p>Since 1990"} | LAMPS)
    text = "seeds: [SITE/]\ntargets: {lamp: {match: '/1$', fields: {title: h1}}}"
    assert trial(site, text) == {"/": [], "/1": [], "/about": []}
    assert trial(site, text.replace("/1$", "/lamps/"))["/1"] == ["gives no items"]


def test_other_seeds_are_tried_and_a_page_of_another_site_is_not(serve, trial):
    site, other = serve(LAMPS), serve({"/": "<p>News"}, address="127.0.0.2")
    found = trial(site, f"seeds: ['SITE/{{1..3}}']\n{DETAILS}", other.url)
    assert found.keys() == {"/1", "/2", "/3"}
    assert (found["/1"], found["/2"]) == ([], ["price is empty"])
    assert "404" in found["/3"][0]


def test_a_sitemap_s_pages_are_tried_within_robots_txt(serve, trial):
    site = serve(LAMPS | {"/robots.txt": Reply("User-agent: *\nDisallow: /1", type="text/plain")})
    urls = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in LAMPS)
    site.pages["/map.xml"] = Reply(f"<urlset>{urls}</urlset>", type="application/xml")
    found = trial(site, f"sitemaps: [SITE/map.xml]\n{DETAILS}")
    assert found["/2"] == ["price is empty"]
    assert "robots.txt" in found["/1"][0] and "/1" not in site.paths()


FRAME = f"<script src=a.js></script><h1>Lamps</h1>{{}}<footer>{'Terms and conditions. ' * 80}</footer>"


@pytest.mark.parametrize(
    ("middle", "is_scripted"),
    [
        ("<div id=root></div>", True),
        ("<ul class='row product-grid'></ul>", True),
        ("<div id=results><div class=skeleton></div></div>", True),
        ("<table><thead><th>Name</thead><tbody></tbody></table>", True),
        ("<section>Loading products…</section>", True),
        ("<ul class=products><li>Arc lamp</ul><div class=clearfix></div>", False),
        ("<p>Arc lamp</p><form><div id=search-results></div></form>", False),
        (f"<p>{'A long story. ' * 100}</p><div class=related-posts></div>", False),
    ],
)
def test_a_page_with_an_unfilled_middle_seems_drawn_by_a_script(middle, is_scripted):
    response = Response("http://shop.example/", 200, [], FRAME.format(middle).encode())
    assert is_drawn_by_script(Document(response)) is is_scripted


def test_a_rare_field_may_be_in_half_of_a_short_last_page(serve, trial):
    first = "<li><i>Arc</i><s>12</s><li><i>Opal</i><li><i>Clay</i><li><i>Ash</i></li><a href=2>on</a>"
    site = serve({"/": first, "/2": "<li><i>Elm</i><s>6</s><li><i>Fir</i>"})
    text = "seeds: [SITE/]\nfollow: [next: a]\ntargets: {lamp: {each: li, fields: {title: i, was: s}}}"
    assert trial(site, text) == {"/": [], "/2": []}
