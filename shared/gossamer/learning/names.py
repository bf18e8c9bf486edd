"""What a class or id says: whether it names content, layout, a passing state, or nothing at all."""

import re
from functools import lru_cache

# Costs are in one currency throughout the learner: the likelier a redesign breaks it, the dearer.
MEANINGFUL = 1.1
LAYOUT = 2.2
VARYING = 3.0
NUMBERED = 3.2
STATE = 4.5
GENERATED = 6.0

_STATE = re.compile(
    r"(?:.*[-_])?(?:odd|even|alt|first|last|active|current|selected|on|hover|open|visited|unread|read)\d*"
    r"|(?:is|has)-.*|(?:.*-)?(?:lazy\w*|loaded|loading)",
    re.IGNORECASE,
)
# These tell one field from another within a page, but on the next page the same field may have another.
_VARYING = re.compile(
    r"(?:on-?)?sale|(?:in|out-?of|low)[-_]?stock|sold[-_]?(?:out)?|(?:un)?available|featured|positive|negative"
    r"|success|warning|danger|good|bad|one|two|three|four|five|.+--.+"
    r"|(?:category|tag|status|format|\w+_(?:cat|tag|brand)|product-type)-(?!name|title|label|text|li[sn]).+"
    r"|purchasable|(?:shipping-)?taxable|virtual|downloadable|onbackorder",
    re.IGNORECASE,
)
_SET_APART = re.compile(r"featured|promo|sponsor|advert|sticky|pinned", re.IGNORECASE)
_ON_SALE = re.compile(r"sale|special|discount|reduced", re.IGNORECASE)
_VARIANT = re.compile(r"[:\[/]")  # of a utility class, such as `md:w-1/2`
_GRID = re.compile(r"(?:col|cols|span|grid|small|medium|large|pure-u)(?:[-_][a-z]{2})?[-_]?\d.*")
_LAYOUT = re.compile(
    r"clear\w*|cf|f[lr]|(?:pull-|float-?|align-?|text-)?(?:left|right|center|top|bottom|middle)|row|col(?:-.*)?"
    r"|container(?:-fluid)?|wrap(?:per)?|inner|outer|box|block|bold|small|big|large|hidden|flex(?:-.*)?|grid"
    r"|relative|absolute|red|green|blue|gr[ae]y|black|white|nowrap|truncate|[mp][trblxy]?-?\d+|.{1,2}"
    r"|-?(?:d|w|h|z|bg|fs|fw|lh|font|text|items|justify|align|self|object|border|ring|rounded|shadow|gap|space"
    r"|inset|m(?:in|ax)-[wh]|[mp][trblxyse]?|leading|tracking|line-clamp|overflow|whitespace|hyphens|break"
    r"|opacity|aspect|cursor|transition|duration|grid-cols|shrink|grow|inline)-.*"
    r"|group|inline|(?:no-)?underline|(?:upper|lower)case|italic|border|rounded|shadow|transition|grow",
    re.IGNORECASE,
)
_GENERATED = re.compile(
    r"(?:css|sc|jsx|svelte|emotion|ember|yui|ng-tns|astro)[-_].*|.*\d{4}.*|.*\d[a-z]+\d.*|.*[:\[/].*"
    r"|.*(?:__|--)(?=[\w-]*\d|[\w-]+[A-Z][\w-]*[A-Z])[\w-]{5,8}|_(?=\w*[\dA-Z])\w{4,}"
)
_RANDOM_CASE = re.compile(r"(?:[a-z]{0,2}[A-Z]+){2,}[a-z]{0,2}")
_DIGITS = re.compile(r"\d+")
_HASH = re.compile(r"(?<![a-z])(?=[a-f]*\d)[0-9a-f]{6,}(?![a-z])")


@lru_cache(maxsize=8192)
def name_cost(name: str) -> float:
    if _GENERATED.fullmatch(name) or (
        4 < len(name) < 9 and _RANDOM_CASE.fullmatch(name) and not name.isupper()
    ):
        return GENERATED
    if _STATE.fullmatch(name):
        return STATE
    if _VARYING.fullmatch(name):
        return VARYING
    if _LAYOUT.fullmatch(name) or _GRID.fullmatch(name):
        return LAYOUT
    return NUMBERED if _DIGITS.search(name) else MEANINGFUL + max(0, len(name) - 20) / 30


def is_telling(name: str) -> bool:
    """Whether it names one component. A generated name does, though it says nothing to a reader."""
    return name_cost(name) not in (LAYOUT, VARYING, STATE) and not _VARIANT.search(name)


def is_incidental(name: str) -> bool:
    """Whether a row may have the class today and not tomorrow, and be the same kind of row."""
    says_little = name_cost(name) >= LAYOUT or bool(_ON_SALE.search(name))
    return says_little and not _SET_APART.search(name)


def stem(name: str) -> str:
    """One spelling for `post-17` and `post-18`. The numbers of a grid say where a column is, and stay."""
    return name if _GRID.fullmatch(name) else _DIGITS.sub("", _HASH.sub("", name))


@lru_cache(maxsize=8192)
def class_stems(classes: str) -> frozenset[str]:
    """The classes that say what an element is, without those that say how it is just now."""
    return frozenset(stem(name) for name in classes.split() if not _STATE.fullmatch(name))
