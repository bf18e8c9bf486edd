"""A regex for one kind of page, from some of its URLs."""

import re
from collections.abc import Collection, Iterator, Sequence

_SPECIAL = re.compile(r"[.^$*+?()\[\]{}|\\]")
_NUMBER = re.compile(r"\d+")
_ENDING = re.compile(r"(?:[-_]0)?(?:\.[a-z]{2,5})?$")
_ANY = "[^/?]+"
# Folders that name a kind of page. Any other word may be one category among several.
_KIND = re.compile(
    r"(?:produ[ck]t[eoi]?|produit|item|arti(?:cle|kel|culo|colo)|post|stor(?:y|ie)|detail|listing|job|offer|event"
    r"|thread|topic|question|doc|page|view|good|catalog(?:ue)?|shop|store|blog|new|wiki|itm|\w{1,2})s?"
)


def url_pattern(urls: Sequence[str], others: Collection[str] = (), *, strict: bool = False) -> str | None:
    """A pattern found in all of `urls` and none of `others`: the loosest, or with `strict` the tightest.

    The URLs are only a sample, so a loose pattern is the one that loses no page.
    """
    patterns = list(_patterns(urls))
    for pattern in reversed(patterns) if strict else patterns:
        regex = re.compile(pattern)
        if all(map(regex.search, urls)) and not any(map(regex.search, others)):
            return pattern
    return None


def link_pattern(links: Sequence[str], listings: Sequence[str], *, strict: bool = False) -> str | None:
    """As `url_pattern`, for the links on a listing's page. Later pages may have other categories."""
    own = {folder for url in listings for folder in _folders(url)}
    categories = {
        folder for url in links for folder in _folders(url)[:-1] if _may_be_a_category(folder)
    } - own
    # A twin of a link under other categories, which the pattern then has to fit as well.
    twin = "/".join("x-y" if part in categories else part for part in links[0].split("/"))
    if twin != links[0] and len(links) == 1:  # one link cannot show that its last part varies too
        twin = re.sub(r"(?<=/)[^/?\d]+(?=/?(?:\?|$))", r"x-\g<0>", twin, count=1)
    return url_pattern(list(dict.fromkeys([*links, twin])), listings, strict=strict)


def escaped(text: str) -> str:
    """`re.escape` would also put a backslash before each hyphen."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def path_and_query(url: str) -> str:
    return "/" + url.split("/", 3)[3]


def _folders(url: str) -> list[str]:
    return path_and_query(url).partition("?")[0].strip("/").split("/")


def _may_be_a_category(folder: str) -> bool:
    return not _NUMBER.search(folder) and not _KIND.fullmatch(folder.lower())


def _patterns(urls: Sequence[str]) -> Iterator[str]:
    """From loose to tight."""
    paths, queries = zip(*(path_and_query(url).partition("?")[::2] for url in urls), strict=True)
    folders = [path[1:].split("/") for path in paths]
    depth = min(map(len, folders))
    is_even = depth == max(map(len, folders))
    segments = [_segment(same) for same in zip(*folders, strict=False)]
    if len(urls) == 1 and not queries[0] and not _NUMBER.search(paths[0]):
        segments[-1 if segments[-1] or depth == 1 else -2] = _ANY
    telling = next((n for n, segment in enumerate(segments) if segment not in ("", _ANY)), None)
    query = _query(queries)
    if telling is not None and not query:
        end = min(telling + 2, depth)
        if end == telling + 2 and re.fullmatch(r"[\w-]+", segments[end - 1]):  # perhaps this page's category
            yield "/" + "/".join([*segments[: end - 1], _ANY])
        yield "/" + "/".join(segments[:end])
    whole = "/" + "/".join(segments)
    if query:
        yield whole + query
    elif telling is not None:
        yield whole
    if is_even and not query:
        yield ("" if telling is not None else "^https?://[^/]+") + whole + r"(\?|$)"


def _segment(texts: Sequence[str]) -> str:
    shapes = {r"\d+".join(map(escaped, _NUMBER.split(text))) for text in texts}
    # A slug that happens to hold a number is one of many, even if it is the only one here.
    if len(shapes) == 1 and (len(set(texts)) > 1 or len(re.findall(r"[-_]", texts[0])) < 2):
        return shapes.pop()
    if len(set(texts)) == 1 and len(texts) > 2:
        return shapes.pop()
    endings = {_ENDING.findall(_NUMBER.sub("0", text))[0] for text in texts}
    return _ANY + (escaped(endings.pop()).replace("0", r"\d+") if len(endings) == 1 else "")


def _query(queries: Sequence[str]) -> str:
    """The parameter that says which page it is."""
    parameters = [
        dict(pair.partition("=")[::2] for pair in re.split("[&;]", query) if pair) for query in queries
    ]
    shared = [name for name in parameters[0] if all(name in other for other in parameters)]
    telling = [name for name in shared if not name.startswith("utm_") and name not in ("ref", "from", "src")]
    best = max(telling, key=lambda name: len({found[name] for found in parameters}), default=None)
    return rf"\?(.*[&;])?{escaped(best)}=" if best else ""
