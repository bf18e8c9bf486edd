"""Where a draft falls short on the pages that it was tried on, by field and page. No I/O."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gossamer.model import Parsed, Request


class Shortfall(NamedTuple):
    field: str | None  # None is the page as a whole
    problem: str


class Sample(NamedTuple):
    """What the draft made of one page."""

    request: Request
    parsed: Parsed

    @property
    def onward(self) -> list[Request]:
        """Links a level down, such as a listing's to its products."""
        return [link for link in self.links if link.depth > self.request.depth]

    @property
    def further(self) -> list[Request]:
        """Links on the same level, such as a listing's to its next page."""
        return [link for link in self.links if link.depth <= self.request.depth]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Its items, or else the values that its links carry to the pages that will be items."""
        carried = [link.save for link in self.onward if isinstance(link.save, dict) and link.save]
        return [item.fields for item in self.parsed.items] or carried

    @property
    def links(self) -> list[Request]:
        return [link for link in self.parsed.links if link.role == "page"]


def shortfalls(samples: Sequence[Sample], follows_every_link: bool) -> list[list[Shortfall]]:
    """Those of each sample, in order."""
    rare = _rare_fields(samples)
    item_depths = {sample.request.depth for sample in samples if sample.parsed.items}

    def owes_items(sample: Sample) -> bool:
        if follows_every_link:  # most of a site's pages are then only passed through
            return not item_depths
        return not sample.onward or sample.request.depth in item_depths

    return [list(_shortfalls(sample, rare, owes_items(sample))) for sample in samples]


def _rare_fields(samples: Sequence[Sample]) -> set[str]:
    """Most rows lack them, as with a sale's old price, and no list has them in most of its own."""
    lists = [rows for sample in samples if len(rows := sample.rows) > 1]
    usual = {field for rows in lists for field, (empty, total) in _gaps(rows).items() if 2 * empty < total}
    gaps = _gaps([row for rows in lists for row in rows])
    return {field for field, (empty, total) in gaps.items() if total / 2 < empty < total} - usual


def _shortfalls(sample: Sample, rare: set[str], owes_items: bool) -> Iterator[Shortfall]:
    parsed, rows = sample.parsed, sample.rows
    if parsed.failure:
        yield Shortfall(None, parsed.failure.detail or parsed.failure.outcome)
        return
    if owes_items and not parsed.items:
        yield Shortfall(None, "gives no items")
    for field, (empty, total) in _gaps(rows).items():
        if empty and field not in rare:
            yield Shortfall(field, "is empty" if total == 1 else f"is empty in {empty:,} of {total:,} rows")
    keys = Counter((item.target, item.key) for item in parsed.items if item.key is not None)
    if repeats := keys.total() - len(keys):
        yield Shortfall(None, f"{repeats:,} of {keys.total():,} rows repeat another's key")
    for note, count in parsed.notes.items():
        yield Shortfall(None, f"{note} ({count:,})")


def _gaps(rows: Sequence[dict[str, Any]]) -> dict[str, tuple[int, int]]:
    """For each field, how many rows have it empty, and how many have it at all."""
    total = Counter(field for row in rows for field in row)
    empty = Counter(field for row in rows for field, value in row.items() if value in (None, "", []))
    return {field: (empty[field], count) for field, count in total.items()}
