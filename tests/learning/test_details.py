import pytest

from gossamer.learning.rules import learn


def learned(template, *values):
    return learn([(template.format(value), [value]) for value in values])


def test_a_label_outlasts_a_redesign():
    rule = learned("<table class=x><tr><th>Colour<td>Red<tr><th>SKU<td>{}</table>", "A-1", "B-2")
    redesigned = "<main><table><tr><th> SKU </th><td><b>C-3</b><tr><th>Colour<td>Red</table></main>"
    assert rule.xpath == "//th[normalize-space()='SKU']/following-sibling::td[1]"
    assert rule.css is None
    assert rule.extract(redesigned) == ["C-3"]


@pytest.mark.parametrize(
    "row",
    [
        "<tr><td>{label}</td><td>{value}</td></tr>",
        "<tr><td>{label}</td><td>:</td><td>{value}</td></tr>",
        "<dt>{label}</dt><dd><span>{value}</span></dd>",
        "<li><b>{label}:</b> {value}</li>",
        "<li>{label}: <span>{value}</span></li>",
        "<li>{label}: {value}</li>",
        "<div><span class=a>{label}</span><span class=b>{value}</span></div>",
        "<b>{label}:</b> {value}<br>",
        "{label}: <i>{value}</i><br>",
        "{label}: {value}<br>",
        "{label}:<br>{value}<br>",
        "<b>{label}</b><br>{value}<br>",
        "<b>{label}</b>: {value}<br>",
        "<h3>{label}</h3><p>{value}</p>",
        "<p><span>{value}</span> <span>{label}</span></p>",
    ],
)
def test_the_value_moves_with_its_label_and_goes_with_it(row):
    def page(**facts):
        rows = "".join(row.format(label=label, value=value) for label, value in facts.items())
        return f"<h1>Lamp</h1>{'<table>' if '<tr>' in row else '<div>'}{rows}"

    rule = learn(
        [
            (page(Width="10", Height="20", Depth="5"), ["20"]),
            (page(Width="11", Height="21", Depth="6"), ["21"]),
        ]
    )
    assert rule.extract(page(Height="22", Width="12")) == ["22"]
    assert rule.extract(page(Width="13", Depth="7")) == []


def test_a_label_may_become_plural():
    rule = learned("<p><b>Year:</b> <a>1999</a></p><p><b>Author:</b> <a>{}</a></p>", "Ann Lee", "Bo Chen")
    assert rule.extract("<p><b>Authors:</b> <a>Cy Dunn</a>, <a>Di Eze</a></p>")[0] == "Cy Dunn"


def test_the_heading_and_not_the_breadcrumb():
    template = "<title>{0}</title><nav><a>Home</a><a class=here>{0}</a></nav><h1>{0}</h1>"
    assert learned(template, "Lamp", "Stool").css == "h1"


def test_the_second_page_settles_a_coincidence():
    def page(price, shipping):
        return f"<p class=shipping>{shipping}</p><p class=price>{price}</p>"

    assert learn([(page("$5", "$5"), ["$5"]), (page("$8", "$5"), ["$8"])]).css == "p.price"


def test_a_class_that_repeats_the_value_is_not_used():
    pages = [("<p>Lamp</p><div id=stock><p class=in-stock>In stock</p></div>", ["In stock"])] * 2
    assert learn(pages).extract("<p>Jug</p><div id=stock><p class=sold-out>Sold out</p></div>") == [
        "Sold out"
    ]


def test_a_page_without_the_value_does_not_give_a_related_item():
    related = "<aside><p class=price>$1</p></aside>"
    rule = learned("<div class=product><p class=price>{}</p></div>" + related, "$5", "$8")
    assert rule.extract("<div class=product></div>" + related) == []


def test_pages_of_two_templates():
    rule = learn([("<h1>Lamp</h1><h2>Reviews</h2>", ["Lamp"]), ("<p class=name>Jug</p><p>Nice</p>", ["Jug"])])
    assert rule.extract("<h1>Rug</h1>") == rule.extract("<p>Good</p><p class=name>Rug</p>") == ["Rug"]


