"""Each expected value is what the Java expression gives."""

from html import escape
from random import Random

import pytest

from tests.support.spiderman import NOW, URL, exp, field, imported, parser, records, site, target


def evaluated(source, this, **flags):
    page = f'<p data-x="{escape(this)}">{escape(this)}</p>'
    (record,) = records(page, field("x", parser("//p", attribute="data-x"), exp(source), **flags))
    return record["x"]


@pytest.mark.parametrize(
    ("source", "this", "expected"),
    [
        ("$this", " a  b ", " a  b "),
        ("'<'+$this+\">\"", "a", "<a>"),
        ("$this.replace('.', '$1')", "a.b", "a$1b"),
        ("$this.replace(\"it's\", '\\u00e9\\n')", "it's", "é\n"),
        ("$this.trim().toUpperCase().concat('!').toLowerCase()", " a ", "a!"),
        ("$this.substring(1)", "abc", "bc"),
        ("$this.substring(1, 2)", "abc", "b"),
        ("$this.substring(0, $this.indexOf('b'))", "abc", "a"),
        ("$this.substring($this.indexOf('a:')+2)", "xa:bc", "bc"),
        ("$this.substring($this.lastIndexOf('/')+1, $this.length()-1)", "a/b/cd", "c"),
        ("$this.indexOf('a', 1) + $this.lastIndexOf('a', 3)", "ababa", 4),
        ("$this.charAt(1)", "abc", "b"),
        ("$this.split('\\\\|')[1]", "a|b", "b"),
        ("$this.split('(,|;) *')[2]", "a, b;c", "c"),
        ("$this.split(',', 2)[1]", "a,b,c", "b,c"),
        ("$this.split(',').length", "a,b,c", 3),
        ("$this.replaceAll('(\\d)(\\w)', '$2$1\\\\$')", "1a2b3中", "a1$b2$3中"),
        ("$this.replaceFirst('\\d', '#')", "a1b2", "a#b2"),
        ("$join($this.split(' '))", "a b", "a,b"),
        ("$join($this.split(' '), '-')", "a b", "a-b"),
        ("1 + 2 + $this + 1 + 2", "x", "3x12"),
        ("'p' + ($Util.toInt($this) + 1) * 2", "4", "p10"),
        ("10 - (3 - $this) % 2 * -1", "2", 11.0),
        ("'p' + ($this - 1) * 10", "3", "p20"),
        (
            "$Util.formatTime('dd/MM/yyyy HH:mm', $Util.parse($this))",
            "2013-01-02 03:04:05",
            "02/01/2013 03:04",
        ),
        ("'p' + $Util.toInt($this) / 10", "20", "p2"),
        ("$this.startsWith('/') ? 'x' + $this : $this", "/a", "x/a"),
        ("$this.matches('\\d+') && !$this.isEmpty() || false", "12", True),
        ("$this == 'a' ? 1 : $this.contains('b') ? 2 : 3", "abc", 2),
        ("$this > 9 ? 'big' : 'small'", "10", "big"),
        ("$task_url + ' ' + $host + ' ' + $source_url + '.'", "", f"{URL} shop.example ."),
        ("$page_content.substring(0, 9)", "", "<p data-x"),
        ("$Util.String(12) + 3", "", "123"),
        ("$Util.toInt($this) + $Util.toLong($this)", "21", 42),
        ("$Util.toFloat($this)", "2.5", 2.5),
        ("$Util.addLong($this, 1)", "41", 42),
        ("$Util.addFloat($this, '0.2')", "0.1", 0.3),
        ("$Util.evalCalculateExp('-', $this).intValue()", "9 - 2", 7),
        ("$Util.getNow()", "", NOW * 1000),
        ("$Util.getNow(10)", "", NOW),
        ("$Util.getNow(4)", "", 1800),
        ("$Util.parse('yyyy-MM-dd HH:mm', $this).getTime()", "2013-01-02 03:04:05", 1357095840000),
        ("$Util.getTime(10, $Util.parse('MM/dd/yy HH:mm aa', $this))", "01/02/13 03:04 PM", 1357139040),
        ("$Util.getTime(10, $Util.parse('yyyy年M月d日', $this))", "2013年1月2日", 1357084800),
        (
            "$Util.String($Util.parse('d MMM yyyy', $this).getTime()).substring(0, 10)",
            "2 Jan 2013",
            "1357084800",
        ),
        ("$Util.getTime(10, $Util.addDay($Util.newDate(), $this))", "2", NOW + 2 * 86400),
        ("$Util.parse($this)", "2013-01-02 03:04:05", "2013-01-02T03:04:05+00:00"),
        ("$Util.getTime(10, $Util.parse('MM/dd/yy HH:mm aa', $this))", "01/02/13 15:04 PM", 1357139040),
        ("$Util.cleanLF($this)", "a\nb", "ab"),
        ("$Util.resolveUrl('http://a.example/b/', $this)", "../c", "http://a.example/c"),
        ("$Util.findOneByRegex($this, '(a).')", "xa\nab", "a\n"),
        ("$ParserUtil.evalXpath($this, '//a', 'href')", "<a href='/x'>y</a>", "/x"),
        ("$ParserUtil.evalXpath($this, '//a/text()', null)", "<a>x<b>y</b></a>", "xy"),
        ("$ParserUtil.evalXpath($this, '//a', 'href').get(1) + '!'", "<a href=x></a><a href=y></a>", "y!"),
    ],
)
def test_an_expression_gives_what_java_gives(source, this, expected):
    result = evaluated(source, this)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    "source",
    [
        "$this.substring(0, $this.indexOf('missing'))",
        "$this.substring($this.indexOf('missing'))",
        "$this.substring(0, $this.indexOf('missing') - 1)",
        "$this.substring(0, 10)",
        "$this.substring(1, 10)",
        "$this.substring(2, 1)",
        "$this.substring(4)",
        "$this.split(',')[1]",
        "$this.split(',')[1].trim()",
        "$Util.toInt($this)",
        "$Util.String($Util.toFloat($this))",
        "$Util.addLong($Util.getNow(), $Util.toLong($this))",
        "$Util.getTime(10, $Util.parse('yyyy', $this))",
        "$this.replace($fields.unknown, '')",
        "null",
    ],
)
def test_where_java_throws_or_gives_null_the_value_survives(source):
    assert evaluated(source, "abc") == "abc"


