"""A page's items with their sort keys, and the summary of them that its record keeps. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

from msgspec import json

from gossamer.frontier import counts, guards
from gossamer.model import Item, Request
from gossamer.settings import Settings
from gossamer.stages.worker.protocol import ExtractedItem, ItemsSummary
from gossamer.store.keys import item_key
from gossamer.urls import canonical, digest, request_key


def sort_key(item: Item, request: Request | None, settings: Settings) -> str:
    if item.key is not None:
        return item_key(item.target, item.key, "key", item.key)
    ignored = settings.scope.ignore_params
    url = canonical(item.url, ignored)
    # A site file may fetch a page under several keys, and tells POSTs to one URL apart in `row`.
    by_request = settings.policy.identifies_items_by_request
    page = request.key if request and by_request else request_key(item.url, "GET", b"", ignored)
    return item_key(item.target, url, page, item.row)


def distinct(items: Sequence[ExtractedItem]) -> list[ExtractedItem]:
    """Without those that repeat another of their key, as a teaser repeats a part of a full row."""
    first: dict[str, ExtractedItem] = {}
    contents: set[tuple[str, bytes]] = set()
    kept = []
    for item in items:
        original = first.setdefault(item.key, item)
        if original is not item:
            content = (item.key, json.encode(item.fields))
            if content in contents or not _contradicts(item, original):
                continue
            contents.add(content)
        kept.append(item)
    return kept


def _contradicts(item: ExtractedItem, other: ExtractedItem) -> bool:
    pairs = ((value, other.fields.get(name)) for name, value in item.fields.items())
    return any(a != b and not guards.is_empty(a) and not guards.is_empty(b) for a, b in pairs)


def summary_of(items: Sequence[ExtractedItem], settings: Settings) -> ItemsSummary:
    figures: Counter[str] = Counter()
    columns: dict[str, list[Any]] = defaultdict(list)
    hidden: dict[str, list[Any]] = defaultdict(list)
    for item in items:
        target, declared = item.target, settings.targets.get(item.target, ())
        figures[counts.name(counts.ITEMS, target)] += 1
        for name in declared if settings.targets else islice(item.fields, guards.MOST_OWN_FIELDS):
            columns[f"{target}.{name}"].append(item.fields.get(name))
        for name in settings.keys.get(target, ()):
            if name not in declared:
                hidden[f"{target}.{name}"].append(item.own_key)
    most = None if settings.targets else guards.MOST_OWN_FIELDS
    fields = {field: guards.summarised(values) for field, values in islice(columns.items(), most)}
    for field, summary in fields.items():
        if empty := summary.items - summary.filled:
            figures[counts.name(counts.EMPTY, field)] = empty
        if not settings.targets:
            figures[counts.name(counts.FILLED, field)] = summary.filled
    for target in settings.listings:
        figures[counts.name(counts.PAGES, target)] = int(counts.name(counts.ITEMS, target) in figures)
    fields |= {field: guards.summarised(values) for field, values in hidden.items()}
    content = json.encode([(item.key, item.url, item.fields) for item in items])
    if not items:
        return ItemsSummary()
    identities = items[0].key if len(items) == 1 else digest(*sorted(item.key for item in items))[:6]
    return ItemsSummary(dict(+figures), fields, digest(content), identities, _unkeyed(items, settings))


def _unkeyed(items: Sequence[ExtractedItem], settings: Settings) -> str:
    """Items that are kept are left out: their key may well hold the day, to build up a history."""
    rests = [
        json.encode([value for name, value in item.fields.items() if name not in keys])
        for item in items
        if (keys := settings.keys.get(item.target)) and settings.can_lose(item.target)
    ]
    is_telling = rests and b"[]" not in rests and 2 * len(set(rests)) > len(rests)
    return digest(b"".join(rests))[:6] if is_telling else ""
