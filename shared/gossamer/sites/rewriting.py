"""Writes a repair into a site file's text, changing no more of it than the selectors.

What the file inherits is overridden in it, since a base file may serve other sites too.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import SequenceNode

from gossamer.errors import UsageError
from gossamer.findings import Address, Mend
from gossamer.sites.compiler.recompiling import as_data
from gossamer.sites.editing import with_addition
from gossamer.sites.loading import compile_text
from gossamer.sites.written_rules import mended, mends_between, value_at
from gossamer.sites.yaml_splices import ALIAS, composed, end_of, entry, spliced, splices_between
from gossamer.sites.yaml_text import flow_text


def rewritten(text: str, path: Path, rules: dict[str, Any], mends: Sequence[Mend]) -> str:
    """`rules` are those that the text has. Each edit is kept only if it compiles to what was meant."""
    wanted = mended(rules, mends)
    for mend in mends:
        if value_at(rules, mend.address) == mend.new:  # it shares an anchor with one before it
            continue
        for edited in _edits(text, mend, wanted):
            with suppress(UsageError):
                now = compile_text(edited, path).rules
                changes = mends_between(rules, now, ())
                if changes and all(change.new == value_at(wanted, change.address) for change in changes):
                    text, rules = edited, now
                    break
        else:
            place = " > ".join(str(key + 1 if isinstance(key, int) else key) for key in mend.address)
            raise UsageError(
                f"the repair cannot be fitted into {path} as it is written; "
                f"at {place}, write by hand:\n\n{flow_text(as_data(mend.new))}"
            )
    return text


def _edits(text: str, mend: Mend, wanted: dict[str, Any]) -> Iterator[str]:
    node = composed(text)
    for depth, step in enumerate(mend.address):
        here = mend.address[: depth + 1]
        if isinstance(step, int):
            node = node.value[step] if isinstance(node, SequenceNode) else node
            continue
        key, value = entry(node, step, depth)
        if not key:
            yield from _overriding(text, mend.address, here, wanted)
            return
        if alias := ALIAS.match(text, key.end_mark.index):
            yield spliced(text, [(*alias.span(), f": {flow_text(as_data(value_at(wanted, here)))}")])
        node = value
    yield spliced(text, splices_between(text, node, as_data(mend.old), as_data(mend.new)))
    if key and not isinstance(step, int):
        yield spliced(text, [(key.end_mark.index, end_of(node), f": {flow_text(as_data(mend.new))}")])


def _overriding(text: str, address: Address, missing: Address, wanted: dict[str, Any]) -> Iterator[str]:
    """`extends` merges down to single fields, but a list or a `<<` is replaced whole."""
    for at in dict.fromkeys((address[:1] if address[0] == "follow" else address, missing)):
        yield with_addition(text, at, as_data(value_at(wanted, at)))
