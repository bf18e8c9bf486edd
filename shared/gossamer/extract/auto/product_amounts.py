"""The amounts of money that a page shows, each with what its markup and its neighbouring words make it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from gossamer.extract.auto import product_words as words
from gossamer.extract.auto.product_layout import JOIN, Box, Layout
from gossamer.extract.auto.product_roles import (
    CENTS,
    CURRENT,
    EXTRA,
    FURNITURE,
    OTHERS,
    PRICE,
    STRUCK,
    UNTAXED,
    USUAL,
)
from gossamer.extract.types.money import read_money

_SIGN = r"[$¢-¥֏؋৳฿៛₠-⃀﷼＄￡￥￦]"
_MARK = rf"(?:[A-Z]{{1,3}}|(?:US|AU|CA?|NZ|HK|[A-Z]{{2}}D) )?{_SIGN}|[円元원]"
_MARK += r"|[^\W\d_]{1,5}(?:[./][^\W\d_]{1,2})?\.?|S/\.?"
_NUMBER = re.compile(r"(?<!\d)\d{1,12}(?:[.,'’٫٬]\d{1,4}(?!\d)| \d{3}(?!\d)){0,5}")
_CENTS = re.compile(rf"(\s?[.,]\s?|\s?{_SIGN}\s?|\s)(\d\d)(?![\d%]|[.,]\d)")
_BEFORE = re.compile(rf"(?<![A-Za-z])({_MARK})(\s?)$")
_AFTER = re.compile(rf"(?:\s?[.,:][-–—]{{1,2}})?(\s?)({_SIGN}|[円元원]|(?:{_MARK})(?![^\W\d_]))")
_NO_MONEY = re.compile(rf"\s?%|{JOIN}?[a-zA-Z×]|[-/:]\d")
_WHOLE = re.compile(r"\d+|\d{1,3}(?:[.,' ]\d{3})+")
# Other short words are some currency's sign too (`da`, `le`, `K`), but far more often they are words.
_ABBREVIATIONS = frozenset(
    {"kr", "rs", "rp", "rm", "lei", "tl", "ft", "kn", "din", "dh", "fr", "ksh", "tk", "euro"}
)
_WORDS_TOO = frozenset({"ALL", "TOP", "CUP", "TRY", "GEL", "BOB", "MOP", "SOS", "AMD"})
_MINUS = re.compile(rf"(?:^|[^\d\s{_SIGN[1:-1]}]\s?)[-−–]{JOIN}?$|(?:^|\()[-−–+]\s?$|\+\s?$")
_ARABIC_MARKS = str.maketrans("٫٬", ".,")
_NEXT_WORD = re.compile(r" ?[^\W\d_]{1,10}")
_COLON_CENTS = re.compile(r":(\d\d)(?=\s?(?:kr|SEK)\b)")
_MYRIAD = rf"\d[\d.,]{{0,8}}{JOIN}?[千万萬億亿천만억]{{1,2}}"
_MYRIADS = re.compile(rf"{_MYRIAD}(?:\s?{_MYRIAD}){{0,2}}(?:\s?(\d[\d,]{{0,4}})(?=\s?[円元원]))?")
_WORD_AND_MARK = re.compile(rf"(\s?[^\W\d_]{{1,12}}\.?)(?:\s?({_SIGN})|\s([^\W\d_]{{2,5}})\b)(?!\s?\d)")
_MOST = 400


@dataclass
class Amount:
    value: float
    mark: str  # the currency, as written
    start: int
    end: int
    box: Box
    roles: int


def amounts_in(layout: Layout, language: str, claimed: set[float]) -> list[Amount]:
    """Not those of other products, or of menus. A bare number counts where it is called a price."""
    amounts = list(islice(_marked_numbers(layout, language, claimed), _MOST))
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(layout.text)]
    for index, amount in enumerate(amounts):
        since, until = edges[2 * index], edges[2 * index + 3]
        before = layout.before(amount.start, min(60, max(amount.start - since, 0)))
        after = layout.after(amount.end, min(40, max(until - amount.end, 0)))
        if not before.strip():  # its label may have the cell or the line before
            label = layout.before(amount.start - len(before) - 1, 40)
            before = label if len(label) < 30 and amount.start - len(label) - 2 >= since else ""
            in_cell = any(box.tag in ("td", "dd") for box in amount.box.outwards(3))
            before = before if in_cell or _is_label(words.plain(before)) else ""
        elif _MINUS.search(before) and (amount.start - since > 3 or "+" in before):
            amount.roles |= EXTRA
        follows, precedes = amount.start - since < 30, len(after) == until - amount.end
        amount.roles |= _roles_said(words.plain(before), words.plain(after), follows, precedes)
    return amounts


def currency_of(mark: str, language: str) -> str | None:
    try:
        return read_money(f"{mark} 1" if mark[-1:] == "$" else f"1 {mark}", language)[1]
    except ValueError:
        return None


def _is_label(text: str) -> bool:
    return text.endswith(":") or any(
        label.fullmatch(text) for label in (words.FORMER, words.USUAL, words.NOW)
    )


def _roles_said(before: str, after: str, follows_another: bool, precedes_another: bool) -> int:
    """Words between two amounts are more often the second one's."""
    roles = 0
    if words.NOT_A_PRICE_BEFORE.search(before) and not words.NO_LABEL.search(before):
        roles |= EXTRA
    if words.PER_UNIT.match(after) or (words.NOT_A_PRICE_AFTER.match(after) and not precedes_another):
        roles |= EXTRA
    if words.FORMER.search(before) or (precedes_another and words.FROM_TO.fullmatch(f"{before} {after}")):
        roles |= STRUCK
    elif words.NOW.search(before):
        roles |= CURRENT
    if words.USUAL.search(before):
        roles |= USUAL
    if (words.WITHOUT_TAX.match(after.lstrip("(* ")) and not after.endswith(":")) or (
        words.WITHOUT_TAX.search(before) and (before.endswith(":") or not follows_another)
    ):
        roles |= UNTAXED
    return roles


