"""From picks to a site file that is a right monitor, with no browser."""

import json
import re
from itertools import permutations
from textwrap import dedent

import pytest

from gossamer.errors import UsageError
from gossamer.store.rows import own_fields
from tests.support.picking import Picker, slow_but_for
from tests.support.server import Reply
from tests.support.shops import SKINS, Shop

long = pytest.mark.long


@pytest.fixture
def picker(tmp_path):
    return Picker(tmp_path)


@pytest.fixture(params=slow_but_for(SKINS, "woocommerce"))
def furniture(request):
    with Shop(request.param) as shop:
        yield shop


@pytest.fixture
def woo():
    with Shop("woocommerce") as shop:
        yield shop


def crawled(crawler, picker):
    crawler.run(picker.text + "delay: 0\n")
    return unordered(crawler.fields())


def unordered(items):
    return sorted(items, key=lambda item: json.dumps(item, sort_keys=True))


def in_rows(picker, shop, *parts):
    for part in parts:
        picker.add(part, shop.skin.in_rows(part), 0, 1)


def cards(*rows):
    """A listing of (name, price), with more markup for a card if there is a third value."""
    made = (
        f"<div class=card><h2><a href=/p/{name.lower()}>{name}</a></h2><p class=price>${price}</p>"
        f"<p class=maker>By {name}son</p>{''.join(more)}</div>"
        for name, price, *more in rows
    )
    return f"<h1>Shop</h1><div class=list>{''.join(made)}</div>"


THINGS = [("Lamp", 5), ("Stool", 7), ("Jug", 9), ("Rug", 11), ("Mug", 13)]


@long
def test_every_order_of_picking_gives_the_same_rows(furniture, tmp_path):
    expected = [
        row | {"heading": "All furniture"} for row in furniture.truth("title", "price", "was", page=1)
    ]
    for order in list(permutations(["heading", "was", "title", "price"]))[::5]:
        picker = Picker(tmp_path).open(furniture.listing_url())
        for part in order:
            if part == "heading":
                picker.add(part, furniture.skin.heading)
            else:
                in_rows(picker, furniture, part)
        tried = picker.tried()
        assert tried.targets == ["item"] and picker.text.count("next:") == 1, picker.text
        assert [{name: item[name] for name in order} for item in tried.items] == expected, picker.text


@long
@pytest.mark.parametrize(
    "steps",
    ["rows follow detail", "follow rows detail", "follow detail rows", "rows detail", "detail rows"],
)
def test_listing_and_detail_fields_make_whole_items_in_any_order(furniture, picker, local, steps):
    for step in steps.split():
        picker.open(furniture.product_url("oak-chair") if step == "detail" else furniture.listing_url())
        if step == "rows":
            in_rows(picker, furniture, "title", "price")
        elif step == "follow":
            picker.do("follow", furniture.skin.in_rows("title"), 0, 1)
        else:
            picker.add("sku", furniture.skin.sku)
    assert crawled(local, picker) == unordered(furniture.truth("title", "price", "sku")), picker.text


@long
def test_a_price_that_changes_is_one_change_on_both_backends(woo, picker, crawler):
    in_rows(picker.open(woo.listing_url()), woo, "price")
    picker.open(woo.product_url("oak-chair")).add("sku", woo.skin.sku)
    crawled(crawler, picker)
    woo.product("elm-bench").put_on_sale(200)
    woo.log.clear()
    crawler.run()
    [change] = crawler.changes(since=1)
    assert (change["_change"], change["price"]) == ("changed", 200)
    assert len([path for path in woo.paths() if path.startswith("/shop/")]) == woo.page_count + 1


