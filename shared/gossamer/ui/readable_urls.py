"""URLs as people read them. What could make one pass for another stays encoded. No I/O."""

import unicodedata
from urllib.parse import quote, unquote

import regex
from ada_url import idna_to_unicode

_PARTS = regex.compile(r"((?:[a-zA-Z][\w+.-]*://(?:[^/?#]*@)?)?)((?<=[/@])[^/?#]*|)(.*)", regex.DOTALL)
_ESCAPES = regex.compile(r"(?:%[0-9a-fA-F]{2})+")
_UNSEEN = regex.compile(r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\N{BRAILLE PATTERN BLANK}]")
# A page would collapse or hide any other space.
_LONE_SPACE = regex.compile(r"(?<=.)(?<!%20)%20(?!%20|$)")
_DELIMITERS = frozenset("%/\\?#&=+;:@\u2044\u2215\u2571\u29f8")  # the last four look like a slash
_LATIN_LOOKALIKES = frozenset("асԁеһіјӏорԛѕԝхуъьҽпгѵѡαικνορτυχγηεօոսհզց")
# Scripts that one language writes together, and that share no shapes with Latin.
_EAST_ASIAN = frozenset({"CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO"})
_SEGMENT = regex.compile(r"([/?#&=.:@]+)")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")


def readable_url(url: str) -> str:
    start, host, rest = _split(url)
    decoded = start + readable_host(host) + _ESCAPES.sub(lambda found: _unescaped(found[0]), rest)
    visible = _UNSEEN.sub(lambda found: quote(found[0], errors="surrogatepass"), decoded)
    return _LONE_SPACE.sub(" ", visible)


def readable_path(url: str) -> str:
    """All that follows the host."""
    _, host, rest = _split(url)
    return readable_url("/" + rest.removeprefix("/") if host else url)


def segments(url: str) -> list[tuple[str, bool]]:
    """Its pieces, and whether each is right-to-left. Unless those are isolated, `/A/B` is drawn as `/B/A`."""
    return [(piece, bool(_RIGHT_TO_LEFT.search(piece))) for piece in _SEGMENT.split(url) if piece]


def isolated(url: str) -> str:
    """With its segments kept in order by control characters, for a menu, which takes no markup."""
    start, end = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
    return "".join(start + piece + end if is_reversed else piece for piece, is_reversed in segments(url))


def _split(url: str) -> tuple[str, str, str]:
    found = _PARTS.fullmatch(url)
    assert found  # every part is optional
    return found[1], found[2], found[3]


def _unescaped(escapes: str) -> str:
    text = unquote(escapes, errors="surrogateescape")
    return "".join(c if _is_plain(c) else quote(c, safe="", errors="surrogateescape") for c in text)


def _is_plain(character: str) -> bool:
    return not _UNSEEN.match(character) and _DELIMITERS.isdisjoint(unicodedata.normalize("NFKC", character))


def readable_host(host: str) -> str:
    if not host.isascii() or "xn--" not in host:
        return host
    name, colon, port = host.partition(":")
    labels = idna_to_unicode(name).split(".")
    is_honest = all(_is_honest(label, labels[-1]) for label in labels)
    return ".".join(labels) + colon + port if is_honest else host


def _is_honest(label: str, top_level: str) -> bool:
    """Browsers' main rules: one script to a label, and no word of another script that reads as Latin."""
    if label.isascii():
        return True
    if not regex.fullmatch(r"[\p{Ll}\p{Lo}\p{Lm}\p{M}\d-]+", label) or _UNSEEN.search(label):
        return False
    if regex.search(r"[\p{Block=IPA_Extensions}\p{Block=Phonetic_Extensions}\u01c0-\u01c3]", label):
        return False  # variants of Latin letters and of punctuation
    letters = [character for character in label if character.isalpha()]
    scripts = {regex.split("[ -]", unicodedata.name(letter, ""))[0] for letter in letters}
    if scripts <= _EAST_ASIAN | {"LATIN"}:
        return True
    return len(scripts) == 1 and not (top_level.isascii() and _LATIN_LOOKALIKES.issuperset(letters))