def _marked_numbers(layout: Layout, language: str, claimed: set[float]) -> Iterator[Amount]:
    text, done, taken = layout.text, 0, 0
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        box = layout.box_at(start)
        if start < done or box.roles & (OTHERS | FURNITURE):
            continue
        digits, mark, cents = found[0].translate(_ARABIC_MARKS), "", ""
        scaled, end = _scaled(found, box, language) or (None, end)
        if colon := _COLON_CENTS.match(text, end):
            cents, end = colon[1], colon.end()
        elif (
            not scaled
            and (split := _CENTS.match(text, end))
            and _WHOLE.fullmatch(digits)
            and _are_cents(split, layout, box)
        ):
            cents, end, mark = split[2], split.end(), split[1].strip().strip(".,")
        sure = bool(box.roles & PRICE or cents or not digits.isdigit())
        before = _BEFORE.search(text, max(start - 9, taken), start)
        after = _AFTER.match(text, end)
        if before and _is_mark(before[1].strip(), language) and _touches(layout, box, before, 1, 2, sure):
            mark, start = before[1].strip(), before.start()
            if after and after[2].isupper() and len(after[2]) == 3 and _is_mark(after[2], language):
                mark, end = after[2], after.end()  # $20 CAD
        elif after and _is_mark(after[2].strip(), language) and _touches(layout, box, after, 2, 1, sure):
            mark, end = after[2].strip(), after.end()
        elif not mark and (_NO_MONEY.match(text, end) or text[start - 1].isalnum()):
            continue
        if not mark and not box.roles & PRICE and (not claimed or box.end - box.start > 20):
            continue
        value = _value(digits, cents, mark, language, claimed) if scaled is None else scaled
        if value and mark in ("¢", "￠"):
            value, mark = value / 100 if digits.isdigit() else None, "$"
        if scaled is not None:
            done = end  # its later figures are no amounts of their own
        elif value and mark and text[end - 1].isdigit() and (word := _NEXT_WORD.match(text, end)):
            plain, value = value, _with_word(value, digits, mark, word[0], language)
            end = end if value == plain else word.end()
        if value and (
            mark or value in claimed or (box.end - box.start <= len(digits) + 6 and _is_named(box))
        ):
            done = taken = end
            yield Amount(value, mark, start, end, box, box.roles | layout.box_at(found.end() - 1).roles)


