import subprocess
import sys
from contextlib import suppress

import pytest

from gossamer.extract.types.locale_facts import national_facts
from gossamer.extract.types.money import read_money
from gossamer.extract.types.numbers import read_number
from tests.support.sites import value


def rows(table):
    """Of `language | text | result`, several to a line between semicolons."""
    cells = (row.split("|") for line in table.strip().splitlines() for row in line.split(";"))
    return [tuple(map(str.strip, row)) for row in cells]


ORDINARY = """
en | 12 in stock | 12 ; en | Price: $5 each | 5 ; | 4.5 stars | 4.5 ; en | 1,299 reviews | 1299
en | (12) | 12 ; en | (1,299 reviews) | 1299 ; en | 5 min | 5 ; en | 500 ml | 500 ; en | 2 L | 2
en | 12 miles | 12 ; en | 4000 K | 4000 ; en | 64 MB | 64 ; en | $5 per month | 5 ; en | $9.99/mo | 9.99
en | Price - $20 | 20 ; en | $3.499 | 3.499 ; en | €1,299 | 1299 ; | ₹1,299 | 1299 ; en | $12 USD | 12
en | In stock (22 available) | 22 ; en | 1.250 kg | 1.25 ; en | Rs. 500/- | 500 ; en | 1.5m | 1.5
de | 12 auf Lager | 12 ; de | 9,99 € inkl. MwSt. | 9.99 ; de | € 9,99 mtl. | 9.99 ; de | 3 Std. | 3
fr | 12 avis | 12 ; fr | 5 m | 5 ; es | 12 en stock | 12 ; ru | 15 мин | 15 ; pt | 500 milhas | 500
ja | ￥1,980税込 | 1980 ; ja | 12件 | 12 ; sv | 1 299 kr | 1299 ; en | 5 US$ | 5 ; pl | 12 szt. | 12
en | K-12 | 12 ; en | 2009 John R. Doe | 2009
it | 4 stelle | 4 ; tr | 1.299 TL | 1299 ; th | 1,299 บาท | 1299 ; nl | 3 min | 3 ; es | 2 baños | 2
"""
MAGNITUDES = """
en | £1.5m | 1.5e6 ; en | $1.2B | 1.2e9 ; en | $3 bn | 3e9
en-in | ₹1.25 Cr | 1.25e7 ; en | ₹ 45 Lacs | 45e5
en | Rs 85 L | 85e5 ; pt-br | R$ 450 mil | 45e4 ; pt | R$ 1,2 mi | 1.2e6 ; pt | 2 milhoes | 2e6
ru | 8,9 млн ₽ | 8.9e6 ; | 500 тыс. руб. | 5e5 ; pl | 1,4 mln zł | 1.4e6 ; vi | 3,2 tỷ | 3.2e9
fr | 45 k€ | 45e3 ; fr | 1,5 Md€ | 1.5e9 ; fr | 1,2 M€ | 1.2e6
de | 1,2 Mio. € | 1.2e6 ; de | 2 Billionen | 2e12
es | 3 mil millones | 3e9 ; en | Rp 1,5 juta | 1.5e6
id | Rp 850 jt | 85e7 ; tr | 1,5 milyon TL | 1.5e6
th | 1.5 ล้านบาท | 1.5e6 ; ar | ٢ مليون | 2e6 ; hi | 2 करोड़ | 2e7 ; ko | 5천원 | 5e3 ; ja | 3千万円 | 3e7
zh | 2万亿 | 2e12 ; ja | 2兆円 | 2e12 ; hu | 45 M Ft | 45e6
cs | 3,5 mil. Kč | 3.5e6 ; en | 5 lakh crore | 5e12
de | 350 Tsd. € | ; de | 3 Tsd. Aufrufe | ; de | 450 T€ | ; sv | 2,3 mkr | ; sv | 2 MSEK | ; en | $5MM |
en | $2 mil | ; en | 1.5m views | ; en | 1.2B | ; id | Rp 1,2 M | ; sw | milioni 5 | ; ko | 5조각 |
en | $5 T-shirt | 5 ; en | € 12 m² | 12 ; en | L 2 m | ; en | $25 L | ; en | $1.2T | 1.2e12
en | PKR 1.2 xyz | ; vi | 2 tỉ | ; de | TEUR 450 | ; ro | 45 de mii | 45e3 ; en | £250pw | 250
en | 5 xyz € | ; en | $20.00 CR | ; fr | 2 billions |
| 2 juta | ; en | 2 miljoen | ; en | 4 milyar | ; de | 3 Hundert | ; es | 2 docenas | ; ru | 3 сотни |
en | 2 juta | ; en | 3 mld | ; en | 40 tys. | ; en | 6 tiles | 6 ; en | 30 pills | 30 ; en | 2 tissues | 2
| 5 bin | 5 ; en | 3 billing cycles | 3 ; en | 2 millers | 2 ; pt | 2 dúzias |
"""
SIGNS = """
de-ch | -CHF 20.00 | -20 ; de-ch | CHF-20.00 | -20 ; en | -US$ 30.00 | -30 ; pt | - R$ 5,00 | -5
nl | € -20,00 | -20 ; nl | €- 20,00 | -20 ; sv | −kr 5 | -5
en | ‑5 | -5 ; en | Saving: –£5 | -5 ; en | -.5 | -.5
en | ($1,250.00) | ; en | (1,250.00) | ; en | $(5) | ; de | 12,50- € | ; de | 12,50 €- | ; ja | ▲1,250 |
en | minus 5 | ; de-ch | Fr. -.90 | .9 ; de-ch | CHF –.50 | .5
de | -,99 € | .99 ; de | –,50 | ; de | 29,– € | 29
"""
MARKS = """
es-pe | S/.120 | 120 ; es-pa | B/.250 | 250 ; ar | د.إ.120 | 120
| Bs.50 | 50 ; | S/.1,200.50 | 1200.5 ; | ₹.500 |
| Rp75.000 | 75000 ; en | IDR 89.000 | 89000 ; | 150.000đ | 150000 ; en | 1.299 kr | ; en | 1.299 Euro |
| $12.990 | ; es-cl | $12.990 | 12990 ; en | KWD 1.250 | 1.25
| 1.299,- | 1299 ; | 1,299 € | ; de | $1,299 |
en | $12⁹⁹ | 12.99 ; ru | 199⁹⁰ ₽ | 199.9 ; de | 1.299⁹⁹ € | 1299.99
de | 12,⁹⁹ | 12.99 ; en | $1,299⁰⁰ | 1299
en | 10¹² | ; en | $12.99¹ | ; de | 1,79⁹ € | ; en | $12₉₉ | 12.99 ; zz-nonsense | 1,299 | 1299
"""