@long
@pytest.mark.parametrize("first", ["listing", "product"])
@pytest.mark.parametrize("how", ["kind", "field"])
def test_one_product_s_page_stands_for_those_of_every_category(picker, local, first, how):
    with Shop("bootstrap") as shop:
        if first == "listing":
            picker.open(shop.listing_url())
        assert picker.open(shop.product_url("oak-chair")).tried().kind == "product"
        picker.do("kind") if how == "kind" else picker.add("name", "h1")
        assert picker.tried().kind == (None if how == "kind" else "product")
        names = sorted(item["name"] for item in crawled(local, picker))
        assert names == sorted(product.title for product in shop.products), picker.text


@long
def test_the_paid_price_that_shows_is_the_one_that_lights_up(picker):
    with Shop("dawn") as shop:
        prices = shop.skin.in_rows("price")
        assert picker.open(shop.listing_url()).learn(prices, 0, 1).matches == picker.numbers(
            prices, *range(12)
        )


@long
@pytest.mark.parametrize(("part", "place"), [("promoted", 0), ("price", 4), ("image", 6)])
def test_one_click_in_a_row_becomes_a_field_of_the_rows(furniture, picker, part, place):
    picker.open(furniture.listing_url()).add("first", furniture.skin.in_rows(part), place)
    in_rows(picker, furniture, "title")
    column, rows = picker.column("first"), furniture.on_page(1)
    if part == "image":
        assert all(url in furniture.image_urls(row.slug) for url, row in zip(column, rows, strict=True))
    else:
        assert column == [
            row.price if part == "price" else "Sponsored" * row.promoted or None for row in rows
        ]


def test_a_listing_offers_no_kind(woo, picker):
    assert picker.open(woo.listing_url()).tried().kind is None
    with pytest.raises(UsageError, match="not one product's"):
        picker.do("kind")


def test_the_preview_shows_what_a_row_carries_on_both_pages(woo, picker):
    in_rows(picker.open(woo.listing_url()), woo, "title")
    picker.do("follow", woo.skin.in_rows("title"), 0, 1)
    assert picker.column("title") == [product.title for product in woo.on_page(1)]
    assert picker.open(woo.product_url("oak-chair")).column("title") == ["Oak chair"]


def test_nothing_is_written_twice(serve, picker):
    picker.open(serve({"/": cards(*THINGS)}).url)
    for action in ("field", "follow", "field"):
        picker.do(action, "h2 a", 0, 1)
        once = picker.text
        picker.do(action, "h2 a", 2, 3)
        assert picker.text == once
    assert picker.learn("h2 a", 0, 1).replaces


def test_a_field_is_picked_again_with_its_comments_and_options(serve, tmp_path):
    site = serve({"/": cards(*THINGS)})
    around = f"seeds: [{site.url}]\ntargets:\n  t:\n    each: .card  # one each\n    key: name\n    fields:\n"
    around += "      name: h2\n      # in dollars\n      price: %s  # checked\n"
    picker = Picker(tmp_path, around % "{css: .gone, type: integer, required: true}").open(site.url)
    picker.add("price", ".price", 0, 1)
    assert picker.text == around % "{css: p.price, amount: paid, type: integer, required: true}"
    picker.add("price", ".maker", 0, 1)  # no number, so the type goes
    assert picker.text == around % "{css: p.maker, required: true}"
    block = "\n        css: %s  # where"
    picker = Picker(tmp_path, (around % block).replace(": \n", ":\n") % ".gone").open(site.url)
    picker.add("price", ".maker", 0, 1)
    assert "price:\n        css: p.maker  # where  # checked\n" in picker.text


