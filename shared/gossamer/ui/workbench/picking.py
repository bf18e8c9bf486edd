"""From clicked elements to a field or a follow rule, and to the site file that has it."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Any, Literal

from msgspec import Struct

from gossamer.errors import UsageError
from gossamer.extract.html.tree import Element
from gossamer.learning.addresses import url_pattern
from gossamer.learning.detail_links import detail_links
from gossamer.learning.indexed_page import IndexedPage, lineage
from gossamer.learning.next_page import find_paging
from gossamer.learning.proposal import paging_rules, site_for
from gossamer.learning.records import Records, field_in_rows, records_from
from gossamer.learning.rules import Rule, clicked, learn_elements
from gossamer.learning.yaml_output import as_yaml, field_spec
from gossamer.model import Response
from gossamer.sites.editing import top_keys, with_addition
from gossamer.sites.interpreter.rows import Rows
from gossamer.sites.spec import Spec, Target
from gossamer.ui.workbench.drafts import Draft

_ATTRIBUTES = {"link": "href", "image": "src"}
_VALUES_SHOWN = 3


class Picks(Struct):
    """Elements are named by their place in `numbered`."""

    examples: list[int]
    excluded: list[int] = []
    read: Literal["text", "number", "date", "link", "image"] | None = None
    target: str | None = None  # None is the first that fits, and "" a new one
    name: str = ""


class LearnedPick(Struct):
    matches: list[int]
    values: list[str]  # the first few
    selector: str
    each: str | None
    target: str
    is_new: bool
    name: str = "value"
    read: str = "text"
    replaces: bool = False


class Choice(Struct):
    number: int
    label: str
    url: str


class Question(Struct):
    text: str
    choices: list[Choice]


class Edited(Struct):
    text: str
    notes: list[str] = []
    question: Question | None = None


def numbered(tree: Element) -> list[Element]:
    return list(tree.iter("*"))


def starter(url: str) -> str:
    return as_yaml({"seeds": [url]})


def learn(draft: Draft, response: Response, picks: Picks, seen: Sequence[Response] = ()) -> LearnedPick:
    lesson = _Lesson(draft, response, picks)
    rule, numbers = lesson.rule, {element: n for n, element in enumerate(lesson.elements)}
    matches: list[Element] = []
    values: list[str] = []
    for row in lesson.rows:
        matches += rule.elements(row)[: None if rule.many else 1]
        if len(values) < _VALUES_SHOWN:
            values += rule.extract(row)[: None if rule.many else 1]
    return LearnedPick(
        [numbers[element] for element in matches],
        [value[:200] for value in values[:_VALUES_SHOWN]],
        rule.selector,
        lesson.each.selector if lesson.each else None,
        lesson.name,
        lesson.target is None,
    )


def edit(
    action: str, draft: Draft, response: Response, picks: Picks, seen: Sequence[Response] = ()
) -> Edited:
    if action == "field":
        return Edited(with_field(draft, response, picks, picks.name))
    if action == "follow":
        return Edited(with_links(draft, response, picks))
    raise UsageError(f"the workbench cannot write `{action}`; write it in the site file")


def with_field(draft: Draft, response: Response, picks: Picks, name: str) -> str:
    """The draft's text with the picked field added."""
    if not (name := name.strip()):
        raise UsageError("give the field a name")
    lesson = _Lesson(draft, response, picks)
    text, url = draft.text if draft.text.strip() else starter(response.url), response.url
    field = _typed(field_spec(lesson.rule), lesson.rule, picks.read or "text")
    if lesson.target:
        if any(known.name == name for known in lesson.target.fields):
            raise UsageError(f"{lesson.name} already has a field {name}; remove it, or choose another name")
        return with_addition(text, ("targets", lesson.name, "fields", name), field)
    seeds = [seed for seeds in lesson.spec.seeds for seed in seeds.urls] or [url]
    proposed = site_for([lesson.page], Records(lesson.each, {name: lesson.rule})).site
    [target] = proposed["targets"].values()
    if seeds == [url] and not top_keys(text) & {"targets", "follow", "extends", "sitemaps"}:
        # The file says only where to start, so it takes what `gossamer learn` would propose.
        if more := [seed for seed in proposed["seeds"] if seed != url]:
            text = with_addition(text, ("seeds",), more)
        if "follow" in proposed:
            text = with_addition(text, ("follow",), proposed["follow"])
    elif not lesson.each and (match := url_pattern([url], [seed for seed in seeds if seed != url])):
        target["match"] = match
    target = {key: target[key] for key in ("match", "each") if key in target} | {"fields": {name: field}}
    return with_addition(text, ("targets", lesson.name), target)


