"""A page at hand, on which parts of a site file can be tried as a crawl would read them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from gossamer.extract.document import Document
from gossamer.extract.field_context import FieldContext, Ledger
from gossamer.extract.field_reader import FieldReader
from gossamer.extract.field_spec import KINDS, Field
from gossamer.extract.structured.kinds import reading
from gossamer.extract.structured.table_row import as_markup
from gossamer.extract.values import text_of
from gossamer.learning.indexed_page import IndexedPage
from gossamer.sites.compiler.field_scope import FieldScope
from gossamer.sites.compiler.fields import read_field, read_links, read_values
from gossamer.sites.compiler.recompiling import as_node
from gossamer.sites.compiler.url_rules import url_rule
from gossamer.sites.compiler.yaml_nodes import Invalid, Node
from gossamer.sites.interpreter.request_builder import matches
from gossamer.urls import resolve_page

UNKNOWN_URL = "https://example.invalid/"  # of a saved page that does not say where it is from

Written = dict[str, Any]  # a site, a rule or a field's options, as its file says it
Rows = Sequence[Any]  # elements, or the values of a JSON answer


def fits(match: Any, url: str) -> bool:
    """`match` is a URL rule as written; None fits all."""
    return match is None or matches(url_rule(as_node(match)), url)


def opposite(match: Any) -> Any:
    return match["not"] if isinstance(match, dict) and list(match) == ["not"] else {"not": match}


class Sample:
    """A field that cannot be read alone, as one that needs a plugin or another field, finds nothing here."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.url = document.url
        self.is_json = document.format == "json"
        self._context = FieldContext(document, document, Ledger(), document.url)

    def at(self, url: str) -> "Sample":
        return Sample(Document(replace(self.document.response, url=url)))

    @cached_property
    def page(self) -> IndexedPage:
        return IndexedPage(self.document.html, None if self.url == UNKNOWN_URL else self.url)

    @cached_property
    def kind(self) -> str | None:
        return next((kind for kind in KINDS if reading(kind, self._context, kind)), None)

    @property
    def whole(self) -> Rows:
        """The page as the one row of a rule that has no `each`."""
        return [self.document]

    def rows(self, rule: Written) -> Rows:
        if not fits(rule.get("match"), self.url) or ("kind" in rule and rule["kind"] != self.kind):
            return []
        if "each" not in rule:
            return self.whole
        return [as_markup(row) for row in self.finds(rule["each"], self.whole)[0] if row is not None]

    def values(self, field: Any, rows: Rows) -> list[Any]:
        """Its value in each row."""
        reader = self._reader(read_field, field)
        return [reader and reader.read(self._context.within(row)) for row in rows]

    def finds(self, field: Any, rows: Rows) -> list[list[Any]]:
        """All that it finds in each row, where elements are still elements."""
        return self._all(read_values, field, rows)

    def links(self, field: Any, rows: Rows) -> list[list[str]]:
        """The URLs that it gives in each row, as a follow rule's `links`."""
        return [self._urls(hrefs) for hrefs in self._all(read_links, field, rows)]

    def followed(self, rule: Written) -> list[str]:
        """Where a follow rule that names its links leads from here."""
        field = rule.get("links") or rule.get("next")
        urls = (url for urls in self.links(field, self.rows(rule)) for url in urls) if field else ()
        return [url for url in dict.fromkeys(urls) if fits(rule.get("to"), url)]

    def _urls(self, hrefs: list[Any]) -> list[str]:
        urls = (resolve_page(text_of(href), self.document.base) for href in hrefs if href)
        return [url for url in dict.fromkeys(urls) if url and url != self.url]

    def _all(self, read: Callable[[Node, FieldScope], Field], field: Any, rows: Rows) -> list[list[Any]]:
        reader = self._reader(read, field)
        return [reader.values(self._context.within(row)) if reader else [] for row in rows]

    def _reader(self, read: Callable[[Node, FieldScope], Field], field: Any) -> FieldReader | None:
        try:
            return FieldReader(read(as_node(field), FieldScope(on_json=self.is_json, may_fetch=True)))
        except Invalid:
            return None
