"""Picked rows on awkward listings: which they are, what they are known by, and which stay out."""

import json

import pytest

from tests.support.picking import Picker
from tests.support.server import Reply

NAMES = ["Lamp", "Stool", "Jug", "Rug", "Mug", "Vase"]
PROSE = f"<p>{'Our workshop has made things of oak and brass for years, and this is how. ' * 8}</p>" * 4


@pytest.fixture
def picker(tmp_path):
    return Picker(tmp_path)


def listing(row, names=NAMES):
    rows = (row.format(name=name, slug=name.lower(), n=n) for n, name in enumerate(names, 1))
    return f"<div id=list>{''.join(rows)}</div>"


def as_kind(kind, body):
    offer = {"@type": "Offer", "price": "5", "priceCurrency": "USD"}
    said = (
        {"name": "Oak", "offers": offer}
        if kind == "product"
        else {"headline": "Oak", "datePublished": "2020-01-02"}
    )
    data = json.dumps({"@context": "https://schema.org", "@type": kind.title()} | said)
    return f"<script type=application/ld+json>{data}</script><h1>Oak</h1><article>{PROSE}</article>{body}"


CARD = "<div class=card><h2><a href=/p/{slug}>{name}</a></h2><p class=price>Only ${n}.50</p></div>"


@pytest.mark.parametrize("kind", ["article", "product"])
@pytest.mark.parametrize("first", [None, "h1"])
def test_picks_in_rows_outweigh_the_page_s_kind(serve, picker, kind, first):
    site = serve({"/all": as_kind(kind, listing(CARD))})
    assert picker.open(f"{site.url}/all").tried().kind == kind
    if first:
        picker.add("heading", first)
    picker.add("name", "h2 a", 0, 1)
    assert picker.column("name") == NAMES
    assert picker.text.startswith(f"seeds:\n  - {site.url}/all\n\nfollow: []") and "match" not in picker.text


def test_a_product_s_tags_and_related_products_are_still_its_fields(serve, picker):
    tags = "".join(f"<li><a href=/tag/{name}>{name}</a>" for name in NAMES)
    picker.open(serve({"/p/oak": as_kind("product", f"<ul>{tags}</ul>{listing(CARD)}")}).url + "/p/oak")
    picker.add("tags", "li a", 0, 1)
    picker.add("name", "h1")
    picker.add("related", "h2 a", 0, 1)
    assert picker.tried().items[0].items() >= {"name": "Oak", "tags": NAMES, "related": NAMES}.items()


@pytest.mark.parametrize("order", [("title", "summary"), ("summary", "title")])
def test_a_summary_belongs_to_the_title_before_it(serve, picker, order):
    summary = "<p class=summary>How we came to make the {name}, and why.</p>"
    posts = listing("<p class=title><a href=/blog/{slug}>{name}</a>, {n} May 2020</p>" + summary)
    picker.open(serve({"/": as_kind("article", posts.replace(summary.format(name="Rug"), ""))}).url)
    for name in order:
        picker.add(name, {"title": ".title a", "summary": ".summary"}[name], 0, 1)
    assert picker.column("title") == NAMES
    assert picker.column("summary") == [
        None if name == "Rug" else f"How we came to make the {name}, and why." for name in NAMES
    ]


def test_rows_may_be_said_before_any_field(serve, picker):
    picker.open(serve({"/": listing(CARD)}).url).do("rows", "h2 a", 0, 1)
    assert picker.column("title") == NAMES


def test_a_text_and_one_of_its_paragraphs_are_one_value(serve, picker):
    picker.open(serve({"/": f"<h1>Oak</h1><div id=about>{PROSE}</div>"}).url)
    picker.add("about", "#about, #about p", 0, 2)
    assert picker.column("about")[0].count("Our workshop") == 32


@pytest.mark.parametrize("action", ["field", "follow"])
def test_a_table_of_contents_has_no_next_page(serve, picker, action):
    picker.open(serve({"/": f"<link rel=next href=/p/lamp>{listing(CARD)}"}).url).do(action, "h2 a", 0, 1)
    assert "next" not in picker.text and "lamp" not in picker.text


@pytest.mark.parametrize(
    "button", ["<a class=btn href=/p/{slug}>Buy a {name}</a>", "<a class=go href=/p/{slug}>See more</a>"]
)
@pytest.mark.long
def test_a_key_outlasts_a_button_and_tracking(serve, picker, local, button):
    row = "<div class=card><a class=name href=/p/{slug}%s>{name}</a><b>${n}</b>%s</div>"
    site = serve({"/": listing(row % ("", button))})
    picker.open(site.url).add("price", "b", 0, 1)
    local.run(picker.text + "delay: 0\n")
    site.pages["/"] = listing(row % ("?from=list&at={n}", ""))
    local.run()
    assert len(local.fields()) == len(NAMES) and not local.changes(since=1)


