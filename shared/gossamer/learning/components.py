"""More of a list in another part of the page: the featured rows, the sticky threads, the next section.

Sites are built from components, whose classes stay the same wherever they are put.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from gossamer.extract.auto.product_roles import FURNITURE, OTHERS, UNSEEN, roles_named
from gossamer.extract.auto.product_words import OTHER_PRODUCTS, plain
from gossamer.extract.html.tree import Element
from gossamer.learning.indexed_page import lineage, select, value_of
from gossamer.learning.names import is_telling
from gossamer.learning.occurrences import is_aside, is_unseen, obscurity
from gossamer.learning.template import NOT_DATA, Template

_LEVELS = 3  # of a component that are compared, from the value up
_PLAIN_WORD = 9  # a name no longer than this, such as `title`, may be any component's
_HEADING = "(.//h2 | .//h3 | .//h4)[1]"


def more_of_the_same(
    candidates: Sequence[Element], template: Template, row_level: int, members: Collection[Element]
) -> dict[Element, Element]:
    """What is named like the examples and is outside the rows of `members`, each with its own row."""
    # A lone value starts no list, and each box of a sidebar is a list of its own.
    if len(members) < 2 or obscurity(template.examples[0]) >= 1:
        return {}
    held = {above for member in members for above in lineage(member)}
    named = [e for e in _named_alike(candidates, template, row_level) if e not in held]
    taken = {line[min(row_level, len(line) - 1)] for line in map(lineage, members)}
    regions: dict[Element, list[Element]] = {}
    for element in named:
        if taken.isdisjoint(lineage(element)):
            regions.setdefault(_outside(element, held)[-1], []).append(element)
    known = set(map(_identity, members))
    found = [
        element
        for region, elements in regions.items()
        if not _is_a_copy(elements, known) and not _is_headed_as_others(region, elements)
        for element in elements
        if not _is_set_apart(_outside(element, held), template)
    ]
    under = Counter(above for element in found for above in lineage(element))
    alone = ([e for e in _outside(element, held)[: row_level + 1] if under[e] == 1] for element in found)
    return {line[0]: line[-1] for line in alone if line}


def _named_alike(candidates: Sequence[Element], template: Template, row_level: int) -> Iterator[Element]:
    levels = list(zip(*template.lines, strict=True))[: min(row_level + 1, _LEVELS)]
    steps = [(level[0].tag, set.intersection(*map(_names, level))) for level in levels]
    for element in candidates:
        shared: list[str] = []
        for (tag, wanted), above in zip(steps, lineage(element), strict=False):
            names = _names(above)
            if above.tag != tag or not wanted <= names or (names and not wanted):
                break
            shared += wanted
        if len(shared) > 1 or any(len(name) > _PLAIN_WORD or not name.isalpha() for name in shared):
            yield element


def _names(element: Element) -> set[str]:
    return set(filter(is_telling, element.get("class", "").split()))


def _outside(element: Element, held: Collection[Element]) -> list[Element]:
    """It and its ancestors, as far as they hold nothing of the list so far."""
    return list(takewhile(lambda above: above not in held, lineage(element)))


def _identity(element: Element) -> tuple[str, str | None]:
    link = next((above for above in lineage(element)[:4] if above.tag == "a"), None)
    return value_of(element), None if link is None else link.get("href")


def _is_a_copy(elements: Sequence[Element], known: Collection[object]) -> bool:
    """Many pages have their list twice, for wide screens and for narrow ones."""
    copies = {_identity(element) for element in elements}
    return 2 * sum(copy in known for copy in copies) > max(len(copies), len(known))


def _is_headed_as_others(region: Element, elements: Sequence[Element]) -> bool:
    """As "Recently viewed" is, whose cards are the same and are not the page's subject."""
    headings = select(region, f"{_HEADING} | preceding-sibling::*[1][self::h2 or self::h3 or self::h4]")
    said = (value_of(heading) for heading in headings if heading not in lineage(elements[0]))
    return any(OTHER_PRODUCTS.search(plain(text)) for text in said)


def _is_set_apart(line: Sequence[Element], template: Template) -> bool:
    """By a name that the examples' own surroundings lack."""
    usual = {name for own in template.lines for above in own for name in above.get("class", "").split()}
    names = [name for above in line for name in above.get("class", "").split() if name not in usual]
    names += [above.get("id", "") for above in line]
    if roles_named(" ".join(names)) & (OTHERS | FURNITURE | UNSEEN) or any(map(NOT_DATA.fullmatch, names)):
        return True
    return is_aside(line, " ".join(names)) or is_unseen(line)
