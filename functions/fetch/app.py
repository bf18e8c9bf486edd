"""Each message is one host's turn to be fetched from. The render function runs this too."""

from typing import Any

from gossamer.operations.lambdas.cold_start import cold_start

with cold_start():
    from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse

    from gossamer.operations.lambdas.batches import handle_batch, waiting_turns
    from gossamer.operations.lambdas.function import Function
    from gossamer.stages import fetch

    function = Function()


def handler(event: dict[str, Any], context: object) -> PartialItemFailureResponse:
    return handle_batch(function, event, fetch.handle, waiting_turns)
