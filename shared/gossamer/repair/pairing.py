"""Which row of a new page is which known one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gossamer.extract.field_context import FieldContext
from gossamer.extract.field_reader import FieldReader
from gossamer.extract.field_spec import Field
from gossamer.extract.html.hrefs import absolute
from gossamer.extract.structured.table_row import TableRow
from gossamer.extract.values import leaves
from gossamer.learning.occurrences import Occurrence
from gossamer.learning.prose import fold_loosely
from gossamer.repair.sample import Page, Values, data_in, elements_in

MOST_ROWS = 60  # of a page
_LONGEST_TOKEN = 300
_VALUE = 20  # the worth of a token that is a value of the row, and not only stood in it
_FIGURE = 0.4  # the worth of a token with no letter, since a new row may have a known one's price


@dataclass(eq=False)
class KnownRow:
    values: Values
    before: FieldContext | None = None


@dataclass(eq=False)
class Scope:
    """What an `each` searches: a page, or the row that a nested field belongs to."""

    page: Page
    context: FieldContext
    before: FieldContext | None
    known: list[KnownRow] = field(default_factory=list)


class Paired(NamedTuple):
    scope: Scope
    context: FieldContext
    known: KnownRow | None


def rows_of(each: Field, context: FieldContext) -> list[FieldContext]:
    return [context.within(row) for row in FieldReader(each).values(context) if row is not None][:MOST_ROWS]


class Pairing:
    """A row is known by its tokens: the texts and addresses that no other known row has."""

    def __init__(self, scopes: Sequence[Scope], moves: Mapping[str, str]) -> None:
        self.scopes = scopes
        self._moves = moves
        self._values = {token for scope in scopes for row in scope.known for token in self._of_values(row)}
        self._owners: dict[str, list[KnownRow]] = defaultdict(list)
        for row in (row for scope in scopes if scope.page.has_changed for row in scope.known):
            tokens = {token for token, _ in _tokens(row.before)} if row.before else set()
            for token in {moves.get(token, token) for token in tokens} | self._of_values(row):
                self._owners[token].append(row)
        self._owners.pop("", None)

    def paired(self, each: Field) -> list[Paired]:
        found = []
        for scope in self.scopes:
            rows = rows_of(each, scope.context)
            if not scope.page.has_changed:
                found += [Paired(scope, row, None) for row in rows]
                continue
            votes = [
                (-n, at, known) for at, row in enumerate(rows) for known, n in self.votes(row, scope).items()
            ]
            taken: dict[int, KnownRow] = {}
            for n, at, known in sorted(votes, key=lambda vote: vote[:2]):
                if n <= -1 and at not in taken and known not in taken.values():
                    taken[at] = known
            if len(rows) == len(scope.known) == 1:
                taken.setdefault(0, scope.known[0])
            found += [Paired(scope, row, taken.get(at)) for at, row in enumerate(rows)]
        return found

    def votes(self, context: FieldContext, scope: Scope) -> dict[KnownRow, float]:
        votes: dict[KnownRow, float] = defaultdict(float)
        for token in {token for token, _ in _tokens(context)}:
            if owner := self._owner(token, scope):
                worth = _VALUE if token in self._values else 1
                votes[owner] += worth if any(map(str.isalpha, token)) else _FIGURE
        return votes

    def still_shown(self, scope: Scope) -> set[KnownRow]:
        """Its own known rows of which it has some value. A stray word from around one is not enough."""
        tokens = {token for token, _ in _tokens(scope.context) if any(map(str.isalpha, token))}
        return {
            row
            for row in scope.known
            if any(token in tokens and self._owner(token, scope) is row for token in self._of_values(row))
        }

    def _of_values(self, row: KnownRow) -> set[str]:
        return {self._moves.get(token, token) for token in map(_token, leaves(row.values))}

    def places(self, scope: Scope) -> dict[KnownRow, dict[str, list[Occurrence]]]:
        """Where the tokens of the scope's own known rows are."""
        found: dict[KnownRow, dict[str, list[Occurrence]]] = {row: {} for row in scope.known}
        for token, place in _tokens(scope.context):
            if place and (owner := self._owner(token, scope)) in found:
                assert owner
                found[owner].setdefault(token, []).append(place)
        return found

    def _owner(self, token: str, scope: Scope) -> KnownRow | None:
        owners = self._owners.get(token, [])
        if len(owners) > 1 and all(owner.values == owners[0].values for owner in owners[1:4]):
            owners = [owner for owner in owners if owner in scope.known] or owners[:1]  # it is on two pages
        return owners[0] if len(owners) == 1 else None


def _tokens(context: FieldContext) -> Iterator[tuple[str, Occurrence | None]]:
    if (data := data_in(context)) is not None and not isinstance(data, TableRow):
        yield from ((_token(leaf), None) for leaf in leaves(data))
        return
    for element in elements_in(context.within(data.element) if data is not None else context):
        if len(text := element.text_content()) < _LONGEST_TOKEN:
            yield fold_loosely(text), Occurrence(element)
        for name in ("href", "src"):
            if (address := element.get(name)) and (url := absolute(address, context.page)):
                yield url, Occurrence(element, 0.0, name)


def _token(value: Any) -> str:
    text = str(value)
    return text if text.startswith(("http://", "https://")) else fold_loosely(text[:_LONGEST_TOKEN])
