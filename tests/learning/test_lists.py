import pytest

import gossamer.learning.rules as rules
from gossamer.errors import GossamerError, UsageError
from gossamer.extract.html.tree import html_tree

NAMES = ["Brass lamp", "Oak stool", "Linen throw", "Clay jug", "Wool rug", "Pine shelf"]


def each(template, names=NAMES):
    return "".join(
        template.format(name=name, n=n, slug=name.lower().replace(" ", "-"))
        for n, name in enumerate(names, 1)
    )


def values(html, *examples, exclude=()):
    return rules.learn([(html, examples)], exclude=exclude).extract(html)


CARDS = each('<li class="card"><h3><a href="/item/{n}">{name}</a></h3><b class="price">${n}.50</b></li>')
SHOP = f"<main><ul class='cards'>{CARDS}</ul></main>"


def test_two_examples_give_the_list_and_a_short_selector():
    rule = rules.learn([(SHOP, ["$1.50", "$2.50"])])
    assert rule.css == "b.price"
    assert rule.extract(SHOP.encode()) == [f"${n}.50" for n in range(1, 7)]
    assert len(html_tree(SHOP).xpath(rule.xpath)) == 6


@pytest.mark.parametrize(
    "examples",
    [
        ["Oak stool"],
        ["brass  LAMP", " oak\nstool "],
        ["Ｂｒａｓｓ　ｌａｍｐ", "Oak\u00a0stool"],
        ["Brass", "stool"],
        ["Brass la…", "“Oak stool”"],
        ["Pine shelf", "Linen throw", "Linen throw"],
    ],
)
def test_examples_as_people_type_them(examples):
    assert values(SHOP, *examples) == NAMES


def test_part_of_a_chinese_title():
    titles = ["万科城 200平大四房 南北通透", "龙华园 2室1厅", "玺萌公馆 两居室"]
    assert values(each("<div class=title><a>{name}</a></div>", titles), "200平大四房", "龙华园") == titles


def test_text_split_by_inline_tags():
    page = (
        "<ol><li><a><em>Lamp</em></a><li><a><em>Lamp</em> oil</a><li><a>Old <em>lamp</em>s</a><li><a>Wick</a>"
    )
    assert values(page, "Lamp", "Lamp oil") == ["Lamp", "Lamp oil", "Old lamps", "Wick"]


def test_values_that_a_sidebar_has_too():
    popular = each("<li class=card><h3><a>{name}</a></h3></li>", [*NAMES[:2], "Old hat"])
    aside = f"<div id=popular><ul>{popular}</ul></div>"
    assert values(aside + SHOP, *NAMES[:2]) == NAMES


@pytest.mark.parametrize("typed", ["/item/{}", "https://shop.example/item/{}"])
def test_link_addresses(typed):
    assert values(SHOP, typed.format(1), typed.format(2)) == [f"/item/{n}" for n in range(1, 7)]


def test_image_addresses():
    page = "<img src=logo.png>" + each("<figure><img src='img/{slug}.jpg' alt='{name}'></figure>")
    assert len(values(page, "https://shop.example/img/brass-lamp.jpg", "oak-stool.jpg")) == 6


def test_a_column_without_its_heading_or_its_pager():
    rows = each("<tr><td>{n}</td><td>{name}</td><td>{n}0</td></tr>")
    page = f"<table><tr><td>No.<td>Name<td>Stock</tr>{rows}<tr><td colspan=3>Page 1</table>"
    assert values(page, *NAMES[:2]) == NAMES
    assert values(page, "10", "20") == [f"{n}0" for n in range(1, 7)]
    assert values(page, "1", "2") == list("123456")


def test_a_column_but_not_that_of_another_table():
    other = "<table><tr><td>Mon<td>Open all day<tr><td>Tue<td>Closed</table>"
    page = f"<table>{each('<tr><td>{n}<td>{name}<td>${n}')}</table>{other}"
    assert values(page, *NAMES[:2]) == NAMES


@pytest.mark.parametrize("examples", [NAMES[:2], NAMES[::3]])
def test_a_list_in_several_groups(examples):
    groups = (each("<li><a href=/p/{n}>{name}</a></li>", part) for part in (NAMES[:3], NAMES[3:]))
    page = "<ul class=menu><li><a href=/>Home</a></ul>" + "".join(f"<ul class=news>{g}</ul>" for g in groups)
    assert values(page, *examples) == NAMES


def test_a_grid_of_table_cells():
    card = "<td><a href=/p/{n}><img src=x></a><br><b>{name}</b><br><i>${n}</i></td>"
    page = f"<table><tr>{each(card, NAMES[:3])}<tr>{each(card, NAMES[3:])}</table>"
    assert values(page, *NAMES[:2]) == values(page, *NAMES[::3]) == NAMES


def test_what_the_first_rows_happen_to_share_is_dropped():
    sticky = each("<tr class='topic sticky'><td><b><a class=t href=/t/{n}>{name}</a></b><td>{n}", NAMES[:2])
    plain = each("<tr class=topic><td><a class=t href=/t/{n}>{name}</a><td>{n}", NAMES[2:])
    assert values(f"<table>{sticky}{plain}</table>", *NAMES[:2]) == NAMES


