"""What a site's settings and rules become. test_crawls.py has those that need a whole crawl."""

import pytest

from gossamer.sites.building import build
from tests.support.spiderman import (
    URL,
    compiled,
    field,
    imported,
    parsed,
    parser,
    rule,
    site,
    tag,
    target,
    translated,
)

TITLE = field("title", parser("//h1/text()"))
ANY_PAGE = target("page", "", TITLE)


def settings(**attributes):
    return compiled(site(URL, ANY_PAGE, **attributes)).settings


def test_defaults_are_spidermans():
    found = settings(reqDelay="")
    assert (found.enabled, found.delay, found.concurrency, found.http.allow_redirects) == (
        True,
        0.2,
        1,
        False,
    )


def test_settings_carry_over():
    found = settings(enable=0, thread=3, timeout="5s", isFollowRedirects=1, skipStatusCode="404, 500")
    assert (found.enabled, found.concurrency, found.accept_status) == (False, 3, (404, 500))
    assert (found.http.connect_timeout, found.http.allow_redirects) == (5, None)


@pytest.mark.parametrize(("written", "seconds"), [("0.1s", 0.1), ("2", 2), ("1m 30", 90), ("1h 1m 1s", 3661)])
def test_delays_are_not_truncated(written, seconds):
    assert settings(reqDelay=written).delay == seconds


def test_settings_with_no_effect_change_nothing():
    idle = {"waitQueue": "5s", "includeHttps": 0, "schedule": "6h", "downloader": "my.HttpClientDownloader"}
    assert settings(**idle) == settings()
    assert "add `schedule: 6h`" in translated(site(URL, ANY_PAGE, **idle))


@pytest.mark.parametrize("downloader", ["org.eweb4j.HtmlUnitDownloader", "org.eweb4j.WebDriverDownloader"])
def test_a_browser_downloader_renders(downloader):
    assert settings(downloader=downloader).http.render


@pytest.mark.parametrize(("header", "encoding"), [("", "gbk"), ("; charset=utf-8", "utf-8")])
def test_charset_comes_after_the_header_and_before_the_meta_tag(header, encoding):
    body = '<meta charset="latin-1"><h1>问答</h1>'.encode(encoding)
    (item,) = parsed(site(URL, ANY_PAGE, charset="GBK"), body, type=f"text/html{header}").items
    assert item.fields["title"] == "问答"


def test_listed_seeds_replace_the_url_and_have_their_own_method():
    seeds = tag(
        "seeds", tag("seed", name="a", url=f"{URL}?a=1"), tag("seed", url=f"{URL}?b=2", httpMethod="get")
    )
    links = (
        build(compiled(site("http://shop.example", ANY_PAGE, extra=seeds, httpMethod="POST")))
        .start("start", 0)
        .links
    )
    assert [(link.method, link.url, link.body) for link in links] == [
        ("POST", f"{URL}?a=1", b"a=1"),
        ("GET", f"{URL}?b=2", b""),
    ]


@pytest.mark.parametrize(
    ("type", "value", "yes", "no"),
    [
        ("regex", r"http://shop\.example/item/\d", "/item/1", "/item/12"),
        ("regex", r".*/a|.*/b", "/a", "/a/c"),
        ("regex", r"^.*\.(jpg|png)$", "/a.png", "/a.PNG"),
        ("regex", r"(?i).*/A.*", "/ab", "/b"),
        ("regex", r".*/问答?/\w+", "/%E9%97%AE/a", "/b/a"),
        ("regex", r"http://shop\.example", "/", "/a"),
        ("equal", "http://shop.example", "/", "/a"),
        ("start", "http://shop.example/a?", "/a?b", "/ab"),
        ("end", ".htm", "/a.htm", "/a.html"),
        ("contains", "/问/", "/a/%E9%97%AE/b", "/a/b"),
    ],
)
@pytest.mark.parametrize("negation", ["", "!"])
def test_rule_types(type, value, yes, no, negation):
    xml = site("http://shop.example", target("t", rule(negation + type, value), TITLE))
    matched = [
        path for path in (yes, no) if parsed(xml, "<h1>a</h1>", url=f"http://shop.example{path}").items
    ]
    assert matched == [no if negation else yes]


@pytest.mark.parametrize(
    ("policy", "expected"), [("", ["/ab"]), ("and", ["/ab"]), ("or", ["/ac", "/cb", "/ab"])]
)
def test_policies(policy, expected):
    rules = tag("urlRules", rule("regex", ".*/a.*"), rule("regex", ".*b"), policy=policy)
    xml = site(URL, tag("target", rules, tag("model", TITLE), name="t"))
    paths = ["/ac", "/cb", "/ab", "/c"]
    assert [
        path for path in paths if parsed(xml, "<h1>a</h1>", url=f"http://shop.example{path}").items
    ] == expected


