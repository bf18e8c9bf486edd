"""The three things that a backend provides. No crawl rule lives behind them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Key = tuple[str, str]  # partition and sort key, neither empty
LAST = "\U0010ffff"  # sorts after every sort key
QueueName = Literal["fetch", "parse", "render"]
MAX_DELAY = 900  # seconds for which a queue can hold a message back


class Row(NamedTuple):
    key: Key
    value: bytes  # a JSON object, of any size
    revision: str  # random, and new with every write


class Swap(NamedTuple):
    """A conditional write."""

    key: Key
    expected: str | None  # the revision that must be there, or None for no row
    value: bytes | None  # None deletes
    revision: str  # the revision to write


class Table(Protocol):
    """Every call takes any number of distinct keys and is safe from any thread. None is atomic."""

    def get(self, keys: Sequence[Key], *, consistent: bool = True) -> list[Row | None]: ...

    def put(self, rows: Sequence[Row]) -> None: ...

    def swap(self, swaps: Sequence[Swap]) -> list[bool]:
        """Make each write whose condition holds, and say which were made."""

    def query(self, partition: str, *, after: str = "", before: str = LAST, limit: int) -> list[Row]:
        """Rows whose sort key lies strictly between the bounds, in UTF-8 order, read consistently.

        Fewer than `limit` rows means that there are no more.
        """

    def delete(self, keys: Sequence[Key]) -> None: ...


class Message(NamedTuple):
    queue: QueueName
    body: str  # short ASCII JSON
    delay: float = 0  # seconds, at most MAX_DELAY; a backend may round it up


class Queue(Protocol):
    """A message may arrive twice, late or never."""

    def send(self, messages: Sequence[Message]) -> None: ...

    def redrive(self) -> int:
        """Put dead letters back on their queues, and say how many there were."""


class Blobs(Protocol):
    """Keys start with `archive/` or `work/`, which may expire, or another folder, which may not."""

    def put(self, key: str, data: bytes) -> None:
        """Readers see all of it or none."""

    def get(self, key: str, start: int = 0, length: int | None = None) -> bytes | None:
        """None if there is no such blob."""

    def delete(self, keys: Sequence[str]) -> None: ...

    def list(self, prefix: str, limit: int) -> Sequence[str]:
        """Up to `limit` keys under a folder; `prefix` ends with a slash."""


@dataclass(frozen=True)
class Backend:
    frontier: Table
    items: Table
    queue: Queue
    blobs: Blobs
    close: Callable[[], None] = lambda: None