@pytest.mark.parametrize(
    ("language", "text", "expected"), rows(ORDINARY + MAGNITUDES[1:] + SIGNS[1:] + MARKS[1:])
)
def test_a_number_is_right_or_refused(language, text, expected):
    if expected:
        assert read_number(text, None, language) == float(expected)
    else:
        with pytest.raises(ValueError, match="number"):
            read_number(text, None, language)


def test_no_countrys_magnitude_is_passed_over_on_a_page_marked_as_english():
    def is_passed_over(word):
        with suppress(ValueError):
            return read_number(f"2 {word}", None, "en") == 2

    words = {word for facts in national_facts() for word, _ in facts.magnitudes}
    words = {word for word in words if len(word) > 3 and word.isascii()}
    assert len(words) > 150
    assert list(filter(is_passed_over, words)) == []


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Now $5 each", (5, "USD")),
        ("en-ca", "$5", (5, "CAD")),
        ("en", "$5 AUD", (5, "AUD")),
        ("en", "AU$5", (5, "AUD")),
        ("de", "1,2 Mio. €", (1_200_000, "EUR")),
        ("sv", "1 299 kr", (1299, "SEK")),
        ("en", "1 299 kr", (1299, None)),
        ("", "19,90 zł", (19.9, "PLN")),
        ("ja", "¥500", (500, "JPY")),
        ("zh-cn", "¥500", (500, "CNY")),
        ("fr", "12 euros", (12, "EUR")),
        ("en", "12 new", (12, None)),
    ],
)
def test_money(language, text, expected):
    assert read_money(text, language) == expected


@pytest.mark.parametrize("lead", ["Model", "ABCDE", "Artikelnummer"])
def test_a_long_word_before_a_hyphen_is_no_currency(lead):
    assert value("{css: b, type: number}", f"<b>{lead}-1037</b>") == 1037


def test_what_an_element_tells_programs_ignores_the_language():
    page = "<html lang=de><b itemprop=price content=1.799>1,80 €</b><data value=2.500>zweieinhalb</data>"
    assert value("{css: 'b, data', type: number, many: true}", page) == [1.799, 2.5]


def test_plain_english_loads_no_language_data():
    code = """
import sys
from gossamer.extract.types import dates, money, numbers, relative_dates
for text in ("12 in stock", "Price: $5 each", "4.5 stars", "1,299 reviews", "£1.5m", "-$5.50", "$1,299.00"):
    numbers.read_number(text, None, "en")
money.read_money("£51.77")
for text in ("Tue, 05 Mar 2024 10:00:00 GMT", "Posted on March 5th, 2024 at 3pm by Ada"):
    dates.read_date(text, language="en-us")
relative_dates.read_relative("3 days ago", 1e9, "en", False)
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "gossamer" in loaded and not {"babel", "dateparser"}.intersection(loaded)
