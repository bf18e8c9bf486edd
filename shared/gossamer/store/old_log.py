"""Gives the changes that 0.1.0 logged the columns that it lacked, as they are read.

Such a row does not name its item. But items are never deleted, so its item is still in the table, and is
looked for under the keys that the row suggests, then among the items of its URL, and last among all.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Struct

from gossamer.runtime import Runtime
from gossamer.settings import Settings
from gossamer.store.item_record import Fields, ItemRecord
from gossamer.store.keys import (
    PROFILES,
    item_key,
    item_partition,
    label_prefix,
    report_key,
    run_key,
    target_prefix,
)
from gossamer.store.ports import LAST, Backend, Key
from gossamer.store.rows import ExportRow, completed
from gossamer.store.typed_table import Stored, TypedTable
from gossamer.urls import canonical, request_key

_TOLD = ("_url", "_target", "_fetched_at", "_run", "_change", "_cause")
_TOLD_BY_KIND = {"new": _TOLD, "changed": (*_TOLD, "_old"), "gone": (*_TOLD, "_reason")}
_SAMPLE = 50  # items of a target, from which the fields of its key are learned

Item = Stored[ItemRecord]


class _Opened(Struct):
    """Of a run, or of its report."""

    opened: float


class _Change(NamedTuple):
    fields: Fields
    told: ExportRow

    @property
    def target(self) -> str:
        return str(self.told["_target"])


class _Crowd:
    """Items that a change may be of. A page may have thousands, so they are first tried by their values."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._by_values: dict[int, list[Item]] = defaultdict(list)
        for item in items:
            for mark in _value_marks(item.value):
                self._by_values[mark].append(item)

    def like(self, change: _Change) -> Sequence[Item]:
        return _possible(change, self._by_values.get(_mark(change.target, change.fields), ())) or _possible(
            change, self._items
        )


def is_old(row: ExportRow) -> bool:
    """By the last column, since an item may have had a field of any name."""
    return next(reversed(row)) != "_changed_at"


class OldLog:
    def __init__(self, backend: Backend, runtime: Runtime, site: str) -> None:
        self._site, self._partition = site, item_partition(site)
        self._records = TypedTable(backend.items, ItemRecord, runtime, _SAMPLE)
        self._runs = TypedTable(backend.frontier, _Opened, runtime)
        profiles = TypedTable(backend.frontier, Settings, runtime)
        self._settings = profiles.value((PROFILES, site)) or Settings(site, "")
        self._key_fields: dict[str, list[tuple[str, ...]]] = {}
        self._unkeyed: dict[str, bool] = {}

    def completed(self, run: int, rows: Sequence[ExportRow]) -> list[ExportRow]:
        """One part of a run's log."""
        # A run that is still delivering has no report yet.
        report = self._runs.value(report_key(self._site, run)) or self._runs.value(run_key(self._site))
        changes = list(map(_split, rows))
        return [
            completed(key, change.fields, change.told, report.opened if report else 0)
            for key, change in zip(self._keys(changes), changes, strict=True)
        ]

    def _keys(self, changes: Sequence[_Change]) -> list[Key]:
        suggested = [(self._by_key(change), self._by_url(change)) for change in changes]
        found = self._records.get_many(key for by_key, by_url in suggested for key in (*by_key, by_url))
        crowds: dict[str, _Crowd] = {}
        choices = []
        for change, (by_key, by_url) in zip(changes, suggested, strict=True):
            named = _possible(change, [item for key in (*by_key, by_url) if (item := found[key])])
            is_sure = any(
                not self._has_unkeyed(change.target) if item.key in by_key else _shows(item.value, change)
                for item in named
            )
            others = () if is_sure else self._of_url(change, crowds)
            if not named and not others:
                others = self._anywhere(change, crowds)
            ranked = [(_fit(change, item.value, item in named), item.key) for item in (*named, *others)]
            choices.append(sorted(ranked, key=lambda choice: choice[0], reverse=True))
        # A run reports an item once, so the surest changes choose first, and twins get an item each.
        chosen: dict[int, Key] = {}
        taken: set[Key] = set()
        for index in sorted(
            range(len(changes)), key=lambda i: [fit for fit, _ in choices[i][:1]], reverse=True
        ):
            chosen[index] = next((key for _, key in choices[index] if key not in taken), suggested[index][1])
            taken.add(chosen[index])
        return [chosen[index] for index in range(len(changes))]

    def _by_key(self, change: _Change) -> list[Key]:
        target = change.target
        if target not in self._key_fields:
            sample = islice(self._under(target_prefix(target)), _SAMPLE)
            learned = [*map(_key_fields, sample), self._settings.keys.get(target)]
            self._key_fields[target] = [names for names in dict.fromkeys(learned) if names]
        texts = (key_text(change.fields, names) for names in self._key_fields[target])
        return [(self._partition, item_key(target, text, "key", text)) for text in texts]

    def _has_unkeyed(self, target: str) -> bool:
        """As it has if its key was added or removed by an edit. Such items are stored by URL."""
        if target not in self._unkeyed:
            sample = islice(self._under(f"{target_prefix(target)}http"), _SAMPLE)
            self._unkeyed[target] = not all(map(_key_fields, sample))
        return self._unkeyed[target]

    def _by_url(self, change: _Change) -> Key:
        page = request_key(change.told["_url"], "GET", b"", self._settings.scope.ignore_params)
        return self._partition, item_key(change.target, self._label(change), page, "")

    def _label(self, change: _Change) -> str:
        return canonical(change.told["_url"], self._settings.scope.ignore_params)

    def _under(self, prefix: str) -> Iterator[Item]:
        return self._records.scan(self._partition, after=prefix, before=prefix + LAST)

    def _of_url(self, change: _Change, crowds: dict[str, _Crowd]) -> Sequence[Item]:
        prefix = label_prefix(change.target, self._label(change))
        if prefix not in crowds:
            crowds[prefix] = _Crowd(list(self._under(prefix)))
        return crowds[prefix].like(change)

    def _anywhere(self, change: _Change, crowds: dict[str, _Crowd]) -> Sequence[Item]:
        """For an item whose key is not among its fields."""
        for clue in (change.fields, change.told["_url"]):
            mark = _mark(change.target, clue)
            if (name := str(mark)) not in crowds:
                found = self._records.get_many((self._partition, key) for key in self._marked.get(mark, ()))
                crowds[name] = _Crowd([item for item in found.values() if item])
            if items := crowds[name].like(change):
                return items
        return ()

    @cached_property
    def _marked(self) -> dict[int, list[str]]:
        """The sort key of every item, by its values and by its URLs."""
        marked = defaultdict(list)
        for key, record, _ in self._under(""):
            for mark in _value_marks(record) | {_mark(record.target, s.url) for s in record.sources}:
                marked[mark].append(key[1])
        return marked


