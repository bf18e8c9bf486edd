"""A local crawl that is killed, interrupted, joined by another, or out of disk."""

import json
import random
import resource
import signal
import time

import pytest

from tests.support.command import exported, gossamer, started, wait_for
from tests.support.server import page

pytestmark = pytest.mark.long


def tree(serve, folder, size, delay="0"):
    """Page n links to pages 3n+1 to 3n+3 and to the root."""

    def node(hit):
        n = int(hit.path[1:])
        padding = random.Random(n).randbytes(1500).hex()
        return page(
            f"Page {n}", "/0", *(f"/{m}" for m in range(3 * n + 1, min(3 * n + 4, size))), body=padding
        )

    server = serve({"/robots.txt": ""})
    server.fallback = node
    (folder / "s.yaml").write_text(
        f"seeds: [{server.url}/0]\ndelay: {delay}\ntargets: {{p: {{fields: {{t: h1}}}}}}"
    )
    return server, sorted(f"Page {n}" for n in range(size))


def finishes_whole(folder, titles):
    result = gossamer(folder, "crawl", "s.yaml")
    assert result.returncode == 0, result.stderr
    assert f"run 1: ok. {len(titles):,} pages" in result.stderr
    assert sorted(row["t"] for row in exported(folder, "s")) == titles
    assert sorted(row["t"] for row in exported(folder, "s", "--changes")) == titles


@pytest.mark.parametrize("kills", [2, pytest.param(20, marks=pytest.mark.slow)])
def test_kill_9_loses_nothing(serve, tmp_path, kills):
    server, titles = tree(serve, tmp_path, 400 * kills)
    chance = random.Random(kills)
    for _ in range(kills):
        enough = len(server.log) + chance.randrange(1, 300)
        with started(tmp_path, "crawl", "s.yaml") as process:
            wait_for(lambda enough=enough: len(server.log) >= enough)
            time.sleep(chance.random() * 0.02)
            process.kill()
            assert process.wait() == -signal.SIGKILL
    finishes_whole(tmp_path, titles)
    assert gossamer(tmp_path, "crawl", "s.yaml", "--data", "calm").returncode == 0
    assert exported(tmp_path, "s") == exported(tmp_path, "s", "--data", "calm")


def test_ctrl_c_keeps_what_was_fetched(serve, tmp_path):
    server, titles = tree(serve, tmp_path, 40, delay="30ms")
    with started(tmp_path, "crawl", "s.yaml") as process:
        wait_for(lambda: len(server.log) > 20)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert process.stderr.read() == "Interrupted. The same command resumes the run.\n"
    finishes_whole(tmp_path, titles)
    assert set(server.paths().values()) == {1}


def test_a_second_process_can_look_and_stop(serve, tmp_path):
    server, _ = tree(serve, tmp_path, 10_000, delay="50ms")
    with started(tmp_path, "crawl", "s.yaml") as first:
        wait_for(lambda: server.log)
        assert "run 1 of s has not ended" in gossamer(tmp_path, "reparse", "s.yaml").stderr
        assert "run 1 is open" in gossamer(tmp_path, "status").stdout
        assert "`gossamer stop` it first" in gossamer(tmp_path, "reset", "s", "--yes").stderr
        assert gossamer(tmp_path, "stop", "s").returncode == 0
        assert first.wait() == 0
        assert "it was stopped" in first.stderr.read()
    assert len(exported(tmp_path, "s")) == len(server.paths())


def test_stop_closes_a_run_that_nothing_is_running(serve, tmp_path):
    server, _ = tree(serve, tmp_path, 10_000, delay="20ms")
    with started(tmp_path, "crawl", "s.yaml") as process:
        wait_for(lambda: len(server.log) > 5)
        process.kill()
    assert "has not ended" in gossamer(tmp_path, "reparse", "s.yaml").stderr
    requests = len(server.log)
    file = tmp_path / "s.yaml"
    sound = file.read_text()
    file.write_text(f"{sound}\ndealy: 1s\n")
    assert "the run is still open" in gossamer(tmp_path, "stop", "s.yaml").stderr
    file.write_text(sound)
    assert gossamer(tmp_path, "stop", "s.yaml", "--run", "2").stderr == "Run 2 of s is not open.\n"
    assert not json.loads(gossamer(tmp_path, "status", "s", "--json").stdout)["open_run"]["stopping"]
    assert gossamer(tmp_path, "stop", "s.yaml").stderr == "Run 1 has ended.\n"
    assert len(server.log) == requests


@pytest.mark.parametrize("room", [100_000, 700_000])
def test_a_full_disk_is_named_and_loses_nothing(serve, tmp_path, room):
    """A cap on file size fails writes as a full disk does."""
    _, titles = tree(serve, tmp_path, 600)
    result = gossamer(
        tmp_path,
        "crawl",
        "s.yaml",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert result.returncode == 1
    assert result.stderr.startswith("cannot ")
    assert len(result.stderr.splitlines()) == 1
    finishes_whole(tmp_path, titles)


@pytest.mark.slow
def test_a_paused_crawl_ends_in_mid_batch_and_the_next_loses_nothing(serve, tmp_path):
    server = serve({"/": page("Home", *(f"/{n}" for n in range(90)))})
    server.fallback = page("Leaf")
    site = tmp_path / "s.yaml"
    site.write_text(f"seeds: [{server.url}/]\ndelay: 0.5s")
    with started(tmp_path, "crawl", "s.yaml", "--data", "d") as crawl:
        wait_for(lambda: "/0" in server.paths())
        assert gossamer(tmp_path, "pause", "s", "--data", "d").returncode == 0
        asked = len(server.log)
        assert crawl.wait() == 1
        assert "`gossamer resume s --data d`" in crawl.stderr.read()
    assert len(server.log) <= asked + 4
    assert "paused; run 1 is open" in gossamer(tmp_path, "status", "--data", "d").stdout
    assert "Resumed s." in gossamer(tmp_path, "resume", "--data", "d").stderr
    site.write_text(f"seeds: [{server.url}/]\ndelay: 0")
    assert "run 1: ok. 91 pages" in gossamer(tmp_path, "crawl", "s.yaml", "--data", "d").stderr
    assert (len(exported(tmp_path, "s", "--data", "d")), set(server.paths().values())) == (91, {1})
