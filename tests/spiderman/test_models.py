import json
import re

import pytest

from tests.support.spiderman import URL, exp, field, own_fields, parsed, parser, records, site, tag, target

PAGE = """<h1> Oak <b>lamp</b>
</h1><ul><li> </li><li id="a">1,200 or 15</li><li id="b">none</li><li> 7 </li></ul>
<script>var left = 90;</script><table><tr><td>cell</td></tr></table>"""
ITEMS = parser("//li/text()")


def value(*parsers, page=PAGE, **flags):
    return records(page, field("x", *parsers, **flags))[0]["x"]


@pytest.mark.parametrize(
    ("parsers", "flags", "expected"),
    [
        ([parser("//h1/text()")], {}, " Oak lamp\n"),
        ([parser("//h1/text()")], {"isTrim": 1}, "Oak lamp"),
        ([ITEMS], {}, "1,200 or 15"),
        ([ITEMS], {"isArray": 1}, ["1,200 or 15", "none", " 7 "]),
        ([ITEMS], {"isArray": "true", "isTrim": "TRUE"}, ["1,200 or 15", "none", "7"]),
        ([ITEMS], {"isArray": 1, "isMergeArray": 1}, "1,200 or 15none 7 "),
        ([ITEMS], {"isArray": 1, "isMergeArray": 1, "isTrim": 1}, "1,200 or 15none7"),
        ([ITEMS], {"isMergeArray": 1}, "1,200 or 15"),
        ([parser("//nothing/text()")], {}, ""),
        ([parser("//nothing/text()")], {"isArray": 1}, [""]),
        ([parser("//li", attribute="id")], {"isArray": 1}, ["a", "b"]),
        ([parser("//li/@id")], {"isArray": 1}, ["a", "b"]),
        ([parser("//li/text()", regex=r"(\d)+(,\d+)?")], {"isArray": 1}, ["1,200", "15", "7"]),
        ([parser("//script/text()", regex=r"(?<=var\s{1,9}left = )\d+")], {}, "90"),
        ([parser("//h1/text()", regex="lamp.")], {}, "lamp\n"),
        ([ITEMS, parser(regex="zzz")], {}, ""),
        ([parser("//h1/text()", regex="zzz", exp="'['+$this+']'")], {}, "[]"),
        ([ITEMS, parser(regex="zzz", skipRgxFail=1)], {}, "1,200 or 15"),
        ([ITEMS, parser(regex="no", skipRgxFail=1), exp("$this+'!'")], {"isArray": 1}, ["no!"]),
        ([parser("//h1/text()", regex="Oak", exp="$this+'!'")], {}, "Oak!"),
        ([parser("//h1", regex="<b>.*</b>", exp="$output($this)")], {}, "<b>lamp</b>"),
        ([ITEMS, parser(exp="$this.substring(4, 6)", skipErr=1)], {"isArray": 1}, ["0 "]),
        ([parser("//td/text()"), parser("//b/text()"), exp("$this+'!'")], {"isArray": 1}, ["cell!", "lamp!"]),
        ([parser("//td/text()"), parser("//nothing/text()", regex="zzz")], {}, "cell"),
        ([parser("//nothing/text()", exp="'never'"), parser("//td/text()")], {}, "cell"),
        ([exp("'fixed'")], {}, "fixed"),
        ([parser("//nothing/text()"), exp("'fixed'")], {}, "fixed"),
        ([parser("//nothing/text()"), exp("'http://a.example/'+$this")], {}, ""),
    ],
)
def test_a_chain_of_parsers_and_its_flags(parsers, flags, expected):
    assert value(*parsers, **flags) == expected


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("/body/h1/b/text()", "lamp"),
        ("/html/body/h1/b/text()", "lamp"),
        ("body//b/text()", "lamp"),
        ("//H1/B/text()", "lamp"),
        ("//ul/[li]li[@id]/text()[2]", "none"),
        ("///h1/b/", "lamp"),
        ("//h1//text()", " Oak lamp\n"),
        ("//table/tbody/tr/td/text()", "cell"),
        ("(//li)[last()]/text()", " 7 "),
        ("//li[@id='a/text()']/text()", ""),
        ("//tr[text()='cell']/td/text()", "cell"),
        ("//tr[td/text()='cell']/td/text()", "cell"),
        ("//li[data(@id)='b']/text()", "none"),
    ],
)
def test_htmlcleaner_paths(xpath, expected):
    assert value(parser(xpath)) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"\w+", "作者abc发表", "abc"),
        (r"\W+", "a作者b", "作者"),
        (r"[^\W\d]+", "作1ab", "ab"),
        (r"\S+", "a\xa0b c", "a\xa0b"),
        (r"\b\d+\b", "共12页", "12"),
        (r"\p{Alpha}+\p{Punct}", "éab!", "ab!"),
        (r"\Q1+1\E=\d", "11=2 1+1=2", "1+1=2"),
        (r"[a-z&&[^aeiou]]+", "abcde", "bcd"),
        (r"[a[0-9]]+", "xa1]", "a1"),
        (r"[\u4e00-\u9fa5]+", "a中文b", "中文"),
        (r"(?<n>\d)\k<n>", "1223", "22"),
        (r"\x{1F600}\0101\e?", "😀A", "😀A"),
        (r"(?i)AB++\z", "ab abb", "abb"),
        (r"[(.]\d", "a(1", "(1"),
    ],
)
def test_java_regexes(pattern, text, expected):
    assert value(parser("//p/text()", regex=pattern), page=f"<p>{text}</p>") == expected


