"""Picks become a site file, which is then run on pages that the learner has not seen."""

import pytest

from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import IndexedPage
from gossamer.learning.occurrences import locate
from gossamer.learning.records import learn_record_elements, learn_records, records_from
from gossamer.learning.writing.fields import long_form
from gossamer.learning.writing.homes import Home, relay, share
from gossamer.sites.yaml_text import as_yaml
from tests.support.shops import SKINS, Shop
from tests.support.sites import URL, parse


@pytest.fixture(params=SKINS)
def shop(request):
    with Shop(request.param) as shop:
        yield shop


def clicking(html, **fields):
    """Each field is a CSS selector, with the numbers of its matches that are clicked."""
    tree = IndexedPage(html).tree
    picks = {name: [Element(tree.node.select(css)[n]) for n in at] for name, (css, *at) in fields.items()}
    return learn_record_elements(tree, picks, attributes={"image": "src"})


def items(records, html, url=URL):
    target = {"each": records.each.selector} if records.each else {}
    for write, rules in ((share, records.before), (relay, records.fields)):
        for name, rule in rules.items():
            write(Home("item", target, target, ()), name, long_form(rule))
    found = parse(as_yaml({"targets": {"item": target}}), html, url=url).items
    return [item.fields for item in found]


def column(records, name, *pages):
    return [item[name] for html in pages for item in items(records, html)]


def listings(shop):
    return [shop.html(shop.listing_url(number)) for number in (1, 2, 3)]


def details(shop):
    return [shop.html(shop.product_url(product.slug)) for product in shop.products[:8]]


def amounts(texts):
    return [text and float(text.strip("$ USD").replace(",", "")) for text in texts]


def turn_the_sales(shop):
    for product in shop.products:
        product.end_sale() if product.was else product.put_on_sale(round(product.price) - 5)


@pytest.mark.parametrize("picked", [(0, 1), (0,), (2, 6), (1, 2), "before any sale"])
def test_every_row_gives_the_price_that_is_paid(shop, picked):
    if picked == "before any sale":
        picked = (0, 1)
        for product in shop.products:
            product.was = None
    records = clicking(listings(shop)[0], price=(shop.skin.in_rows("price"), *picked))
    for _ in range(2):
        assert amounts(column(records, "price", *listings(shop))) == [one.price for one in shop.products]
        turn_the_sales(shop)


@pytest.mark.parametrize("slug", ["oak-chair", "marble-side-table"])
def test_every_detail_page_gives_the_price_that_is_paid(shop, slug):
    records = clicking(shop.html(shop.product_url(slug)), price=(shop.skin.detail_price, 0))
    for _ in range(2):
        assert amounts(column(records, "price", *details(shop))) == [one.price for one in shop.products[:8]]
        turn_the_sales(shop)


def test_a_struck_out_price_that_is_picked_is_given_where_there_is_one(shop):
    rows = shop.skin.in_rows
    records = clicking(listings(shop)[0], was=(rows("was"), 0, 1), title=(rows("title"), 0, 1))
    for _ in range(2):
        assert amounts(column(records, "was", *listings(shop))) == [one.was for one in shop.products]
        turn_the_sales(shop)


def test_typed_prices_mean_the_same(shop):
    typed = {"title": ["Brass desk lamp", "Oak chair"], "price": ["$89.00", "145.00"]}
    records = learn_records(listings(shop)[0], typed)
    assert amounts(column(records, "price", *listings(shop))) == [one.price for one in shop.products]


TAGS = [
    ("<b x class=price>{0}</b>", "<b class=price><s>{1}</s> {0}</b>"),
    ("<b x class=price>{0}</b>", "<b class='price old'>{1}</b><b class='price new'>{0}</b>"),
    ("<b x class=price>{0}</b>", "<del>{1}</del> <b class=price>{0}</b>"),
    ("<b x class=regular-price>{0}</b>", "<b class=old-price>{1}</b><b class=special-price>{0}</b>"),
    ("<p x class=font-bold>{0}</p>", "<p class=text-red-600>{0}</p><p class=line-through>{1}</p>"),
    ("<p><i x>{0}</i></p>", "<p><i style='text-decoration: line-through'>{1}</i><i>{0}</i><i>-20%</i></p>"),
    ("<p><i x class=a>{0}</i></p>", "<p><i class=b>{1}</i> <i class=c>{0}</i></p>"),
    ("<p x class=price>{0}</p>", "<p class=price>Was {1} Now {0}</p>"),
    ("<p x class=price>{0}</p>", "<p class=price><i>Save $7.00</i><ins>{0}</ins><del>{1}</del></p>"),
    ("<p>Price: <b x>{0}</b></p>", "<p>Price: <strike>{1}</strike> <b>{0}</b></p>"),
    (
        "<div><b x>{0}</b><i>+ $4.00 shipping</i></div>",
        "<div><s>{1}</s><b>{0}</b><i>+ $4.00 shipping</i></div>",
    ),
    ("<div class=price><b x>{0}</b> /month</div>", "<div class=price><s>{1}</s> <b>{0}</b> /month</div>"),
]


