"""More links than one job should admit are dealt out to several."""

from collections.abc import Iterator, Sequence

from msgspec import json

from gossamer.model import Request

LINKS_PER_JOB = 5_000


def dealt(links: Sequence[Request]) -> Iterator[bytes]:
    """Each is a JSON list."""
    for start in range(0, len(links), LINKS_PER_JOB):
        yield json.encode(links[start : start + LINKS_PER_JOB])
