import pytest

from tests.support.sites import read, value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,299.00", 1299.0),
        ("1.299,00 €", 1299.0),
        ("1300万", 13_000_000),
        ("1.5亿元", 150_000_000),
        ("$1,299", 1299),
        ("£1,234,567.5", 1_234_567.5),
        ("$1,299.005", 1299.005),
        ("1.299", 1.299),
        ("0,125", 0.125),
        ("12,5 %", 12.5),
        ("1,234,567", 1_234_567),
        ("1.234.567", 1_234_567),
        ("1\u202f299,5", 1299.5),
        ("CHF 1'299.50", 1299.5),
        ("₹1,23,456", 123_456),
        ("Rs. 499", 499),
        ("Rs.499", 499),
        ("$.99", 0.99),
        ("29,- €", 29),
        ("-$5.50", -5.5),
        ("−3 °C", -3),
        ("SKU-12", 12),
        ("１２３円", 123),
        ("١٢٣", 123),
        ("1.2k views", 1200),
        ("3.4M", 3_400_000),
        ("2 million", 2_000_000),
        ("5km", 5),
        ("5 m", 5),
        ("3千克", 3),
        ("85 m²", 85),
        ("1e3", 1000),
        ("<b>32</b><sup>.59</sup>", 32.59),
    ],
)
def test_numbers(text, expected):
    found, notes = read("{css: p, type: number}", f"<p>{text}")
    assert (found, type(found), notes) == (expected, type(expected), {})


@pytest.mark.parametrize(
    "text",
    ["free", "4.5 out of 5", "10-20", "1,2,3", "12,34,5", "1.2.3", "2024-01-02", "1½", "1.299 €", "9" * 5000],
)
def test_what_is_not_clearly_one_number_is_null_and_counted(text):
    found, notes = read("{css: p, type: number}", f"<p>{text}")
    assert found is None
    assert list(notes.values()) == [1]


def test_the_pages_language_or_the_field_settles_a_lone_separator():
    assert value("{css: p, type: number}", "<html lang=de-DE><p>1.299 €") == 1299
    assert value("{css: p, type: number}", "<html lang=de><p>1,799 €") == 1.799
    assert value("{css: p, type: number}", "<html lang=es-MX><p>$1,799") == 1799
    assert value("{css: p, type: number, decimal: ','}", "<p>1.299") == 1299
    assert value("{css: p, type: number, decimal: ','}", "<p>12.5") is None


def test_integers_booleans_and_urls():
    assert value("{css: p, type: integer, many: true}", "<p>3.0<p>3.5<p>") == [3, None, None]
    assert value("{css: p, type: boolean, many: true}", "<p>Yes<p>0<p>maybe") == [True, False, None]
    page = "<p><a href='b#c'>x</a><p>https://o.example<p>Read more<p><a href='javascript:go()'>x</a>"
    assert read("{css: p, type: url, many: true}", page) == (
        ["https://shop.example/a/b#c", "https://o.example/", None, None],
        {"not a URL: t.f": 2},
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-05", "2024-03-05"),
        ("2024/3/5", "2024-03-05"),
        ("Posted on March 5th, 2024 by Ada", "2024-03-05"),
        ("5 Sept. 2024", "2024-09-05"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05T10:00:00+00:00"),
        ("Tue, 05 Mar 2024 10:00:00 -0500", "2024-03-05T10:00:00-05:00"),
        ("Mar 5, 2024 at 3:30 p.m. PST", "2024-03-05T15:30:00-08:00"),
        ("2024-03-05T10:00:00.250Z", "2024-03-05T10:00:00.250000+00:00"),
        ("2024-03-05 10:00 GMT+8", "2024-03-05T10:00:00+08:00"),
        ("2024年3月5日", "2024-03-05"),
        ("发布：2024年03月05日 10:30", "2024-03-05T10:30:00"),
        ("25/12/2024", "2024-12-25"),
        ("12/25/2024", "2024-12-25"),
        ("1709632800", "2024-03-05T10:00:00+00:00"),
        ("1709632800000", "2024-03-05T10:00:00+00:00"),
        ("01/02/2024", None),
        ("25/12/24", None),
        ("March 5", None),
        ("March 2024", None),
        ("2024-13-01", None),
        ("2024/13/01", None),
        ("30 February 2024", None),
        ("2024-03-05 to 2024-03-09", None),
    ],
)
def test_dates(text, expected):
    found, notes = read("{css: p, type: date}", f"<p>{text}")
    assert (found, len(notes)) == (expected, expected is None)


def test_a_field_can_say_how_its_dates_are_written():
    assert value("{css: p, type: date, dayfirst: true}", "<p>01/02/2024") == "2024-02-01"
    assert value("{css: p, type: date, dayfirst: false}", "<p>01/02/2024") == "2024-01-02"
    assert value("{css: p, type: date, dayfirst: false}", "<p>25/12/2024") is None
    assert value("{css: p, type: datetime, date_format: '%d.%m.%y'}", "<p>01.02.24") == "2024-02-01T00:00:00"
    assert value("{css: time, type: date}", "<time datetime=2024-03-05>yesterday</time>") == "2024-03-05"