def test_a_page_belongs_to_its_first_target_even_a_skipped_one():
    skipped = tag("target", tag("urlRules", rule("end", "/1")), tag("model", TITLE), name="a", isSkip=1)
    xml = site(URL, skipped, target("b", rule("regex", r".*/\d"), TITLE), target("b", "", TITLE))
    found = [parsed(xml, "<h1>a</h1>", url=f"http://shop.example/{name}").items for name in "12x"]
    assert [[item.target for item in items] for items in found] == [[], ["b"], ["b_3"]]


def test_a_target_with_no_model_gives_no_items():
    assert parsed(site(URL, tag("target", name="detour")), "<h1>a</h1>").items == []


def test_a_model_with_rows_cannot_be_paged_and_links_cannot_fetch():
    text = field("text", parser("//p/text()"), isAlsoParseInNextPage=1)
    pager = tag("nextPage", field("next", parser("//a", attribute="href")))
    dig = tag("digUrls", field("url", parser(exp="$Fetcher.get($task_url)")))
    rows = target("t", rule("equal", URL, pager), text, isArray=1, xpath="//div")
    fetching, paging = imported(site(URL, rows, sources=rule("equal", URL, dig))).problems
    assert "only the fields of a target's model can fetch" in fetching
    assert "a model with isArray cannot continue" in paging


LINKS = ["/item/2", "/item/2.jpg", "/list", "/about", "http://cdn.example/item/3", "mailto:a@shop.example"]
OWN = "http://shop.example"


@pytest.mark.parametrize(
    ("sources", "extra", "expected"),
    [
        (True, "", [f"{OWN}/item/2", f"{OWN}/item/2.jpg", f"{OWN}/list", "http://cdn.example/item/3"]),
        (True, tag("queueRules", rule("!end", ".jpg"), rule("start", OWN)), [f"{OWN}/item/2", f"{OWN}/list"]),
        (True, tag("validHosts", tag("validHost", value="shop.example")), [OWN + path for path in LINKS[:3]]),
        (True, tag("queueRules", isStrict=0), [OWN + path for path in LINKS[:4]]),
        (False, "", [OWN + path for path in LINKS[:4]]),
    ],
    ids=["strict", "queueRules", "validHosts", "isStrict", "no source rules"],
)
def test_which_links_are_queued(sources, extra, expected):
    items = target("t", rule("contains", "/item/"), TITLE)
    xml = site(URL, items, sources=rule("end", "/list") if sources else "", extra=extra)
    page = "".join(f'<a href="{link}">a</a>' for link in LINKS)
    assert [link.url for link in parsed(xml, page).links] == expected


def test_with_nothing_to_bound_it_a_crawl_stays_on_the_hosts_that_the_file_names():
    xml = site(URL, target("t", rule("regex", r"http://cdn\.example/.*"), TITLE))
    assert compiled(xml).settings.scope.hosts == ("shop.example", "cdn.example")


def test_a_seed_must_pass_the_queue_rules():
    seeds = tag("seeds", tag("seed", url=URL), tag("seed", url=f"{URL}.jpg"))
    xml = site(URL, ANY_PAGE, extra=seeds + tag("queueRules", rule("!end", ".jpg")))
    assert [link.url for link in build(compiled(xml)).start("start", 0).links] == [URL]


def test_dug_links_resolve_against_the_page_and_a_single_field_gives_one():
    dig = tag(
        "digUrls",
        field("suffix", parser("//b/text()"), isParam=1),
        field("all", parser("//p/a", attribute="href", exp="$this + $fields.suffix"), isArray=1),
        field("one", parser("//div/a", attribute="href")),
    )
    page = "<b>?s</b><p><a href=a></a><a href=b></a></p><div><a href=c></a><a href=d></a></div><a href=e></a>"
    links = parsed(site(URL, ANY_PAGE, sources=rule("equal", URL, dig)), page).links
    assert [link.url for link in links] == [f"{OWN}/item/{name}" for name in ("a?s", "b?s", "c")]


def test_links_are_dug_from_rows_of_json():
    dig = tag("digUrls", field("url", parser(exp="'/item/' + $this.id")), cType="json", isArray=1)
    links = parsed(site(URL, ANY_PAGE, sources=rule("equal", URL, dig)), '[{"id": 2}, {}, {"id": 3}]').links
    assert [link.url for link in links] == [f"{OWN}/item/2", f"{OWN}/item/3"]


def test_a_feed_that_is_its_own_target_follows_nothing():
    xml = site(URL, target("t", rule("equal", URL), TITLE))
    assert parsed(xml, "<h1>a</h1><a href=/b>b</a>").links == []
