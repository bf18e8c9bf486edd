"""Every run keeps the list of its failed pages."""

import csv
import json

import pytest

from gossamer.errors import UsageError
from gossamer.frontier import failure_log
from gossamer.operations.failures import failed_pages, grouped
from tests.end_to_end.trust.conftest import parsing_here  # noqa: F401
from tests.support.command import gossamer
from tests.support.server import Reply, page

pytestmark = pytest.mark.usefixtures("parsing_here")

DOWN = [f"/down/{n}" for n in range(5)]


@pytest.fixture
def server(serve):
    pages = {path: Reply(status=500) for path in DOWN}
    return serve(pages | {"/": page("Home", *DOWN, "/locked"), "/locked": Reply(status=403)})


def site(server):
    return f"{{seeds: [{server.url}/], delay: 0, retries: 0}}"


def listed(crawler, server, *which):
    pages = failed_pages(crawler.datastore, crawler.name, *which)
    return sorted(page.url.removeprefix(server.url) for page in pages)


def test_a_runs_failures_outlive_their_mending_and_go_with_a_reset(crawler, server, monkeypatch):
    monkeypatch.setattr(failure_log, "RECORDS_PER_PART", 2)
    crawler.run(site(server))
    server.pages |= dict.fromkeys(DOWN, page("Up"))
    crawler.run(mode="retry")
    server.pages["/locked"] = page("Open")
    crawler.run()

    assert listed(crawler, server, 1) == [*DOWN, "/locked"]
    assert listed(crawler, server, 2) == ["/locked"]
    assert listed(crawler, server, 3) == listed(crawler, server) == []
    down, locked = grouped(failed_pages(crawler.datastore, "site", 1))
    assert (down.count, locked.count, locked.examples[0].referrer) == (5, 1, f"{server.url}/")
    assert listed(crawler, server, 1, down.cause) == listed(crawler, server, 1, "server_error") == DOWN
    assert {key.split("/")[2] for key in crawler.blobs("failures/")} == {"1", "2"}

    crawler.reset()
    assert crawler.blobs("failures/") == {}
    with pytest.raises(UsageError, match="no run 1"):
        listed(crawler, server, 1)


def test_a_run_that_an_earlier_release_closed_lists_what_still_fails(local, server):
    local.run(site(server))
    local.datastore.backend.blobs.delete(list(local.blobs("failures/")))
    assert listed(local, server, 1) == [*DOWN, "/locked"]


@pytest.mark.long
def test_the_command_prints_the_same_list(local, server):
    local.run(site(server))
    server.pages |= dict.fromkeys(DOWN, page("Up"))
    local.run()

    def printed(*options):
        return gossamer(local.folder, "failures", "site", "--data", local.data, *options)

    assert json.loads(printed().stdout) == {
        "url": f"{server.url}/locked",
        "outcome": "forbidden",
        "detail": "HTTP 403 Forbidden",
        "referrer": f"{server.url}/",
        "run": 2,
    }
    rows = csv.DictReader(printed("--run=1", "--outcome=server_error", "-f", "csv").stdout.splitlines())
    assert [row["url"] for row in rows] == [server.url + path for path in DOWN]
    assert "no run 9" in printed("--run=9").stderr
    assert "not an outcome" in printed("--outcome=broken").stderr