def java_substring(text, start, end):
    if not 0 <= start <= end <= len(text):
        raise IndexError
    return text[start:end]


GRAMMAR = {
    "text": [
        ("$this", None, []),
        ("'a'", lambda: "a", []),
        ("'b '", lambda: "b ", []),
        ("{}.substring({})", lambda text, start: java_substring(text, start, len(text)), ["text", "int"]),
        ("{}.substring({}, {})", java_substring, ["text", "int", "int"]),
        ("{}.replace({}, {}).trim()", lambda text, a, b: text.replace(a, b).strip(), ["text"] * 3),
        ("({} + {})", lambda a, b: a + b, ["text", "text"]),
        ("({} + {})", lambda a, b: f"{a}{b}", ["text", "int"]),
        ("$Util.String({})", str, ["int"]),
    ],
    "int": [
        *((str(n), n.__int__, []) for n in range(3)),
        ("{}.indexOf({})", str.find, ["text", "text"]),
        ("{}.length()", len, ["text"]),
        ("({} - {} * {})", lambda a, b, c: a - b * c, ["int"] * 3),
    ],
}


def random_fel(random, kind, depth):
    """Its source, and a function that gives what Java would for a `$this`."""
    template, meaning, kinds = random.choice([form for form in GRAMMAR[kind] if depth or not form[2]])
    parts = [random_fel(random, inner, depth - 1) for inner in kinds]
    source = template.format(*(source for source, _ in parts))
    return source, lambda this: meaning(*(java(this) for _, java in parts)) if meaning else this


