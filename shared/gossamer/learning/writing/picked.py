"""What is asked of some picked values, whether they are elements of a page or parts of a JSON answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from gossamer.learning.suggestions import Suggestion
from gossamer.learning.writing.sample import Rows, Written


class LearnedField(NamedTuple):
    options: Written
    matches: Sequence[Any]  # the elements that it reads, or the paths of the JSON values
    suggestion: Suggestion


class Picked(Protocol):
    @property
    def examples(self) -> Sequence[Any]: ...

    def each(self, left_out: Rows = ()) -> Any:
        """For the rows that the examples stand for, excluded or not, but for `left_out`; None if no list."""

    def in_place_of(self, old: Any, each: Any) -> Any:
        """`each` with the exclusions that `old` has, from any page, but for rows that are now picked."""

    def in_rows(self, rows: Rows) -> LearnedField | None:
        """None if the examples are outside them."""

    def on_page(self) -> LearnedField: ...

    def narrowed(self, each: Any, rows: Rows) -> Any:
        """`each`, which gives `rows`, without those that were excluded."""

    def links(self, rows: Rows) -> Any:
        """A follow rule's `links` for the one link in each row; None if the rows have no such link."""

    def all_links(self) -> Any:
        """A follow rule's `links` for the whole page."""