def cards(values, wrapper="<li class=card><h3><a href=/p/{n}>$50 gift box {n}</a></h3>{value}</li>"):
    return "<ul>" + "".join(wrapper.format(n=n, value=value) for n, value in enumerate(values)) + "</ul>"


@pytest.mark.parametrize("money", ["${}.50", "{},50 €"])
@pytest.mark.parametrize(("plain", "on_sale"), TAGS)
def test_a_sale_that_starts_later_in_any_spelling(plain, on_sale, money):
    paid = [money.format(n) for n in range(20, 25)]
    tags = [plain.format(price) for price in paid]
    in_rows = clicking(cards(tags), price=("[x]", 0, 1))
    page = "<main><div class=info><h1>Oak chair</h1>{}<button>Add to cart</button></div></main>"
    on_page = clicking(page.format(tags[0]), price=("[x]", 0))
    tags[3] = on_sale.format(paid[3], money.format(30))
    assert column(in_rows, "price", cards(tags)) == paid
    assert column(on_page, "price", *map(page.format, tags)) == paid


def test_a_sale_outside_the_element_called_price_widens_the_rule():
    tags = ["<b x class=price>$20</b>", "<b x class=price>$21</b>", "<del>$30</del><ins>$22</ins>"]
    assert column(clicking(cards(tags), price=("[x]", 0, 1)), "price", cards(tags)) == ["$20", "$21", "$22"]


def test_a_click_on_the_cents_means_the_whole_price():
    html = cards(f"<p class=price><i>$</i>{n}<sup x>99</sup></p>" for n in range(20, 23))
    assert column(clicking(html, price=("[x]", 0, 1)), "price", html) == ["$20.99", "$21.99", "$22.99"]


@pytest.mark.parametrize(
    "row",
    [
        "<tr><td>Item {n}<td>{bid}<td x>{ask}",
        "<tr><td><h3>Item {n}</h3><span class=bid>{bid}</span> <span x class=ask>{ask}</span>",
        "<tr><td><h3>Item {n}</h3><p>Bid: <b>{bid}</b></p><p>Ask: <b x>{ask}</b></p>",
    ],
)
def test_two_amounts_in_every_row_are_two_fields(row):
    pairs = [("$20", "$21"), ("$30", "$32"), ("$45", "$41"), ("$50", "$50")]
    html = "<table>" + "".join(row.format(n=n, bid=bid, ask=ask) for n, (bid, ask) in enumerate(pairs))
    assert column(clicking(html, ask=("[x]", 0, 1)), "ask", html) == [ask for _, ask in pairs]


@pytest.mark.parametrize("picked", [(0, 1), (5, 7), (0, 7)])
def test_images_are_real_whether_lazy_or_not(shop, picked):
    records = clicking(listings(shop)[0], image=(shop.skin.in_rows("image"), *picked))
    found = [item for html in listings(shop) for item in items(records, html, shop.listing_url())]
    assert len(found) == 30
    assert all(
        item["image"] in shop.image_urls(one.slug) for item, one in zip(found, shop.products, strict=True)
    )


@pytest.mark.parametrize(
    "lazy",
    [
        "<img x class=lazyload data-src={}>",
        "<img x src=/blank.gif data-lazy-src={}>",
        "<img x srcset='/small.jpg 1x, {} 2x'>",
        "<img x src='data:,'><noscript><img src={}></noscript>",
        "<picture><source srcset={}><img x src=/spacer.gif></picture>",
    ],
)
@pytest.mark.parametrize("how", ["eager", "lazy", "typed"])
def test_any_spelling_of_a_lazy_image(lazy, how):
    html = cards((lazy if n > 1 else "<img x src={}>").format(f"/i/{n}.jpg") for n in range(6))
    page = IndexedPage(html, URL)
    if how == "typed":
        records = records_from(
            page, {"image": [locate(page, f"https://shop.example/i/{n}.jpg") for n in (2, 3)]}
        )
    else:
        records = clicking(html, image=("[x]", *((0, 1) if how == "eager" else (2, 3))))
    assert column(records, "image", html) == [f"https://shop.example/i/{n}.jpg" for n in range(6)]