def test_rows_with_no_link_keep_their_value():
    linked = each("<tr><td>{n}<td><a href=/{n}>{name}</a>", NAMES[:4])
    assert values(f"<table>{linked}{each('<tr><td>{n}<td>{name}', NAMES[4:])}</table>", *NAMES[:2]) == NAMES


def test_the_new_price_and_not_the_old():
    page = each("<p><span class='price old'>$9{n}</span> <span class=price>${n}</span></p>", NAMES[:3])
    page += "<p><span class=price>$4</span></p>"
    assert values(page, "$1", "$2") == ["$1", "$2", "$3", "$4"]


def test_a_featured_item_and_the_rest():
    page = f"<div class=hero><h2>Gold clock</h2></div><h2>More</h2>{SHOP}"
    assert values(page, "Gold clock", *NAMES[:2]) == ["Gold clock", *NAMES]
    assert values(page, "Gold clock", NAMES[0]) == ["Gold clock", *NAMES]


def test_a_text_node_beside_a_badge():
    page = "<h3>Lamp <i>New</i></h3><h3>Stool</h3><h3>Jug <i>Sale</i></h3>"
    assert values(page, "Lamp", "Stool") == ["Lamp", "Stool", "Jug"]


def test_lines_between_breaks():
    assert values(f"<p>Hello</p><p class=stock>{'<br>'.join(NAMES)}</p>", *NAMES[:2]) == NAMES


def test_a_label_that_the_examples_leave_out():
    page = each("<div class=card><p>Price: ${n}</p><p>Stock: {n}0</p></div>")
    assert values(page, "$1", "$2") == [f"${n}" for n in range(1, 7)]


def test_a_labelled_value_wherever_it_comes_in_its_row():
    rows = ["<dt>Size<dd>12<dt>Age<dd>3", "<dt>Age<dd>4", "<dt>Size<dd>14", "<dt>Age<dd>5<dt>Size<dd>16"]
    assert values("".join(f"<dl>{row}</dl>" for row in rows), "3", "4") == ["3", "4", "5"]


def test_comments_at_every_depth():
    def comment(text, replies=""):
        return f"<div class=comment><p class=text>{text}</p><div class=replies>{replies}</div></div>"

    page = comment("One", comment("Two", comment("Three", comment("Four")))) + comment("Five")
    assert (
        values(page, "One", "Two") == values(page, "One", "Five") == ["One", "Two", "Three", "Four", "Five"]
    )


def test_generated_names_lose_to_stable_ones():
    page = "<p>Hi</p>" + each("<div class='css-1x9ab2 product'><p class='sc-bdVaJa kXyZab'>{name}</p></div>")
    assert rules.learn([(page, NAMES[:2])]).css == "div.product > p"


def test_a_counter_example_takes_its_kind_with_it():
    promoted = each(
        "<li class='card promoted'><h3><a href=/item/0>{name}</a></h3></li>", ["Buy me", "And me"]
    )
    page = f"<ul>{CARDS}{promoted}</ul>"
    assert values(page, *NAMES[:2]) == [*NAMES, "Buy me", "And me"]
    assert values(page, *NAMES[:2], exclude=["Buy me"]) == NAMES


def test_a_counter_example_in_another_group():
    page = (
        f"<section>{SHOP}</section><section>{SHOP.replace(' lamp', ' bell').replace('Oak', 'Elm')}</section>"
    )
    assert values(page, *NAMES[:2], exclude=["Elm stool"]) == NAMES


def test_a_counter_example_that_only_its_text_sets_apart():
    assert values(SHOP, *NAMES[:2], exclude=["Clay jug"]) == [name for name in NAMES if name != "Clay jug"]


def test_clicked_elements():
    tree = html_tree(SHOP)
    links = tree.findall(".//a")
    assert rules.learn_elements(tree, links[:2]).elements(tree) == links
    assert rules.learn_elements(tree, links[:2], exclude=links[-1:]).elements(tree) == links[:-1]
    assert rules.learn_elements(tree, links[:1], attribute="href").extract(tree)[-1] == "/item/6"


@pytest.mark.parametrize(
    "tag", ["o:p", "my-card", 'p class="it\'s a:b"', "p class='a\"b' id='1 2'", "p class=\x01"]
)
def test_names_that_selectors_cannot_spell_plainly(tag):
    page = "<p>Other</p><div>" + each(f"<{tag}>{{name}}</{tag.split()[0]}>") + "</div>"
    assert values(page, *NAMES[:2]) == NAMES


def test_a_missing_example_gets_the_nearest_texts():
    with pytest.raises(
        GossamerError, match=r"'Brass lump' is not on the page. The nearest texts:\n  'Brass lamp'"
    ):
        values(SHOP, "Brass lump")


