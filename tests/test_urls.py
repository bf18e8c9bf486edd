from contextlib import suppress
from itertools import product
from urllib.parse import quote, quote_plus

import pytest
from ada_url import normalize_url
from hypothesis import given
from hypothesis import strategies as st

from gossamer.urls import canonical, request_key, resolve
from tests.support.properties import seeded

words = st.text(st.characters(codec="utf-8"), max_size=6)
queries = st.dictionaries(words.map(lambda word: f"p{word}"), words, max_size=4)


def url_with(pairs, escape=quote_plus):
    return resolve("http://shop.example/p?" + "&".join(f"{escape(k)}={escape(v)}" for k, v in pairs))


@seeded
@given(queries, st.randoms(use_true_random=False))
def test_order_escapes_fragments_and_tracking_make_no_new_page(query, random):
    pairs = [*query.items(), ("utm_source", "mail")]
    random.shuffle(pairs)
    other = url_with(pairs, lambda text: quote(text, safe="")) + "#part"
    assert request_key(other) == request_key(url_with(query.items()))


@seeded
@given(queries, queries)
def test_different_queries_are_different_pages(one, other):
    assert (request_key(url_with(one.items())) == request_key(url_with(other.items()))) == (one == other)


@seeded
@given(st.text("aB/%2fF7e;=?&+ .[]é", max_size=14))
def test_resolving_and_canonical_forms_are_stable(href):
    url = resolve(href, "http://shop.example/a/b")
    if url:
        assert resolve(url) == url
        assert canonical(canonical(url)) == canonical(url)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/p/aB", "/p/Ab"),
        ("/item/9", "/item/9/"),
        ("/a%2Fb", "/a/b"),
        ("/?a=1&a=2", "/?a=2&a=1"),
        ("/?a", "/?a="),
        ("/?_pos=20&_sid=3", "/?_pos=40&_sid=3"),
    ],
)
def test_urls_that_servers_tell_apart(one, other):
    assert request_key(f"http://x.example{one}") != request_key(f"http://x.example{other}")


@pytest.mark.parametrize("tracking", ["_pos=1&_sid=ab12&_ss=r", "_pos=7&_fid=9c&_ss=c"])
def test_a_link_s_place_in_a_shop_s_search_is_no_part_of_its_page(tracking):
    assert canonical(f"http://x.example/jug?variant=2&{tracking}") == "http://x.example/jug?variant=2"


def test_method_and_body_are_part_of_identity():
    url = "http://x.example/"
    assert len({request_key(url), request_key(url, "POST"), request_key(url, "POST", b"a")}) == 3


@pytest.mark.parametrize(
    "origin",
    ["http://a.test", "https://a.test:443", "http://0x7f.1:080", "http://a:b", "http://xn--a", "http://"],
)
def test_the_shortcut_for_plain_urls_agrees_with_the_parser(origin):
    pieces = ["", "/", "a", "Z_~-", ".", "..", "%2e", "?", "=&+", "'", "é", " ", "\\", "^", "\n"]
    for parts in product(pieces, repeat=3):
        url, expected = f"{origin}/{''.join(parts)}", None
        with suppress(ValueError):
            expected = normalize_url(url)
        assert resolve(url) == expected