@pytest.mark.parametrize(
    ("slug", "picked"), [("marble-side-table", (0,)), ("oak-chair", (1,)), ("oak-chair", (0, 1))]
)
def test_a_description_is_whole(shop, slug, picked):
    records = clicking(shop.html(shop.product_url(slug)), text=(f"{shop.skin.description} p", *picked))
    assert column(records, "text", *details(shop)) == [" ".join(one.paragraphs) for one in shop.products[:8]]


SENTENCES = ["It is made of oak by hand.", "It comes with a care kit.", "It lasts for many years."]


@pytest.mark.parametrize(
    ("around", "paragraph"),
    [
        ("<div class=about>{}</div>", "<p x>{}</p>"),
        ("<div class=about>{}</div>", "<p><span x>{}</span></p>"),
        ("<div class=tab><h2>Description</h2>{}</div>", "<p x>{}</p>"),
        ("<p class=price>$5</p>{}<p class=stock>In stock</p>", "<p x>{}</p>"),
        ("<p class='mt-2 text-sm'>Acme</p>{}", "<p x class='mt-2 text-base'>{}</p>"),
    ],
)
@pytest.mark.parametrize("seen", [1, 3])
def test_paragraphs_in_any_surroundings(around, paragraph, seen):
    parts = [around.format("".join(map(paragraph.format, SENTENCES[:count]))) for count in (1, 2, 3)]
    pages = [
        f"<article><h1>Oak chair</h1>{part}</article><p>We deliver on all weekdays.</p>" for part in parts
    ]
    whole = [" ".join(SENTENCES[:count]) for count in (1, 2, 3)]
    assert column(clicking(pages[seen - 1], text=("[x]", 0)), "text", *pages) == whole
    assert column(learn_records(pages[seen - 1], {"text": SENTENCES[:1]}), "text", *pages) == whole
    rows = cards([parts[0], *parts])
    assert column(clicking(rows, text=("[x]", 0, 1)), "text", rows) == [whole[0], *whole]


@pytest.mark.parametrize(
    ("part", "picked"),
    [
        *((part, (0, 1)) for part in ("title", "price", "image", "was", "badge")),
        *((part, (0,)) for part in ("title", "price", "image", "was", "badge", "promoted")),
    ],
)
def test_the_rows_are_the_same_whichever_value_is_picked_first(shop, part, picked):
    records = clicking(listings(shop)[0], **{part: (shop.skin.in_rows(part), *picked)})
    for html in listings(shop):
        tree = IndexedPage(html).tree
        assert [row.node for row in records.each.elements(tree)] == list(tree.node.select(shop.skin.row))


def test_the_pages_heading_is_in_every_row(shop):
    html, heading = listings(shop)[0], (shop.skin.heading, 0)
    assert clicking(html, heading=heading).each is None
    records = clicking(html, heading=heading, title=(shop.skin.in_rows("title"), 0, 1))
    expected = [{"heading": "All furniture", **row} for row in shop.truth("title", page=1)]
    assert items(records, html) == records.extract(html) == expected


def test_prices_picked_in_two_sales_stand_for_the_regular_ones_too():
    tags = [f"<dd class=red><i x class=now>${n}</i><s>${n + 9}</s></dd>" for n in (20, 21)]
    tags += [f"<dd><i class=now>${n}</i></dd>" for n in (22, 23)]
    html = cards(f"<dl><dd>Acme</dd>{tag}</dl>" for tag in tags)
    assert column(clicking(html, price=("[x]", 0, 1)), "price", html) == ["$20", "$21", "$22", "$23"]


def test_a_box_that_also_holds_the_title_is_not_the_price_tag():
    row = "<div class=title-prices><a href=/p>{}</a><div class=card-prices><span x>{}</span></div></div>"
    records = clicking(
        cards(row.format("Cherry gummies", f"${n}") for n in (20, 21, 22)), price=("[x]", 0, 1)
    )
    assert column(records, "price", cards([row.format("Gummies - $5 trial pack", "$20")])) == ["$20"]


def test_a_box_that_also_holds_the_total_is_not_the_price_tag():
    lines = [("List", "<s>$30</s>"), ("You save", "$10"), ("Price", "<b x id=ours>{}</b>"), ("Freight", "$4")]
    box = "".join(f"<div><div>{label}:</div><div>{value}</div></div>" for label, value in lines)
    page = f"<h1>Camera</h1><div id=buy>{box}<div><div>All in:</div><div><b>$24</b></div></div></div>"
    records = clicking(page.format("$20"), price=("[x]", 0))
    assert records.extract(page.format("$19")) == [{"price": "$19"}]
    assert records.extract(page.format("See it in the cart")) == []


