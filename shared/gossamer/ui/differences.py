"""How a changed value is shown: whole beside the old one, or word by word. No I/O."""

from typing import Any

from gossamer.operations.word_diff import Span, abridged, word_diff
from gossamer.ui.wording import as_text

_SHORT = 60  # characters


def word_changes(old: Any, new: Any, most: int) -> list[Span]:
    """Cut to about `most` characters, of which few are far from a change. Empty if it is best seen whole."""
    if type(old) is not type(new) or not isinstance(old, str | list | dict):
        return []
    was, now = as_text(old), as_text(new)
    spans = word_diff(was, now)
    shared = sum(len(text) for kind, text in spans if kind == "same")
    longest = max(len(was), len(now))
    if longest <= _SHORT and (shared < longest / 2 or was.count(" ") < 3):
        return []
    shown: list[Span] = []
    room = most
    for kind, text in abridged(spans, most // 8, "…"):
        if room <= 0 and kind != "added":  # a replacement is not parted from what it replaces
            return [*shown, Span("same", " …")]
        if kind != "same" and text.startswith(" ") and text.strip():
            shown.append(Span("same", " "))  # it reads better outside the mark
            text = text[1:]
        shown.append(Span(kind, text if len(text) <= most // 2 else f"{text[: most // 2]}…"))
        room -= len(shown[-1].text)
    return shown
