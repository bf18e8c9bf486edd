"""From clicks in the workbench to what they would give, and to the site file that has it."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from gossamer.errors import UsageError
from gossamer.extract.field_reader import is_empty
from gossamer.extract.html.tree import Element
from gossamer.extract.values import text_of
from gossamer.learning.json_picks import numbered_json
from gossamer.learning.suggestions import ValueType
from gossamer.learning.writing import actions
from gossamer.learning.writing.fields import family_of, source_of
from gossamer.learning.writing.homes import homes_on
from gossamer.learning.writing.keys import propose_key
from gossamer.learning.writing.links import link_at
from gossamer.learning.writing.paging import likely_links
from gossamer.learning.writing.picked import Picked
from gossamer.learning.writing.picked_elements import PickedElements, is_image
from gossamer.learning.writing.picked_json import PickedJson
from gossamer.learning.writing.placing import Placement, place_field
from gossamer.learning.writing.plan import Plan, put
from gossamer.model import Response
from gossamer.sites.yaml_text import as_yaml
from gossamer.ui.workbench.drafts import Draft

Read = Literal["text", "number", "date", "link", "image"]

_ATTRIBUTES = {"link": "href", "image": "src"}
_VALUES_SHOWN = 3


class Picks(Struct):
    """Elements are named by their place in `numbered`, and JSON values by theirs in `numbered_json`."""

    examples: list[int]
    excluded: list[int] = []
    read: Read | None = None  # None is whatever suits the values
    target: str | None = None  # None is the first that fits, and "" a new one
    name: str = ""  # "" is the one that is suggested


class LearnedPick(Struct):
    matches: list[int]
    values: list[str]  # the first few
    selector: str
    each: str | None
    target: str
    is_new: bool
    name: str
    read: str
    replaces: bool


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
    """What adding the field would do."""
    work = _Picking(draft, response, picks, seen)
    known = work.plan.targets
    (home, learned, shared), field = work.field()
    values = work.sample.values(field.options, work.sample.whole if shared else home.rows)
    members = (one for value in values for one in (value if isinstance(value, list) else [value]))
    is_url = family_of(field.options) == "url"
    return LearnedPick(
        [work.numbers[match] for match in learned.matches],
        [_shown(value) for value in members if not is_empty(value)][:_VALUES_SHOWN],
        _selector(field.options),
        _selector(home.rule["each"]) if home.has_rows and not shared else None,
        home.name,
        home.name not in known,
        field.name,
        (work.read or "link") if is_url else family_of(field.options),
        home.field(field.name) is not None,
    )


def edit(
    action: str, draft: Draft, response: Response, picks: Picks, seen: Sequence[Response] = ()
) -> Edited:
    work = _Picking(draft, response, picks, seen)
    plan, sample = work.plan, work.sample
    match action:
        case "field":
            placed, field = work.field()
            actions.add_field(plan, sample, placed.home, field, shared=placed.shared)
            propose_key(plan, sample, placed.home)
        case "rows":
            actions.use_as_rows(plan, sample, work.picked(), picks.target)
        case "follow":
            actions.follow(plan, sample, work.picked(), picks.target)
        case "next":
            actions.go_on_by(plan, sample, work.picked().examples[0])
        case "kind":
            actions.read_as_kind(plan, sample)
        case "render" | "plain":
            _set_render(plan, action == "render")
        case _:
            raise UsageError(f"the workbench cannot write `{action}`; write it in the site file")
    return Edited(plan.written_into(work.text, draft.path), plan.notes, work.question())


class _Picking:
    """One question's draft, page and clicks."""

    def __init__(self, draft: Draft, response: Response, picks: Picks, seen: Sequence[Response]) -> None:
        self.text = draft.text if draft.text.strip() else starter(response.url)
        self.sample = draft.sample(response)
        self.plan = Plan.of(self.text, draft.path, list(map(draft.sample, seen)))
        self._picks, self._name = picks, picks.name.strip()
        self._values = self._pickable()
        self.numbers = {value: number for number, value in enumerate(self._values)}
        self.read = picks.read or self._address_read()

    def picked(self, attribute: str | None = None) -> Picked:
        if self.sample.document.format not in ("html", "json"):
            raise UsageError(
                "fields are picked from HTML or JSON; for this page, write them in the site file"
            )
        examples, excluded = self._at(self._picks.examples), self._at(self._picks.excluded)
        if not examples:
            raise UsageError("click a value on the page first")
        if self.sample.is_json:
            return PickedJson(self.sample, examples, excluded)
        return PickedElements(self.sample, examples, excluded, attribute)

    def field(self) -> tuple[Placement, actions.NamedField]:
        picked = self.picked(_ATTRIBUTES.get(self.read or ""))
        placed = place_field(self.plan, self.sample, picked, self._picks.target)
        type: ValueType | None = "url" if self.read == "link" or self.read == "image" else self.read
        return placed, actions.named_field(self.sample, placed, self._name, type)

    def question(self) -> Question | None:
        listing = self.plan.unpaged
        if listing is None:
            return None
        if listing is not self.sample:
            self.plan.say(f"No link to a next page was found on {listing.url}; if it has one, pick it there.")
            return None
        choices = [Choice(self.numbers[link], label, url) for link, label, url in likely_links(listing)]
        how = f"{'Choose it here, or click' if choices else 'Click'} it and press Next page."
        return Question(f"No link to a next page was found. Is there one? {how}", choices)

    def _pickable(self) -> list[Any]:
        page = self.sample.document
        if page.format == "json":
            return list(numbered_json(page.data))
        return numbered(page.html) if page.format == "html" else []

    def _at(self, numbers: Sequence[int]) -> list[Any]:
        if not all(0 <= number < len(self._values) for number in numbers):
            raise UsageError("the page has changed since these were picked; open it again")
        return [self._values[number] for number in dict.fromkeys(numbers)]

    def _address_read(self) -> Read | None:
        """A picture means its address, and so does a link that is picked for a field of addresses."""
        examples = self._at(self._picks.examples)
        if self.sample.is_json or not examples:
            return None
        olds = [home.field(self._name) for home in homes_on(self.plan, self.sample)]
        if all(map(is_image, examples)):
            return "image"
        was_link = any(old and family_of(old) == "url" for old in olds)
        return "link" if was_link and all(link_at(example) is not None for example in examples) else None


def _shown(value: Any) -> str:
    """As the preview shows it, where 89.0 is 89."""
    text = text_of(value)[:200]
    return text.removesuffix(".0") if isinstance(value, float) else text


def _selector(field: Any) -> str:
    return " ".join(map(str, source_of(field).values()))


def _set_render(plan: Plan, is_on: bool) -> None:
    if isinstance(plan.site.get("render"), dict):
        if not is_on:
            raise UsageError("`render` has options that would be lost; remove it in the site file")
    elif is_on:
        put(plan.site, "render", True)
    else:
        plan.site.pop("render", None)
