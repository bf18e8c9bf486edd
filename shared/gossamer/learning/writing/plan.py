"""A site file as plain data that is being worked on, and the way back into its text."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from gossamer.errors import SiteError, UsageError
from gossamer.learning.writing.sample import Sample, Written
from gossamer.sites.compiler import readers as read
from gossamer.sites.compiler.extends import extended
from gossamer.sites.compiler.yaml_nodes import Invalid, parse_yaml
from gossamer.sites.editing import with_changes
from gossamer.sites.loading import compile_text
from gossamer.sites.seed_ranges import first_url
from gossamer.sites.yaml_text import as_yaml
from gossamer.urls import resolve_page

_ORDER = (
    *("seeds", "hosts", "ignore_params", "render", "follow", "targets"),
    *("match", "referrer", "before", "when", "each", "links", "next", "to", "itag", "age", "save"),
    *("kind", "key", "fields"),
)


class Plan:
    def __init__(self, site: Written, seen: Sequence[Sample] = ()) -> None:
        self.site = site
        self.seen = seen  # the site's other pages that are at hand, oldest first
        self.notes: list[str] = []  # what was decided for the user
        self.unpaged: Sample | None = None  # a listing whose next page was not found

    @classmethod
    def of(cls, text: str, path: Path, seen: Sequence[Sample] = ()) -> "Plan":
        compile_text(text, path)
        return cls(_meaning(text, path), seen)

    def written_into(self, text: str, path: Path) -> str:
        """`text` is the file that the plan was made of. Only what has changed is touched."""
        old = _meaning(text, path)
        with suppress(YAMLError, Invalid, SiteError):
            edited = with_changes(text, old, self.site)
            if _meaning(edited, path) == self.site:
                compile_text(edited, path)
                return edited
        changed = {key: value for key, value in self.site.items() if value != old.get(key)}
        raise UsageError(
            f"this cannot be fitted into the file as it is written; write it by hand:\n\n{as_yaml(changed)}"
        )

    @property
    def seeds(self) -> list[str]:
        urls = (seed.get("url") if isinstance(seed, dict) else seed for seed in self.site.get("seeds", ()))
        return list(filter(None, (resolve_page(first_url(url)) for url in urls if url)))

    @property
    def follow(self) -> list[Written]:
        return list(self.site.get("follow", ()))

    @property
    def targets(self) -> dict[str, Written]:
        return dict(self.site.get("targets", {}))

    def add(self, key: str, *members: Any) -> None:
        """To one of the site's lists, unless it has them."""
        known = self.site.get(key, [])
        put(self.site, key, [*known, *(member for member in members if member not in known)])

    def say(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def unsay(self, note: str) -> None:
        self.notes = [other for other in self.notes if other != note]


def put(mapping: Written, key: str, value: Any) -> None:
    """A key that is new to the site or a rule takes its usual place."""
    later = () if key in mapping else _ORDER[_ORDER.index(key) + 1 :]
    names = list(mapping)
    mapping[key] = value
    first_later = next((number for number, name in enumerate(names) if name in later), len(names))
    for name in names[first_later:]:
        mapping[name] = mapping.pop(name)


def _meaning(text: str, path: Path) -> Written:
    """With what it inherits, with keys in their usual spelling, and with short forms written out."""
    root = extended(parse_yaml(text, path))
    site = _keyed(read.literal(root, read.secret_text))
    if isinstance(follow := site.get("follow"), bool | str) and str(follow).lower() in read.FLAGS:
        site["follow"] = [{}] if read.FLAGS[str(follow).lower()] else []
    for key in site.keys() & {"seeds", "follow", "hosts", "ignore_params"}:
        site[key] = site[key] if isinstance(site[key], list) else [site[key]]
    if "follow" in site:
        site["follow"] = [_keyed(r) if isinstance(r, dict) else {"links": r} for r in site["follow"]]
    if "targets" in site:
        site["targets"] = {name: _keyed(target or {}) for name, target in (site["targets"] or {}).items()}
    return site


def _keyed(mapping: Written) -> Written:
    return {read.spelling(key): value for key, value in mapping.items() if value is not None}