def test_an_attribute_that_no_text_shows():
    rule = learned("<meta name=viewport content=x><meta itemprop=sku content={}><p>Lamp", "A-1", "B-2")
    assert rule.css == 'meta[itemprop="sku"]::attr(content)'


def test_one_page_and_one_labelled_value_is_no_list():
    page = "<table><tr><th>Width<td>10<tr><th>Height<td>20<tr><th>Depth<td>30</table>"
    assert learn([(page, ["20"])]).extract(page) == ["20"]


def test_a_label_with_both_kinds_of_quote():
    rule = learned('<p><b>Owner\'s "id":</b><i>{}</i></p><p><b>Other:</b><i>x</i></p>', "A-1", "B-2")
    assert rule.extract('<p><b>Other:</b><i>x</i><b>Owner\'s "id":</b><i>C-3</i></p>') == ["C-3"]


def test_markup_with_nothing_but_position():
    def page(value):
        return "".join(
            f"<div><div>{value if (a, b) == (2, 1) else a * b}</div></div>"
            for a in range(4)
            for b in range(3)
        )

    assert learn([(page("77"), ["77"]), (page("88"), ["88"])]).extract(page("99")) == ["99"]


def test_a_link_beside_a_label_may_be_plain_or_one_of_several():
    rule = learned("<dl><dt>Year<dd><a>1999</a><dt>Maker<dd><a href=/m>{}</a></dl>", "Acme", "Birch")
    assert rule.extract("<dl><dt>Maker<dd>Cole</dl>") == ["Cole"]
    assert rule.extract("<dl><dt>Maker<dd><a>Dent</a>, <a>Eze</a></dl>") == ["Dent"]


def test_a_place_that_gives_just_the_example_beats_one_that_gives_more():
    template = "<nav class=crumbs><b>{}</b></nav><h1>{}</h1>"
    rule = learn(
        [(template.format("Lamp", "Lamp (2024)"), ["Lamp"]), (template.format("Jug", "Jug"), ["Jug"])]
    )
    assert rule.extract(template.format("Rug", "Rug (old)")) == ["Rug"]


def test_part_of_a_labelled_line_stands_for_that_line():
    template = "<p><b>Address:</b> {} Road, Leeds <a>Map</a></p>"
    rule = learn([(template.format(street), [street]) for street in ("1 Mill", "2 Park")])
    assert rule.extract(template.format("3 Hill")) == ["3 Hill Road, Leeds"]


def table(*rows):
    return "<table>" + "".join(f"<tr><td>{label}<td>{value}" for label, value in (*rows, ("Stock", "4")))


@pytest.mark.parametrize(
    ("first", "second", "third"),
    [
        ("Maker:", "Made by:", "Maker:"),
        ("Reviews (12):", "Reviews (7):", "Reviews (9):"),
        ("Maker of Lamp", "Maker of Jug", "Maker of Rug"),
        ("Author:", "Author:", "Authors:"),
    ],
)
def test_a_label_whose_wording_varies(first, second, third):
    rule = learn([(table((first, "Al")), ["Al"]), (table((second, "Bo")), ["Bo"])])
    assert rule.extract(table(("Size", "L"), (third, "Cy"))) == ["Cy"]


def test_a_label_may_become_singular():
    rule = learned(table(("Industries", "{}")), "Oil, Gas", "Law, Tax")
    assert rule.extract(table(("Industry", "Art"))) == ["Art"]


def test_examples_that_are_linked_on_one_page_only():
    pages = [(table(("School", "<a>Elm</a><br>Leeds")), ["Elm"]), (table(("School", "Oak")), ["Oak"])]
    assert learn(pages).extract(table(("School", "<a>Ash</a><br>York"))) == ["Ash"]


