"""Fit any amount of work to AWS's batch calls."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from gossamer.errors import GossamerError

T = TypeVar("T")
R = TypeVar("R")

_FRUITLESS_TRIES = 8
_pool = ThreadPoolExecutor(16, thread_name_prefix="aws")


def batches(
    entries: Iterable[T], count: int, max_bytes: int = 0, size: Callable[[T], int] = lambda _: 0
) -> list[list[T]]:
    """Split into lists of at most `count` entries and `max_bytes` bytes."""
    groups: list[list[T]] = []
    room = 0
    for entry in entries:
        needed = size(entry)
        if not groups or len(groups[-1]) == count or needed > room:
            groups.append([])
            room = max_bytes
        groups[-1].append(entry)
        room -= needed
    return groups


def in_parallel(call: Callable[[T], R], arguments: Sequence[T]) -> list[R]:
    """Map over a pool that the whole process shares, so `call` must not itself fan out.

    An error is raised only once no call is running: no write lands after its caller has moved on.
    """
    if len(arguments) <= 1:
        return [call(argument) for argument in arguments]
    futures = [_pool.submit(call, argument) for argument in arguments]
    try:
        return [future.result() for future in futures]
    except BaseException:
        wait([future for future in futures if not future.cancel()])
        raise


def until_done(attempt: Callable[[list[T]], list[T]], entries: list[T], what: str) -> None:
    """Repeat a batch call on the entries that it returns as left over, which boto3 does not do."""
    fruitless = 0
    while left := attempt(entries):
        fruitless = fruitless + 1 if len(left) == len(entries) else 0
        if fruitless == _FRUITLESS_TRIES:
            raise GossamerError(f"AWS keeps leaving {what} undone; the service is throttling or failing")
        time.sleep(random.uniform(0, 0.05 * 2**fruitless))
        entries = left
