"""The way from one page of a listing to the next.

Later pages have links that the first lacks, such as "previous", so position is never used.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.learning.addresses import escaped, path_and_query
from gossamer.learning.indexed_page import IndexedPage, select, tag_of
from gossamer.learning.paths import is_plain, is_writable, literal
from gossamer.urls import host_of, resolve_page, route_of

_WORDS = re.compile(
    r"\W*(?:next(?: \d+)?(?: page| results)?|older(?: posts| entries)?|more(?: results)?|(?:load|show) more"
    r"|weiter|vor|nächste(?: seite)?|(?:page )?suivante?|(?:página )?siguiente|próxim[ao](?: página)?"
    r"|avanti|(?:pagina )?successiv[ao]|volgende(?: pagina)?|nästa|neste|næste|seuraava|następna|dalej|další"
    r"|seguinte|sonraki|далее|дальше|впер[её]д|следующая(?: страница)?"
    r"|下一?[页頁]|后一?页|次へ|次のページへ?|다음)\W*",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?:.*[-_])?next(?:[-_]?(?:page|link|btn|button|posts?)\w*)?|.*[a-z]Next(?:Page)?")
_ARROWS = ("›", ">", "→", "❯", "»", ">>")  # the doubled ones often lead to the last page
_NUMBERS = re.compile(r"(\d+)")
_COUNT = re.compile(
    r"(?:[-_/?&;](?:\w*page(?:d|_?n(?:o|r|um\w*))?|pg|pn|pagina|seite|sida|strona)[-_/=]?|[?&;]p="
    r"|(?P<offset>[/?&;](?:offset|start|skip|from)[/=]))(?P<number>\d{1,5})(?![\w-])",
    re.IGNORECASE,
)


class NextPage(NamedTuple):
    url: str  # of the next page
    selector: str | None = None  # of the link to it
    pattern: str | None = None  # where there is no such link: of the numbered pages' URLs


def find_paging(page: IndexedPage, url: str, listed: Collection[str] = ()) -> NextPage | None:
    """`listed` are the pages that its rows link to. A table of contents calls the first of them "next"."""
    links = {}
    for link in page.tree.iter("a", "link"):
        href = link.get("href", "#")
        to = resolve_page(href, page.base or url) if href[:1] != "#" or route_of(href) else None
        if to and to != url and host_of(to) == host_of(url):
            links[link] = to
    texts = {link: visible_text(link) for link in links}
    entries = {to for link, to in links.items() if to in listed and not _is_of_a_pager(link, texts[link])}
    links = {link: to for link, to in links.items() if to not in entries}
    numbered = _numbered(links, texts, url) or _counted(links.values(), url)
    offers = [
        # A pager that counts confirms which "next" is its own, and not a carousel's or a calendar's.
        (rank - (10 if numbered and to == numbered.url else 0), NextPage(to, selector))
        for link, to in links.items()
        for rank, selector in _selectors(link, texts[link])
        if _leads_only_to(page, selector, to, links)
    ]
    if numbered:
        offers.append((1.5, numbered))
    return min(offers, key=lambda offer: offer[0], default=(0, None))[1]


def _is_of_a_pager(link: Element, text: str) -> bool:
    """A pager may stand among the rows, and be taken for one."""
    return bool(re.fullmatch(r"\W*\d*\W*", text)) or any(_selectors(link, text))


def _selectors(link: Element, text: str) -> Iterator[tuple[float, str]]:
    tag = tag_of(link)
    if "next" in link.get("rel", "").split():
        yield (0 if tag == "a" else 1), f"{tag}[rel{'=' if link.get('rel') == 'next' else '~='}next]"
    if tag != "a":
        return
    for element, tail in ((link, ""), (link.getparent(), " > a")):
        if element is not None and is_plain(tag_of(element)):
            names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id', '')}"]
            for name in (name for name in names if is_plain(name[1:]) and _NAME.fullmatch(name[1:])):
                yield 2, f"{tag_of(element)}{name}{tail}"
    for holder, name in ((link, "aria-label"), (link, "title"), (link.find("img"), "alt")):
        said = "" if holder is None else holder.get(name, "")
        if _WORDS.fullmatch(said) and is_writable(said):
            yield 3, f"//a[{'' if holder is link else 'img/'}@{name}={literal(said)}]"
    if (text in _ARROWS or (len(text) < 30 and _WORDS.fullmatch(text))) and is_writable(text):
        rank = 5 + _ARROWS.index(text) if text in _ARROWS else 4.5 if "more" in text.lower() else 4
        yield rank, f"//a[normalize-space()={literal(select(link, 'normalize-space()'))}]"


def _leads_only_to(page: IndexedPage, selector: str, url: str, links: dict[Element, str]) -> bool:
    """Every teaser has a "More" link, and none of them is the next page."""
    return not selector.startswith("/") or {links.get(link, url) for link in select(page.tree, selector)} == {
        url
    }


def _numbered(links: dict[Element, str], texts: dict[Element, str], url: str) -> NextPage | None:
    """Links that say 2 and 3, to URLs that differ in one number."""
    by_text: dict[str, list[str]] = {}
    for link, to in links.items():
        if (text := texts[link].strip("[]() ")) in ("2", "3"):
            by_text.setdefault(text, []).append(path_and_query(to))
    found = []
    for second in list(dict.fromkeys(by_text.get("2", ())))[:50]:
        pieces = _NUMBERS.split(second)
        thirds = (_NUMBERS.split(third) for third in by_text.get("3", ())[:100])
        changes = [
            [n for n, pair in enumerate(zip(pieces, third, strict=True)) if pair[0] != pair[1]]
            for third in thirds
            if third[::2] == pieces[::2]
        ]
        at = next((change[0] for change in changes if len(change) == 1), None)
        if at is None and "2" in pieces[1::2] and _shared_start(second, url) >= len(path_and_query(url)) - 5:
            at = len(pieces) - 1 - pieces[::-1].index("2")
        if at is not None:
            # Page 1 under its number would give the seed's rows twice.
            first = "1" if pieces[at] == "2" else "0"
            before, after = (escaped("".join(side)) for side in (pieces[:at], pieces[at + 1 :]))
            paging = NextPage(resolve_page(second, url) or url, pattern=rf"{before}(?!{first}\b)\d+{after}$")
            found.append((_shared_start(second, url), paging))
    # Each thread of a forum has a pager too; the listing's own is the one that is most like its URL.
    best = max((shared for shared, _ in found), default=0)
    nearest = [paging for shared, paging in found if shared == best]
    return nearest[0] if len({paging.pattern for paging in nearest}) == 1 else None


def _counted(addresses: Iterable[str], url: str) -> NextPage | None:
    """A link that says nothing, such as an arrow's icon, but whose URL is this one's with the next number."""
    rest, count = _without_count(path_and_query(url))
    for to in dict.fromkeys(addresses):
        path = path_and_query(to)
        found = _COUNT.search(path)
        if not found or _without_count(path)[0] != rest:
            continue
        number, is_offset = int(found["number"]), bool(found["offset"])
        if number > (count or 0) if is_offset else number == (1 if count is None else count) + 1:
            before, after = escaped(path[: found.start("number")]), escaped(path[found.end("number") :])
            # The first page under its number would give the seed's rows twice.
            first = "" if count is not None else r"(?!0\b)" if is_offset else r"(?!1\b)"
            return NextPage(to, pattern=rf"{before}{first}\d+{after}$")
    return None


def _without_count(path: str) -> tuple[frozenset[str], int | None]:
    """The rest of a path and query, in any order, and the page number or offset in it."""
    found = _COUNT.search(path)
    rest = re.split(r"[/?&;]|\.html?\b", _COUNT.sub("", path, count=1))
    return frozenset(rest) - {"", "index"}, found and int(found["number"])


def _shared_start(path: str, url: str) -> int:
    own = path_and_query(url)
    return next(
        (n for n, (a, b) in enumerate(zip(path, own, strict=False)) if a != b), min(len(path), len(own))
    )
