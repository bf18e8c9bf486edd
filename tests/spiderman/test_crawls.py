"""Spiderman files, imported and run against sites on loopback."""

from pathlib import Path

import pytest

from tests.support.server import Reply, page, redirect
from tests.support.spiderman import field, own_fields, parser, rule, site, tag, target, translated

TITLE = field("title", parser("//h1/text()"))


def crawl(crawler, server, xml):
    crawler.run(translated(xml.replace("SITE", server.url)))
    return sorted(crawler.items(), key=lambda item: (item["_url"], item["source_url"] or ""))


def sample(name):
    return (Path(__file__).parent / "files" / name).read_text()


def question(number, tags):
    return f"""<div class="heading"><h1>Question <i>{number}</i></h1></div>
    <div class="asker"><a> user{number} </a><a>follow</a></div>
    <div class="tags">{"".join(f"<a>{name}</a>" for name in tags)}</div>
    <div class="body"><p class="x" style="y">Why <span>so</span>, <a href="/w" class="z">here</a>?</p><iframe
    src="/ad">advert</iframe></div>
    <ul><li class="answer">Because <b>A</b></li><li class="answer">B</li></ul>
    <h2><a href="/question/9_9">x</a></h2>"""


def test_a_question_and_answer_site(crawler, serve):
    pages = "".join(f'<a href="?catalog=1&amp;show=&amp;p={number}">{number}</a>' for number in (1, 2))
    pager = f'<ul class="pager">{pages}</ul>'
    server = serve(
        {
            "/question?catalog=1&show=&p=1": '<h2><a href="/question/1_1">a</a>'
            '<a href="/question/1_1.png">b</a></h2>'
            f'<a href="/question/8_8">sidebar</a>{pager}',
            "/question?catalog=1&show=&p=2": f'<h2><a href="/question/2_2">a</a>'
            f'<a href="/about">b</a></h2>{pager}',
            "/question/1_1": question(1, ["java", "xml"]),
            "/question/2_2": question(2, []),
        }
    )
    items = crawl(crawler, server, sample("questions.xml"))
    common = {"answers": ["Because A", "B"], "body": '<p>Why so, <a href="/w">here</a>?</p>'}
    assert list(map(own_fields, items)) == [
        {"title": "Question 1", "author": "user1", "tags": ["java", "xml"]} | common,
        {"title": "Question 2", "author": "user2", "tags": [""]} | common,
    ]
    assert items[1]["task_url"] == f"{server.url}/question/2_2"
    assert items[1]["source_url"] == f"{server.url}/question?catalog=1&show=&p=2"
    assert server.paths() == dict.fromkeys(server.pages, 1)


def deal(name, prices, terms):
    return f"""<title>Deal | Corner shop</title><h1><span>Today:</span> {name}</h1>{prices}
    <script>var ends  = '01/02/2013 03:04 PM';</script><div id="terms">{terms}</div>
    <a id="seller" href="../seller">seller</a><a href="/deal/3">related</a>"""


def test_what_real_files_use(crawler, serve):
    server = serve(
        {
            "/": page("Deals", "/deal/1", "/deal/1.jpg", "/deal/9", "/deals?page=2", "/about"),
            "/deals?page=2": page("More", "/deal/two"),
            "/deal/1": deal(
                "Massage", '<p class="price">$1,200.50</p>', '<b id="x">No</b> <i>pets</i> Tel: 5'
            ),
            "/deal/two": redirect("/deal/2"),
            "/deal/2": Reply(deal("Dinner", '<p class="sale">$9</p><p class="price">$12</p>', "None"), 500),
            "/deal/3": deal("Linked only from other deals", "", ""),
            "/seller": '<img alt="Corner Ltd">',
            "/sold": lambda hit: f"{hit.method} {hit.body.decode()} sold",
        }
    )
    common = {"ends": 1357139040, "seller": "Corner Ltd"}
    assert [own_fields(item) for item in crawl(crawler, server, sample("deals.xml"))] == [
        {"name": "Massage", "label": "Corner shop: Mass", "url": "/deal/1", "price": "1200.50"}
        | {"terms": "<b>No</b> pets", "sold": "POST name=Massage"}
        | common,
        {"name": "Dinner", "label": "Corner shop: Dinn", "url": "/deal/2", "price": "9"}
        | {"terms": "None", "sold": "POST name=Dinner"}
        | common,
    ]
    assert not {"/about", "/deal/9", "/deal/1.jpg"} & set(server.paths())
    sent = next(hit.headers for hit in server.log if hit.path == "/deal/1")
    assert (sent["User-Agent"], sent["X-Region"], sent["Cookie"]) == ("DealBot/1", "north", "city=7")


