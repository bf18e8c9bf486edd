"""What people would call an item. No I/O."""

import re
from collections.abc import Mapping
from typing import Any

_NAME_WORDS = ("title", "name", "headline", "heading", "subject", "label")
_ADDRESS = re.compile(r"[a-z]+://|/|data:")
_WORD = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"\S*\d\S*")  # such as a SKU, a date or a price
_LONG = 160  # characters


def name_field(fields: Mapping[str, Any], target: str, key: tuple[str, ...] = ()) -> str | None:
    """A field that is called a name, or else the first short text in words, or else the key.

    A key that is an address says less than a long text.
    """
    texts = {
        field: value
        for field, value in fields.items()
        if isinstance(value, str) and value.strip() and not _ADDRESS.match(value)
    }
    by_spelling = {re.sub(r"[\W_]", "", field.lower()): field for field in texts}
    own = re.sub(r"[\W_]", "", target.lower()).removesuffix("s")
    spellings = [prefix + word for word in _NAME_WORDS for prefix in ("", own, "product", "item", "full")]
    called = [by_spelling[spelling] for spelling in (*spellings, own, "product") if spelling in by_spelling]
    in_words = [field for field, text in texts.items() if _WORD.search(text) and not _CODE.fullmatch(text)]
    short = [field for field in in_words if len(texts[field]) <= _LONG]
    keys = [field for field in key if fields.get(field) is not None]
    links = [field for field in keys if _ADDRESS.match(str(fields[field]))]
    codes = [field for field in keys if field not in links]
    return next(iter(called + short + codes + in_words + links), None)
