"""Before a run is judged, it asks the pages that would otherwise be judged unheard.

An unlinked page is asked whether it is alive. A witness is a fresh page, asked whether it still has a
field that the pages picked by their itags have lost.
"""

from msgspec.structs import replace

from gossamer import scope
from gossamer.frontier import counts, receipts
from gossamer.frontier.admission import Admission
from gossamer.frontier.broken_fields import WITNESSES
from gossamer.frontier.item_pages import read_pages, request_of
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.page_record import PageRecord
from gossamer.frontier.records import Receipt
from gossamer.frontier.tasks import SendProbes
from gossamer.model import Outcome, Request
from gossamer.stages.context import Context
from gossamer.stages.parse.gone_items import sweep_step
from gossamer.store.keys import partition, target_prefix
from gossamer.store.ports import LAST

_CANDIDATES = 500  # items in one look for witnesses
_LOOKS = 10


def send_probes(context: Context, work: ClaimedJob, task: SendProbes) -> Receipt | None:
    """Each choice is saved before it is admitted, since a page that has been admitted is not chosen again."""
    admission = Admission(work, work.id, context.known_links)
    figures = receipts.figures(work.frontier, work.site, work.run)
    while True:
        admission.admit(replace(request, probe=task.kind) for request in task.chosen)
        if task.after is None or task.room <= 0:
            return Receipt(dict(admission.counts))
        if task.kind == "witness":
            found, after = _witnesses(context, work, task.fields), None
        else:
            items, policy, after = sweep_step(context.item_store(work.site), work, figures, task.after)
            found = [request for row in items.values() for request in policy.requests_to_ask(row.value)]
        chosen = tuple({request.key: request for request in found}.values())[: task.room]
        task = replace(task, after=after, chosen=chosen, room=task.room - len(chosen))
        if not work.checkpoint(task):
            return None


def unreached_doubts(work: ClaimedJob) -> list[Request]:
    """Pages that were held, failed or are owed another look, and that no link led to.

    If their items are never gone, as when entries roll off a feed, nothing else would ask them again.
    A spider retries its own failures.
    """
    settings, run = work.settings, work.run
    if not settings.keeps_items or run.number == 1:
        return []
    failures = () if settings.policy.retries_any_failure else (Outcome.NOT_FOUND, *counts.ERRORS)
    doubtful = {Outcome.HELD, Outcome.OK, *failures}
    return [
        request
        for _, failed, _ in work.frontier.failures.scan(partition("failed", work.site))
        if (request := failed.request) and failed.run < run.number and failed.outcome in doubtful
        if request.role == "page" and not scope.refusal(settings.scope, request.url)
    ]


def _witnesses(context: Context, work: ClaimedJob, fields: tuple[str, ...]) -> list[Request]:
    declared = work.settings.targets or {field.partition(".")[0] for field in fields}
    targets = [t for t in declared if any(field.startswith(f"{t}.") for field in fields)]
    by_target = [_witnesses_for(context, work, target, fields) for target in targets]
    # Taken in turn, so that each target has its share.
    return [some[n] for n in range(WITNESSES) for some in by_target if n < len(some)]


def _witnesses_for(context: Context, work: ClaimedJob, target: str, fields: tuple[str, ...]) -> list[Request]:
    frontier, site, prefix = work.frontier, work.site, target_prefix(target)
    found: dict[str, Request] = {}
    after = prefix
    for _ in range(_LOOKS):
        rows, more = context.item_store(site).portion(after, _CANDIDATES, prefix + LAST)
        pages = read_pages(frontier, site, (row.value.sources[0].page for row in rows if not row.value.gone))
        fit = {
            page.first_page or key for key, page in pages.items() if _can_witness(page, work, target, fields)
        }
        pages |= read_pages(frontier, site, fit - pages.keys())
        found |= {key: request for key in fit if (request := request_of(pages, key))}
        if len(found) >= WITNESSES or not more:
            break
        after = rows[-1].key[1]
    return [found[key] for key in sorted(found)]  # a key is a digest, so this order is as good as random


def _can_witness(page: PageRecord, work: ClaimedJob, target: str, fields: tuple[str, ...]) -> bool:
    run = work.run
    is_linked = page.was_linked_in(run)
    if page.was_fetched_in(run) or page.outcome not in counts.SUCCESSES or not page.last_parse:
        return False
    if not work.settings.policy.replays_skipped_pages and not (page.request and page.request.method == "GET"):
        return False  # a spider's POST may act
    had = page.last_parse.fields
    return (is_linked or not work.settings.can_lose(target)) and any(
        had[f].filled for f in fields if f in had
    )