@pytest.mark.long
def test_a_key_keeps_a_query_that_tells_rows_apart(serve, picker, local):
    picker.open(serve({"/": listing(CARD.replace("/p/{slug}", "/view?id={slug}"))}).url).add(
        "price", ".price", 0, 1
    )
    local.run(picker.text + "delay: 0\n")
    assert "key: row_id" in picker.text and len(local.fields()) == len(NAMES)


def test_a_row_that_is_shown_again_with_a_rank_does_not_spoil_the_key(serve, picker):
    page = listing(CARD, [*NAMES, "Lamp"]).replace("Only $7", "Top Only $1")
    picker.open(serve({"/": page}).url).add("name", "h2 a", 0, 1)
    assert "key: row_id" in picker.text


@pytest.mark.long
def test_a_followed_page_is_the_same_with_a_shop_search_s_tracking(serve, picker, local):
    site = serve({"/": listing(CARD)})
    tracking = "?_pos=1&_sid=ab12&_ss=r"
    site.pages |= {
        f"/p/{name.lower()}{query}": f"<h1>{name}</h1>" for name in NAMES for query in ("", tracking)
    }
    picker.open(site.url).do("follow", "h2 a", 0, 1)
    picker.open(f"{site.url}/p/jug").add("name", "h1")
    local.run(picker.text + "delay: 0\n")
    site.pages["/"] = listing(CARD.replace("/p/{slug}", f"'/p/{{slug}}{tracking}'"))
    local.run()
    local.run()
    assert len(local.fields()) == len(NAMES) and not local.changes(since=1)


@pytest.mark.parametrize(
    ("each", "action"),
    [
        ("""div.card:not(:has(a[href="/p/hat"]))""", "rows"),
        ("""h2:not(:has(a[href="/p/hat"]))""", "field"),
        ("""a:not([href="/p/hat"])""", "field"),
        ("//h2[a and not(.//text()[normalize-space()='Hat'])]", "field"),
        ("//h2[normalize-space()!='Hat']", "rows"),
        ("div.card:not(.ad)", "rows"),
        ("div.cell:not(.odd)", "rows"),
    ],
)
def test_other_rows_keep_the_exclusions_of_another_page(serve, tmp_path, each, action):
    row = f"<div class=cell>{CARD}</div>"
    hat = (
        row.format(name="Hat", slug="hat", n=9).replace("=card", "='card ad'").replace("=cell", "='cell odd'")
    )
    site = serve(
        {
            "/": listing(row),
            "/2": listing(row, ["Pot", "Pan"]).replace("<div class=cell>", f"{hat}<div class=cell>", 1),
        }
    )
    target = {"each": each, "fields": {"name": "a"}}
    picker = Picker(tmp_path, f"seeds: [{site.url}]\ntargets: {json.dumps({'t': target})}\n").open(site.url)
    picker.do(action, ".price", 0, 1)
    once = picker.text
    picker.do("rows", ".price", 0, 1)
    assert picker.text == once
    assert picker.column("name") == NAMES
    assert picker.open(f"{site.url}/2").column("name") == ["Pot", "Pan"], once


def test_a_row_that_was_excluded_comes_back_when_it_is_picked(serve, picker):
    picker.open(serve({"/": listing(CARD)}).url)
    picker.add("name", "h2 a", 0, 1, excluded=picker.numbers("h2 a", 2))
    picker.do("rows", ".price", 0, 2)
    assert picker.column("name") == NAMES


def test_rows_of_json_that_are_said_anew_keep_their_exclusions(serve, picker):
    rows = [{"id": n, "name": name} for n, name in enumerate(NAMES)]
    picker.open(serve({"/": Reply(json.dumps({"all": rows}), type="application/json")}).url)
    first, second, third = (("all", n, "name") for n in range(3))
    picker.add("name", None, first, second, excluded=picker.numbers(None, third))
    picker.do("rows", None, first, second)
    assert picker.column("name") == [name for name in NAMES if name != "Jug"]


def test_a_whole_number_is_shown_whole(serve, picker):
    picker.open(serve({"/": listing(CARD.replace(".50", ".00"))}).url)
    assert picker.learn(".price", 0, 1, read="number").values == ["1", "2", "3"]


def test_a_grid_of_cards_beside_a_card_is_no_row(serve, picker):
    def cards(kind, names):
        return "".join(
            f"<div data-kind={kind}><a href=/{name}><h2>{name}</h2><p>News</p></a></div>" for name in names
        )

    grid = f"<div data-kind=grid>{cards('small', NAMES[1:])}</div>"
    picker.open(serve({"/": f"<section>{cards('lead', NAMES[:1])}{grid}</section>"}).url).add(
        "name", "h2", 0, 1
    )
    assert picker.column("name") == NAMES
