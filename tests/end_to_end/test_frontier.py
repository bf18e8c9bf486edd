"""Order, limits, retries and the end of a run."""

import socket
import threading
import time
from itertools import pairwise

import pytest

from gossamer.frontier import jobs
from gossamer.frontier.admission import Admission, KnownLinks
from gossamer.frontier.records import Run
from gossamer.frontier.tables import Frontier
from gossamer.frontier.tasks import JobMessage, Wake
from gossamer.frontier.tuning import Tuning
from gossamer.model import Request
from gossamer.runtime import Runtime
from gossamer.settings import Settings
from gossamer.store.keys import partition, run_key
from gossamer.urls import request_key
from tests.support.server import Reply, page, redirect


@pytest.fixture
def gaps(monkeypatch):
    """For a server, the seconds from the end of writing each request to the start of writing the next.

    The server's own stamps would not do: a busy machine makes one late, and so the next gap short.
    """
    writes, sendall = [], socket.socket.sendall

    def timed(connection, data, *flags):
        peer, began = connection.getpeername(), time.time()
        sendall(connection, data, *flags)
        writes.append((peer, began, time.time()))

    def of(server):
        spans = sorted((began, ended) for peer, began, ended in writes if peer == server.server_address)
        assert len(spans) == len(server.log)
        return [began - ended for (_, ended), (began, _) in pairwise(spans)]

    monkeypatch.setattr(socket.socket, "sendall", timed)
    return of


def test_sixteen_threads_queue_each_url_once(crawler):
    frontier = Frontier(crawler.datastore.backend, Runtime(), Tuning(), {"s": Settings("s", "f")})
    frontier.runs.put({run_key("s"): Run(1, "crawling", opened=time.time())})
    urls = [f"http://shop.example/{n}" for n in range(20)]
    together = threading.Barrier(16)

    def admit(name):
        jobs.post(frontier, "s", name, 1, Wake())
        work = jobs.ClaimedJob.claim(frontier, JobMessage("s", name))
        together.wait()
        Admission(work, name, KnownLinks()).admit(Request(url, request_key(url)) for url in urls)

    frontier.runtime.together([lambda n=n: admit(f"job-{n}-") for n in range(16)])

    chunks = frontier.chunks.scan(partition("chunk", "s"))
    assert sorted(entry.request.url for chunk in chunks for entry in chunk.value.entries) == sorted(urls)


def test_higher_priority_goes_first(crawler, serve):
    server = serve({"/": page("front", "/low", "/plain", "/high")})
    crawler.run(f"""
        seeds: [{server.url}/]
        delay: 0
        concurrency: 1
        follow:
          - {{links: "a[href='/low']", priority: -1}}
          - {{links: "a[href='/plain']"}}
          - {{links: "a[href='/high']", priority: 5}}
    """)
    assert list(server.paths()) == ["/", "/high", "/plain", "/low"]


def test_max_depth_gives_the_breadth_first_set_despite_a_slow_host(crawler, serve):
    fast, slow = serve(), serve(address="127.0.0.2")
    fast.pages = {"/": page("0", "/1"), "/1": page("1", "/x"), "/x": page("x", "/y"), "/y": page("y", "/z")}
    slow.pages["/"] = lambda hit: time.sleep(0.4) or page("slow", f"{fast.url}/x")
    crawler.run(f"{{seeds: [{fast.url}/, {slow.url}/], delay: 0, max_depth: 2}}")
    assert fast.paths() == {"/": 1, "/1": 1, "/x": 1, "/y": 1}
    assert crawler.why(f"{fast.url}/z").state == "too_deep"


def test_max_pages_is_exact_and_the_next_run_starts_afresh(crawler, serve):
    server = serve({"/": page("front", *(f"/{n}" for n in range(30)))})
    server.fallback = page("leaf")
    site = f"{{seeds: [{server.url}/], delay: 0, max_pages: 7}}"
    report = crawler.run(site)
    assert (sum(server.paths().values()), report.verdict) == (7, "partial")
    assert "max_pages" in crawler.why(f"{server.url}/29").summary
    server.log.clear()
    assert crawler.run(site.replace("max_pages: 7", "max_pages: 31")).verdict == "ok"
    assert sum(server.paths().values()) == len(server.paths()) == 31


