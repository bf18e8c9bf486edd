"""Each message is a job: a fetched batch to parse, or a run to start or finish."""

from typing import Any

from gossamer.operations.lambdas.cold_start import cold_start

with cold_start():
    from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse

    from gossamer.operations.lambdas.batches import handle_batch, waiting_jobs
    from gossamer.operations.lambdas.function import Function
    from gossamer.stages import parse

    function = Function()


def handler(event: dict[str, Any], context: object) -> PartialItemFailureResponse:
    return handle_batch(function, event, parse.handle, waiting_jobs)
