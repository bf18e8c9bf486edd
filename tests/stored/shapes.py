"""The shape of everything that is stored, and the ways in which code can stop matching one.

Defaults are left out of a row, and some digests hash fields in order, so both are part of the format.
A class's name is not: here it is only a label, and shapes are compared from where they are stored.
"""

from msgspec import NODEFAULT, Raw, inspect, to_builtins

from gossamer.frontier import page_record, records, tasks
from gossamer.frontier.failure_log import FailedPage
from gossamer.frontier.link_graph import LinkGraph, LinkUpdate
from gossamer.frontier.migrations import FormatMarker
from gossamer.frontier.outbox import Outbox
from gossamer.settings import Settings
from gossamer.sites.interpreter.targets import PartialItem
from gossamer.sites.spec import Spec
from gossamer.sites.spiders.state import State
from gossamer.stages.fetch.robots_cache import RobotsFile
from gossamer.stages.manifest import Manifest
from gossamer.stages.parse.changed_files import ReplacedFile
from gossamer.stages.parse.staging import StagedRow
from gossamer.store.item_record import ItemRecord
from gossamer.store.item_store import JournalEntry
from gossamer.web.session import SessionState

REQUIRED = "(required)"
STORED = {
    "format": FormatMarker,
    "sites": Settings,
    "hosts": records.Host,
    "alerts": records.Alerts,
    "controls": records.Controls,
    "run": records.Run,
    "page": page_record.PageRecord,
    "alias": page_record.Alias,
    "doubted": records.Record,
    "staged": StagedRow,
    "chunk": records.Chunk,
    "later": records.Entry,
    "job": tasks.Job,
    "failed": records.FailureRecord,
    "receipt": records.Receipt,
    "progress": records.Progress,
    "repair": records.Repair,
    "replaced": ReplacedFile,
    "report": records.Report,
    "outbox": Outbox,
    "journal": JournalEntry,
    "robots": RobotsFile,
    "session": SessionState,
    "items": ItemRecord,
    "a batch's manifest": Manifest,
    "a run's failed page": FailedPage,
    "a link update": LinkUpdate,
    "the link graph": LinkGraph,
    "a fetch message": records.Turn,
    "a parse message": tasks.JobMessage,
    "an item's request state": PartialItem,
    "a spider's request state": State,
    "a site file's fingerprint": Spec,
}


def shapes(stored=STORED):
    """Each stored type by where it is kept, and each struct by its label, as JSON values."""
    structs = {}
    return {where: _shape(inspect.type_info(kind), structs) for where, kind in stored.items()} | structs


def breaks(pinned, current):
    """Each way in which `current` shapes would misread or rename what `pinned` ones wrote."""
    seen = set()

    def compare(old, new, where):
        if isinstance(old, str) and old.startswith("struct ") and str(new).startswith("struct "):
            if (old, new) not in seen:
                seen.add((old, new))
                yield from compare_structs(pinned[old], current[new], where)
        elif isinstance(old, str) or isinstance(new, str) or old[0] != new[0]:
            yield from [f"{where} has another type"] * (old != new)
        elif old[0] == "one of":
            yield from (f"{where} has lost {value!r}" for value in old[1:] if value not in new[1:])
        elif old[0] == "union":
            options = {_kind(option, current): option for option in new[1:]}
            for option in old[1:]:
                kind = _kind(option, pinned)
                yield from (
                    compare(option, options[kind], where) if kind in options else [f"{where} has lost {kind}"]
                )
        elif len(old) != len(new):
            yield f"{where} has another length"
        else:
            for old_part, new_part in zip(old[1:], new[1:], strict=True):
                yield from compare(old_part, new_part, where)

    def compare_structs(old, new, where):
        if old["config"] != new["config"]:
            yield f"{where} is written in another way"
        names = list(new["fields"])
        kept = (
            names[: len(old["fields"])]
            if old["config"]["array_like"]
            else [n for n in names if n in old["fields"]]
        )
        if kept != list(old["fields"]):
            yield f"{where} had the fields {list(old['fields'])}, in that order"
        for name, (kind, default) in new["fields"].items():
            if name in old["fields"]:
                old_kind, old_default = old["fields"][name]
                yield from [f"{where}.{name} has another default"] * (default != old_default)
                yield from compare(old_kind, kind, f"{where}.{name}")
            elif default == REQUIRED:
                yield f"{where}.{name} is new, and has no default"

    roots = (where for where in pinned if not where.startswith("struct "))
    return [found for where in roots for found in compare(pinned[where], current.get(where, "gone"), where)]


def _kind(shape, structs):
    """What tells a member of a union from the others."""
    if isinstance(shape, list):
        return shape[0]
    return f"struct {structs[shape]['config']['tag']}" if shape in structs else shape


def _shape(node, structs):
    if isinstance(node, inspect.StructType):
        label = f"struct {node.cls.__name__}"
        if label not in structs:
            config = node.cls.__struct_config__
            written = {
                name: getattr(config, name) for name in ("tag", "tag_field", "array_like", "omit_defaults")
            }
            structs[label] = {"config": written}  # before its fields, which may lead back to it
            structs[label]["fields"] = {
                f.encode_name: [_shape(f.type, structs), _default(f)] for f in node.fields
            }
        return label
    if isinstance(node, inspect.EnumType):
        return ["one of", *(member.value for member in node.cls)]
    if isinstance(node, inspect.LiteralType):
        return ["one of", *node.values]
    name = type(node).__name__.removesuffix("Type").lower()
    inner = [*getattr(node, "types", ()), *getattr(node, "item_types", ())]
    inner += [getattr(node, part) for part in ("key_type", "value_type", "item_type") if hasattr(node, part)]
    return [name, *(_shape(part, structs) for part in inner)] if inner else name


def _default(field):
    if field.required:
        return REQUIRED
    default = field.default_factory() if field.default is NODEFAULT else field.default
    return bytes(default).decode() if isinstance(default, Raw) else to_builtins(default)
