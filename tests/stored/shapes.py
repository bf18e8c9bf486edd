"""Every stored field with its default. Defaults are left out of a row, so they are part of the format."""

from msgspec import NODEFAULT, Raw, Struct, inspect, to_builtins

from gossamer.frontier import records, tasks
from gossamer.model import Outcome
from gossamer.stages.batches import Manifest
from gossamer.stages.robots import RobotsFile
from gossamer.store.catalogue import JournalEntry
from gossamer.store.items import ItemRecord
from gossamer.web.session import Memory

REQUIRED = "(required)"


def shapes():
    kinds = [kind for kind in (*vars(records).values(), *vars(tasks).values()) if isinstance(kind, type)]
    roots = [
        Manifest,
        RobotsFile,
        JournalEntry,
        ItemRecord,
        Memory,
        *(k for k in kinds if issubclass(k, Struct)),
    ]
    found = {"Outcome": {outcome.value: None for outcome in Outcome}}
    _walk(inspect.multi_type_info(roots), found)
    return dict(sorted(found.items()))


def _walk(node, found):
    if isinstance(node, inspect.StructType):
        if node.cls.__name__ in found:
            return
        found[node.cls.__name__] = {field.encode_name: _default(field) for field in node.fields}
    if isinstance(node, tuple):
        for inner in node:
            _walk(inner, found)
    elif isinstance(node, inspect.Type | inspect.Field):
        _walk(tuple(getattr(node, name) for name in node.__struct_fields__), found)


def _default(field):
    if field.required:
        return REQUIRED
    default = field.default_factory() if field.default is NODEFAULT else field.default
    return bytes(default).decode() if isinstance(default, Raw) else to_builtins(default)
