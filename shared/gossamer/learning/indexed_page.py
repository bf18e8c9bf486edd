"""One page, indexed for the questions that the learner asks of it many times."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import Any

from gossamer.extract.charset import decode
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element, base_url, html_tree
from gossamer.extract.html.xpath import html_xpath
from gossamer.learning.paths import Condition, PathStep
from gossamer.learning.prose import Prose


class IndexedPage:
    def __init__(self, source: str | bytes | Element, url: str | None = None) -> None:
        if isinstance(source, bytes):
            source = decode(source, url=url)
        self.tree = html_tree(source) if isinstance(source, str) else source
        self.url = url
        self._indexes: dict[str, dict[tuple[str, str | int], list[Element]]] = {}
        self._matches: dict[tuple[str, str, int], Collection[Element]] = {}
        self._siblings: dict[tuple[Element | None, str], dict[Element, int]] = {}

    @cached_property
    def prose(self) -> Prose:
        return Prose(self.tree)

    @cached_property
    def base(self) -> str | None:
        return self.url and base_url(self.tree, self.url)

    def matching(self, tag: str, condition: Condition | None) -> Collection[Element]:
        if condition is None:
            return self._index(tag).get(("tag", ""), ())
        if condition.key:
            return self._index(tag).get(condition.key, ())
        key = (tag, condition.xpath, condition.hops)
        if key not in self._matches:
            self._matches[key] = select(self.tree, f"//{PathStep(tag, (condition,)).xpath}")
        return self._matches[key]

    def position(self, element: Element) -> tuple[int, int]:
        """Its place among the siblings of its tag, from 1, and how many they are."""
        parent, tag = element.getparent(), tag_of(element)
        places = self._siblings.get((parent, tag))
        if places is None:
            siblings = [element] if parent is None else [child for child in parent if child.tag == tag]
            places = self._siblings[parent, tag] = {sibling: n for n, sibling in enumerate(siblings, 1)}
        return places[element], len(places)

    def _index(self, tag: str) -> dict[tuple[str, str | int], list[Element]]:
        if tag in self._indexes:
            return self._indexes[tag]
        index = self._indexes[tag] = defaultdict(list)
        seen: Counter[Element | None] = Counter()
        last = {}
        index["tag", ""] = list(self.tree.iter(tag))
        for element in index["tag", ""]:
            parent = element.getparent()
            seen[parent] = place = seen.get(parent, 0) + 1
            last[parent] = element
            index["position", place].append(element)
            for name, value in element.items():
                index["has", name].append(element)
                if name == "class":
                    for word in value.split():
                        index["class", word].append(element)
                else:
                    index[f"@{name}", value].append(element)
        index["position", -1] = list(last.values())
        return index


_compiled = lru_cache(maxsize=512)(html_xpath)


def select(context: Element, xpath: str) -> Any:
    return _compiled(xpath)(context)


def tag_of(element: Element) -> str:
    return element.tag


def lineage(element: Element) -> list[Element]:
    """The element, then its ancestors. An index into this list is called a level."""
    return [element, *element.iterancestors()]


def language_of(element: Element) -> str:
    return lineage(element)[-1].get("lang", "").strip().lower().replace("_", "-")


def value_of(element: Element, part: str = "") -> str:
    if not part:
        return visible_text(element)
    found = select(element, part)
    return text_of(found[0]) if found else ""


def text_of(node: Element | str) -> str:
    return " ".join(node.split()) if isinstance(node, str) else visible_text(node)