def with_links(draft: Draft, response: Response, picks: Picks) -> str:
    """The draft's text with a rule that follows the picked links."""
    lesson = _Lesson(draft, response, picks)
    rule = learn_elements(lesson.page.tree, lesson.examples, exclude=lesson.excluded)
    links = detail_links(lesson.page, response.url, rule)
    if links is None:
        raise UsageError("what is picked holds no links")
    text = draft.text if draft.text.strip() else starter(response.url)
    # The first rule replaces the default of following every link, so the pager needs one too.
    paging = [] if "follow" in top_keys(text) else paging_rules(find_paging(lesson.page, response.url))
    return with_addition(text, ("follow",), [*paging, {"links": links.rule.selector}])


class _Lesson:
    """The picks, and the rule that they give within an existing target or a new one."""

    def __init__(self, draft: Draft, response: Response, picks: Picks) -> None:
        self.spec: Spec = draft.spec()
        self._state = draft.page_state(response)
        if self._state.page().format != "html":
            raise UsageError("fields are picked from HTML; for this page, write them in the site file")
        self.page = IndexedPage(self._state.page().html, response.url)
        self.elements = numbered(self.page.tree)
        self._attribute = _ATTRIBUTES.get(picks.read or "text")
        self.examples, self.excluded = self._picked(picks.examples), self._picked(picks.excluded)
        if not self.examples:
            raise UsageError("click a value on the page first")
        self._places = [[clicked(example, self._attribute)] for example in self.examples]
        self.each: Rule | None = None
        self.target: Target | None = None
        targets = [target for target in self.spec.targets if not target.implicit]
        # A target with rows fits only if the picks are in them, which says more than a URL does.
        for target in sorted(targets, key=lambda target: target.each is None):
            if picks.target in (None, target.name) and self._fits(target):
                self.target, self.name = target, target.name
                return
        if picks.target:
            raise UsageError(f"{picks.target} does not apply to this page, or the picks are outside its rows")
        names = chain(["item"], (f"item{number}" for number in count(2)))
        self.name = next(name for name in names if all(name != target.name for target in targets))
        records = records_from(self.page, {"": self._places}, self.excluded)
        self.each, self.rule = records.each, records.fields[""]
        self.rows = records.each.elements(self.page.tree) if records.each else [self.page.tree]

    def _fits(self, target: Target) -> bool:
        rows = Rows(target)
        if not rows.applies_to(self._state):
            return False
        if target.each is None:
            self.rows = [self.page.tree]
            self.rule = self._on_page()
            return True
        self.rows = [context.row for context in rows.of(self._state) if isinstance(context.row, Element)]
        if rule := self.rows and field_in_rows(self.page, self.rows, self._places, self.excluded):
            self.rule = rule
        return bool(rule)

    def _on_page(self) -> Rule:
        return learn_elements(self.page.tree, self.examples, exclude=self.excluded, attribute=self._attribute)

    def _picked(self, numbers: Sequence[int]) -> list[Element]:
        if not all(0 <= number < len(self.elements) for number in numbers):
            raise UsageError("the page has changed since these were picked; open it again")
        return list(dict.fromkeys(self._holder(self.elements[number]) for number in numbers))

    def _holder(self, element: Element) -> Element:
        """A click lands on a link's text or an image's frame, and means the link or the image."""
        if self._attribute is None:
            return element
        near = chain(lineage(element), element.iterdescendants("*"))
        return next((other for other in near if other.get(self._attribute) is not None), element)


def _typed(field: str | dict[str, Any], rule: Rule, read: str) -> str | dict[str, Any]:
    if read not in ("number", "date"):
        return field
    options = field if isinstance(field, dict) else {"css" if rule.css else "xpath": field}
    return options | {"type": read}
