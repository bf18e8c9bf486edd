"""Give a batch of SQS messages to a stage, and tell Lambda which of them failed."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from msgspec import json

from gossamer.frontier import counts
from gossamer.frontier.records import Counts
from gossamer.frontier.tables import HOSTS, Frontier, partition
from gossamer.frontier.tasks import Call
from gossamer.operations.lambdas.function import Function
from gossamer.stages.context import Context

Stage = Callable[[Context, str], Counts]
Waiting = Callable[[Frontier, str], Iterable[object]]
_UNLOGGED = (counts.EMPTY, counts.NOTE, counts.USAGE)


class _ThreadedProcessor(BatchProcessor):
    """A thread for each message: a polite fetcher mostly waits, and ten hosts can share the billed time."""

    def process(self) -> list[Any]:
        with ThreadPoolExecutor(max(1, len(self.records))) as pool:
            return list(pool.map(self._process_record, self.records))


def handle_batch(
    function: Function, event: dict[str, Any], stage: Stage, waiting: Waiting
) -> PartialItemFailureResponse:
    """A message that names only a site, as in events/, stands for whatever work of its is `waiting`."""
    sites: set[str] = set()
    done: list[Counts] = []

    def handle(record: SQSRecord) -> None:
        try:
            message = record.json_body
            sites.add(message["site"])
            charge_to(message["site"])
            bodies = [record.body]
            if len(message) == 1:
                found = waiting(function.context.frontier, message["site"])
                bodies = [json.encode(each).decode() for each in found]
            done.extend([stage(function.context, body) for body in bodies])
        except Exception:
            function.logger.exception("message failed", body=record.body[:500])
            raise

    # Raising when every message fails would only log each traceback again.
    processor = _ThreadedProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    with function.context.usage.invocation(function.megabytes, len(event.get("Records", ()))) as charge_to:
        response = process_partial_response(event, handle, processor)
    total = counts.summed(done)
    brief = {name: n for name, n in total.items() if not name.startswith(_UNLOGGED)}
    function.logger.info("batch", sites=sorted(sites), counts=brief)
    function.count(FailedMessages=len(response["batchItemFailures"]))
    return response


def waiting_turns(frontier: Frontier, site: str) -> list[object]:
    return [host.turn for _, host, _ in frontier.hosts.scan(HOSTS) if host.turn and host.turn.site == site]


def waiting_jobs(frontier: Frontier, site: str) -> list[object]:
    now = frontier.runtime.now()
    return [
        Call(site, key[1]) for key, job, _ in frontier.jobs.scan(partition("job", site)) if job.due <= now
    ]
