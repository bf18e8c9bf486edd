"""The parse job: a batch's items, links and outcomes, stored so that any step can be repeated."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from isal import isal_zlib
from msgspec.structs import replace

from gossamer.frontier import carrying, counts, deferred, doubted_items, graph_store, shares, url_index
from gossamer.frontier.admission import Admission, enqueue_at
from gossamer.frontier.jobs import ClaimedJob
from gossamer.frontier.page_record import PageRecord
from gossamer.frontier.records import Entry, FailureRecord, Receipt
from gossamer.frontier.tasks import Parse
from gossamer.model import Failure, Outcome
from gossamer.stages.context import Context
from gossamer.stages.manifest import Manifest, manifest_of, with_manifest
from gossamer.stages.parse import item_changes, page_counts, page_outcome, parse_input, retry_policy
from gossamer.stages.parse.changed_files import ChangedFiles
from gossamer.stages.parse.observation import Observation, Observer
from gossamer.stages.parse.page_links import sorted_links
from gossamer.stages.parse.page_result import PageResult
from gossamer.stages.parse.staging import Staging
from gossamer.stages.worker.protocol import ParseResult
from gossamer.store.grouping import group_by_weight
from gossamer.store.keys import failure_key, item_partition, page_key, work_blob
from gossamer.store.ports import Key
from gossamer.store.typed_table import Stored

_BATCH_TRIES = 2
_PAGE_TRIES = 4
_REFUSED_PER_BATCH = 20
_DETAIL_LENGTH = 8_000
_WAITING_DETAIL_LENGTH = 1_000


def parse_batch(context: Context, work: ClaimedJob, task: Parse) -> Receipt | None:
    if not task.manifest:
        work.spent_blobs.append(work_blob(work.site, work.id))
    manifest = manifest_of(context.backend.blobs, work.site, work.id, task)
    if manifest is None and task.single:  # it is done, and a repeat of its batch posted it again
        return None
    if manifest is None:  # the fetcher died; its chunks are still there, but it may have made the requests
        return Receipt({counts.REQUESTS: task.reserved})
    if not task.single and work.job.tries > _BATCH_TRIES:
        _split(context, work, task, manifest)
        return Receipt(manifest.counts)
    fetches = [replace(fetch, page=fetch.page.as_queued(fetch.entry, work.run)) for fetch in manifest.fetches]
    results: Iterable[PageResult] = parse_input.parse_pages(context, work.settings, work.run, fetches)
    if work.job.tries > _PAGE_TRIES:
        failure = Failure(Outcome.CRASHED, f"the parse stage died {_PAGE_TRIES} times on it")
        results = [PageResult(fetch, failure) for fetch in fetches]
    commit = _Commit(context, work, task.batch)
    for group in group_by_weight(results, 4 * shares.LINKS_PER_JOB, _weight):
        commit.store(group)
        for result in group:
            result.parse = result.set_aside = None  # the batch's list of results outlives the group
    return Receipt(counts.summed([manifest.counts, commit.counts, commit.admission.counts]), commit.refused)


def store_extras(context: Context, work: ClaimedJob, parse: ParseResult, admission: Admission) -> None:
    """Downloaded files, messages for other sites, and seeds too many to unpack at once."""
    for share in parse.shares:
        admission.hand_on(isal_zlib.decompress(share))
    for path, content in parse.files:
        ChangedFiles(context, work.site).store(path, content)
    for site, request in parse.messages:
        deferred.post_to(context.frontier, site, context.runtime.now() - 1, Entry(request, work.id))


def _split(context: Context, work: ClaimedJob, task: Parse, manifest: Manifest) -> None:
    """Give each page a job, to find the one that kills. They keep the batch's stamp."""
    for index, fetch in enumerate(manifest.fetches):
        child, single = work.child_id(str(index)), Parse(task.batch, single=True)
        work.add_child(
            child, with_manifest(context.backend.blobs, work.site, child, single, Manifest([fetch]))
        )


def _weight(result: PageResult) -> int:
    """Roughly its kilobytes in memory. A batch is stored whole unless that would be too much."""
    parse = result.parse
    return len(parse.links) + len(parse.items) + parse.size // 1024 if parse else 0


