"""The sources that name a value and not its place: by type, by heading, in a script's state, or `auto`."""

import re

from gossamer.extract.field_spec import KINDS, Step
from gossamer.extract.json_text import first_key
from gossamer.extract.selectors.css_to_xpath import json_selector
from gossamer.sites.compiler import readers as read
from gossamer.sites.compiler.field_scope import FieldScope
from gossamer.sites.compiler.render_keys import any_url_rule
from gossamer.sites.compiler.yaml_nodes import Node, invalid

_USUAL_SLIPS = {
    "product.title": "product.name",
    "product.old_price": "product.regular_price",
    "product.stock": "product.availability",
    "product.in_stock": "product.availability",
    "product.ean": "product.gtin",
    "product.upc": "product.gtin",
    "article.headline": "article.title",
    "article.date": "article.published",
    "article.text": "article.body",
    "article.content": "article.body",
}


def by_type(name: str, node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    written = read.text(node).strip()
    kind, _, path = written.partition(".")
    if not re.fullmatch(r"[A-Z]\w*", kind):
        raise invalid(node, f"{written!r} must start with a type, as in Product.offers.price")
    simple = re.fullmatch(r"[\w@.:-]*", path)
    return Step(name, written, None if simple else json_selector(path))


def state(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    path = read.text(node).strip().removeprefix("window.")
    if read.is_flag(node) or not first_key(path)[0]:
        raise invalid(node, f"{path!r} must start with a key or a variable's name, as in product.price")
    return Step("state", json_selector(path).written)


def captured(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    if (rule := any_url_rule(node)) is None:
        raise invalid(node, "leave this key out, rather than setting it to false")
    return Step("captured", rule)


def column(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    if not (where.on_table or where.in_row):
        raise invalid(node, "`column` reads a table's row; put `table` beside it, or in `each`")
    return Step("column", read.text(node).strip())


def header(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    name = read.text(node).strip().lower()
    if not re.fullmatch(r"[\w.-]+", name):
        raise invalid(node, f"{name!r} is not a header's name; write one such as Link or X-Total-Count")
    return Step("header", [name, read.text(beside["rel"]).strip().lower() if "rel" in beside else None])


def auto(node: Node, where: FieldScope, beside: dict[str, Node]) -> Step:
    written = read.text(node).strip()
    name = read.spelling(written)
    known = [f"{kind}.{field}" for kind, fields in KINDS.items() for field in fields]
    if name not in known:
        meant = _USUAL_SLIPS.get(name) or next((each for each in known if each.endswith(f".{name}")), name)
        hint = f"for all of them, put `kind: {name}` on the target" if name in KINDS else None
        hint = hint or read.suggestion(meant, known)
        raise invalid(node, f"{written!r} is not one of the values that `auto` reads; {hint}")
    if where.in_row:
        raise invalid(
            node,
            "`auto` reads the whole page, not a part of it; write alternatives as a list, "
            "and put a value that rows share in `before`",
        )
    return Step("auto", name)
