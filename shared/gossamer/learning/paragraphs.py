"""Running text. One paragraph of it stands for all, however many the next page has."""

import re

_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)]?$")


def is_prose(text: str) -> bool:
    words = len(text.split())
    return len(text) > 120 or (bool(_SENTENCE_END.search(text)) and (words > 3 or len(text) > 12 * words))
