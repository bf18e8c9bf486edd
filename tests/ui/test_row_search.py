"""Paging and searching, on both backends."""

import json

import pytest

from gossamer.ui import row_search
from gossamer.ui.row_search import Cursor, Slice
from tests.support.server import Reply

SITE = """
delay: 0
seeds: [{url}/]
targets:
  row: {{each: {{json: rows}}, key: id, fields: {{id: id, name: name}}}}
  whole: {{fields: {{size: {{json: length(rows)}}}}}}
"""


def every(read):
    pages = [read(Cursor())]
    while pages[-1].following:
        pages.append(read(pages[-1].following))
    return pages


def test_pages_and_searches_miss_nothing(crawler, serve, monkeypatch):
    monkeypatch.setattr("gossamer.stages.parse.change_log._CHANGES_PER_PART", 25)
    rows = [{"id": n, "name": 'Große 12" Lampe' if n in (7, 58) else f"chair {n}"} for n in range(60)]
    site = serve({"/": Reply(json.dumps({"rows": rows}), type="application/json")})
    report = crawler.run(SITE.format(url=site.url))
    datastore = crawler.datastore
    assert datastore.item_store("site").targets() == ["row", "whole"]

    def items(search, seconds=60):
        pages = every(lambda cursor: row_search.items(datastore, "site", "row", search, cursor, seconds))
        return [[listed.row.fields["id"] for listed in page.rows] for page in pages]

    first, second = items("")
    assert len(first) == 50 and sorted(first + second) == list(range(60))
    assert sorted(*items('GROSSE 12"')) == sorted(*items("lampe große")) == [7, 58]
    assert items("name") == items("sources") == [[]]  # keys are not values
    if crawler.backend == "local":  # with no time at all, it reads a row and says where it got to
        hurried = items("lampe", seconds=-1)
        assert len(hurried) == 60 and sorted(n for page in hurried for n in page) == [7, 58]

    assert report.log_parts > 2
    pages = every(lambda cursor: row_search.changes(datastore, "site", 1, "", cursor, 60))
    assert [found.row for page in pages for found in page.rows] == crawler.changes() and len(pages) == 2
    assert len(row_search.changes(datastore, "site", 1, "lampe", Cursor(), 60, kind="new").rows) == 2
    assert row_search.changes(datastore, "site", 1, "", Cursor(), 60, kind="gone") == Slice([], None)

    rows[7]["name"] = "Kleine Lampe"
    site.pages["/"] = Reply(json.dumps({"rows": rows}), type="application/json")
    crawler.run()
    pages = every(lambda cursor: row_search.changes(datastore, "site", None, "", cursor, 60))
    assert [found.row for page in pages for found in page.rows] == crawler.changes() + crawler.changes(0)[:61]
    both = every(lambda cursor: row_search.items(datastore, "site", None, "60", cursor, 60))
    assert both[0].rows[0].row.fields == {"size": 60}


@pytest.mark.long
@pytest.mark.parametrize("exact", [[], [159], [3, 80, 159], range(20, 140)])
def test_exact_matches_come_first_and_no_row_comes_twice(local, serve, exact):
    rows = [{"id": f"k{n:03}", "name": "Oak" if n in exact else "oak chair"} for n in range(160)]
    local.run(SITE.format(url=serve({"/": Reply(json.dumps({"rows": rows}), type="application/json")}).url))

    def items(search, seconds):
        pages = every(lambda cursor: row_search.items(local.datastore, "site", None, search, cursor, seconds))
        assert all(len(page.rows) <= row_search.PAGE for page in pages)
        return [int(found.row.fields["id"][1:]) for page in pages for found in page.rows]

    assert items("oak", 60) == [*exact, *(n for n in range(160) if n not in exact)]
    assert sorted(items("oak", -1)) == list(range(160))
    at_once = row_search.items(local.datastore, "site", None, "K159", Cursor(), -1)
    assert [found.row.fields["id"] for found in at_once.rows] == ["k159"] and items("k159", -1) == [159]
