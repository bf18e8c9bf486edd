"""An item's changes through all runs."""

import json
import re

from gossamer.errors import UsageError
from gossamer.frontier.item_history import ChangeLog
from gossamer.operations.datastore import Datastore
from gossamer.settings import Settings
from gossamer.store.item_record import ItemRecord
from gossamer.store.item_store import ItemStore
from gossamer.store.keys import item_key, label_prefix
from gossamer.store.old_log import key_text
from gossamer.store.rows import ExportRow, item_id
from gossamer.urls import canonical, resolve, route_of

CAUSES = {"edit": "the site file was edited", "both": "the site file was edited too"}
_ID = re.compile(r"[0-9a-f]{24}")


def history(datastore: Datastore, site: str, item: str, target: str | None = None) -> list[ExportRow]:
    """The change rows of the item with some `_id`, key or URL, oldest first.

    A URL stands for every item that is stored under it, or has changed there.
    """
    settings, item_store = datastore.settings(site), datastore.item_store(site)
    log = ChangeLog(datastore.frontier, item_store)
    rows = log.of_items([item.lower()]) if _ID.fullmatch(item.lower()) else []
    if not rows:
        labels, ids = _spellings_of_key(item), set()
        if url := resolve(item):
            labels.append(canonical(url, settings.scope.ignore_params))
            ids = {row["_id"] for row in log.at_url(url)}
        ids |= _labelled(item_store, labels)
        rows = log.of_items(ids or (_moved_to(item_store, url, settings) if url else ()))
    if resolve(item) and (route := route_of(item)):
        there = {row["_id"] for row in rows if route_of(row["_url"]) == route}
        rows = [row for row in rows if row["_id"] in there]
    rows = [row for row in rows if target in (None, row["_target"])]
    if not rows:
        among = f" among the items of {target}" if target else ""
        raise UsageError(f"no closed run of {site} has found {item!r}{among}; give an item's key, URL or _id")
    return rows


def changes_of(datastore: Datastore, site: str, identity: str) -> list[ExportRow]:
    """By `_id`, oldest first. An item that only an open run has found has none."""
    log = ChangeLog(datastore.frontier, datastore.item_store(site))
    return log.of_items([identity]) if _ID.fullmatch(identity) else []


def stored_item(datastore: Datastore, site: str, change: ExportRow) -> ItemRecord | None:
    """The item that a change tells of, unless its key is not among the values. An `_id` is only a digest."""
    settings, target = datastore.settings(site), change["_target"]
    key = settings.keys.get(target)
    label = key_text(change, key) if key else canonical(change["_url"], settings.scope.ignore_params)
    labelled = datastore.item_store(site).under(label_prefix(target, label))
    return next((record for key, record, _ in labelled if item_id(key) == change["_id"]), None)


def _moved_to(item_store: ItemStore, url: str, settings: Settings) -> set[str]:
    """A keyed item that moves with the same values leaves no trace in the log, so every item is read."""
    ignored = settings.scope.ignore_params
    page = canonical(url, ignored)
    return {
        item_id(key)
        for key, record, _ in item_store.under("")
        if any(canonical(source.url, ignored) == page for source in record.sources)
    }


def _spellings_of_key(text: str) -> list[str]:
    """A key of several fields is a JSON list, which people space as they like."""
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        return [text]
    return [text, json.dumps(values, ensure_ascii=False)] if isinstance(values, list) else [text]


def _labelled(item_store: ItemStore, labels: list[str]) -> set[str]:
    """The ids of the items of any target whose key or URL is one of these."""
    ids = set()
    for target in item_store.targets():
        for label in labels:
            prefix = label_prefix(target, label)
            found = list(item_store.under(prefix))
            if prefix != f"{target}\t{label}\t":  # only its start is in the sort key
                found = [
                    stored
                    for stored in found
                    if stored.key[1] == item_key(target, label, "key", label)
                    or canonical(stored.value.sources[0].url) == label
                ]
            ids |= {item_id(stored.key) for stored in found}
    return ids