def test_a_new_line_does_not_shift_a_price_that_has_no_name():
    rows = [f"<div><p>Acme</p><p><s>${n + 9}</s> <i>${n}</i></p></div>" for n in (20, 21, 22)]
    records = clicking(cards(rows), price=("i", 0, 1))
    later = [
        rows[0].replace("</div>", "<p>Only 2 left</p></div>"),
        "<div><p>New</p><p>Acme</p><p><i>$21</i></p></div>",
    ]
    assert column(records, "price", cards(later)) == ["$20", "$21"]


def test_a_value_picked_in_the_featured_rows_is_read_in_the_others():
    name = "<h3 class=product-name><a href=/p/{0}>Lamp {0}</a></h3>"
    top = f"<li><div><img class=big x src=/{{0}}.jpg></div>{name}<span y class=price__main>${{0}}</span></li>"
    rest = f"<div class=tile><img src=/{{0}}.jpg>{name}<p><span class=price__main>${{0}}</span></div>"
    html = (
        f"<ul>{''.join(map(top.format, (1, 2, 3)))}</ul><main>{''.join(map(rest.format, (4, 5, 6)))}</main>"
    )
    records = clicking(html, title=("h3 a", 0, 1), price=("[y]", 0, 1), image=("[x]", 0, 1))
    assert column(records, "price", html) == [f"${n}" for n in range(1, 7)]
    assert column(records, "image", html) == [f"https://shop.example/{n}.jpg" for n in range(1, 7)]


def test_another_field_does_not_stand_in_for_one_that_a_row_lacks():
    field = "<div class='field field-{0}'><div class=field__item>{1}</div></div>".format
    rows = [field("length", f"{n} weeks") + field("opens", f"Opens May {n}") for n in (5, 8)]
    html = cards([*rows, field("opens", "Opens June 1")])
    records = clicking(html, title=("a", 0, 1), length=(".field-length > div", 0, 1))
    assert column(records, "length", html) == ["5 weeks", "8 weeks", None]


@pytest.mark.parametrize("picked", ["p:nth-child(-n+2)", "[x], p:nth-child(2)"])
def test_two_paragraphs_of_many_are_one_text(picked):
    html = f"<h1>Oak chair</h1><div x class=about>{''.join(f'<p>{line}</p>' for line in SENTENCES)}</div>"
    assert column(clicking(html, text=(picked, 0, 1)), "text", html) == [" ".join(SENTENCES)]


@pytest.mark.parametrize("cell", ["{}%", "${}.50"])
def test_a_cell_is_known_by_its_heading(cell):
    def table(new_heading="", new_cell=""):
        rows = (f"<tr><td>Clan {n}{new_cell}<td>{n}<td>{cell.format(60 + n)}" for n in range(4))
        return f"<table><tr><th>Name{new_heading}<th>Games<th>Won{''.join(rows)}</table>"

    records = clicking(table(), won=("td:nth-child(3)", 0, 1))
    wanted = [cell.format(60 + n) for n in range(4)]
    assert column(records, "won", table("<th>Fee", "<td>$7")) == wanted


@pytest.mark.parametrize("picked", [(0, 1), (3, 4)])
def test_lazy_images_with_copies_are_one_to_a_row_in_every_group(picked):
    card = (
        "<a class=card href=/p/{0}><div class=card__media><img x class=card__img {1}=/{0}.jpg>"
        "<noscript><img class=card__img src=/{0}.jpg></noscript></div><b>Dish {0}</b></a>"
    )
    top = "".join(card.format(n, "src") for n in range(3))
    rest = "".join(card.format(n, "data-src") for n in range(3, 7))
    html = f"<div class=spotlight>{top}</div><section><div class=archive>{rest}</div></section>"
    records = clicking(html, image=("[x]", *picked))
    assert column(records, "image", html) == [f"https://shop.example/{n}.jpg" for n in range(7)]


def test_a_former_price_that_nothing_marks_is_read_as_it_stands():
    rows = [f"<p><b>${n * 3}</b> <i x class=other>${n * 4}</i> <em>-25%</em></p>" for n in (10, 20, 30)]
    records = clicking(cards(rows), was=("[x]", 0, 1))
    assert column(records, "was", cards(rows).replace("<em>-25%</em>", "")) == ["$40", "$80", "$120"]