@pytest.mark.parametrize(
    "template",
    ["<p><b>Maker:</b> {}<br><b>Shop:</b> <a>Ours</a></p>", "<a>Home</a><div class=maker>{}</div>"],
)
@pytest.mark.parametrize("second", ["<a href=/2>Bo</a>", "Bo"])
def test_a_link_may_be_plain_text_or_hold_markup(template, second):
    rule = learn([(template.format("<a href=/1>Al</a>"), ["Al"]), (template.format(second), ["Bo"])])
    assert rule.extract(template.format("Cy")) == ["Cy"]
    assert rule.extract(template.format("<a><i>Di</i> Eze</a>")) == ["Di Eze"]


@pytest.mark.parametrize("state", ["sale", "positive", "price--cut", "Four", "category-lamps", "in-stock"])
def test_a_class_that_varies_with_the_item_is_not_used(state):
    assert learned(f'<p>Lamp</p><p class="{state} price">{{}}</p>', "$3", "$5").css == "p.price"


@pytest.mark.parametrize("line", ["{}<br>", "<li>{}</li>"])
@pytest.mark.parametrize(
    "values", [("505-266-0550", "404-255-5454", "303-111-2222"), ("5 photos", "12 photos", "1 photo")]
)
def test_a_line_with_no_label_is_known_by_its_form(line, values):
    def page(*lines):
        return f"<ul class=facts>{''.join(map(line.format, lines))}</ul>"

    rule = learn([(page("Leeds", value, "Open"), [value]) for value in values[:2]])
    assert rule.extract(page("Unit 4", "Hull", values[2], "Shut")) == [values[2]]


@pytest.mark.parametrize(
    "template",
    [
        "<table><tr><th>Team<th>Height<tr><td>{beside}<td>{value}</table>",
        "<p class=path><a href=/>Home</a><a href=/c>{beside}</a><a href=/d>{value}</a></p>",
    ],
)
def test_a_neighbour_that_the_examples_share_is_not_always_a_label(template):
    rule = learn([(template.format(beside="Owls", value=value), [value]) for value in ("6-5", "6-2")])
    assert rule.extract(template.format(beside="Foxes", value="7-0")) == ["7-0"]


def test_a_copy_in_view_beats_a_hidden_one():
    template = "<p class=born>{0} <i>(age 30)</i></p><p class=data style='display:none'>{0}</p>"
    rule = learned(template, "May 1", "June 2")
    assert rule.extract("<p class=born>July 3 <i>(age 9)</i></p><p class=data>07-03</p>") == ["July 3"]


def test_a_link_is_taken_whole():
    rule = learned(
        "<p><a>Home</a> <span>Hi</span></p><h3 class=also><a><span>{}</span></a></h3>", "Jug", "Rug"
    )
    assert rule.extract("<h3 class=also><a>Part <span>2</span></a></h3>") == ["Part 2"]


def test_a_month_that_the_examples_share_is_no_unit():
    rule = learned("<div id=post><p>News</p><p>{}</p><p>More</p></div>", "May 1, 2020", "May 12, 2021")
    assert rule.extract("<div id=post><p>News</p><p>June 3, 2022</p><p>More</p></div>") == ["June 3, 2022"]


def test_the_mark_before_a_label_is_no_part_of_it():
    rule = learned("<p>Size: <i>L</i>, Maker: <i>{}</i></p>", "Al", "Bo")
    assert rule.extract("<p>Maker: <i>Cy</i></p>") == ["Cy"]


@pytest.mark.parametrize("first", ["Public", "Town: Leeds"])
def test_the_first_item_of_a_list_does_not_label_the_rest(first):
    template = "<ul><li>Home<li>Help<li>Map</ul><ul class=facts><li>{}<li>{}<li>Coed</ul>"
    rule = learn([(template.format(first, value), [value]) for value in ("College", "Academy")])
    assert rule.extract(template.format("Private", "School")) == ["School"]