def test_paged_lists_and_paged_stories(crawler, serve):
    more = {
        b"section=World&after=1": '<h1>Other</h1><li id="2"><a href="/story/2">a</a></li>',
        b"section=World&after=2": '<a href="/story/3">outside any li</a><a href="/about">about</a>',
    }
    server = serve(
        {
            "/news": '<h1>World</h1><li id="1"><a href="/story/1">a</a></li><a href="/story/4">sidebar</a>',
            "/more": lambda hit: more[hit.body],
            "/story/1": '<h1>One</h1><p>a</p><img src="1.png"><b class="next">2</b>',
            "/story/1_2": '<h1>One, continued</h1><p>b</p><b class="next">3</b>',
            "/story/1_3": '<p>c</p><img src="3.png"><b class="next">2</b>',
            "/story/2": "<h1>Two</h1><p>d</p>",
            "/story/3": "<h1>Three</h1><p>e</p>",
        }
    )
    assert [own_fields(item) for item in crawl(crawler, server, sample("news.xml"))] == [
        {"title": "One", "text": "a_##_b_##_c", "pictures": ["1.png", "3.png"]},
        {"title": "Two", "text": "d", "pictures": [""]},
        {"title": "Three", "text": "e", "pictures": [""]},
    ]
    assert server.paths().total() == 8


@pytest.mark.parametrize(("strict", "referrers"), [(1, 1), (0, 2)])
def test_loose_duplicate_removal_gives_an_item_for_each_referrer(local, serve, strict, referrers):
    server = serve(
        {"/list1": page("", "/list2", "/item"), "/list2": page("", "/item"), "/item": page("Lamp")}
    )
    items = target("t", rule("end", "/item"), TITLE)
    xml = site("SITE/list1", items, sources=rule("contains", "/list"), isDupRemovalStrict=strict)
    found = [item["source_url"] for item in crawl(local, server, xml)]
    assert found == [f"{server.url}/list1", f"{server.url}/list2"][:referrers]


def test_a_field_can_dig_and_a_rule_can_post(local, serve):
    server = serve(
        {
            "/list": page("", "/item?id=1"),
            "/item": lambda hit: page(f"{hit.method} {hit.body.decode()}", body="<i>/list2</i>"),
            "/list2": page("", "/item?id=2"),
        }
    )
    more = field("more", parser("//i/text()"), isForDigNewUrl=1, isParam=1)
    items = target("t", rule("contains", "/item", httpMethod="post"), TITLE, more)
    dig = tag("digUrls", field("url", parser("//a", attribute="href")))
    found = crawl(local, server, site("SITE/list", items, sources=rule("contains", "/list", dig)))
    assert list(map(own_fields, found)) == [{"title": "POST id=1"}, {"title": "POST id=2"}]


def test_a_rule_digs_alone_but_targets_need_the_whole_policy(local, serve):
    server = serve(
        {"/a": page("", "/item1", "/ab"), "/ab": page("", "/item2"), "/item1": page("1"), "/item2": page("2")}
    )
    dig = tag("digUrls", field("url", parser("//a", attribute="href"), isArray=1))
    sources = rule("start", "SITE/a", dig) + rule("end", "b")
    found = crawl(
        local, server, site("SITE/a", target("t", rule("contains", "/item"), TITLE), sources=sources)
    )
    assert list(map(own_fields, found)) == [{"title": "2"}]