def test_a_number_is_not_found_inside_another():
    with pytest.raises(GossamerError, match="is not on"):
        values("<p>1250</p><p>1.5</p>", "25", "15")


@pytest.mark.parametrize("pages", [[], [(SHOP, [])], [(SHOP, [" "])], [SHOP], (SHOP, ["Oak stool"])])
def test_nothing_to_learn_from(pages):
    with pytest.raises(UsageError):
        rules.learn(pages)


def test_one_label_of_many_in_a_flat_list():
    page = "<dl>" + each("<dt>Name<dd>{name}<dt>Maker<dd>{slug} works") + "</dl>"
    assert values(page, *NAMES[:2]) == NAMES


def test_a_rule_for_a_column_holds_when_the_next_page_has_more_links():
    row = "<tr><td>{n}<td><a href=/p/{n}>{name}</a><td>${n}"
    rule = rules.learn([(f"<table class=stock>{each(row)}</table>", NAMES[:2])])
    assert rule.extract(f"<table class=stock>{each(row + ' <a href=/sale>Sale</a>')}</table>") == NAMES


def test_a_rule_does_not_lean_on_this_pages_heading():
    page = "<h2>{}</h2><ul>" + each("<li><a href=/p/{n}>{name}</a>") + "</ul>"
    assert rules.learn([(page.format("Lamps"), NAMES[:2])]).extract(page.format("Seats")) == NAMES


def test_later_rows_may_have_several_values():
    rows = (["Ann"], ["Bob"], ["Cy", "Di"], ["Eve"], ["Flo"])
    page = "".join(f"<p>By {each('<a class=author>{name}</a>', row)}</p>" for row in rows)
    assert values(page, "Ann", "Bob") == [name for row in rows for name in row]


def test_a_plain_first_row_under_the_headings_is_data():
    rows = "<tr><td>Lamp<td>none" + "".join(f"<tr><td>{name}<td>7" for name in ("Jug", "Rug", "Vase"))
    page = f"<table><thead><tr><th>Name<th>Stock</thead><tbody>{rows}</table>"
    rule = rules.learn([(page.replace("<td>7", "<td><a>shop</a>"), ["Jug", "Rug"])])
    assert rule.extract(page) == ["Lamp", "Jug", "Rug", "Vase"]


def test_headlines_from_the_same_place_in_two_boxes():
    titles = [
        f"Story about {topic} and {more}" for topic in ("art", "law", "oil") for more in ("us", "it", "me")
    ]
    links = [f"<li><a href=/news>{title}</a></li>" for title in titles]
    page = "".join(f"<div class=topic><ul>{''.join(links[at : at + 3])}</ul></div>" for at in (0, 3, 6))
    assert rules.learn([(page, [titles[1], titles[4]])]).extract(page) == titles


def test_a_label_that_every_row_has_picks_no_row_out():
    groups = [["Ann", "Bob", "Cyd", "Dee"], ["Eve", "Fay", "Gus", "Hal"]]
    row = "<li><b>By:</b> <a>{}</a></li>"
    page = "".join(f"<ol>{''.join(map(row.format, names))}</ol>" for names in groups)
    assert rules.learn([(page, ["Ann", "Eve"])]).extract(page) == groups[0] + groups[1]


def product_cards(names, tag="li"):
    return "".join(
        f"<{tag}><div class=card-body><h3 class=card-title><a href='/p/{name}'>{name}</a></h3></div></{tag}>"
        for name in names
    )


MORE = ["Ash table", "Tin tray"]


@pytest.mark.parametrize(
    ("group", "belongs"),
    [
        ("<section class=top-picks><div class=strip>{}</div></section>", True),
        ("<section id=tables><h2>Tables</h2><div>{}</div></section>", True),
        ("<section class=strip><h2>Recently viewed</h2><div>{}</div></section>", False),
        ("<section class=upsells><div>{}</div></section>", False),
        ("<aside><div>{}</div></aside>", False),
        ("<section class=strip hidden><div>{}</div></section>", False),
        ("<section class=sponsored-strip><div>{}</div></section>", False),
    ],
)
def test_the_same_cards_in_another_part_of_the_page(group, belongs):
    page = f"<ul class=results>{product_cards(NAMES)}</ul>{group.format(product_cards(MORE, 'div'))}"
    assert values(page, *NAMES[:2]) == NAMES + MORE * belongs


def test_a_second_copy_of_the_list_is_not_more_of_it():
    page = f"<ul class=wide>{product_cards(NAMES)}</ul><div class=narrow>{product_cards(NAMES, 'div')}</div>"
    assert values(page, *NAMES[:2]) == NAMES


def test_a_badge_beside_both_examples_is_no_label():
    row = "<li><div class=label>{}</div><div class=details><div><h3><a href=/c/{}>{}</a></h3></div></div>"
    badges = ["Online", "Online", "In person", "Online", "Blended"]
    page = "".join(row.format(badge, n, NAMES[n]) for n, badge in enumerate(badges))
    assert values(f"<ul>{page}</ul>", *NAMES[:2]) == NAMES[:5]