def test_pages_that_robots_forbids_do_not_use_up_max_pages(local, serve):
    links = [f"/no/{n}" for n in range(5)] + ["/a", "/b"]
    server = serve({"/robots.txt": "User-agent: *\nDisallow: /no", "/": page("front", *links)})
    server.fallback = page("leaf")
    report = local.run(f"{{seeds: [{server.url}/], delay: 0, max_pages: 3}}")
    assert (report.verdict, report.outcomes) == ("ok", {"robots_denied": 5, "ok": 3})
    assert local.why(f"{server.url}/no/1").state == "robots_denied"


def test_max_duration_ends_a_run(local, serve):
    server = serve()
    server.fallback = lambda hit: page("day", f"/{len(server.log)}")
    report = local.run(f"{{seeds: [{server.url}/], delay: 10ms, max_duration: 1s}}")
    assert (report.verdict, report.reasons) == (
        "partial",
        ("it reached max_duration (1s); raise that to crawl more",),
    )


def test_a_transient_failure_is_retried_and_others_are_not(crawler, serve):
    answers = iter([Reply(status=502), page("at last")])
    server = serve({"/": page("front", "/flaky", "/dead", "/missing"), "/flaky": lambda hit: next(answers)})
    server.pages["/dead"] = Reply(status=500)
    report = crawler.run(f"{{seeds: [{server.url}/], delay: 0, retries: 1}}")
    assert server.paths() == {"/": 1, "/flaky": 2, "/dead": 2, "/missing": 1}
    assert (report.verdict, report.outcomes) == ("partial", {"ok": 2, "not_found": 1, "server_error": 1})
    assert {group.outcome for group in crawler.status().failures} == {"not_found", "server_error"}

    server.log.clear()
    server.pages |= {"/dead": page("alive", "/", "/behind"), "/behind": page("behind")}
    crawler.run(mode="retry")
    assert server.paths() == {"/dead": 1, "/behind": 1, "/missing": 1}
    assert [group.outcome for group in crawler.status().failures] == ["not_found"]


def test_gaps_are_kept_across_batches_and_sites(crawler, serve, gaps):
    server = serve()
    server.fallback = lambda hit: page("link", *([hit.path + "x"] if len(hit.path) < 5 else []))
    for name in "ab":
        crawler.define(f"{{seeds: [{server.url}/{name}], delay: 200ms, schedule: 1h}}", f"{name}.yaml")
    crawler.beat()
    assert len(server.paths()) == 8
    assert min(gaps(server)) >= 0.2


def test_no_more_requests_are_open_than_concurrency_allows(local, serve):
    lock, open_now, peaks = threading.Lock(), [], []

    def slow(hit):
        with lock:
            open_now.append(hit)
            peaks.append(len(open_now))
        time.sleep(0.1)
        with lock:
            open_now.pop()
        return page("leaf")

    server = serve({"/": page("front", *(f"/{n}" for n in range(12)))})
    server.fallback = slow
    local.run(f"{{seeds: [{server.url}/], delay: 0, concurrency: 3}}")
    assert max(peaks) == 3


def test_crawl_delay_is_obeyed(local, serve, gaps):
    server = serve(
        {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "/": page("front", "/a"), "/a": page("a")}
    )
    local.run(f"{{seeds: [{server.url}/], delay: 0}}")
    assert min(gaps(server)) >= 0.3


def test_a_long_retry_after_ends_the_run_and_is_still_obeyed_in_the_next(local, serve):
    server = serve({"/": Reply(status=429, headers={"Retry-After": "3000"})})
    for _ in range(2):
        report = local.run(f"{{seeds: [{server.url}/], delay: 0}}")
        assert (report.verdict, report.outcomes) == ("bad", {"rate_limited": 1})
    assert server.paths() == {"/": 1}


