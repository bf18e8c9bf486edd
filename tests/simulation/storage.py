"""The table and blob ports in memory, with no more guarantees than the ports promise."""

from collections import defaultdict

from gossamer.store.ports import LAST, Row

_STALE_SECONDS = 30.0


class Table:
    def __init__(self, scheduler, chance, faults):
        self.partitions = defaultdict(dict)
        self._replaced = defaultdict(list)  # (until when, row) by key
        self._scheduler = scheduler
        self._chance = chance
        self._faults = faults

    def get(self, keys, *, consistent=True):
        return self._each("get", keys, self._current if consistent else self._perhaps_stale)

    def put(self, rows):
        self._each("put", rows, lambda row: self._write(row.key, row))

    def swap(self, swaps):
        return self._each("swap", swaps, self._swap)

    def delete(self, keys):
        self._each("delete", keys, lambda key: self._write(key, None))

    def query(self, partition, *, after="", before=LAST, limit):
        """It is no snapshot: others may write when it has read a part of its range."""
        found, rows = [], self.partitions[partition]
        while True:
            self._faults.before("query", (partition, after))
            keys = sorted([key for key in rows if after < key < before])[: limit - len(found)]
            cut = self._cut(len(keys))
            found += [rows[key] for key in keys[:cut]]
            self._faults.after("query")
            if cut == len(keys):
                return found
            after = keys[cut - 1]

    def _each(self, call, arguments, act):
        """A call with several keys may take effect in two parts, in either order."""
        cut = self._cut(len(arguments))
        parts = [arguments] if cut == len(arguments) else [arguments[:cut], arguments[cut:]]
        backwards = len(parts) > 1 and self._chance.random() < 0.5
        results = []
        for part in reversed(parts) if backwards else parts:
            self._faults.before(call, part)
            done = [act(argument) for argument in part]
            results = done + results if backwards else results + done
            self._faults.after(call)
        return results

    def _cut(self, size):
        if size > 1 and self._scheduler.process and self._chance.random() < 0.4:
            return self._chance.randrange(1, size)
        return size

    def _current(self, key):
        return self.partitions[key[0]].get(key[1])

    def _perhaps_stale(self, key):
        since = self._scheduler.now - _STALE_SECONDS
        older = [row for until, row in self._replaced[key] if until > since]
        return (
            self._chance.choice(older) if older and self._faults.happens("stale_read") else self._current(key)
        )

    def _swap(self, swap):
        old = self._current(swap.key)
        if (old.revision if old else None) != swap.expected:
            self._faults.note("lost", swap.key)
            return False
        self._write(swap.key, None if swap.value is None else Row(swap.key, swap.value, swap.revision))
        return not self._faults.happens("denied_swap")

    def _write(self, key, row):
        self._replaced[key].append((self._scheduler.now, self._current(key)))
        if row:
            self.partitions[key[0]][key[1]] = row
        else:
            self.partitions[key[0]].pop(key[1], None)


class Blobs:
    def __init__(self, faults):
        self.stored = {}
        self._faults = faults

    def put(self, key, data):
        self._faults.before("put blob", key)
        self.stored[key] = data
        self._faults.after("put blob")

    def get(self, key, start=0, length=None):
        self._faults.before("get blob", key)
        data = self.stored.get(key)
        self._faults.after("get blob")
        return data and data[start : None if length is None else start + length]

    def delete(self, keys):
        self._faults.before("delete blob", keys)
        for key in keys:
            self.stored.pop(key, None)
        self._faults.after("delete blob")

    def list(self, prefix, limit):
        self._faults.before("list blobs", prefix)
        keys = sorted(key for key in self.stored if key.startswith(prefix))[:limit]
        self._faults.after("list blobs")
        return keys