def _split(row: ExportRow) -> _Change:
    told = _TOLD_BY_KIND[row["_change"]]
    fields = {name: value for name, value in row.items() if name not in told}
    return _Change(fields, {name: row.get(name) for name in told})


def key_text(fields: Fields, names: Sequence[str]) -> str:
    values = [fields.get(name) for name in names]
    key = values[0] if len(values) == 1 else values
    return key if isinstance(key, str) else json.dumps(key, ensure_ascii=False)


def _key_fields(item: Item) -> tuple[str, ...] | None:
    """The fields that spell an item's key, if it has one."""
    fields, target = item.value.fields, item.value.target
    tries: list[tuple[str, ...]] = [(name,) for name in fields]
    label = item.key[1].removeprefix(target_prefix(target)).rpartition("\t")[0]
    if label.startswith("["):
        with suppress(ValueError):
            tries.append(tuple(next((n for n in fields if fields[n] == v), "") for v in json.loads(label)))
    for names in tries:
        text = key_text(fields, names)
        if item_key(target, text, "key", text) == item.key[1]:
            return names
    return None


def _mark(target: str, clue: Fields | str) -> int:
    return hash(msgspec.json.encode((target, clue), order="sorted"))


def _value_marks(record: ItemRecord) -> set[int]:
    return {_mark(record.target, fields) for fields in (record.fields, record.change.before) if fields}


def _shows(record: ItemRecord, change: _Change) -> bool:
    return change.fields in (record.fields, record.change.before)


def _possible(change: _Change, items: Sequence[Item]) -> list[Item]:
    """Those whose last change is this one, or came later."""

    def is_possible(record: ItemRecord) -> bool:
        if record.change.run == change.told["_run"]:
            return (record.change_kind, record.fields) == (change.told["_change"], change.fields)
        return bool(record.change.run > change.told["_run"])

    return [item for item in items if is_possible(item.value)]


def _fit(change: _Change, record: ItemRecord, is_named: bool) -> tuple[int, ...]:
    """Higher is likelier. When an edit gave an item another identity, the one that ended first is meant."""
    is_alike = is_named or _shows(record, change)
    before = record.change.before or record.fields  # a value that stays says more than one that moves
    return (
        record.change.run == change.told["_run"],
        is_alike,
        -record.change.run if is_alike else 0,
        is_alike and record.change_kind != "new",
        sum(record.fields.get(name) == before.get(name) == value for name, value in change.fields.items()),
        sum(record.fields.get(name) == value for name, value in change.fields.items()),
        any(source.url == change.told["_url"] for source in record.sources),
    )
