"""Answers the adapter's five DynamoDB calls from memory. moto sorts the whole table for each query."""

import json
from collections import defaultdict
from typing import Any

from benchmarks.billing.ledger import Item, key_of

Reply = tuple[int, dict[str, str], str]
_REFUSED = {"__type": "com.amazonaws.dynamodb.v20120810#ConditionalCheckFailedException"}


class Tables:
    def __init__(self) -> None:
        self._partitions: dict[tuple[str, str], dict[str, Item]] = defaultdict(dict)

    def answer(self, operation: str, body: bytes) -> Reply:
        asked, reply = json.loads(body), {}
        match operation:
            case "PutItem" | "DeleteItem":
                if not self._allows(asked):
                    return 400, {}, json.dumps(_REFUSED)
                self._write(asked["TableName"], asked)
            case "BatchWriteItem":
                for table, changes in asked["RequestItems"].items():
                    for change in changes:
                        self._write(table, *change.values())
            case "BatchGetItem":
                [(table, options)] = asked["RequestItems"].items()
                found = [item for key in options["Keys"] if (item := self._read(table, key))]
                reply = {"Responses": {table: found}}
            case "Query":
                reply = {"Items": self._query(asked)}
            case _:
                raise NotImplementedError(operation)
        return 200, {}, json.dumps(reply)

    def _read(self, table: str, key: Item) -> Item | None:
        partition, order = key_of(key)
        return self._partitions[table, partition].get(order)

    def _write(self, table: str, change: Any) -> None:
        partition, order = key_of(change.get("Item") or change["Key"])
        if "Item" in change:
            self._partitions[table, partition][order] = change["Item"]
        else:
            self._partitions[table, partition].pop(order, None)

    def _allows(self, asked: Any) -> bool:
        if old := self._read(asked["TableName"], asked.get("Item") or asked["Key"]):
            return old["rev"] in asked.get("ExpressionAttributeValues", {}).values()
        return "attribute_not_exists" in asked["ConditionExpression"]

    def _query(self, asked: Any) -> list[Item]:
        values = asked["ExpressionAttributeValues"]
        rows = self._partitions[asked["TableName"], values[":pk"]["S"]]
        after = key_of(asked["ExclusiveStartKey"])[1] if "ExclusiveStartKey" in asked else ""
        wanted = sorted(order for order in rows if after < order < values[":before"]["S"])
        return [rows[order] for order in wanted[: asked["Limit"]]]