def test_a_written_target_keeps_its_comments_and_options_when_its_links_are_followed(serve, tmp_path):
    site = serve({"/": cards(*THINGS), "/p/jug": "<h1>Jug</h1><p class=sku>J-X</p><b>$9</b>"})
    text = f"""\
        seeds: [{site.url}]  # 1
        targets:
          thing:  # 2
            each: .card  # 3
            key: name
            fields:
              # 4
              name: h2  # 5
              price:
                css: .price  # 6
                type: number  # 7
                required: true
              gross: {{expr: price * 2}}
    """
    picker = Picker(tmp_path, dedent(text)).open(site.url)
    picker.do("follow", "h2 a", 0, 1)
    picker.open(f"{site.url}/p/jug").add("sku", ".sku")
    picker.add("price", "b")  # the row's is still needed, for `gross`
    assert sorted(re.findall(r"# (\d)", picker.text)) == list("1234567") and "key: name" in picker.text
    assert list(map(own_fields, picker.tried().items)) == [
        {"name": "Jug", "price": 9, "gross": 18, "sku": "J-X"}
    ]


def test_a_type_that_was_chosen_outlasts_a_refinement(serve, picker):
    picker.open(serve({"/": cards(*THINGS)}).url)
    assert picker.learn(".price", 0, 1).read == "number"
    picker.add("price", ".price", 0, 1, read="text")
    picker.add("link", "h2 a", 0, 1, read="link")
    picker.add("price", ".price", 2, 3)
    picker.add("link", "h2 a", 2, 3)
    assert picker.column("price")[0] == "$5" and picker.column("link")[0].endswith("/p/lamp")


def test_rows_are_said_anew_and_the_fields_follow(serve, tmp_path):
    site = serve({"/": cards(*THINGS)})
    text = f"seeds: [{site.url}]\ntargets:\n  t:\n    each: .card:first-child h2  # why\n"
    text += "    fields: {name: .}\n"
    for action in ("rows", "field"):
        picker = Picker(tmp_path, text).open(site.url)
        picker.do(action, ".price", 0, 1)
        assert "each: div.card  # why" in picker.text
        assert picker.column("name") == [name for name, _ in THINGS]


@pytest.mark.parametrize("excluded_with", ["name", "price", "rows", "follow"])
def test_an_excluded_row_stays_out(serve, picker, excluded_with):
    site = serve({"/": cards(*THINGS)})
    picker.open(site.url)
    for step, selector in (("name", "h2 a"), ("price", ".price"), ("rows", ".price"), ("follow", "h2 a")):
        excluded = picker.numbers(selector, 2) if step == excluded_with else []
        if step in ("name", "price"):
            picker.add(step, selector, 0, 1, excluded=excluded)
        elif excluded:
            picker.do(step, selector, 0, 1, excluded=excluded)
    picker.add("maker", ".maker", 0, 1, excluded=picker.numbers(".maker", 4))
    site.pages["/"] = cards(("Jug", 99), ("Mug", 1), ("Pot", 9), *THINGS[:2])
    assert picker.open(picker.response.url).column("name") == ["Pot", "Lamp", "Stool"]


@pytest.mark.parametrize("link", ["a", "span"])
def test_rows_that_are_excluded_on_two_pages_both_stay_out(serve, tmp_path, link):
    pages = {"/": cards(*THINGS), "/?page=2": cards(("Pot", 1), ("Pan", 2), ("Hat", 3), ("Cap", 4))}
    site = serve(
        {path: page.replace("<a ", f"<{link} ").replace("</a>", f"</{link}>") for path, page in pages.items()}
    )
    picker = Picker(tmp_path)
    for path in pages:
        picker.open(site.url + path).add("name", "h2", 0, 1, excluded=picker.numbers("h2", 2))
    assert picker.column("name") == ["Pot", "Pan", "Cap"]
    assert picker.open(site.url).column("name") == ["Lamp", "Stool", "Rug", "Mug"]


def test_an_excluded_badge_leaves_its_row(serve, picker):
    badges = {0: "new", 2: "new", 3: "sale"}
    rows = [
        (*row, f"<b class='badge {badges[n]}'>{badges[n]}</b>" if n in badges else "")
        for n, row in enumerate([*THINGS, ("Pot", 1), ("Pan", 2)])
    ]
    picker.open(serve({"/": cards(*rows)}).url)
    picker.add("badge", ".badge", 0, 1, excluded=picker.numbers(".sale"))
    picker.add("name", "h2 a", 0, 1)
    assert picker.column("badge") == ["new", None, "new", None, None, None, None]


