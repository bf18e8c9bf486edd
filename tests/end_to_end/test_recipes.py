"""Each recipe of docs/recipes.md, crawled as it is written there, but for its address and its delay."""

import re

import boto3
import pytest

from tests.support import example_hosts
from tests.support.docs import ROOT
from tests.support.example_hosts import PROSE, SECRET
from tests.support.server import Reply

DOC = (ROOT / "docs/recipes.md").read_text()
RECIPES = dict(re.findall(r"^## ([^\n]+)\n.*?```yaml\n(.*?)```", DOC, re.MULTILINE | re.DOTALL))


@pytest.fixture
def cook(crawler):
    def run(title, server):
        text = re.sub(r"https://\w+\.example", server.url, RECIPES[title])
        if crawler.backend == "aws":  # a function reads secrets only from Parameter Store
            for name in re.findall(r"\$\{env:(\w+)\}", text):
                boto3.client("ssm").put_parameter(Name=f"/gossamer/{name}", Value=SECRET, Type="SecureString")
                text = text.replace(f"${{env:{name}}}", f"${{ssm:/gossamer/{name}}}")
        crawler.run(text + "delay: 0\n")
        return sorted(crawler.fields(), key=lambda item: str(next(iter(item.values()))))

    return run


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    for name in ("API_TOKEN", "PORTAL_PASSWORD"):
        monkeypatch.setenv(name, SECRET)


def test_a_shop(cook, crawler, serve):
    prices = {1: "$1,299.00", 2: "$5.00"}

    def card(n):
        link = f"<a class=title href=/item/{n}>x</a>"
        return f"<div class=card>{link}<b class=price>{prices[n]}</b><i class=badge>C{n}"

    def product(n, extra):
        return f"<h1>P{n}</h1><p class=price>{prices[n]}</p><table><tr><th>SKU<td>S{n}</table>{extra}"

    server = serve(
        {
            "/catalog": lambda hit: "<a class=next href=?page=2>next</a>" + card(1),
            "/catalog?page=2": lambda hit: card(2),
            "/item/1": lambda hit: product(1, "<button class=buy></button><img class=main src=/1.png>"),
            "/item/2": lambda hit: product(2, ""),
            "/1.png": Reply(b"\x89PNG\0", type="image/png"),
        }
    )
    first, second = cook("A shop", server)
    image = first.pop("image")
    assert crawler.blobs("files/") == {image: b"\x89PNG\0"}
    assert first == {"sku": "S1", "title": "P1", "price": 1299, "in_stock": True, "category": "C1"}
    assert second == {
        "sku": "S2",
        "title": "P2",
        "price": 5,
        "in_stock": False,
        "category": "C2",
        "image": None,
    }

    prices[2] = "$4.00"
    crawler.run()
    assert [(change["_change"], change["sku"], change["price"]) for change in crawler.changes()] == [
        ("changed", "S2", 4)
    ]
    assert (server.paths()["/item/1"], server.paths()["/item/2"]) == (1, 2)


def test_a_news_site(cook, crawler, serve):
    server = serve(example_hosts.NEWS)
    body = "It **rained**.\n\nThen hail.\n\nThen sun."
    expected = [{"title": "Rain", "published": "2024-03-05", "body": body, "words": 6, "bio": "Ada writes."}]
    assert cook("A news site with paged articles", server) == expected
    assert crawler.items()[0]["_url"] == server.url + "/story/1"
    crawler.run()
    assert (crawler.fields(), crawler.changes()) == (expected, [])
    assert server.paths() == {"/": 2, "/story/1": 1, "/story/1/2": 1, "/story/1/3": 1, "/ada": 1}


def test_an_rss_feed(cook, serve):
    assert cook("An RSS feed", serve(example_hosts.BLOG)) == [
        {
            "id": "https://blog.example/1",
            "title": "A & B",
            "link": "https://blog.example/1",
            "author": "Ada",
            "published": "2024-03-05T10:00:00+01:00",
            "summary": "Hi *all*",
        }
    ]


def test_a_json_api(cook, serve):
    assert cook("A JSON API with a cursor", serve(example_hosts.API)) == [
        {"id": n, "name": f"N{n}", "city": "Oslo", "tags": ["a"] * (n - 1)} for n in (1, 2, 3)
    ]


def test_a_table(cook, serve):
    assert cook("A table", serve(example_hosts.RATES)) == [
        {"currency": "EUR", "buy": 1.08, "sell": 1.09, "day": "2024-03-05"},
        {"currency": "JPY", "buy": None, "sell": 150.25, "day": "2024-03-05"},
    ]


def test_a_login(cook, serve):
    server = serve(example_hosts.PORTAL)
    assert cook("A login", server) == [{"number": "A1", "total": 12.5}]
    assert "/logout" not in server.paths()


def test_a_manual(cook, serve):
    server = serve(example_hosts.MANUAL)
    assert cook("A manual as Markdown", server) == [
        {"title": "Start", "markdown": f"# Start\n\n{PROSE}\n\n```sh\nrun --now\n```"}
    ]
    assert list(server.paths()) == ["/manual/"]