@pytest.mark.parametrize(("status", "path", "asked"), [(301, "/new", 1), (302, "/old", 1), (302, "/new", 2)])
def test_a_redirect_to_another_host_is_fresh_if_it_is_for_good_or_keeps_the_path(
    local, serve, status, path, asked
):
    there = serve({path: page("moved")}, address="127.0.0.2")
    here = serve({"/": page("front", "/old"), "/old": redirect(there.url + path, status)})
    local.run(f"{{seeds: [{here.url}/], hosts: ['{here.host}', '{there.host}'], delay: 0, age: 1h}}")
    assert local.run().changes == {}
    assert (here.paths()["/old"], there.paths()[path], len(local.items())) == (asked, 1, 2)


def test_more_links_than_one_job_admits(local, serve, monkeypatch):
    monkeypatch.setattr("gossamer.frontier.shares.LINKS_PER_JOB", 7)
    server = serve({"/": page("front", *(f"/{n}" for n in range(30)))})
    server.fallback = page("leaf")
    assert local.run(f"{{seeds: [{server.url}/], delay: 0}}").outcomes == {"ok": 31}
    assert set(server.paths().values()) == {1}
    assert local.blobs("work/") == {}


def test_reset_forgets_one_site_and_no_other(crawler, serve):
    server = serve({"/": page("front", "/a"), "/a": page("a")})
    site = f"{{seeds: [{server.url}/], delay: 0, age: never}}"
    crawler.run(site, "site2.yaml")
    crawler.run(site)
    crawler.reset()
    assert crawler.blobs("archive/site/") == crawler.blobs("changes/site/") == {}
    report = crawler.run()
    assert (report.run, report.outcomes, report.changes) == (2, {"ok": 2}, {"new": 2})
    assert crawler.run(site, "site2.yaml").outcomes == {"fresh": 1, "unchanged": 1}


def test_why_has_an_answer_for_every_url(crawler, serve):
    server = serve({"/": page("front", "/a?utm_source=x", "/cart", "/missing", "/broken"), "/a": page("a")})
    server.pages["/broken"] = Reply(status=500)
    crawler.run(f"{{seeds: [{server.url}/], delay: 0, retries: 0, deny: [/cart], age: 1h}}")
    crawler.run()
    paths = ["/", "/a#top", "/cart", "/missing", "/broken", "/unlinked"]
    answers = [crawler.why(server.url + path) for path in paths] + [crawler.why("https://else.example/")]
    states = ["unchanged", "fresh", "denied", "not_found", "server_error", "not_seen", "other_host"]
    assert [answer.state for answer in answers] == states
    assert "/cart" in answers[2].summary
    assert f"linked from {server.url}/" in answers[3].details


def test_runs_without_seeds_log_in_first(crawler, serve):
    sessions = []

    def log_in(hit):
        sessions.append(f"id={len(sessions)}")
        return Reply("welcome", headers={"Set-Cookie": sessions[-1]})

    def members_only(hit):
        return page("inside") if hit.headers["Cookie"] == sessions[-1] else Reply(status=403)

    server = serve(
        {"/login": log_in, "/": page("front", "/a"), "/a": Reply(status=500), "/news": members_only}
    )
    crawler.run(f"""
        seeds: [{server.url}/, {{url: "{server.url}/news", age: 1ms, auto_recrawl: true}}]
        login: {{url: "{server.url}/login", data: {{user: me}}}}
        delay: 0
        retries: 0
    """)
    server.pages["/a"] = members_only
    for run, expected in ((crawler.beat, ["/news"]), (lambda: crawler.run(mode="retry"), ["/a", "/news"])):
        sessions.append("expired")
        server.log.clear()
        run()
        first, *rest = server.paths()
        assert (first, sorted(rest)) == ("/login", expected)
        assert list(crawler.status().runs[0].outcomes.keys() - {"ok", "unchanged"}) == []