def test_rows_with_no_link_are_known_by_their_name_and_never_their_price(serve, picker):
    rows = "".join(f"<tr><td>{name}<td>${price}" for name, price in THINGS)
    picker.open(serve({"/": f"<table>{rows}</table>"}).url)
    assert "No field tells the rows apart" in picker.add("price", "td + td", 0, 1).notes[-1]
    assert "key" not in picker.text
    picker.add("name", "td:first-child", 0, 1)
    assert "key: name" in picker.text


@pytest.mark.parametrize("stock", ["14", "In stock"])
def test_no_page_is_spared_if_its_row_lacks_what_is_watched(serve, picker, stock):
    detail = f"<h1>Lamp</h1><p class=price>$5</p><p class=stock>{stock}</p>"
    site = serve({"/": cards(*THINGS), "/p/lamp": detail})
    picker.open(site.url).do("follow", "h2 a", 0, 1)
    picker.open(f"{site.url}/p/lamp").add("price", ".price")
    assert "itag: .\n    age: 1d" in picker.text
    assert "fetched in every run" in picker.add("stock", ".stock").notes[-1]
    assert "itag" not in picker.text and "age" not in picker.text


def test_bare_links_get_no_itag(serve, picker):
    links = "".join(f"<li><a href=/p/{n}>Lamp {n}</a>" for n in range(5))
    picker.open(serve({"/": f"<ul>{links}</ul>"}).url).do("follow", "a", 0, 1)
    assert "links:" in picker.text and "itag" not in picker.text


@long
def test_a_next_page_that_is_not_found_is_asked_for(serve, picker, local):
    def page(rows, cursor):
        return cards(*rows) + (f"<a href='/all?after={cursor}'><svg></svg></a>" if cursor else "")

    pages = {
        "/all": (THINGS[:3], "jug"),
        "/all?after=jug": (THINGS[3:4], "rug"),
        "/all?after=rug": (THINGS[4:], ""),
    }
    site = serve({path: page(*content) for path, content in pages.items()})
    [choice] = picker.open(f"{site.url}/all").add("name", "h2 a", 0, 1).question.choices
    assert [choice.number] == picker.numbers("body > a") and choice.url.endswith("after=jug")
    assert picker.add("price", ".price", 0, 1).question is None
    with pytest.raises(UsageError, match="no link to another page"):
        picker.do("next", "h1")
    picker.do("next", "svg")
    assert len(crawled(local, picker)) == 5


@long
def test_a_list_on_a_detail_page_is_one_field(shop, picker, local):
    picker.open(f"{shop.url}/catalog").do("follow", ".card .title", 0, 1)
    picker.open(shop.url + shop.products[1].path)
    picker.add("tags", ".tags a", 0, 1)
    picker.add("title", "h1")
    assert crawled(local, picker) == unordered(
        {"title": p.title, "tags": list(p.tags)} for p in shop.products
    )


@long
def test_categories_then_listings_then_details(serve, picker, local):
    menu = "<ul class=menu><li><a href=/c/home>Home</a><li><a href=/c/garden>Garden</a></ul>"
    more = [("Hose", 2), ("Rake", 3), ("Spade", 4)]
    site = serve(
        {f"/p/{name.lower()}": f"<h1>{name}</h1><p class=sku>{name}-X</p>" for name, _ in THINGS + more}
    )
    site.pages |= {"/": menu, "/c/garden": cards(*more), "/c/home?page=2": cards(*THINGS[3:])}
    site.pages["/c/home"] = cards(*THINGS[:3]) + "<a rel=next href=?page=2>Next</a>"
    picker.open(site.url).do("follow", ".menu a", 0, 1)
    picker.open(f"{site.url}/c/home").add("price", ".price", 0, 1)
    expected = [{"price": price, "sku": f"{name}-X"} for name, price in THINGS + more]
    assert crawled(local, picker) == unordered({"price": row["price"]} for row in expected), picker.text
    local.reset()
    picker.open(f"{site.url}/p/lamp").add("sku", ".sku")
    assert crawled(local, picker) == unordered(expected), picker.text


