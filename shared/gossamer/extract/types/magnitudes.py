"""The power of ten that the words beside a number give it: `1.2k`, `8,9 млн`, `3 mil millones`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from gossamer.extract.types.currencies import first_word, is_currency, is_sign, token_after, token_before
from gossamer.extract.types.languages import (
    folded,
    is_english,
    is_unspaced,
)
from gossamer.extract.types.locale_facts import Facts, facts_of, national_facts

Powers = dict[str, set[int]]

# Read on any page. They spare English the import of Babel, and CLDR has few of the short forms.
_COMMON = {"hundred": 2, "thousand": 3, "lakh": 5, "lac": 5, "million": 6, "crore": 7, "billion": 9}
_COMMON |= {"trillion": 12, "k": 3, "mn": 6, "mln": 6, "mio": 6, "bn": 9, "bln": 9, "mrd": 9}
_COMMON |= {"百": 2, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "亿": 8, "億": 8, "억": 8}
_OF_MONEY = {"m": 6, "b": 9, "t": 12, "tn": 12, "l": 5, "cr": 7}  # elsewhere metres, bytes, tonnes, litres
_EAST_ASIAN_UNIT = re.compile("[百千][克米瓦卡帕伏]")  # 千克 is a kilogram
# Spoken forms, hundreds and dozens, which CLDR lacks. They are refused, since many have other meanings.
_INFORMAL = {
    "en": "cr dozen grand arab",
    "de": "mia hundert dutzend",
    "es": "mdp mdd cientos docena docenas",
    "fr": "centaine centaines douzaine douzaines",
    "id": "ratus lusin",
    "it": "cento dozzina dozzine",
    "nl": "honderd dozijn",
    "pt": "centos duzia duzias",
    "ru": "к кк сотня сотни сотен",
    "vi": "ti ngan",
    "zh": "w",
}
# Other languages are slow to load, so on a page marked as English only a word that starts like one of
# their magnitudes is looked up. A test holds this to CLDR's list.
_WORTH_LOOKING_UP = re.compile(
    "(?:[bmpt]i|hi|tri|tiri)l(?!es|ling)|(?:bi|mi|tri)on|ml[djr]|[kl]cr|mije|t[iuy]s|tu[hk]|taus|trie"
    "|duiz|elfu|ezer|juta|kilu|mano|nghi|ribu"
)
_UNSURE = -1  # among the powers that a word may mean
_VOWELS = re.compile("[aeiouy]")


def scale_of(before: str, digits: str, after: str, language: str) -> tuple[int, str]:
    """The power, and the text after its words. Raises ValueError for a word that only may be one."""
    total = 0
    while step := _next_power(before, digits, after, language, total > 0):
        total += step[0]
        after = step[1]
    if _stands_before(token_before(before), language):
        raise ValueError("ambiguous number")
    return total, after


def _stands_before(lead: str, language: str) -> bool:
    """As in Swahili's `milioni 5`, and in a balance sheet's `TEUR 450`."""
    if re.fullmatch("[kKMT](?:€|[A-Z]{3})", lead) and is_currency(lead[1:], language):
        return True
    if is_english(language) or not (word := folded(lead).strip(".")):
        return False
    if facts_of(language).magnitudes_lead:
        return word.endswith(tuple(_local(language)))
    return len(word) > 2 and word in _local(language)


def _next_power(before: str, digits: str, after: str, language: str, scaled: bool) -> tuple[int, str] | None:
    text = after.removeprefix("." if scaled else "").lstrip(" ")
    if is_sign(text[:1]):  # `1,5 € Mio.`
        if len(first_word(text[1:].lstrip(" "))) < 3:
            return None
        before, text = text[0], text[1:].lstrip(" ")
    if text.startswith("de ") and len(first_word(text[3:])) > 2 and not is_english(language):
        text = text[3:] if folded(first_word(text[3:])) in _local(language) else text  # `45 de mii`
    word = first_word(text)
    if not word:
        return None
    if is_unspaced(word):
        return _unspaced(text, language)
    key, rest, glued = folded(word), text[len(word) :], not after.startswith(" ")
    if scaled and len(key) < 3 and key not in ("m", "cr", "ty"):  # `2 million t`, but `2 mil M`
        return None
    lead, tail = token_before(before), token_after(rest)
    priced = _may_be_currency(lead) and is_currency(lead, language)
    is_initial = len(tail.strip(".")) == 1 and tail.isupper()  # `2009 John R.`
    enclosed = not (priced or is_initial) and _may_be_currency(tail) and is_currency(tail, language)
    money = priced or enclosed
    if len(key) == 1 and re.match(r"[-/&'][^\W\d]", rest) and not (glued or enclosed):  # `$5 T-shirt`
        return None
    has_comma = bool(re.search(r",\d\d?$", digits))
    powers = _near_powers(word, lead if priced else tail if enclosed else "", glued, language)
    if powers == {3} and word == "K" and not (money or glued or has_comma):  # a colour, or an alloy
        return None
    is_foreign = has_comma or not word.isascii() or (money and not {lead, tail} & {"$", "£"})
    may_be_foreign = is_foreign or not language.startswith("en") or _WORTH_LOOKING_UP.match(key)
    if not powers and may_be_foreign and not is_currency(token_after(text), language):
        powers = _far_powers(key, money, is_trusted=money or (is_foreign and is_english(language)))
    if len(powers) == 1 and _UNSURE not in powers:
        return min(powers), rest
    # A price has no decimals or two, so one with a single decimal is probably short for more.
    is_rounded = priced and not scaled and re.search(r"[.,]\d$", digits) and not is_currency(word, language)
    if powers or is_rounded or _is_doubtful(word, rest, language, glued, priced, enclosed):
        raise ValueError("ambiguous number")
    return None


def _near_powers(word: str, currency: str, glued: bool, language: str) -> set[int]:
    """What a word may mean on any page, and in this page's language."""
    key = folded(word)
    common = _COMMON.get(key.removesuffix("s") if len(key) > 3 else key) or (6 if word == "M" else None)
    powers = {common} if common else set()
    if currency and key in _OF_MONEY:
        if key in ("l", "cr"):
            is_sure = word != "CR" and currency.lower().strip(".") in ("₹", "rs", "inr")  # `CR` is a credit
        elif key == "m":
            is_sure = glued or len(currency) > 1 or is_sign(currency)  # `L 2 m` is a length
        else:
            is_sure = is_english(language) and (key != "t" or (glued and currency == "$"))  # `T€` is 1000
        if is_sure or is_english(language):
            powers.add(_OF_MONEY[key] if is_sure else _UNSURE)
    if not is_english(language) and (currency or len(key) > 1 or not word.islower()):
        powers |= _local(language).get(key, set())
    # With no currency, `5 M` may be a size and `1,2 T` anything.
    is_sure = bool(currency) or word == "k" or (word in ("K", "M") and (glued or not is_english(language)))
    return powers | {_UNSURE} if powers and len(key) == 1 and not is_sure and word != "K" else powers


