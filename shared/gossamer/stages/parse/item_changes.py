"""Publishes the items that some pages showed, and says what caused each difference."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from gossamer.frontier.item_pages import Pages, gave, read_pages
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.records import Run
from gossamer.stages.parse.change_cause import cause_of
from gossamer.stages.parse.staging import StagedPage
from gossamer.stages.worker.protocol import ExtractedItem
from gossamer.store.item_record import Cause, Change, ItemRecord, Source, sighted
from gossamer.store.item_store import ItemStore
from gossamer.store.keys import item_partition
from gossamer.store.ports import Key


def publish_staged(item_store: ItemStore, work: ClaimedJob, staged: list[StagedPage]) -> None:
    records = read_pages(work.frontier, work.site, (page.page for page in staged if page.items))
    current = [page for page in staged if page.is_current(records.get(page.page))]
    unlinked = [page for page in current if records[page.page].probe == "unlinked"]
    found = item_store.records.get_many(
        (item_partition(work.site), i.key) for page in unlinked for i in page.items
    )
    own = {
        (s.page, key[1])
        for key, row in found.items()
        if row and not row.value.gone
        for s in row.value.sources
    }

    def is_listed(page: StagedPage, item: ExtractedItem) -> bool:
        """A page that no link leads to may update its own items, but adds none that would soon be gone."""
        is_linked = records[page.page].probe != "unlinked"
        return is_linked or (page.page, item.key) in own or not work.settings.can_lose(item.target)

    publish(item_store, work, current, is_listed)


def publish(
    item_store: ItemStore,
    work: ClaimedJob,
    pages: Iterable[StagedPage],
    wanted: Callable[[StagedPage, ExtractedItem], bool] = lambda page, item: True,
) -> None:
    run, partition = work.run, item_partition(work.site)
    sightings: dict[Key, list[tuple[StagedPage, ExtractedItem, int]]] = defaultdict(list)
    for page in pages:
        for position, item in enumerate(page.items, page.start):
            if wanted(page, item):
                sightings[partition, item.key].append((page, item, position))
    # In a first run most are new, and a wrong guess only fails its swap.
    believed = dict.fromkeys(sightings) if run.began_empty else item_store.records.get_many(sightings)
    other_pages = read_pages(
        work.frontier,
        work.site,
        (
            s.page
            for key, old in believed.items()
            if old
            for s in old.value.sources
            if s.page != sightings[key][0][0].page
        ),
    )

    def decide(key: Key, old: ItemRecord | None, by: str) -> ItemRecord | None:
        page, item, _ = sightings[key][0]
        sources = [
            Source(p.page, i.url, run.number, p.fetched_at, at, i.fields) for p, i, at in sightings[key]
        ]
        showing = {s.page for s in old.sources if _still_shows(s, other_pages, run)} if old else set()
        return sighted(
            old,
            item.target,
            sources,
            showing,
            Change(run.number, by, cause=_cause(page, item, old)),
            run.opened,
        )

    item_store.write(believed, decide, with_journal=not run.began_empty)


def _still_shows(source: Source, pages: Pages, run: Run) -> bool:
    if source.run == run.number:
        return True
    page = pages.get(source.page)
    return page is not None and page.was_linked_in(run) and gave(page.last_parse, source)


def _cause(page: StagedPage, item: ExtractedItem, old: ItemRecord | None) -> Cause:
    edit_changed, site_changed = page.cause != "site", page.cause != "edit"
    if page.compared:
        site_changed = item.earlier != item.fields
        edit_changed = item.earlier != (old.shown if old else None) or not site_changed
    returns = (
        old is not None and old.gone is not None and old.change.cause != "edit"
    )  # the site had taken it away
    return cause_of(edit_played_part=edit_changed, site_played_part=site_changed or returns)
