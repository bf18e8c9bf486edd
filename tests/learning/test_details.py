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
