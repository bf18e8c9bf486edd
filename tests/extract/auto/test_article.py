import json

import pytest

from gossamer.extract.auto.article import article_of
from gossamer.extract.document import Document
from gossamer.extract.html.main_content import main_content
from gossamer.extract.html.text import visible_text
from gossamer.model import Response

PROSE = "The river rose through the night, and by morning the lower town was cleared of its people. " * 3
TEXT = f"<p>One. {PROSE}<p>Two. {PROSE}<p>Three. {PROSE}"
NOON = 1772366400  # on 2026-03-01, UTC


def document(html, url="https://news.example/flood", status=200):
    headers = [("content-type", "text/html; charset=utf-8")]
    return Document(Response(url, status, headers, html.encode(), fetched_at=NOON))


def story(head="", byline="", text=TEXT, after="", lang="en"):
    return f"""<html lang={lang}><title>The flood | News</title>{head}<body>
        <header><h1><a href=/>News</a></h1><p class=date>1 March 2026</header>
        <article><h1>The flood</h1>{byline}<div>{text}</div></article>{after}"""


def stated(*things):
    return f"<script type=application/ld+json>{json.dumps(things)}</script>"


def news(**properties):
    return {"@type": "NewsArticle", "headline": "The flood", **properties}


def test_an_article_is_read_from_the_page_alone_and_the_page_is_left_as_it_was():
    text = f"""<p class=byline>By Ann Lee | 5 March 2024{TEXT}<p>Read more: <a href=/2>The drought</a>
        <div class=newsletter-box>Get our letter</div><p>Advertisement"""
    page = document(story(text=text, after=f"<div id=comments><p>{PROSE * 9}</div>", lang="en-GB"))
    before = page.html.node.html
    found = article_of(page)
    main_content(page.html)
    assert found | {"body": visible_text(found["body"])} == {
        "title": "The flood",
        "author": "Ann Lee",
        "published": "2024-03-05",
        "language": "en-gb",
        "body": f"One. {PROSE}Two. {PROSE}Three. {PROSE}".strip(),
    }
    assert page.html.node.html == before


@pytest.mark.parametrize(
    ("parts", "day"),
    [
        (
            {"head": stated(news(datePublished="2024-03-05T10:00:00Z", dateModified="2025-01-01"))},
            "2024-03-05",
        ),
        (
            {
                "head": stated(
                    news(headline="Other", datePublished="2020-01-01"), news(datePublished="2024-03-05")
                )
            },
            "2024-03-05",
        ),
        (
            {"head": stated(news(datePublished="2024-03-06T02:00:00Z")), "byline": "<p>March 5, 2024"},
            "2024-03-05",
        ),
        (
            {"head": stated(news(datePublished="2025-01-01")), "byline": "<p>Published 5 March 2024"},
            "2024-03-05",
        ),
        ({"head": stated(news(datePublished="2026-03-01T12:00:01Z"))}, None),
        ({"head": stated(news(datePublished="0001-01-01T00:00:00Z"))}, None),
        ({"byline": "<p>Updated 9 May 2025 · Published 5 March 2024"}, "2024-03-05"),
        ({"byline": "<p>5 March 2024, updated 9 May 2025"}, "2024-03-05"),
        ({"byline": "<dl><dt>Last updated<dd>9 May 2025</dl>"}, None),
        ({"byline": "<time class=updated datetime=2025-05-09>Friday</time>"}, None),
        ({"byline": "<time datetime=2024-03-05T10:00>2 years ago</time>"}, "2024-03-05"),
        ({"byline": "<p class=date>2 hours ago"}, None),
        ({"byline": "<p>The bridge had stood there since it opened on 4 July 1990."}, None),
        ({"after": "<div class=comment><time datetime=2025-05-09>9 May 2025</time></div>"}, None),
        ({"after": "<aside><p class=post-date>9 May 2025</aside>"}, None),
        ({"byline": "<p>Veröffentlicht am 5. März 2024 von Ann", "lang": "de"}, "2024-03-05"),
        ({"byline": "<p>05.03.2024, 10:15 Uhr"}, "2024-03-05"),
        ({"byline": "<p>Mis à jour le 9 mai 2025", "lang": "fr"}, None),
        ({"byline": "<p>Reviews | 5 March 2024"}, "2024-03-05"),
        ({"after": "<abbr class=published title=2024-03-05T10:00>10:00</abbr>"}, "2024-03-05"),
        ({"byline": "<div class=byline-social>By Ann - 3/15/24 6:56 AM EST</div>"}, "2024-03-15"),
        ({"after": "<p>Posted on 5 March 2024"}, "2024-03-05"),
    ],
)
def test_the_day_is_that_of_publication(parts, day):
    assert article_of(document(story(**parts)))["published"] == day


