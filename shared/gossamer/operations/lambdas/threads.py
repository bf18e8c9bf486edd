"""A thread for each message: a polite fetcher mostly waits, and ten hosts can share the billed time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response

from gossamer.operations.lambdas.messages import Event, Failures


class _ThreadedProcessor(BatchProcessor):
    def process(self) -> list[Any]:
        with ThreadPoolExecutor(max(1, len(self.records))) as pool:
            return list(pool.map(self._process_record, self.records))


def at_once(event: Event, handle: Callable[[str], None]) -> Failures:
    # Raising when every message fails would only log each traceback again.
    processor = _ThreadedProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return process_partial_response(event, lambda record: handle(record.body), processor)
