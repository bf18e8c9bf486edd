"""Faults that few seeds meet. A change to the stages reshuffles the seeds, so each has a test."""

import pytest

from gossamer.frontier import heartbeat, jobs
from gossamer.frontier.records import Host
from gossamer.frontier.tables import HOSTS, page_key
from gossamer.frontier.tasks import Finish, Start
from gossamer.store.items import Change, Source, sighted, swept
from gossamer.urls import host_of, request_key


@pytest.fixture
def home(serve, local):
    url = serve({"/": "<h1>Home</h1>"}).url + "/"
    local.define(f"{{seeds: '{url}', delay: 0}}")
    return url


def test_the_heartbeat_discards_a_job_left_by_a_closed_run(local, home):
    local.run()
    frontier = local.place.frontier
    jobs.post(frontier, "site", "stray", 1, Finish())
    jobs.post(frontier, "site", "opening", 2, Start(()))
    heartbeat.tend(frontier, local.sites["site"].settings)
    assert [job.key[1] for job in frontier.jobs.scan("job/site")] == ["opening"]


@pytest.mark.timeout(30)
def test_a_kill_while_a_run_opens_does_not_hold_the_next_open(local, home):
    jobs.post(local.place.frontier, "site", "stray", 1, Start(()))
    assert local.run().outcomes == {"ok": 1}


def test_a_page_that_the_fetcher_survives_keeps_no_strike(local, home):
    frontier = local.place.frontier
    frontier.hosts.put({(HOSTS, host_of(home)): Host(careful=5)})
    local.run()
    assert frontier.hosts.value((HOSTS, host_of(home))).careful == 4
    assert frontier.pages.value(page_key("site", request_key(home))).strikes == 0


@pytest.mark.parametrize("keys", ["ab", "ba"])
def test_the_newer_of_two_copies_of_a_url_gives_the_values(keys):
    stale = Source(keys[0], "https://shop.example/lamp", 2, 10.0, fields={"price": 1})
    redirected = Source(keys[1], "https://shop.example/lamp", 2, 110.0, fields={"price": 2})
    item = sighted(None, "product", [stale, redirected], "by", "site", opened=100.0)
    assert item.fields == {"price": 2}
    assert swept(item, set(keys), "not_reached", Change(2, "by"), opened=100.0) is None