def test_a_pick_joins_the_target_whose_rows_hold_it_or_else_a_new_one(shop, tmp_path):
    text = f"seeds: [{shop.url}/]\ntargets:\n  card:\n    each: .card\n    fields: {{title: h2}}\n"
    picker = Picker(tmp_path, text).open(shop.url)
    picker.add("link", ".card h2", read="link")
    with pytest.raises(UsageError, match="outside the rows of card"):
        picker.add("popular", "aside li a", 0, 1, target="card")
    picker.add("popular", "aside li a", 0, 1)
    items = picker.tried().items
    assert [item["link"] for item in items[:12]] == [shop.url + p.path for p in shop.products[:12]]
    assert [item["popular"] for item in items[12:]] == [p.title for p in shop.products[0:21:5]]
    assert "follow" not in picker.text  # it still follows every link


def test_render_is_switched_on_and_off(serve, picker):
    before = picker.open(serve({"/": "<p>x"}).url).text
    picker.do("render")
    assert picker.tried().renders
    picker.do("plain")
    assert picker.text.strip() == before.strip() and not picker.tried().renders


def api(prices):
    products = [
        {"id": n, "productName": name, "price": {"amount": f"{price}.00"}, "tags": ["a", name], "ad": n == 2}
        for n, (name, price) in enumerate(prices)
    ]
    pages = {
        "/api": {"shop name": "Ours", "data": {"items": products[:4]}, "next": "/api?page=2"},
        "/api?page=2": {"shop name": "Ours", "data": {"items": products[4:]}, "next": None},
    }
    return {path: Reply(json.dumps(page), type="application/json") for path, page in pages.items()}


def at(row, *keys):
    return "data", "items", row, *keys


@long
def test_values_of_a_json_answer_become_fields(serve, picker, local):
    site = serve(api(THINGS))
    picker.open(f"{site.url}/api").add("", None, ("shop name",))
    names = at(0, "productName"), at(1, "productName")
    picker.add("", None, *names, excluded=picker.numbers(None, at(2, "productName")))
    picker.add("", None, at(0, "price", "amount"))
    picker.add("", None, at(0, "tags", 0), at(0, "tags", 1))
    assert len(picker.learn(None, *names).matches) == 3
    assert crawled(local, picker) == unordered(
        {"shop_name": "Ours", "product_name": name, "price": price, "tags": ["a", name]}
        for name, price in THINGS
        if name != "Jug"
    )
    site.pages |= api([(name, 1 if name in ("Jug", "Mug") else price) for name, price in THINGS])
    local.run()
    assert [(c["_change"], c["product_name"]) for c in local.changes(since=1)] == [("changed", "Mug")]


@pytest.mark.parametrize(
    ("data", "paths", "values"),
    [
        (["a", "b", "c"], [(0,), (1,)], [["a", "b", "c"]]),
        ([[1, "a"], [2, "b"]], [(0, 1), (1, 1)], ["a", "b"]),
        (
            {"g": [{"v": [{"n": "a"}, {"n": "b"}]}, {"v": [{"n": "c"}]}]},
            [("g", 0, "v", n, "n") for n in (0, 1)],
            list("abc"),
        ),
        ({'a"b': {"c d": "x"}}, [('a"b', "c d")], ["x"]),
    ],
)
def test_shapes_of_json(serve, picker, data, paths, values):
    picker.open(serve({"/": Reply(json.dumps(data), type="application/json")}).url).add("value", None, *paths)
    assert picker.column("value") == values
