"""Once a run is judged: holds the pages that have a broken field, and lets go of those that no longer do."""

from msgspec.structs import replace

from gossamer.frontier import guards, health
from gossamer.frontier.item_pages import read_pages, request_of
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.page_record import PageRecord
from gossamer.frontier.records import Broken, FailureRecord, Hold, Run
from gossamer.model import Outcome, Request
from gossamer.stages.parse.staging import StagedPage
from gossamer.store.item_store import ItemStore
from gossamer.store.keys import failure_key, item_partition, page_key
from gossamer.store.ports import Key


def hold_or_believe(
    item_store: ItemStore, work: ClaimedJob, staged: list[StagedPage], broken: Broken
) -> None:
    """A held page goes back to its published parse, so its staged items are never published.

    It is fetched again in the next run, whatever its age or itag. So is a page whose loss is believed.
    """
    frontier, site, run = work.frontier, work.site, work.run
    doubted = [
        page for page in staged if _lost_some(page) or guards.held_for(page.suspect, run.broken | broken)
    ]
    records = read_pages(frontier, site, (page.page for page in doubted))
    records |= read_pages(frontier, site, filter(None, [record.first_page for record in records.values()]))
    holds: dict[str, Hold | None] = {}
    refetched: set[str] = set()
    for page in doubted:
        record = records.get(page.page)
        if record and page.is_current(record):
            hold = holds[page.page] = hold_for(page, record, broken, run)
            if hold or (page.answered and _lost_some(page) and work.settings.policy.replays_skipped_pages):
                refetched |= {page.page, record.first_page or page.page}

    def decide(key: Key, record: PageRecord | None) -> PageRecord | None:
        if not record:
            return None
        new = replace(record, ok_at=None) if key[1] in refetched else record
        if hold := holds.get(key[1]):
            new = replace(new, hold=hold, failed_with=work.settings.fingerprint)
            new = replace(new, last_parse=new.published, staged=False, prior_parse=None)
        elif key[1] in holds:
            new = replace(new, hold=None)
        return None if new == record else new

    if run.missing:
        linked = (page for page in doubted if holds.get(page.page) and records[page.page].probe != "unlinked")
        _no_longer_missing(item_store, [(item_partition(site), i.key) for page in linked for i in page.items])
    # A page is written last, since a repeat of this step passes over one that is already held.
    frontier.failures.put(
        {
            failure_key(site, key): _failure(request_of(records, records[key].first_page or key), hold, work)
            for key, hold in holds.items()
            if hold
        }
    )
    for keys in (refetched - holds.keys(), holds):
        frontier.pages.update_many(
            frontier.pages.get_many(page_key(site, key) for key in sorted(keys)), decide
        )


def _no_longer_missing(item_store: ItemStore, keys: list[Key]) -> None:
    """A held page's values are not believed, but it does show that its items are there."""
    item_store.write(
        item_store.records.get_many(keys),
        lambda _, item, __: replace(item, missing=None) if item and item.missing and not item.gone else None,
    )


def hold_for(page: StagedPage, record: PageRecord, broken: Broken, run: Run) -> Hold | None:
    """Only the site can clear a page: its archived copy says nothing new."""
    earlier = record.hold
    if earlier and not page.answered:
        broken = earlier.broken | broken
    fields = guards.held_for(page.suspect, broken)
    if not fields:
        return None
    if earlier:
        return replace(earlier, broken=fields)
    return Hold(fields, run.number, run.opened, witness=record.probe == "witness")


def _lost_some(page: StagedPage) -> bool:
    return guards.LOST in page.suspect.values()


def _failure(request: Request | None, hold: Hold, work: ClaimedJob) -> FailureRecord:
    detail = "; ".join(health.what_broke([field], marks) for field, marks in hold.broken.items())
    return FailureRecord(work.run.number, Outcome.HELD, detail, request, hold)