def _far_powers(key: str, money: bool, is_trusted: bool) -> set[int]:
    """What it means in other languages. Short words are as likely to be something else."""
    if len(key) < 2 or (len(key) == 2 and key.isascii() and not money):
        return set()
    powers = _national().get(key, set())
    if is_trusted:
        return powers if len(key) > 2 or not powers else {_UNSURE}
    is_distinct = len(key) > 3 or (len(key) == 3 and not set(key) & set("aeiou"))  # `mld`, but not `bin`
    return {_UNSURE} if powers and is_distinct else set()


def _may_be_currency(token: str) -> bool:
    """By its shape, so that ordinary words cost no look-up."""
    if not (token.isascii() and token.isalpha()):
        return bool(token.strip("./"))
    return (len(token) <= 3 and not token.islower()) or token in ("kr", "lei", "rs")


def _is_doubtful(word: str, rest: str, language: str, glued: bool, priced: bool, enclosed: bool) -> bool:
    """Whether a word that is no known magnitude stands where one would, or looks like one."""
    key = folded(word)
    if key in f"{_INFORMAL['en']} {_INFORMAL.get(language[:2], '')}".split():
        return True
    is_suffix = (glued and key[0] in "bcgklmt") or key in ("mm", "t", "b", "l")
    if enclosed or (priced and is_suffix):  # `5 xyz €`, `$5MM`
        sign = rest[0] if is_sign(rest[:1]) else ""
        return not is_currency(word + sign, language) or (
            bool(sign) and len(word) == 1 and word not in "RACS"
        )
    if word == "L" and language == "en-in" and not rest.strip():
        return True
    if glued and (word in ("B", "T") or (word in ("m", "b") and len(first_word(rest.lstrip(" "))) > 3)):
        return True  # `1.5m views`
    if key[0] in "kmt" and (word[1:] == "kr" or (len(word) == 4 and word.isupper())):  # `2 mkr`, `2 MSEK`
        return is_currency(word[1:], language)
    names = [*_COMMON, *(() if is_english(language) else _local(language))]
    return any(_resembles(key, name) for name in names)


def _resembles(word: str, name: str) -> bool:
    """Whether it may be the name cut short (`mill`), squeezed (`tsd`) or inflected (`milionami`)."""
    if len(word) < 3 or len(name) < 4 or word[0] != name[0]:
        return False
    if name.startswith(word):
        return word != "tri"
    if len(name) > 5 and word.startswith(name):
        return len(word) - len(name) < 4
    letters = iter(name)
    return word.isascii() and not _VOWELS.search(word) and all(letter in letters for letter in word)


def _unspaced(text: str, language: str) -> tuple[int, str] | None:
    if text[0] in _COMMON:
        return None if _EAST_ASIAN_UNIT.match(text) else (_COMMON[text[0]], text[1:])
    if text[0] in "円元원":
        return None
    table = _national() if is_english(language) else _local(language)
    for length in range(min(len(text), 12), 0, -1):
        if powers := table.get(text[:length]):
            rest = text[length:]
            # One letter may only begin a word: 5조각 is five pieces.
            may_be_part = length == 1 and first_word(rest) and not is_currency(rest[0], language)
            if len(powers) > 1 or may_be_part:
                raise ValueError("ambiguous number")
            return min(powers), rest
    return None


@lru_cache(maxsize=64)
def _local(language: str) -> Powers:
    return _powers([facts_of(language)])


@cache
def _national() -> Powers:
    return _powers(national_facts())


def _powers(locales: Iterable[Facts]) -> Powers:
    table = defaultdict(set)
    for facts in locales:
        for word, power in facts.magnitudes:
            table[word].add(power)
    return dict(table)
