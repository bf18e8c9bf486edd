"""URLs and reasons as people read them."""

from urllib.parse import quote, unquote_to_bytes

import pytest
from ada_url import idna_to_ascii
from hypothesis import given
from hypothesis import strategies as st

from gossamer.model import Outcome
from gossamer.ui.readable_urls import readable_path, readable_url
from gossamer.ui.wording import phrases, reason


@pytest.mark.parametrize(
    "url",
    [
        "https://münchen.example/stühle/große eiche?farbe=grün#maße",
        "https://пример.рф:8443/каталог",
        "https://сахар.рф/",
        "https://日本語のshopサイト.example/椅子",
        "https://مثال.example/كرسي/خشب",
    ],
)
def test_a_url_is_decoded(url):
    host = url.split("/")[2].partition(":")[0]
    sent = quote(url.replace(host, idna_to_ascii(host).decode()), safe=":/?=#")
    assert sent.isascii() and readable_url(sent) == url


@pytest.mark.parametrize(
    "path",
    [
        "/a%2Fb%3Fc%23d?e=f%26g%3Dh%2B%2541",
        "/photo%E2%80%AEgnp.exe",  # a right-to-left override
        "/a%0Ab%00%E2%80%8B%C2%A0%E3%85%A4%E2%81%A6",
        "/a%EF%BC%8Fb%E2%88%95c",  # two slashes that are not
        "/caf%E9%FF%",
        "/a%20%20b%20",
    ],
)
def test_what_would_mislead_stays_escaped(path):
    assert readable_url(f"https://shop.example{path}") == f"https://shop.example{path}"


@pytest.mark.parametrize(
    "host", ["\u0430pple.example", "аррӏе.example", "\u0261oogle.example", "a\u2215b.example"]
)
def test_a_host_that_imitates_another_stays_in_punycode(host):
    url = f"https://{idna_to_ascii(host).decode()}/"
    assert "xn--" in url and readable_url(url) == url


@given(st.binary() | st.text().map(str.encode))
def test_decoding_loses_nothing(path):
    assert unquote_to_bytes(readable_url(f"/{quote(path)}")) == b"/" + path


def test_controls_that_were_never_escaped_are_shown():
    assert readable_url("https://shop.example/\u202ea\n") == "https://shop.example/%E2%80%AEa%0A"


def test_a_path_is_what_follows_the_host():
    urls = [
        "http://a.example:81/%C3%BC?b",
        "http://a.example",
        "http://[::1]:81/c",
        "data:text/plain,a/b/c/d",
    ]
    assert list(map(readable_path, urls)) == ["/ü?b", "/", "/c", "data:text/plain,a/b/c/d"]


def test_a_message_has_its_commands_addresses_and_outcomes_told_apart():
    said = "mostly dns_error. See `gossamer why not_found`, http://a.example/%C3%BC, t.not_found and שם_מלא."
    assert [piece for piece in phrases(said) if piece[1]] == [
        ("text", "mostly "),
        ("text", "host not found"),
        ("text", ". See "),
        ("code", "gossamer why not_found"),
        ("text", ", "),
        ("url", "http://a.example/%C3%BC"),
        ("text", ", t.not_found and "),
        ("right_to_left", "שם_מלא"),
        ("text", "."),
    ]


def test_every_reason_is_in_words():
    assert reason("not_found") == "page not found" and reason("of_a_later_release") == "of a later release"
    assert len({reason(outcome) for outcome in Outcome}) == len(Outcome)
