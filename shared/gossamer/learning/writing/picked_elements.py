"""Rows, fields and links from elements that were clicked."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import chain
from typing import Any

from gossamer.errors import UsageError
from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.learning.exclusions import not_being
from gossamer.learning.indexed_page import lineage, select
from gossamer.learning.lists import Wanted, paths_for
from gossamer.learning.meanings import learn_field
from gossamer.learning.records import field_in_rows, records_from
from gossamer.learning.rules import Rule, clicked, learn_elements
from gossamer.learning.writing.fields import long_form, suggestion_for
from gossamer.learning.writing.left_out import RowTest, passes, with_exclusions_of, with_test
from gossamer.learning.writing.links import as_links, link_at, own_links
from gossamer.learning.writing.listings import row_pairs
from gossamer.learning.writing.picked import LearnedField
from gossamer.learning.writing.sample import Rows, Sample

_FEWEST_TURNS = 3


class PickedElements:
    """`attribute` is `href` to read links, and `src` to read images."""

    def __init__(
        self, sample: Sample, examples: Sequence[Element], excluded: Sequence[Element], attribute: str | None
    ) -> None:
        self._sample, self._page = sample, sample.page
        self.examples = list(dict.fromkeys(_holder(element, attribute) for element in examples))
        self._excluded = [_holder(element, attribute) for element in excluded]
        self._places = [[clicked(example, attribute)] for example in self.examples]

    def each(self, left_out: Rows = ()) -> Any:
        each = records_from(self._page, {"": self._places}).each
        if each is None:
            return None
        each = self._headed(each.elements(self._page.tree)) or each
        rows = each.elements(self._page.tree)
        return self._without(each.selector, rows, [row for row in rows if row in left_out])

    def in_place_of(self, old: Any, each: Any) -> Any:
        rows = self._sample.rows({"each": each})
        pairs = row_pairs(self._sample.rows({"each": old}), rows)
        wanted = [*(new for _, new in pairs), *self._taught(rows)]
        return with_exclusions_of(old, each, pairs[0], wanted) if pairs else each

    def in_rows(self, rows: Rows) -> LearnedField | None:
        if not all(isinstance(row, Element) for row in rows):
            return None
        # An exclusion that took its row away has no more to say of the field.
        inside = [element for element in self._excluded if not set(rows).isdisjoint(lineage(element))]
        rule = field_in_rows(self._page, rows, self._places, inside)
        return _learned(rule, rows) if rule else None

    def on_page(self) -> LearnedField:
        rule = learn_field([(self._page, self._places)], self._excluded, one_value=True)
        return _learned(rule, [self._page.tree])

    def narrowed(self, each: Any, rows: Rows) -> Any:
        """To exclude a value that most rows have is to exclude its row. A rare one goes alone."""
        rule = field_in_rows(self._page, rows, self._places) if self._excluded else None
        if rule is None:
            return each
        values = {row: found for row in rows if (found := rule.elements(row))}
        is_common = 2 * len(values) > len(rows)
        banned = []
        for row in rows:
            own = values.get(row, ()) if is_common else ()
            if row in self._excluded or (own and all(map(self._is_excluded, own))):
                banned.append(row)
        return self._without(each, rows, banned)

    def links(self, rows: Rows) -> Any:
        picked = [link for link in map(link_at, self.examples) if link is not None]
        rule = own_links(self._sample, rows, picked if len(picked) == len(self.examples) else ())
        return rule and as_links(rule)

    def all_links(self) -> Any:
        links = [link for link in map(link_at, self.examples) if link is not None]
        if len(links) < len(self.examples):
            raise UsageError("what is picked holds no links")
        excluded = [link for link in map(link_at, self._excluded) if link is not None]
        return as_links(learn_elements(self._page.tree, links, exclude=excluded))

    def _taught(self, rows: Rows) -> list[Element]:
        around = {above for example in self.examples for above in lineage(example)}
        return [row for row in rows if row in around]

    def _headed(self, rows: Rows) -> Rule | None:
        """A summary that follows its linked title belongs to that title's row."""
        links = [link for head in _heads(self._taught(rows)) for link in select(head, "(.//a[@href])[1]")]
        each = records_from(self._page, {"": [[clicked(link)] for link in links]}).each if links else None
        if each is None or own_links(self._sample, rows):
            return None
        heads = each.elements(self._page.tree)
        return each if own_links(self._sample, heads) and self.in_rows(heads) else None

    def _is_excluded(self, value: Element) -> bool:
        return any(value in lineage(element) or element in lineage(value) for element in self._excluded)

    def _without(self, each: Any, rows: Rows, banned: Rows) -> Any:
        taught = self._taught(rows)
        banned = [row for row in banned if row not in taught]
        if not banned:
            return each
        kept = [row for row in rows if row not in banned]
        if not isinstance(each, str) or "not(" in each:  # it may leave out rows of pages that are not at hand
            return reduce(lambda each, row: _also_without(each, row, kept), banned, each)
        examples = [row for row in kept if row in taught] or kept[:2]
        wanted = Wanted(examples, dict.fromkeys(kept, 1.0), "", {*banned, *rows_left_out(rows)})
        return Rule(tuple(paths_for([self._page], wanted)), many=True).selector


def rows_left_out(rows: Rows) -> list[Element]:
    """The elements that stand among the rows and are none, as those that were excluded earlier."""
    own = {row for row in rows if isinstance(row, Element)}
    lists = {(lineage(row)[1], row.tag) for row in own if row.getparent() is not None}
    return [other for parent, tag in lists for other in parent.iterchildren(tag) if other not in own]


def is_image(element: Element) -> bool:
    return next(element.iter("img"), None) is not None and not visible_text(element)


def _also_without(each: Any, row: Element, kept: Rows) -> Any:
    tests = (RowTest(test.xpath, test.css) for test in sorted(not_being(row), key=lambda test: test.cost))
    test = next((test for test in tests if passes(test, kept)), None)
    if test is None:
        raise UsageError("nothing sets the excluded row apart from the others")
    return with_test(each, test)


def _heads(rows: Rows) -> list[Element]:
    """What stands before each, if they take turns, as a title and its summary do."""
    heads = [head for row in rows for head in select(row, "preceding-sibling::*[1]")]
    if len(heads) < len(rows) or len(set(map(_look, heads))) != 1 or _look(heads[0]) == _look(rows[0]):
        return []
    looks = Counter(map(_look, select(rows[0], "../*")))
    return heads if looks[_look(heads[0])] >= max(looks[_look(rows[0])], _FEWEST_TURNS) else []


def _look(element: Element) -> tuple[str, str | None]:
    return element.tag, element.get("class")


def _holder(element: Element, attribute: str | None) -> Element:
    """A click lands on a link's text or an image's frame, and means the link or the image."""
    if attribute is None:
        return element
    if attribute == "src" and (image := next(element.iter("img"), None)) is not None:
        return image
    near = chain(lineage(element), element.iterdescendants("*"))
    return next((other for other in near if other.get(attribute) is not None), element)


def _learned(rule: Rule, rows: Rows) -> LearnedField:
    most = None if rule.many or rule.meaning == "joined" else 1
    matches = [element for row in rows for element in rule.elements(row)[:most]]
    return LearnedField(long_form(rule), matches, suggestion_for(rule, rows))
