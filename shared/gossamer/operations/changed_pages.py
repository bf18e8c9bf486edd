"""The pages that show best how a broken site has changed: each has a copy from before, and one from after."""

from typing import Any, NamedTuple

from gossamer.frontier.item_pages import Pages, read_pages
from gossamer.frontier.page_record import PageRecord
from gossamer.operations.datastore import Datastore
from gossamer.store.keys import item_partition, page_partitions, partition
from gossamer.urls import request_key

_FAILURES_READ = 200
_RECORDS_PER_SHARD = 16


class ChangedPage(NamedTuple):
    key: str
    url: str
    changed_in: int | None  # the run; None for a new page, which has no copy from before
    held_for: list[str]  # fields, as `target.field`
    item: str | None  # the sort key of its item, if it has just one


def changed_pages(datastore: Datastore, site: str, most: int) -> list[ChangedPage]:
    """Held pages, or with none, some of those that have changed since the site was healthy."""
    frontier = datastore.frontier
    failures = frontier.failures.first(partition("failed", site), _FAILURES_READ)
    held = [row.key[1] for row in failures if row.value.hold]
    pages = read_pages(frontier, site, held[: 2 * most]) if held else _suspects(datastore, site)
    found = [
        ChangedPage(
            key,
            page.request.url,
            page.earlier.run if page.earlier else None,
            list(page.hold.broken) if page.hold else [],
            page.published.only_item if page.published else None,
        )
        for key, page in sorted(pages.items(), key=lambda pair: _rank(pair[1]))
        if page.request and page.copy
    ]
    return found[:most]


def standing_values(datastore: Datastore, site: str, page: ChangedPage) -> dict[str, Any]:
    """What stays published of the fields that a page is held for."""
    item = page.item and datastore.item_store(site).records.value((item_partition(site), page.item))
    if not item:
        return {}
    return {name: value for name, value in item.fields.items() if f"{item.target}.{name}" in page.held_for}


def _suspects(datastore: Datastore, site: str) -> Pages:
    """Of a sample, and of the listings that led to it: a lost link leaves the page behind it unchanged."""
    frontier, ignored = datastore.frontier, datastore.settings(site).scope.ignore_params
    shards = (frontier.pages.first(shard, _RECORDS_PER_SHARD) for shard in page_partitions(site))
    pages = {row.key[1]: row.value for shard in shards for row in shard}
    referrers = {page.request.referrer for page in pages.values() if page.request}
    listings = {request_key(url, ignore_params=ignored) for url in referrers if url}
    pages |= read_pages(frontier, site, listings - pages.keys())
    run = frontier.run(site)
    return {key: page for key, page in pages.items() if page.needs_earlier(run)}


def _rank(page: PageRecord) -> tuple[bool, bool, str]:
    """First those on which a selector now finds less, and last those with nothing to compare."""
    return not page.earlier, not page.finds_less, page.request.url if page.request else ""
