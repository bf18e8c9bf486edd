"""What the stages may assume of any backend."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gossamer.store.local.backend import local_backend
from gossamer.store.ports import Message, Row, Swap
from tests.support.moto_stack import MotoStack

KEY = ("p", "k")


def value(size):
    """JSON of about `size` bytes that compresses only by half."""
    return json.dumps({"text": random.Random(size).randbytes(size // 2).hex()}).encode()


def rows(count, partition="p"):
    return [Row((partition, f"{n:04}"), b'{"n":%d}' % n, f"r{n}") for n in range(count)]


@pytest.fixture(params=["local", "aws"])
def backend(request, tmp_path):
    if request.param == "local":
        yield local_backend(tmp_path / "data")
    else:
        with MotoStack() as stack:
            yield stack.backend


@pytest.fixture(params=["frontier", "items"])
def table(request, backend):
    return getattr(backend, request.param)


def test_rows_come_back_in_the_order_asked_with_none_for_the_missing(backend):
    written = rows(130)
    backend.frontier.put(written)
    keys = [row.key for row in reversed(written)]
    assert backend.frontier.get([KEY, *keys]) == [None, *reversed(written)]
    assert backend.frontier.get(keys[:1], consistent=False) == written[-1:]
    assert backend.items.get(keys[:1]) == [None]


def test_put_replaces_and_delete_ignores_what_is_missing(table):
    table.put(rows(30))
    table.put([Row(("p", "0029"), b"{}", "new")])
    table.delete([KEY, *(row.key for row in rows(29))])
    assert table.query("p", limit=99) == [Row(("p", "0029"), b"{}", "new")]


def test_empty_calls_do_nothing(backend):
    for table in (backend.frontier, backend.items):
        table.put([])
        table.delete([])
        assert table.get([]) == table.swap([]) == table.query("p", limit=0) == []
    backend.queue.send([])
    backend.blobs.delete([])


def test_a_swap_is_made_only_on_the_expected_revision(table):
    assert table.swap([Swap(KEY, "a", b"{}", "x")]) == [False]
    assert table.swap([Swap(KEY, None, b'{"n":1}', "a")]) == [True]
    assert table.swap([Swap(KEY, None, b"{}", "y")]) == [False]
    assert table.swap([Swap(KEY, "z", b"{}", "w"), Swap(("p", "other"), None, b"{}", "o")]) == [False, True]
    assert table.swap([Swap(KEY, "a", b'{"n":2}', "b")]) == [True]
    assert table.get([KEY]) == [Row(KEY, b'{"n":2}', "b")]


def test_a_swap_can_delete(table):
    table.put([Row(KEY, b"{}", "a")])
    assert table.swap([Swap(KEY, "z", None, "b")]) == table.swap([Swap(KEY, None, None, "b")]) == [False]
    assert table.swap([Swap(KEY, "a", None, "b")]) == [True]
    assert table.get([KEY]) == [None]
    assert table.swap([Swap(KEY, "a", None, "c")]) == [False]
    assert table.swap([Swap(KEY, None, None, "c")]) == [True]


def test_one_of_sixteen_threads_wins_each_key(backend):
    keys = [("p", str(n)) for n in range(8)]

    def claim(thread):
        return backend.frontier.swap([Swap(key, None, b"{}", f"t{thread}") for key in keys])

    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(claim, range(16)))
    for n, row in enumerate(backend.frontier.get(keys)):
        assert [f"t{thread}" for thread, won in enumerate(results) if won[n]] == [row.revision]


def test_query_bounds_are_strict_and_need_not_exist(backend):
    backend.frontier.put(rows(10) + rows(3, "q"))

    def numbers(**bounds):
        return [int(row.key[1]) for row in backend.frontier.query("p", **{"limit": 99, **bounds})]

    assert numbers() == list(range(10))
    assert numbers(after="0002", before="0006") == [3, 4, 5]
    assert numbers(after="0002x", before="0005x") == [3, 4, 5]
    assert numbers(after="0002", limit=2) == [3, 4]
    assert numbers(after="0005", before="0005") == numbers(after="0007", before="0002") == []
    assert numbers(after="0009") == numbers(before="") == []
    assert backend.frontier.query("absent", limit=1) == []


def test_query_is_in_utf8_order(backend):
    ordered = [" ", "A", "a", "a b", "a/b", "é", "\uffee", "😀"]  # UTF-16 would swap the last two
    backend.frontier.put([Row(("π", key), b"{}", "r") for key in reversed(ordered)])
    assert [row.key[1] for row in backend.frontier.query("π", limit=99)] == ordered


def test_a_query_of_megabytes_is_not_cut_short(backend):
    backend.items.put([Row(row.key, value(200_000), "r") for row in rows(12)])
    assert [row.key for row in backend.items.query("p", limit=11)] == [row.key for row in rows(11)]


@pytest.mark.parametrize("size", [1_500, 600_000, 1_000_000])
def test_a_value_of_any_size_comes_back_exactly(table, size):
    first, second = value(size), '{ "é": "😀\\u0000", "more": %s}'.encode() % value(size + 2)
    table.put([Row(KEY, first, "a")])
    assert table.swap([Swap(KEY, "lost", second, "x")]) == [False]
    assert table.get([KEY]) == [Row(KEY, first, "a")]
    assert table.swap([Swap(KEY, "a", second, "b")]) == [True]
    assert table.query("p", limit=5) == [Row(KEY, second, "b")]


def test_blobs_are_read_whole_or_in_ranges(backend):
    blobs, key = backend.blobs, "archive/a b/é+%41.gz"
    assert blobs.get(key) is blobs.get(key, 2, 3) is None
    blobs.put(key, b"old")
    blobs.put(key, b"0123456789")
    ranges = {
        (0, None): b"0123456789",
        (2, 3): b"234",
        (7, None): b"789",
        (8, 9): b"89",
        (3, 0): b"",
        (10, 1): b"",
    }
    assert {part: blobs.get(key, *part) for part in ranges} == ranges
    blobs.put("work/empty", b"")
    assert blobs.get("work/empty") == b""


def test_blobs_are_listed_by_folder_and_deleted(backend):
    inside = {"files/shop/a", "files/shop/deep/b", "files/shop/c d+é"}
    for key in {*inside, "files/shop2/a"}:
        backend.blobs.put(key, b"x")
    assert set(backend.blobs.list("files/shop/", 9)) == inside
    assert len(backend.blobs.list("files/shop/", 2)) == 2
    backend.blobs.delete([*inside, "files/never"])
    assert list(backend.blobs.list("files/", 9)) == ["files/shop2/a"]
    assert list(backend.blobs.list("archive/", 9)) == []


@pytest.fixture(params=["local", "aws"])
def mail(request, tmp_path):
    """A queue, and a function that takes the bodies that are due on its parse side."""
    if request.param == "local":
        queue = local_backend(tmp_path).queue
        yield queue, lambda: [each.body for each in queue.receive(0) if each.queue == "parse"]
        return
    with MotoStack() as stack:

        def receive():
            reply = stack.clients.sqs.receive_message(
                QueueUrl=stack.resources.parse_queue, MaxNumberOfMessages=10
            )
            letters = reply.get("Messages", [])
            return [letter["Body"] for letter in letters] + (receive() if letters else [])

        yield stack.backend.queue, receive


def test_messages_reach_their_own_queue_and_never_early(mail):
    queue, receive = mail
    bodies = [f'{{"n":{n}}}' for n in range(23)]
    queue.send([Message("fetch", "{}"), *(Message("parse", body) for body in bodies)])
    assert sorted(receive()) == sorted(bodies)
    sent = time.monotonic()
    queue.send([Message("parse", '"late"', 0.3)])
    while not (late := receive()):
        time.sleep(0.05)
    assert late == ['"late"']
    assert time.monotonic() - sent >= 0.3
    assert queue.redrive() == 0
