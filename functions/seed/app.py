"""Woken each minute by the schedule, or with {"site": NAME} to start a run. It also sends notifications."""

from typing import Any

from gossamer.operations.lambdas.cold_start import cold_start

with cold_start():
    from gossamer.operations.lambdas.function import Function
    from gossamer.stages import seed

    function = Function()


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    function.sites.refresh()
    result = seed.handle(function.context, event, function.alert)
    if "notify" in event or "publish" in event:
        return result  # a trial's holds items, which do not belong in a log
    function.logger.info("run asked for" if "site" in event else "heartbeat", extra=result)
    refused = result.get("refused", [])
    for message in refused:
        function.logger.error(message)
    function.count(FailedMessages=len(refused), StalledRuns=len(result.get("stalled", ())))
    return result
