"""What a search asks for, and how well a row's values answer it. No I/O."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from msgspec import json

from gossamer.extract.types.currencies import is_currency
from gossamer.extract.types.numbers import number_in
from gossamer.extract.values import leaves
from gossamer.ui.readable_urls import readable_url

Match = Literal["exact", "partial"]
_PIECE = re.compile(r'["“”„«](.*?)["“”»](?=\s|$)|(\S+)')
_LONGEST_AMOUNT = 40  # characters
_MOST_WORDS_IN_AMOUNT = 5
_GROUP_MARK = "[.,'’ \u00a0\u202f]?"


class Term(NamedTuple):
    """A word, a phrase or an amount."""

    texts: tuple[str, ...]  # a row has the term if it has all of these,
    numbers: frozenset[float] = frozenset()  # or one of these, however it is written


class Query:
    def __init__(self, typed: str) -> None:
        pieces = [(phrase or word, bool(phrase)) for phrase, word in _PIECE.findall(typed)]
        self.text = " ".join(text for text, _ in pieces).strip()
        self._whole = _folded(self.text)
        self._terms = list(_terms(pieces))
        self._amounts = _amounts(self.text)
        # For each term, the words that stored JSON would have, and a pattern for its numbers.
        self._clues = [
            ([json.encode(word)[1:-1].decode() for word in " ".join(texts).split()], _spellings(numbers))
            for texts, numbers in self._terms
        ]
        self._may_be_escaped = not self._whole.replace(" ", "").isalnum() or not self._whole.isascii()

    def may_match(self, stored: bytes) -> bool:
        """Most rows can be ruled out as JSON text, which is many times quicker than decoding them."""
        text = stored.decode().casefold()
        if self._may_be_escaped and "xn--" in text:
            return True
        if self._may_be_escaped and "%" in text:
            text += unquote(text).casefold()
        for words, spellings in self._clues:
            for word in words:
                if word not in text:
                    if spellings and spellings.search(text):
                        break
                    return False
        return True

    def match(self, value: Any, url: str) -> Match | None:
        """It is exact if one value, or the URL, is all that was typed."""
        if not self._terms:
            return "partial"
        parts = list(leaves([value, url]))
        strings = [_folded(leaf) for leaf in parts if isinstance(leaf, str)]
        if "%" in url or "xn--" in url:
            strings.append(_folded(readable_url(url)))
        others = [leaf for leaf in parts if not isinstance(leaf, str)]
        numbers = {leaf for leaf in others if not isinstance(leaf, bool)}
        prose = "\n".join(strings)
        text = f"{prose}\n{json.Encoder().encode_lines(others).decode()}"
        for term, (_, spellings) in zip(self._terms, self._clues, strict=True):
            is_written = all(wanted in text for wanted in term.texts)
            if not (is_written or term.numbers & numbers or _is_spelled(spellings, prose)):
                return None
        if self._amounts:
            numbers.update(*map(_amounts, strings))
        return "exact" if self._whole in strings or self._amounts & numbers else "partial"


def amount(text: str, decimal: str | None = None) -> float | None:
    """The number in a text that has nothing else, but for a currency or a percent sign."""
    is_code = re.match(r"0\d", text)
    with suppress(ValueError):
        if len(text) <= _LONGEST_AMOUNT and not is_code:
            number, *sides = number_in(text, decimal, "")
            rest = (side.strip(" +-.,%") for side in sides)
            if all(not side or _is_currency(side) for side in rest):
                return number
    return None


def _is_currency(text: str) -> bool:
    return " " not in text and (is_currency(text, "") or is_currency(text.upper(), ""))


def _amounts(text: str) -> frozenset[float]:
    """Both readings of `1,299`, since a search has no language to go by."""
    return frozenset(number for mark in ".," if (number := amount(text, mark)) is not None)


def _terms(pieces: list[tuple[str, bool]]) -> Iterator[Term]:
    """Words that make one amount, as `1 299,00 €` do, are one term."""
    start = 0
    while start < len(pieces):
        for end in range(min(len(pieces), start + _MOST_WORDS_IN_AMOUNT), start, -1):
            texts, quoted = zip(*pieces[start:end], strict=True)
            numbers = _amounts(" ".join(texts))
            if len(texts) == 1 or (numbers and not any(quoted)):
                break
        if folded := tuple(filter(None, map(_folded, texts))):
            yield Term(folded, numbers)
        start = end


def _spellings(numbers: frozenset[float]) -> re.Pattern[str] | None:
    patterns = []
    for number in numbers:
        whole, _, fraction = f"{abs(Decimal(str(number))):,f}".partition(".")
        fraction = fraction.rstrip("0")
        # Three digits after a mark would be a group of thousands.
        zeros = "0?" if len(fraction) == 1 else ""
        ending = f"[.,]{fraction}{zeros}" if fraction else "(?:[.,]00?)?"
        patterns.append(whole.replace(",", _GROUP_MARK) + ending + r"(?![.,]?\d)")
    return re.compile("|".join(patterns)) if patterns else None


def _is_spelled(spellings: re.Pattern[str] | None, text: str) -> bool:
    """As a number of its own, and not the end of a longer one."""
    starts = (found.start() for found in spellings.finditer(text)) if spellings else ()
    return any(not re.search(r"\d[.,]?\Z", text[max(0, start - 2) : start]) for start in starts)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
