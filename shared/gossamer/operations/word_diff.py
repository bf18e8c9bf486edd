"""What differs between two texts, word by word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# Chinese, Japanese and Thai have no spaces, so each character stands for a word.
_UNSPACED = "\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)|\s+")
_SENTENCE_END = re.compile(r"[\n.!?。]")
_MOST_PAIRS = 200_000  # of equal pieces, one from each side; difflib takes time for each, many times over


class Span(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(old: str, new: str) -> list[Span]:
    """The spans that are not `added` spell `old`, and those that are not `removed` spell `new`."""
    spans: list[Span] = []
    # Sentences are matched first, which leaves few words to compare however long the text is.
    for is_same, was, now in _blocks(_sentences(old), _sentences(new)):
        words = [(True, was, now)] if is_same else _blocks(_WORD.findall(was), _WORD.findall(now))
        for is_same, removed, added in words:
            if not is_same:
                spans += [span for span in (Span("removed", removed), Span("added", added)) if span.text]
            elif spans and spans[-1].kind == "same":
                spans[-1] = Span("same", spans[-1].text + added)
            elif added:
                spans.append(Span("same", added))
    return spans


def abridged(spans: Sequence[Span], context: int, gap: str) -> Iterator[Span]:
    """With `gap` in place of what is the same, and more than `context` characters from a difference."""
    for number, (kind, text) in enumerate(spans):
        head = text[:context] if number else ""
        tail = text[-context:] if number < len(spans) - 1 else ""
        is_kept = kind != "same" or len(text) <= len(head) + len(tail) + len(gap)
        yield Span(kind, text if is_kept else head + gap + tail)


def _sentences(text: str) -> list[str]:
    sentences: list[list[str]] = [[]]
    for word in _WORD.findall(text):
        sentences[-1].append(word)
        if _SENTENCE_END.search(word):
            sentences.append([])
    return list(map("".join, sentences))


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _blocks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, str, str]]:
    """Whether each stretch is the same, and its text on either side."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    was, now = old[head : len(old) - tail], new[head : len(new) - tail]
    yield True, "".join(old[:head]), "".join(new[:head])
    counts = Counter(now)
    if sum(counts[piece] for piece in was) > _MOST_PAIRS:
        yield False, "".join(was), "".join(now)
    else:
        for tag, a, b, c, d in SequenceMatcher(None, was, now).get_opcodes():
            yield tag == "equal", "".join(was[a:b]), "".join(now[c:d])
    yield True, "".join(old[len(old) - tail :]), "".join(new[len(new) - tail :])