@pytest.mark.parametrize(
    ("parts", "author"),
    [
        ({"head": stated(news(author=[{"name": "Ann Lee"}, "Bo Ek"]))}, "Ann Lee, Bo Ek"),
        ({"head": stated(news(author="admin")), "byline": "<p>By Ann Lee"}, "Ann Lee"),
        ({"byline": "<p>By the time we left"}, None),
        ({"after": "<div class=comments><span class=author-name>Reader</span></div>"}, None),
    ],
)
def test_the_author_is_the_articles_own(parts, author):
    assert article_of(document(story(**parts)))["author"] == author


TEASER = f"<article><h2><a href=/1>The flood</a></h2><time datetime=2024-03-05></time><p>{PROSE}</article>"


@pytest.mark.parametrize(
    ("html", "path"),
    [
        (story(), "/"),
        (story(), "/en/?utm_source=mail"),
        (f"<meta property=og:type content=article><main><h1>Weather</h1>{TEASER * 6}</main>", "/weather"),
        (f"<body class='archive tag'><main><h1>Tag</h1><article>{TEXT}</article></main>", "/rain"),
        (f"<main><h1>Results</h1><div>{TEXT}</div></main>", "/find?q=flood"),
        (story(head=stated({"@type": "Product", "name": "The flood"})), "/book"),
        (story(head=stated({"@type": "DiscussionForumPosting"})), "/t/1"),
        (f"<h1>Welcome</h1><p>{PROSE}<form><input type=password></form>", "/account"),
        ('{"title": "The flood"}', "/api"),
        ("", "/empty"),
    ],
    ids=["front", "front-en", "list", "tag", "search", "product", "thread", "login", "json", "empty"],
)
def test_a_page_that_is_no_article_gives_none(html, path):
    assert article_of(document(html, f"https://news.example{path}")) is None


def test_a_post_may_be_at_the_root_with_a_query():
    assert article_of(document(story(), "https://news.example/?p=12"))


@pytest.mark.parametrize(
    ("lang", "line", "day"),
    [
        ("en", "Available in httpd 2.4.48 and later", None),
        ("fr", "Depuis la version 2.4.19 du serveur", None),
        ("de", "Geschrieben am 2.4.19", "2019-04-02"),
        ("en", "<pre>$ date\n5 March 2024</pre>", None),
        ("en", "<table><tr><th>Born<td>January 7, 1981</table>", None),
        ("en", "Page generated on 2 January 2026", None),
        ("en", "<table><tr><th>Date of birth<td>January 7, 1981</table>", None),
        ("en", "8.2.10. Custom allocators", None),
        ("pl", "Aktualizacja: 9 marca 2024", None),
        ("tr", "Son güncelleme: 9 Mart 2024", None),
        ("fi", "Päivitetty 9.3.2024", None),
        ("ja", "2024年3月9日 更新", None),
        ("ja", "2024年3月5日 公開 2024年3月9日 更新", "2024-03-05"),
    ],
)
def test_a_version_or_another_events_day_is_not_the_day_of_publication(lang, line, day):
    page = story(stated(news()), f"<div>{line}</div>", lang=lang)
    assert article_of(document(page))["published"] == day


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("By <a href=/a>Ann Lee</a> <a href=/b>Bo Wu</a>", "Ann Lee, Bo Wu"),
        ("By Ann Lee and Bo Wu", "Ann Lee, Bo Wu"),
        ("By Ann Lee, Senior Reporter", "Ann Lee"),
        ("By Food and Drug Administration", "Food and Drug Administration"),
        ("by 0x4102BB4E: Array::resize", None),
    ],
)
def test_a_byline_gives_only_names_joined_by_commas(byline, author):
    assert article_of(document(story(stated(news()), f"<div>{byline}</div>")))["author"] == author


def test_a_blog_in_a_folder_has_its_posts_titles_and_its_index_is_no_article():
    def blog(path, title, *names):
        posts = (
            f"<article><h2><a href={name}.html>{name}</a></h2><time>5 March 2024</time>{TEXT}</article>"
            for name in names
        )
        page = f"<title>{title}</title><header><h1><a href=./>Ann Lee</a></h1></header><main>{''.join(posts)}"
        return article_of(document(page, f"https://host.example/~ann/{path}"))

    assert blog("Floods.html", "Ann Lee - Floods", "Floods")["title"] == "Floods"
    assert blog("", "Ann Lee", "Floods", "Droughts") is None


@pytest.mark.parametrize(
    ("path", "head", "is_article"),
    [
        ("/index5.html", "", False),
        ("/posts/flood/2", "", True),
        ("/node/12", "<link rel=canonical href=/posts/flood/>", True),
    ],
)
def test_a_post_that_is_shown_whole_on_a_list_is_no_article_there(path, head, is_article):
    page = story(head, "<time>5 March 2024</time>")
    page = page.replace("<h1>The flood</h1>", "<h1><a href=/posts/flood/>The flood</a></h1>")
    assert bool(article_of(document(page, f"https://news.example{path}"))) == is_article


def test_a_long_description_beside_a_picture_of_a_buy_button_is_no_article():
    page = f"<title>Lamp</title><h1>Lamp</h1><img src=b.gif alt='Add to Basket'><div>{TEXT * 3}</div>"
    assert article_of(document(page)) is None
