"""The real command over HTTP: who may ask, and runs."""

import json
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support.programs import gossamer, run, wait_for
from tests.support.server import Reply, page
from tests.ui.consoles import launched


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),  # through a tunnel
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),  # the address, clicked
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, 403),
    ],
)
def test_host_and_origin_are_checked(shared, headers, status):
    assert shared.http.get(shared.url, headers=headers).status_code == status


def test_nothing_is_served_without_the_token(shared):
    token = shared.url.split("/")[3]
    for path in ("/", "/static/console.js", f"/{token[:-1]}/", f"/{token}x/", "/é/", f"/x/{token}/"):
        answer = shared.get(path)
        assert answer.status_code == 403 and "`gossamer ui` printed" in answer.text


def test_it_listens_on_one_loopback_address(shared):
    with socket.create_server(("127.0.0.2", int(shared.origin.rpartition(":")[2]))):
        pass  # the port would be taken here too, had the console bound every address


def test_what_keeps_it_from_starting_is_named(shared, tmp_path):
    port = shared.origin.rpartition(":")[2]
    assert f"cannot listen on port {port}" in gossamer("ui", "--port", port, status=1, cwd=tmp_path).stderr
    assert "give one of them" in gossamer("ui", "--data", "d", "--stack", "s", status=2, cwd=tmp_path).stderr
    without = "import sys; sys.modules['flask'] = None; from gossamer.cli import main; main()"
    assert "needs the `ui` extra" in run(sys.executable, "-c", without, "ui", status=1, cwd=tmp_path).stderr


def test_runs_and_their_figures(shared, shop):
    shared.write("shop.yaml", shop.site_file().replace("20ms", "0") + "schedule: 6h\n")
    shared.post("sites/shop/crawl")
    assert shared.verdict("shop", 1) == "ok"
    shop.change_price()
    shop.products.pop()
    shared.post("sites/shop/crawl")
    assert shared.verdict("shop", 2) == "ok"

    wait_for(lambda: "every 6h" in shared.get("").text, "the file to be read")
    [row] = [row for row in shared.texts("", "tbody tr") if row.startswith("shop")]
    assert "every 6h" in row and "1 changed 1 gone 35" in row
    assert shared.texts("sites/shop/runs/1", "#changes") == ["36 new"]
    assert (
        shared.texts("sites/shop/", "#cost")[0].partition("modelled")[0]
        in shared.command("status", "shop").stdout
    )
    assert shared.texts("sites/shop/", ".fills tr")[1].startswith("product.price 100%")
    assert "not seen" in shared.texts("sites/shop/", "#answer", why=f"{shop.url}/basket")[0]
    assert "not an http" in shared.texts("sites/shop/", "#answer", why="lamp")[0]

    for path in ("sites/none/", "sites/shop/runs/9"):
        assert shared.get(path).status_code == 404


def test_failures_are_grouped_with_their_traceback_and_retried(shared, serve):
    site = serve({"/": page("Home", "/0", "/00", "/5"), "/0": "0", "/00": "0", "/5": Reply(status=403)})
    shared.write(
        "sums.py",
        f"""
        from gossamer.spider import BaseHandler

        class Handler(BaseHandler):
            crawl_config = {{"delay": 0, "retries": 0}}

            def on_start(self):
                for path in ("/0", "/00", "/5"):
                    self.crawl("{site.url}" + path, callback=self.divide)

            def divide(self, response):
                return {{"share": 10 / int(response.text)}}
        """,
    )
    shared.post("sites/sums/crawl")
    shared.verdict("sums", 1)
    first, second = shared.texts("sites/sums/", ".failure")
    assert (
        first.startswith("2 could not be parsed ZeroDivisionError")
        and 'sums.py", line 12, in divide' in first
    )
    assert second.startswith("1 forbidden")
    site.pages["/5"] = "5"
    shared.post("sites/sums/retry")
    shared.verdict("sums", 2)
    assert shared.texts("sites/sums/items", "tbody td")[0] == "2.0"


def test_a_broken_file_is_shown_and_not_run(shared):
    shared.write("broken.yaml", "seeds: [https://shop.example/]\ndealy: 1s\n")
    assert "broken.yaml:2:" in wait_for(lambda: shared.texts("sites/broken/", ".notice"), "the check")[0]
    assert "broken.yaml:2:" in shared.post("sites/broken/crawl").text


@pytest.fixture
def endless(serve):
    """A site with always one more page, which asks to be slowed at the second."""
    site = serve({"/2": Reply(status=429)})
    site.fallback = lambda hit: (
        "" if "robots" in hit.path else page("More", *(f"{hit.path}{n}" for n in "12"))
    )
    return f"seeds: [{site.url}/]\ndelay: 20ms\nretries: 0\n"


def test_a_run_is_cut_with_the_console_then_resumed_and_stopped(console, endless):
    console.write("long.yaml", endless)
    console.write("other.yaml", endless)
    console.post("sites/long/crawl")
    assert console.texts("sites/long/", "#site .badge") == ["running"]
    wait_for(lambda: "Hosts being slowed" in console.texts("sites/long/", "h2"), "the host to be slowed")
    console.post("sites/other/crawl")
    assert console.texts("sites/other/", "#site .badge") == ["running"]
    console.process.send_signal(signal.SIGTERM)
    assert console.process.wait() == 0

    with launched(console.folder) as again:
        assert again.url.split("/")[3] != console.url.split("/")[3]
        assert again.texts("sites/long/", "#site .badge") == ["interrupted"]
        again.post("sites/long/crawl")
        assert again.texts("sites/long/", "#site .badge") == ["running"]
        again.post("sites/long/runs/1/stop")
        assert again.verdict("long", 1) == "partial"
        assert again.texts("sites/long/", "#run .notice")[0].startswith("it was stopped; ")


def test_a_run_of_another_process_is_shown_and_can_be_stopped(shared, endless):
    shared.write("theirs.yaml", endless)
    command = [Path(sys.executable).with_name("gossamer"), "crawl", "theirs"]
    with subprocess.Popen(command, cwd=shared.folder, stderr=subprocess.DEVNULL) as crawl:
        try:
            wait_for(lambda: shared.texts("sites/theirs/", "#site .badge") == ["running"], "the crawl")
            shared.post("sites/theirs/runs/1/stop")
            assert shared.verdict("theirs", 1) == "partial"
        finally:
            crawl.kill()


def test_a_plugin_that_never_ends_holds_up_nothing(shared, serve):
    site = serve({"/": page("a" * 60 + "!")})
    opened = shared.ask("open", url=site.url)
    started = shared.folder / "started"
    shared.write("_stuck.py", f"import re\nopen({str(started)!r}, 'w')\nre.match('(a+)+$', 'a' * 60 + '!')\n")
    draft = {"page": opened["page"], "name": "stuck", "tab": "one"}
    answers = []
    runaway = opened["starter"] + "plugins: [_stuck.py]\n"
    asking = threading.Thread(target=lambda: answers.append(shared.ask("try", text=runaway, **draft)))
    asking.start()
    wait_for(started.exists, "the runaway")
    assert shared.get("").ok and not answers
    assert shared.ask("try", text=opened["starter"], **draft)["item_count"] == 1
    asking.join()
    assert "ended with no answer" in json.dumps(answers)  # the next edit ended it