def _scaled(number: re.Match[str], box: Box, language: str) -> tuple[float, int] | None:
    """The value and the end of `1万2800`, or of `8,9 млн` before a currency. The value is 0 if unclear."""
    text = number.string
    try:
        if myriads := _MYRIADS.match(text, number.start()):
            rest = (myriads[1] or "").replace(",", "")
            parts = re.findall(_MYRIAD, myriads[0].replace(JOIN, ""))
            value = sum(read_money(part, language)[0] for part in parts)
            return 0 if len(rest) == 1 else value + int(rest or 0), myriads.end()  # `3万5` may be 35,000
        tail = _WORD_AND_MARK.match(text, number.end())
        if tail and (tail[2] or (box.roles & PRICE and _is_mark(tail[3], language))):
            value = read_money((number[0] + tail[0]).replace(JOIN, " "), language)[0]
            return (value, tail.end(1)) if value > read_money(number[0], language)[0] else None
    except ValueError:
        pass
    return None


def _with_word(value: float, digits: str, mark: str, word: str, language: str) -> float | None:
    """The word may be a magnitude, as in `£1.5m`, or have a number of its own, as in `$20 100 sold`."""
    if " " in digits and mark in "$£" and language.startswith("en"):
        return None
    try:
        return max(value, read_money(mark + digits + word, language)[0]) if value < 1000 else value
    except ValueError:
        return value if word[0] == " " or len(word) > 2 else None


def _is_named(box: Box) -> bool:
    return any("price" in one.names.lower() for one in box.outwards(2)) and box.tag not in ("button", "a")


def _touches(layout: Layout, box: Box, found: re.Match[str], mark: int, gap: int, sure: bool) -> bool:
    """In `Quantity 1 <b>$20</b>`, the sign is not the quantity's."""
    if found[gap] == "\n":
        holder = layout.box_at(found.start(mark))
        return bool(box.roles & PRICE) and holder.end - holder.start <= len(found[mark]) + 1
    beyond = found.start(mark) - 2 if mark < gap else found.end(mark)
    neighbour = layout.text[max(beyond, 0) : beyond + 2]
    is_contested = "\n" not in neighbour and any(character.isdigit() for character in neighbour)
    return sure or not is_contested or found[gap] != " " or layout.box_at(found.start(mark)) is box


def _are_cents(split: re.Match[str], layout: Layout, box: Box) -> bool:
    """As in `19<sup>99</sup>`, `<b>19</b>,<b>99</b>` and `19€99`."""
    gap, holder = split[1], layout.box_at(split.start(2))
    if holder.roles & CENTS:
        return True
    if gap.strip() in (".", ","):
        return holder is not box or JOIN in gap
    if gap.strip():
        return " " not in gap and "\n" not in gap and "€" in gap and "€" not in layout.after(split.end(), 2)
    return bool(box.roles & PRICE) and holder is not box and holder.end - holder.start <= 5 and gap != "\n"


@lru_cache(maxsize=4096)
def _is_mark(text: str, language: str) -> bool:
    word = text.rstrip(".")
    if unicodedata.category(text[-1]) == "Sc" or word.lower() in _ABBREVIATIONS:
        return word != "ft" or language.startswith("hu")
    if word.isascii() and word.isalpha() and (len(word) != 3 or not word.isupper() or word in _WORDS_TOO):
        return word == "R" and language.endswith("-za")
    is_long_word = len(word) > 3 and word.isalpha() and word[0] < "\u0250"  # in Latin letters
    return not is_long_word and currency_of(text, language) is not None


def _value(digits: str, cents: str, mark: str, language: str, claimed: set[float]) -> float | None:
    bare = int(re.sub(r"\D", "", digits))
    if cents:
        return float(f"{bare}.{cents}")
    if digits.isdigit():
        return bare
    if _WHOLE.fullmatch(digits) and digits[0] != "0":
        # Prices seldom have three decimals, so `1.299` is over a thousand unless the page says otherwise.
        fine = bare / 1000 in claimed and "." in digits and language.startswith("en") and bare not in claimed
        return bare / 1000 if fine or mark in ("KWD", "BHD", "OMR", "JOD", "TND", "KD", "BD", "DT") else bare
    try:
        return read_money(digits, language)[0]
    except ValueError:
        return None
