"""Takes out of a planned run the pages that no link leads to any more, as a walk would have missed them."""

from msgspec.structs import replace

from gossamer.frontier import carrying, counts, doubted_items
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.page_record import PageRecord
from gossamer.frontier.records import Counts, Receipt, Run
from gossamer.frontier.tasks import Unlink
from gossamer.store.keys import failure_key, page_key
from gossamer.store.ports import Key


def unlink(work: ClaimedJob, task: Unlink) -> Receipt:
    """One that the run has already fetched stands as a probe would. The job counts those with its stamp."""
    frontier, run = work.frontier, work.run

    def unlinked(_: Key, page: PageRecord | None) -> PageRecord | None:
        if page and page.outcome and page.was_linked_in(run) and page.walk == run.walk:
            return replace(page, probe="unlinked", unlinked_in=run.number, owner=work.id)
        return None

    found = frontier.pages.get_many(page_key(work.site, key) for key in task.pages)
    standing = frontier.pages.update_many(found, unlinked)
    mine = {key[1]: page.value for key, page in standing.items() if page and page.value.owner == work.id}
    failed = [key for key, page in mine.items() if page.failed_with and page.is_in(run) and not page.hold]
    if not work.settings.keeps_items:  # see `probes.unreached_doubts`
        frontier.failures.delete([failure_key(work.site, key) for key in failed])
    doubted_items.add(work, (page.last_parse for page in mine.values()))
    doubts = (doubted_items.counted(page.last_parse, work.settings) for page in mine.values())
    return Receipt(counts.summed([*doubts, *(_undone(page, run) for page in mine.values())]))


def _undone(page: PageRecord, run: Run) -> Counts:
    if not page.is_in(run):
        return carrying.as_was(carrying.share_of(page))
    assert page.outcome
    asked = {counts.name(counts.UNLINKED, page.outcome): 1}
    return asked | counts.negated(carrying.share_of(page, page.outcome))
