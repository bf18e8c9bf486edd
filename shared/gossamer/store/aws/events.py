"""Events on the account's default EventBridge bus."""

import json
from collections.abc import Mapping
from typing import Any

from gossamer.store.aws.batching import until_done
from gossamer.store.aws.clients import Clients, explained


@explained()
def publish(clients: Clients, kind: str, detail: Mapping[str, Any]) -> None:
    def attempt(entries: list[Any]) -> list[Any]:
        return entries if clients.events.put_events(Entries=entries)["FailedEntryCount"] else []

    until_done(
        attempt, [{"Source": "gossamer", "DetailType": kind, "Detail": json.dumps(detail)}], "an event"
    )
