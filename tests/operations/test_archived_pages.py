"""A page as an earlier run archived it, on both backends."""

import re

import pytest

from gossamer.operations.archived_pages import OutOfTimeError, copy_in_run
from gossamer.store import warc
from gossamer.ui.wording import moment
from tests.support.server import Reply, page

SITE = """
seeds: [{url}/]
delay: 0
targets:
  product: {{match: /lamp, fields: {{price: .price}}}}
"""


def lamp(price, token="a"):
    return page("Lamp", body=f'<p class="price">{price}</p><input value="{token * 30}">' + "<br>" * 200)


def copy_of(crawler, change, seconds=60):
    at = moment(change["_fetched_at"])
    return copy_in_run(crawler.datastore, "site", change["_url"], change["_run"], at, seconds)


def price_on(copy):
    return re.search(r'"price">(\w+)', copy.response.body.decode())[1]


def test_each_change_has_the_page_of_its_own_run(crawler, serve):
    site = serve({"/": page("Shop", "/lamp")})
    crawler.define(SITE.format(url=site.url))
    for price in (10, 12, 12, 14, 16):
        site.pages["/lamp"] = lamp(price)
        crawler.run()
    changes = crawler.changes(since=0)
    assert [price_on(copy_of(crawler, change)) for change in changes] == ["10", "12", "14", "16"]
    revisited = copy_in_run(crawler.datastore, "site", f"{site.url}/lamp", 3, None, 60)
    assert price_on(revisited) == "12"
    with pytest.raises(OutOfTimeError):
        copy_of(crawler, changes[0], seconds=-1)
    assert price_on(copy_of(crawler, changes[-1], seconds=-1)) == "16"  # the latest needs no search

    crawler.datastore.backend.blobs.delete(list(crawler.blobs("archive/site/1/")))
    assert copy_of(crawler, changes[0]) is None


def test_a_page_that_was_stored_as_a_patch_is_whole(local, serve):
    site = serve({"/": page("Shop", "/lamp")})
    local.define(SITE.format(url=site.url))
    for price, token in ((10, "a"), (10, "b"), (10, "c"), (12, "d")):
        site.pages["/lamp"] = lamp(price, token)
        local.run()
    assert any(
        entry.is_patch for file in local.blobs("archive/site/3/").values() for entry in warc.index(file)
    )
    copy = copy_in_run(local.datastore, "site", f"{site.url}/lamp", 3, None, 60)
    assert copy.response.body.decode() == lamp(10, "c")


def test_a_change_made_by_a_reparse_has_the_copy_that_was_read(local, serve):
    site = serve({"/": page("Shop", "/lamp"), "/lamp": lamp(10)})
    local.run(SITE.format(url=site.url))
    local.run(SITE.format(url=site.url).replace("price: .price", "price: .price, title: h1"), mode="reparse")
    [change] = local.changes()
    site.pages["/lamp"] = lamp(12)
    local.run()
    assert price_on(copy_of(local, change)) == "10"


def test_a_gone_page_has_its_last_copy_and_its_404(local, serve):
    site = serve({"/": page("Shop", "/lamp", "/lamp2"), "/lamp": lamp(10), "/lamp2": lamp(11)})
    local.run(SITE.format(url=site.url))
    local.run()
    site.pages["/lamp"] = Reply("Sold", status=404)
    local.run()
    [gone] = local.changes()
    assert price_on(copy_of(local, gone | {"_run": 2})) == "10"
    assert copy_in_run(local.datastore, "site", gone["_url"], 3, None, 60).response.status == 404
