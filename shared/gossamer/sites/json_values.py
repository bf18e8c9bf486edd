"""What a user's Python returns, as the JSON values that can be stored."""

from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from typing import Any

import msgspec

from gossamer.extract.json_text import storable


def _simpler(value: Any) -> Any:
    for kind in (str, int, float):  # lxml's XPath results are subclasses of str
        if isinstance(value, kind):
            return str.__str__(value) if kind is str else kind(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterator | KeysView | ValuesView | ItemsView):
        return list(value)
    hint = "; take its .text() or .html()" if hasattr(value, "tag") else ""
    raise TypeError(f"{type(value).__name__} cannot be stored as JSON{hint}")


def to_json(value: Any) -> Any:
    """A copy made of dicts, lists, strings, numbers, booleans and None. Raises TypeError or ValueError."""
    return None if value is None else storable(msgspec.to_builtins(value, enc_hook=_simpler))
