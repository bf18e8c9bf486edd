"""Data of a newer format is refused by name, and left as it was."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from gossamer.cli.app import app
from gossamer.errors import GossamerError
from gossamer.frontier.migrations import current_format
from gossamer.store.local.backend import local_backend
from gossamer.store.ports import Row
from tests.stored.shop import load
from tests.support.command import gossamer

FORMAT = current_format()
SAMPLE = Path(__file__).with_name(f"format-{FORMAT}") / "shop"
REFUSAL = f"this data has format {FORMAT + 1}, from a newer Gossamer"
COMMANDS = {
    "crawl": ["shop"],
    "export": ["shop"],
    "failures": ["shop"],
    "history": ["shop", "anvil"],
    "notify": ["shop", "--dry-run"],
    "prune": ["shop", "--keep", "30d"],
    "repair": ["shop"],
    "reparse": ["shop"],
    "reset": ["shop", "--yes"],
    "retry": ["shop"],
    "status": [],
    "pause": [],
    "resume": [],
    "stop": ["shop"],
    "test": ["--save", "shop"],
    "ui": ["--port", "0"],
    "watch": [],
    "why": ["shop", "http://127.0.0.1/"],
}


def make_newer(backend):
    load(SAMPLE, backend)
    backend.frontier.put([Row(("format", "-"), json.dumps({"version": FORMAT + 1}).encode(), "newer")])


def test_every_command_that_takes_data_is_tried():
    assert {n for n, c in app.commands.items() if any(p.name == "data" for p in c.params)} == set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_commands(serve, tmp_path, command):
    def files():
        return {path: path.read_bytes() for path in (tmp_path / ".gossamer").rglob("*") if path.is_file()}

    server = serve()
    (tmp_path / "sites").mkdir()
    (tmp_path / "sites" / "shop.yaml").write_text(f"seeds: {server.url}\nschedule: 1h")
    with closing(local_backend(tmp_path / ".gossamer")) as backend:
        make_newer(backend)
    before = files()
    result = gossamer(tmp_path, command, *COMMANDS[command])
    assert result.returncode == 1 and result.stderr.splitlines()[-1].startswith(REFUSAL)
    assert files() == before and not server.log and not result.stdout


@pytest.mark.parametrize("crawler", ["aws"], indirect=True)
def test_handlers(crawler, serve, monkeypatch, caplog):
    from botocore.client import BaseClient

    from gossamer.operations.datastore import Datastore

    stack, calls, call = crawler.stack, set(), BaseClient._make_api_call
    crawler.define(f"seeds: {serve().url}\nschedule: 1h", "shop.yaml")
    make_newer(stack.backend)
    stack.deploy(list(crawler.sites.values()))
    monkeypatch.setattr(
        BaseClient, "_make_api_call", lambda client, name, given: calls.add(name) or call(client, name, given)
    )
    for refused in (
        stack.heartbeat,
        lambda: stack.invoke_seed({"site": "shop"}),
        lambda: Datastore(stack.backend),
    ):
        with pytest.raises(GossamerError, match=REFUSAL):
            refused()
    for function, body in (
        ("FetchFunction", {"host": "shop.example", "token": "t"}),
        ("ParseFunction", {"job": "j"}),
    ):
        caplog.clear()
        record = {"messageId": "1", "body": json.dumps({"site": "shop", **body}), "eventSource": "aws:sqs"}
        assert stack.invoke(function, {"Records": [record]})["batchItemFailures"] == [{"itemIdentifier": "1"}]
        assert REFUSAL in caplog.text
    assert calls and calls <= {"GetItem", "BatchGetItem", "GetObject"}