def test_a_repeated_name_is_a_fallback_or_a_longer_list():
    missing, cell, bold = parser("//nothing/text()"), parser("//td/text()"), parser("//b/text()")
    assert records(
        PAGE,
        *(field("one", found) for found in (missing, cell, bold)),
        *(field("all", found, isArray=1) for found in (cell, missing, bold)),
        field("mixed", ITEMS),
        field("mixed", cell, isArray=1),
        field("again", missing),
        field("between", exp("'[' + $fields.again + ']'")),
        field("again", exp("$fields.again + $fields.one")),
    ) == [
        {
            "one": "cell",
            "all": ["cell", "lamp"],
            "mixed": ["1,200 or 15", "cell"],
            "between": "[]",
            "again": "cell",
        }
    ]


def test_parameters_are_read_but_not_output_and_a_field_without_parsers_is_omitted():
    assert records(
        PAGE,
        field("_n", parser("//script/text()", regex=r"\d+", exp="$Util.toInt($this)"), isParam=1),
        field("url", parser("//td/text()"), isParam=1, isFinal=1),
        field("a name", parser("//li", attribute="id"), isArray=1, isParam=1),
        field("empty"),
        field("sum", exp("$fields._n + $fields._n")),
        field("page", exp("$fields.url + $fields.get('a name')[1] + $task_url")),
    ) == [{"sum": 180, "page": f"cellb{URL}"}]


def test_records_gain_their_urls():
    xml = site(URL, target("item", "", field("x", exp("$source_url"))))
    (item,) = parsed(xml, PAGE, referrer="http://shop.example/").items
    assert item.fields == {"x": "http://shop.example/", "task_url": URL, "source_url": "http://shop.example/"}


ROWS = "<h1>All</h1><div><b>1</b></div><div><p><b>2</b></p></div>"


def test_in_an_html_row_a_leading_double_slash_searches_the_row():
    fields = (
        field("n", parser("//b/text()")),
        field("own", parser("/b/text()")),
        field("all", parser("text()")),
    )
    assert records(ROWS, *fields, isArray=1, xpath="//div") == [
        {"n": "1", "own": "1", "all": "1"},
        {"n": "2", "own": "", "all": "2"},
    ]


def test_with_the_xml_parser_it_searches_the_document_and_xpath_2_works():
    fields = field("title", parser("//h1/text()")), field("n", parser(".//b[matches(., '\\d')]/text()"))
    assert records(ROWS, *fields, isArray=1, xpath="//div", isForceUseXmlParser=1) == [
        {"title": "All", "n": "1"},
        {"title": "All", "n": "2"},
    ]


def test_before_gives_its_first_record():
    before = tag("before", field("n", parser("//b/text()"), isParam=1), isArray=1, xpath="//div")
    fields = [field("n", parser("//b/text()", exp="$before.n + ':' + $this"))]
    assert records(ROWS, *fields, before=before, isArray=1, xpath="//div") == [{"n": "1:1"}, {"n": "1:2"}]


def test_xml_with_namespaces_served_as_another_type():
    feed = '<Feed xmlns="urn:a" xmlns:x="urn:b"><Deal><x:Name>A <i>b</i></x:Name></Deal></Feed>'
    bound = tag(
        "namespaces", tag("namespace", prefix="a", uri="urn:a"), tag("namespace", prefix="b", uri="urn:b")
    )
    fields = bound, field("name", parser("b:Name/text()"))
    assert records(feed, *fields, cType="text/xml", isArray=1, xpath="//a:Deal") == [{"name": "A b"}]


@pytest.mark.parametrize("declared", [{"cType": "json"}, {"type": "application/json"}])
def test_json_rows(declared):
    rows = [{"id": 1, "shop": {"name": "A"}, "tags": ["x", "y"], "a-b": "c"}, {"id": 2, "shop": {}}]
    assert records(
        json.dumps(rows),
        field("id", exp("$this.get('id')")),
        field("shop", exp("$this.shop.name"), exp("$this.toLowerCase()")),
        field("tags", exp("$this['tags']"), isArray=1),
        field("link", exp("'/' + $this.id + $this.get('a-b')")),
        isArray=1,
        xpath="//ignored",
        **declared,
    ) == [
        {"id": 1, "shop": "a", "tags": ["x", "y"], "link": "/1c"},
        {"id": 2, "shop": "", "tags": [""], "link": ""},
    ]


def test_a_json_object():
    fields = (
        field("n", exp("$this.a[1]")),
        field("m", exp("$this.a[0] + 1")),
        field("r", parser(regex=r"\d\d")),
    )
    assert records('{"a": [5, 67]}', *fields, cType="application/json") == [{"n": 67, "m": 6, "r": "67"}]


@pytest.mark.parametrize(("ignored", "expected"), [(0, "<p>a<!-- b --></p>"), (1, "<p>a</p>")])
def test_comments(ignored, expected):
    markup = field("x", parser("//p", exp="$output($this)"))
    assert records("<p>a<!-- b --></p>", markup, isIgnoreComments=ignored) == [{"x": expected}]


def test_model_attributes_on_the_target_count():
    xml = site(URL, target("item", "", field("n", parser("//b/text()")), isArray=""))
    xml = re.sub("<target ", '<target isArray="1" xpath="//div" ', xml)
    assert [own_fields(item.fields) for item in parsed(xml, ROWS).items] == [{"n": "1"}, {"n": "2"}]