def test_nested_expressions_agree_with_java():
    random = Random(1)
    for _ in range(300):
        (source, java), this = random_fel(random, "text", 3), random.choice(["a", "ab c", "cb ab "])
        try:
            expected = java(this)
        except IndexError:
            expected = this
        assert evaluated(source, this) == (expected if expected.strip() else ""), source


def test_a_collection_is_flattened():
    assert evaluated("$Util.findByRegex($this, '(\\d)\\d')", "12 34", isArray=1) == ["12", "34"]


MARKUP = '<div id="a"><p class="b" style="c">x <a href="/y" class="d">y</a></p><i>z</i><i>z</i></div>'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$output($this)", MARKUP),
        ("$Util.toXml($this, false)", MARKUP),
        ("$this.getAttributeByName('id') + '!'", "a!"),
        ("$this.getText().toString()", "x yzz"),
        ("$Tags.xml($output($this)).rm('div', 'p').rm('a').rm('i').ok()", "x y zz"),
        ("$Tags.xml($output($this)).rm().ok()", "x y zz"),
        ("$Tags.xml($output($this)).kp('a').kp('I').ok()", 'x <a href="/y" class="d">y</a> <i>z</i><i>z</i>'),
        ("$Tags.xml($output($this)).rm('p').empty().ok()", '<div id="a"><i>z</i><i>z</i></div>'),
        ("$Tags.xml($output($this)).rm('p').empty().exe().rm('div').ok()", "<i>z</i><i>z</i>"),
        ("$Tags.xml($output($this)).rm('i').rm('a').empty().Attrs().rm().ok()", "<div><p>x </p></div>"),
        ("$Attrs.xml($output($this)).rm('class').rm('id').Tags().kp('p').ok()", '<p style="c">x y</p>zz'),
        ("$Attrs.xml($output($this)).kp('href').Tags().kp('p', 'a').ok()", '<p>x <a href="/y">y</a></p>zz'),
        ("$Attrs.xml($output($this)).tag('a').rm('class').ok()", MARKUP.replace(' class="d"', "")),
        ("$Attrs.xml($output($this)).tag('p').kp('class').ok()", MARKUP.replace(' style="c"', "")),
        ("'[' + $Tags.xml($output($this)).rm('p').empty().Attrs().rm().ok()", "[<div><i>z</i><i>z</i></div>"),
    ],
)
def test_markup_filters(source, expected):
    assert records(MARKUP, field("x", parser("//div", exp=source))) == [{"x": expected}]


def test_prefixed_tags_can_be_emptied():
    source = "$Tags.xml($output($this)).rm('o:p', '').empty().ok()"
    assert records("<div>a<o:p>b</o:p></div>", field("x", parser("//div", exp=source))) == [
        {"x": "<div>a</div>"}
    ]


def test_extract_content_gives_the_article():
    story = "A long sentence of the story, with commas, that goes on for a while. " * 8
    page = f"<nav><a href='/'>Home</a></nav><article><p>{story}</p></article><footer>Legal</footer>"
    assert records(page, field("x", exp("$extractContent($page_content)"))) == [{"x": story.strip()}]


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("$Fields.a", "there is no $Fields; write $fields"),
        ("$Util.md5($this)", "$Util.md5() has no counterpart"),
        ("$this.getClass().forName('x')", "getClass() has no counterpart"),
        ("$this.replace('a')", "replace does not take 1 arguments"),
        ("$this.replace('a', 'b'", "it ends too soon"),
        ("$this.replace('a, '')", "a string is never closed"),
        ("$this $this", "$this was not expected"),
        ("$this.split($task_url)", "must be written out, not computed"),
        ("$Fetcher.get($this) + $this", "it reads $this in two ways"),
        ("$Util.parse('yyyy ww', $this)", "the date pattern ww has no counterpart"),
        ("(" * 500 + "1" + ")" * 500, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_translated_is_named_and_its_field_is_null(source, problem):
    result = imported(site(URL, target("t", "", field("x", parser("//p/text()"), exp(source)))))
    (reported,) = result.problems
    assert problem in reported
    assert "NOT TRANSLATED" in result.text
    assert "//p" not in result.text