class _Commit:
    def __init__(self, context: Context, work: ClaimedJob, stamp: str) -> None:
        self.counts: Counter[str] = Counter()
        self.refused: dict[str, str] = {}
        self.admission = Admission(work, stamp, context.known_links)
        self._context = context
        self._work = work
        self._stamp = stamp

    def store(self, results: Sequence[PageResult]) -> None:
        work = self._work
        seen = self._observe(results)
        staged = [observation.staged for observation in seen.values() if observation.staged]
        if work.run.began_empty:  # nothing is known that could be lost
            item_changes.publish(self._context.item_store(work.site), work, staged)
        else:
            Staging(self._context, work.site, work.run).add(staged)
        for result in results:
            if parse := result.parse:
                store_extras(self._context, work, parse, self.admission)
                self.refused.update(islice(parse.refused.items(), _REFUSED_PER_BATCH - len(self.refused)))
        links = sorted_links(results)
        graph_store.add_update(work, links.changed, links.waiting)
        self.admission.admit(links.admitted)
        retried: list[PageResult] = []
        final: list[PageResult] = []
        shells: list[Entry] = []
        for result in results:
            if retry_policy.needs_browser(result, work.settings):
                shells.append(replace(result.fetch.entry, request=replace(result.request, shell=True)))
            elif not result.copy_lost:
                (retried if retry_policy.is_retried_soon(result, work.settings) else final).append(result)
        self._fetch_again([result for result in results if result.copy_lost], retried, shells)
        doubted_items.add(work, (page_counts.outdated_parse(r, seen.get(r.request.key)) for r in final))
        self._settle(final, seen)

    def _observe(self, results: Sequence[PageResult]) -> dict[str, Observation]:
        """By request key, for each page that was read, or gave some items before it failed."""
        work = self._work
        observer, partition = Observer(work.settings, work.run), item_partition(work.site)
        parsed = [(r, r.parse) for r in results if r.parse and (r.was_read or r.parse.items)]
        needed = ((partition, key) for result, parse in parsed for key in observer.needs(result, parse))
        found = self._context.item_store(work.site).records.get_many(needed)
        known = {key[1]: row.value.fields for key, row in found.items() if row and not row.value.gone}
        return {result.request.key: observer.observe(result, parse, known) for result, parse in parsed}

    def _fetch_again(
        self, lost: Sequence[PageResult], retried: Sequence[PageResult], shells: Sequence[Entry]
    ) -> None:
        work = self._work
        by_key = self._by_key(lost)

        def without_copy(key: Key, page: PageRecord | None) -> PageRecord | None:
            if page and _waits_for(page, by_key[key]) and page.copy == by_key[key].fetch.page.copy:
                return replace(page, copy=None, replay=False) if page.copy or page.replay else None
            return None

        work.frontier.pages.update_many(_believed(by_key), without_copy)
        waiting = [(0.0, result.fetch.entry) for result in lost] + [(0.0, entry) for entry in shells]
        waiting += [
            (retry_policy.retry_time(result, work.settings) or 0.0, _next_attempt(result))
            for result in retried
        ]
        enqueue_at(work, waiting)
        self.counts[counts.RETRIES] += len(retried)
        if work.run.is_planned and any(result.fetch.unchanged for result in lost):
            self.counts[counts.UNPLANNED] += 1  # other copies may be lost too

    def _settle(self, results: Sequence[PageResult], seen: Mapping[str, Observation]) -> None:
        work, frontier = self._work, self._work.frontier
        by_key = self._by_key(results)

        def settle(key: Key, page: PageRecord | None) -> PageRecord | None:
            if page and _waits_for(page, by_key[key]):
                page = page.as_queued(by_key[key].fetch.entry, work.run)
                return page_outcome.settled(
                    page, by_key[key], seen.get(key[1]), self._stamp, work.settings, work.run
                )
            return None

        standing = url_index.update_pages(
            frontier,
            work.settings,
            _believed(by_key),
            settle,
            lambda _, page: [page.copy.url] if page.copy else [],
        )
        mine, again = [], []
        for key, stored in standing.items():
            result = by_key[key]
            if stored and self._stamp in (stored.value.settled_by, stored.value.fresh_by):
                mine.append(result)
                self.counts.update(page_counts.counted(result, seen.get(key[1]), work.settings, work.run))
                if result.fetch.response and stored.value.due is not None:
                    is_retry = result.failure and work.settings.policy.retries_any_failure
                    entry = (
                        _next_attempt(result)
                        if is_retry
                        else replace(result.fetch.entry, attempt=0, failure=None)
                    )
                    again.append((stored.value.due, entry))
        carried = (carrying.share_of(result.fetch.page) for result in mine if result.fetch.page.carried)
        self.counts.update(carrying.as_was(counts.summed(carried)))
        deferred.keep(frontier, work.site, again)
        self._record_failures(mine, seen)

    def _record_failures(self, results: Sequence[PageResult], seen: Mapping[str, Observation]) -> None:
        work, plugins = self._work, self._context.plugins(self._work.site)
        failed, mended = {}, []
        for result in results:
            key, observed = failure_key(work.site, result.request.key), seen.get(result.request.key)
            if failure := page_outcome.recorded_failure(result, observed, work.settings, work.run):
                failed[key] = FailureRecord(
                    work.run.number, failure.outcome, failure.detail[-_DETAIL_LENGTH:], result.request
                )
                if plugins and result.failure:
                    plugins.failed(result.request, failure)
            elif result.fetch.page.failed_with and page_outcome.is_mended(result):
                mended.append(key)
        work.frontier.failures.put(failed)
        work.frontier.failures.delete(mended)

    def _by_key(self, results: Sequence[PageResult]) -> dict[Key, PageResult]:
        return {page_key(self._work.site, result.request.key): result for result in results}


def _believed(results: dict[Key, PageResult]) -> dict[Key, Stored[PageRecord] | None]:
    return {key: Stored(key, result.fetch.page, result.fetch.revision) for key, result in results.items()}


def _waits_for(page: PageRecord, result: PageResult) -> bool:
    return page.waits_for(result.fetch.entry, replay=result.fetch.page.replay)


def _next_attempt(result: PageResult) -> Entry:
    failure = result.failure and Failure(
        result.failure.outcome, result.failure.detail[-_WAITING_DETAIL_LENGTH:]
    )
    return replace(result.fetch.entry, attempt=result.fetch.entry.attempt + 1, failure=failure)
