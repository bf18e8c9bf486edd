"""The JSON Schema of site files, made from the tables that the compiler reads them by.

It may accept what `check` refuses, such as a bad selector, and never the reverse. No key is required, since
another file may supply it, and any may be null.
"""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from gossamer.durations import UNITS
from gossamer.extract.field_spec import KINDS
from gossamer.settings import Receiver
from gossamer.sites.compiler import (
    fields,
    kinds,
    page_rules,
    render_keys,
    request_keys,
    run_keys,
    site_file,
    start_keys,
    steps,
    url_rules,
)
from gossamer.sites.compiler import readers as read
from gossamer.sites.compiler.key_help import HELP
from gossamer.sites.compiler.request_keys import OPTIONS

Schema = dict[str, Any]

_TEXT: Schema = {"type": ["string", "number", "boolean", "null"]}  # YAML's scalars are all read as text


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _or(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def _list_of(member: Schema) -> Schema:
    return _or(member, {"type": "array", "items": member})


def _map_of(value: Schema) -> Schema:
    return {"type": ["object", "null"], "additionalProperties": value}


def _spellings(word: str) -> str:
    """A regex for what `readers.spelling` makes this word of."""
    letters = (f"[{c.lower()}{c.upper()}]" if c.isalpha() else re.escape(c) for c in word if c not in "-_")
    return r"[-_\s]*".join(["", *letters, ""])


def _one_of(words: Iterable[str], others: Iterable[str] = ()) -> Schema:
    """Editors offer the `enum`."""
    pattern = "|".join(map(_spellings, (*words, *others)))
    return _or({"enum": [*words, None]}, {"type": "string", "pattern": f"^({pattern})$"})


# Each mapping's keys, with their readers where the compiler has a table of them.
MAPPINGS: dict[str, Iterable[str]] = {
    "options": OPTIONS,
    "site": site_file.SITE_KEYS,
    "seed": start_keys.SEED_KEYS,
    "login": start_keys.LOGIN_KEYS,
    "schedule": run_keys.SCHEDULE_KEYS,
    "expect": run_keys.EXPECT_KEYS,
    "delivery": run_keys.DELIVERY_KEYS,
    "receiver": Receiver.__struct_fields__,
    "render": render_keys.RENDER_KEYS,
    "action": render_keys.ACTION_KEYS,
    "age": request_keys.AGE_KEYS,
    "digest": request_keys.DIGEST_KEYS,
    "tests": url_rules.TESTS,
    "follow": page_rules.FOLLOW_KEYS,
    "target": page_rules.TARGET_KEYS,
    "request": (*OPTIONS, "links"),
    "field": fields.FIELD_KEYS,
    "step": fields.STEP_MAPPING,
    "clean": steps.CLEAN_KEYS,
}
_SHARES = {
    "step": "field",
    **dict.fromkeys(("site", "seed", "login", "follow", "target", "request"), "options"),
}

_UNIT = "|".join("".join(f"[{c}{c.upper()}]" for c in unit) for unit in UNITS)
_FLAG, _RULE, _FIELD = _ref("flag"), _ref("rule"), _ref("value")
_NAMED_FIELDS, _LINKS = _map_of(_FIELD), _or(_FIELD, _ref("request"))
_DEFINITIONS: dict[str, Schema] = {
    "flag": _or({"enum": [True, False, 0, 1, None]}, _one_of((), read.FLAGS)["anyOf"][1]),
    "duration": {
        "type": ["string", "number", "null"],
        "minimum": 0,
        "pattern": rf"^\s*([\d.]+\s*({_UNIT})\s*)*([\d.]+\s*)?$",
        "examples": ["500ms", "30s", "6h", "7d"],
    },
    "rule": _or(_TEXT, _ref("tests"), {"type": "array", "items": _ref("rule")}),
    "value": _or(_TEXT, _ref("field"), {"type": "array", "items": _FIELD}),
    "steps": _or(_TEXT, _ref("step"), {"type": "array", "items": _ref("steps")}),
}
_BY_READER: dict[Any, Schema] = {
    read.flag: _FLAG,
    read.text: _TEXT,
    read.secret_text: _TEXT,
    read.duration: _ref("duration"),
    read.positive_duration: _ref("duration"),
    OPTIONS["timeout"]: _ref("duration"),
    url_rules.url_rule: _RULE,
    render_keys.any_url_rule: _RULE,
    run_keys.read_delivery: _or(_TEXT, _ref("delivery")),
}
# What the compiler reads with more code than one reader: by mapping and key.
_PAGE_RULE: dict[str, Any] = {
    "match": _RULE,
    "referrer": _RULE,
    "format": page_rules.read_format,
    "before": _NAMED_FIELDS,
    "when": _TEXT,
    "each": _FIELD,
}
_SHAPES: dict[str, dict[str, Any]] = {
    "options": {
        "digest": _ref("digest"),
        "render": _or(_FLAG, _one_of(["auto"]), _ref("render")),
        "age": _or(_TEXT | {"examples": ["1d", "never", "auto"]}, _ref("age")),
    },
    "site": {
        "seeds": _list_of(_or(_TEXT, _ref("seed"))),
        "login": _ref("login"),
        "allow_actions": _RULE,
        "schedule": _or(_TEXT | {"examples": ["6h", "daily", "0 3 * * *"]}, _ref("schedule")),
        "expect": _ref("expect"),
        "follow": _list_of(_or(_TEXT, _ref("follow"), {"type": "array", "items": _FIELD})),
        "targets": _or(_map_of(_ref("target")), {"const": []}),
        "notify": _list_of(_or(_TEXT, _ref("receiver"))),
    },
    "login": {"form": _FIELD, "success": _FIELD},
    "render": {"actions": _list_of(_ref("action"))},
    "tests": {"not": _RULE, "all": _RULE},
    "follow": _PAGE_RULE
    | {"links": _FIELD, "next": _FIELD, "to": _RULE, "itag": _FIELD, "save": _NAMED_FIELDS},
    "target": _PAGE_RULE | {"kind": kinds.read_kind, "fields": _NAMED_FIELDS, "keep": _FLAG, "next": _LINKS},
    "request": {"links": _FIELD},
    "field": {
        **dict.fromkeys(("optional", "dayfirst", "trim", "many", "required", "hidden"), _FLAG),
        **dict.fromkeys(("follow", "files", "main", "compact", "screenshot"), _FLAG),
        **dict.fromkeys(("select", "css", "xpath", "xpath2", "json", "regex", "attr", "expr"), _TEXT),
        "first": _FIELD,
        "also": _FIELD,
        "steps": _ref("steps"),
        "fields": _NAMED_FIELDS,
        "from": _LINKS,
        "fetch": _or(_FLAG, _ref("options")),
        "clean": _ref("clean"),
        "captured": _RULE,
        "type": steps.read_type,
        "amount": steps.read_amount,
        "auto": _one_of([f"{kind}.{name}" for kind, names in KINDS.items() for name in names]),
    },
}


@cache
def schema_text() -> str:
    mappings = {name: _mapping(name) for name in MAPPINGS}
    root = mappings.pop("site")
    root["patternProperties"]["^[xX]-"] = {"description": "Ignored, so it can hold YAML anchors."}
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A Gossamer site file"}
    return json.dumps(head | root | {"definitions": _DEFINITIONS | mappings}, indent=1) + "\n"


def _mapping(name: str) -> Schema:
    properties, spellings = {}, {}
    for key in MAPPINGS[name]:
        is_shared = name in _SHARES and key in MAPPINGS[_SHARES[name]] and key not in _SHAPES.get(name, {})
        home = _SHARES[name] if is_shared else name
        place = {"$ref": f"#{'' if home == 'site' else f'/definitions/{home}'}/properties/{key}"}
        properties[key] = place if is_shared else _property(name, key)
        spellings[f"^(?!{key}$){_spellings(key)}$"] = place
    return {
        "type": ["object", "null"],
        "properties": properties,
        "patternProperties": spellings,
        "additionalProperties": False,
    }


def _property(name: str, key: str) -> Schema:
    table = MAPPINGS[name]
    given = _SHAPES.get(name, {}).get(key) or (table[key] if isinstance(table, Mapping) else None)
    shape = given if isinstance(given, dict) else _shape(given)
    # In this draft, a `$ref` hides whatever stands beside it.
    return {"description": HELP[name].get(key, "")} | ({"allOf": [shape]} if "$ref" in shape else shape)


def _shape(reader: read.Reader | None) -> Schema:
    """A reader that does not say what it takes is left to `check`."""
    match getattr(reader, "takes", None):
        case ("list", member):
            return _list_of(_shape(member))
        case ("mapping", value):
            return _map_of(_shape(value))
        case ("choice", options, synonyms):
            return _one_of(options, synonyms)
        case ("whole", least, most):
            bounds = {"minimum": least, "maximum": most, "pattern": rf"^\s*{read.WHOLE}\s*$"}
            return {"type": ["integer", "string", "null"], **bounds}
    return _BY_READER.get(reader, {})
