"""The steps of a field, one key each."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import msgspec

from gossamer.extract.field_spec import FieldType, Selector, Step
from gossamer.extract.selectors import css_to_xpath
from gossamer.extract.selectors.xpath_text import without_literals
from gossamer.sites.compiler import readers as read
from gossamer.sites.compiler import sources
from gossamer.sites.compiler.field_scope import FieldScope
from gossamer.sites.compiler.request_keys import OPTIONS, check_expression, options_from
from gossamer.sites.compiler.yaml_nodes import Node, invalid

# Keys that qualify the step beside them, by the key of that step.
QUALIFIERS = {
    "header": ("rel",),
    "regex": ("group",),
    "table": ("headings",),
    "type": ("decimal", "dayfirst", "date_format"),
}

read_type = read.choice(
    *get_args(FieldType),
    "exists",
    int="integer",
    float="number",
    bool="boolean",
    str="text",
    string="text",
    md="markdown",
)
read_amount = read.choice("paid", "former")
_ATTRIBUTE_TEST = re.compile(r"[\w-]+[~|^$*]?=.*|(?:data|aria)-[\w-]+|href|src|itemprop|itemscope|role")


def selector_text(node: Node) -> str:
    if isinstance(node.value, list):
        refuse_eaten_brackets(node)
    written = read.text(node).strip()
    if eaten := re.match(r"\s+#[\w-]+(?:\s*$|\s+[>.#+~]|[.:\[])", node.rest):
        whole = written + node.rest
        raise invalid(
            node, f"YAML reads {eaten[0].strip()} as a comment; put the selector in quotes: '{whole}'"
        )
    if not written:
        raise invalid(node, "the selector is empty")
    return written


def refuse_eaten_brackets(node: Node) -> None:
    first = node.value[0].value if isinstance(node.value, list) and len(node.value) == 1 else None
    if node.inline and isinstance(first, str) and _ATTRIBUTE_TEST.fullmatch(first):
        raise invalid(node, f"YAML reads [{first}] as a list; put the selector in quotes: '[{first}]'")


def _selecting(
    translate: Callable[[str, FieldScope], Selector],
) -> Callable[[Node, FieldScope, dict[str, Node]], Step]:
    def step(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
        selector = translate(selector_text(node), where)
        is_xpath = selector.language in ("xpath", "xpath2")
        if (
            where.in_row
            and is_xpath
            and re.search(r"(?:^|\|)[\s(]*//|^[\w-]+\(\s*//", without_literals(selector.written))
        ):
            raise invalid(
                node,
                f"{selector.written!r} searches the whole page, so every row would get the same value; "
                "start it with .// or, for a value of the page, use `before`",
            )
        return Step("select", selector=selector)

    return step


def _bare(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    if where.on_table:
        return sources.column(node, where, beside)
    translate = _selecting(lambda written, _: css_to_xpath.bare_selector(written, on_json=where.on_json))
    return translate(node, where, beside)


def _table(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    choose = read.choice("row", "column", "none", rows="row", columns="column")
    headings = choose(beside["headings"]) if "headings" in beside else None
    if _on(node):
        return Step("table", headings)
    select = _selecting(lambda written, _: css_to_xpath.bare_selector(written))
    return Step("table", headings, select(node, where, beside).selector)


def _pattern(node: Node) -> Any:
    from gossamer.extract.selectors.regexes import compiled

    return compiled(read.text(node))


def _regex(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    pattern = _pattern(node)
    group = read.literal(beside["group"]) if "group" in beside else None
    if group is not None and group not in [*pattern.groupindex, *range(pattern.groups + 1)]:
        raise invalid(beside["group"], f"the regex has no group {group!r}")
    return Step("regex", [pattern.pattern, group])


def _replace(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    pair = read.members(node)
    if len(pair) != 2:
        raise invalid(node, "write `replace: [PATTERN, TEXT]`, with '' as the text to remove matches")
    pattern, replacement = _pattern(pair[0]), read.text(pair[1])
    for group in re.findall(r"(?<!\\)\\([1-9])", replacement):
        if int(group) > pattern.groups:
            raise invalid(node, f"the regex has no group {group}")
    return Step("replace", [pattern.pattern, replacement])


def _expr(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    return Step("expr", expression_text(node, where))


def expression_text(node: Node, where: FieldScope) -> str:
    source = read.text(node)
    check_expression(source, where.names)
    return source


def _tags(node: Node) -> tuple[str, ...]:
    tags = tuple(
        tag for names in read.list_of(read.text)(node) for tag in names.lower().replace(",", " ").split()
    )
    for tag in tags:
        if not re.fullmatch(r"\*|[\w:-]+", tag):
            raise invalid(node, f"{tag!r} is not a name; only `drop` takes selectors")
    return tags


def _attributes(node: Node) -> dict[str, tuple[str, ...]]:
    by_tag = read.map_of(_tags)(node) if isinstance(node.value, dict) else {"*": _tags(node)}
    return {tag.lower(): names for tag, names in by_tag.items()}


CLEAN_KEYS: dict[str, read.Reader] = {
    "drop": read.list_of(lambda inner: css_to_xpath.bare_selector(selector_text(inner))),
    "unwrap": _tags,
    "keep": _tags,
    "comments": read.flag,
    "drop_attrs": _attributes,
    "keep_attrs": _attributes,
}


def _clean(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    return Step("clean", msgspec.to_builtins(read.read_keys(node, CLEAN_KEYS, "`clean`")))


def _type(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    name = read_type(node)
    if name == "exists":
        return Step("exists")
    dates, numbers = ("date", "datetime"), ("number", "integer")
    qualifiers: dict[str, tuple[read.Reader, tuple[str, ...]]] = {
        "decimal": (read.choice(".", ","), numbers),
        "dayfirst": (read.flag, dates),
        "date_format": (_date_format, dates),
    }
    options = {"type": name}
    for key, (reader, types) in qualifiers.items():
        if key in beside:
            if name not in types:
                raise invalid(beside[key], f"`{key}` goes with `type: {types[0]}`")
            options[key] = reader(beside[key])
    return Step("type", options)


def _date_format(node: Node) -> str:
    written = read.text(node)
    if not re.search("%[YyGcx]", written) or re.search(
        "%[^aAbBcdfGHIjmMpSuUVwWxXyYzZ%]", written.replace("%%", "")
    ):
        raise invalid(node, f"{written!r} is not a strptime format with a year, such as '%d.%m.%Y'")
    return written


def _fetch(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    return fetch_step(node, where, read.read_keys(node, OPTIONS, "`fetch`") if not _on(node) else {})


def fetch_step(node: Node, where: FieldScope, given: dict[str, Any]) -> Step:
    if not where.may_fetch:
        raise invalid(
            node, "only a target's own fields can fetch another page; put `from` on the outer field"
        )
    return Step("fetch", msgspec.to_builtins(options_from(given, where.names)))


def _call(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    name = read.text(node)
    if name not in where.plugin_steps:
        hint = (
            read.suggestion(name, where.plugin_steps)
            if where.plugin_steps
            else "list its plugin in `plugins`"
        )
        raise invalid(node, f"no plugin offers the step `{name}`; {hint}")
    return Step("call", name)


def _on(node: Node) -> bool:
    if read.is_flag(node) and not read.flag(node):
        raise invalid(node, "leave this key out, rather than setting it to false")
    return read.is_flag(node)


def _switch(name: str, *modes: str) -> Callable[[Node, FieldScope, dict[str, Node]], Step]:
    return lambda node, *_: Step(name, None if _on(node) else read.choice("true", *modes)(node))


STEP_KEYS: dict[str, Callable[[Node, FieldScope, dict[str, Node]], Step]] = {
    "select": _bare,
    "css": _selecting(lambda written, _: css_to_xpath.css_selector(written)),
    "xpath": _selecting(lambda written, _: css_to_xpath.xpath_selector(written)),
    "xpath2": _selecting(lambda written, _: css_to_xpath.xpath_selector(written, modern=True)),
    "json": _selecting(lambda written, _: css_to_xpath.json_selector(written)),
    "jsonld": partial(sources.by_type, "jsonld"),
    "microdata": partial(sources.by_type, "microdata"),
    "state": sources.state,
    "captured": sources.captured,
    "screenshot": _switch("screenshot"),
    "table": _table,
    "column": sources.column,
    "auto": sources.auto,
    "header": sources.header,
    "meta": lambda node, *_: Step("meta", read.text(node)),
    "value": lambda node, *_: Step("value", read.literal(node)),
    "save": lambda node, *_: Step("save", read.text(node)),
    "attr": lambda node, *_: Step("attr", read.text(node).strip().removeprefix("@")),
    "regex": _regex,
    "replace": _replace,
    "split": lambda node, *_: Step("split", [_pattern(node).pattern]),
    "expr": _expr,
    "text": _switch("text", "raw"),
    "html": _switch("html", "outer", "inner"),
    "clean": _clean,
    "main": _switch("main"),
    "amount": lambda node, *_: Step("amount", read_amount(node)),
    "compact": _switch("compact"),
    "fetch": _fetch,
    "call": _call,
    "type": _type,
    "join": lambda node, *_: Step("join", read.text(node)),
    "default": lambda node, *_: Step("default", read.literal(node)),
}
