"""`gossamer.testing`, and the examples in the docs."""

import pytest

from gossamer.errors import UsageError
from gossamer.testing import ParseFailed, parse, start
from tests.support.docs import examples

LAMP = "<h1>Lamp</h1><p class=price>9.50</p><p class=sku>1-CBA</p>"


def test_the_spider_in_the_docs(write):
    spider = write(examples("spiders.md", "python")[0], "shop.py")
    catalog = parse(spider, "<div class=card><a href=/item/1></a><i class=updated>May</i></div>")
    assert [(link.url, link.itag) for link in catalog.parsed.links] == [
        ("https://shop.example/item/1", "May")
    ]


def test_the_plugin_in_the_docs(write):
    write(examples("plugins.md", "python")[0], "_shop.py")
    site = write(examples("plugins.md", "yaml")[0], "shop.yaml")
    assert parse(site, LAMP).items == [{"title": "Lamp", "sku": "ABC-1"}]
    assert parse(site, "<h1>Sold out</h1>").items == []


def test_a_site_file_chooses_its_targets_by_url(write):
    site = write(
        "seeds: https://shop.example/\ntargets: {t: {match: /item, fields: {title: h1}}}", "shop.yaml"
    )
    result = parse(site, '<meta charset="gbk"><h1>é</h1><a href=2>', url="https://shop.example/item/1")
    assert (result.items, result.links) == ([{"title": "é"}], ["https://shop.example/item/2"])
    assert parse(site, LAMP).items == []
    assert start(site).links == ["https://shop.example/"]
    with pytest.raises(UsageError, match="only a spider"):
        parse(site, LAMP, callback="page")


def test_the_response_can_be_described(handler_file):
    site = handler_file("""
        @catch_status_code_error
        def page(self, r):
            return {'seen': [r.url, r.status_code, r.save, r.headers['x-a'], r.json, r.content.decode()]}
    """)
    url = "https://shop.example/#2"
    result = parse(site, '"é"', url=url, callback="page", save=1, status=404, headers={"X-A": "b"})
    assert result.items == [{"seen": [url, 404, 1, "b", "é", '"é"']}]


def test_a_failure_is_raised_with_what_came_before(handler_file):
    site = handler_file("def page(self):\n    yield 1\n    1 / 0")
    with pytest.raises(ParseFailed, match=r'shop.py", line 5') as raised:
        parse(site, "", url="https://shop.example/", callback="page")
    assert raised.value.result.items == [{"result": 1}]
