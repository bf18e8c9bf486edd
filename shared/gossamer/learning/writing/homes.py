"""Where a page's fields are written: in a target, or in a follow rule that carries them to its links."""

from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from gossamer.learning.writing.fields import OF_URLS, options_of, refined, short_form
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import Rows, Sample, Written, fits, opposite

_DEFAULT_NAME = "item"


@dataclass
class Home:
    name: str
    target: Written  # it is not in the plan until it has a field
    rule: Written  # what reads the page: the target itself, or a follow rule
    rows: Rows

    @property
    def has_rows(self) -> bool:
        return "each" in self.rule

    @property
    def carries(self) -> bool:
        return self.rule is not self.target

    @property
    def fields(self) -> Written:
        """Those that are read from this page's rows."""
        fields = self.rule.get("save" if self.carries else "fields", {})
        return {name: field for name, field in fields.items() if not self._is_relayed(name, field)}

    def field(self, name: str) -> Any:
        """What now gives the item's field of that name, if anything."""
        if self.is_shared(name):
            return self.rule["before"][name]
        return self.fields.get(name) or self.target.get("fields", {}).get(name) or None

    def is_shared(self, name: str) -> bool:
        """Whether all rows take the field from one place on the page."""
        field = self.rule.get("save" if self.carries else "fields", {}).get(name)
        return name in self.rule.get("before", ()) and options_of(field).get("expr") == _shared(name)

    def _is_relayed(self, name: str, field: Any) -> bool:
        return field is False or self.is_shared(name) or "save" in options_of(field)


def homes_on(plan: Plan, sample: Sample) -> list[Home]:
    """Those with rows come first: that a pick is in them says more than a URL does."""
    homes = [Home(name, target, target, sample.rows(target)) for name, target in plan.targets.items()]
    for rule in plan.follow:
        if "each" in rule and "links" in rule and (urls := sample.followed(rule)):
            new = {"match": opposite(rule["match"])} if "match" in rule else {}
            name, target = target_for(plan, urls) or (free_name(plan), new)
            homes.append(Home(name, target, rule, sample.rows(rule)))
    return sorted((home for home in homes if home.rows), key=lambda home: not home.has_rows)


def new_home(plan: Plan, sample: Sample, match: Any = None, each: Any = None) -> Home:
    target = {key: value for key, value in (("match", match), ("each", each)) if value}
    return Home(free_name(plan), target, target, sample.rows({"each": each}) if each else sample.whole)


def target_for(plan: Plan, urls: list[str]) -> tuple[str, Written] | None:
    """The target that is meant for such pages."""
    for name, target in sorted(plan.targets.items(), key=lambda entry: "match" not in entry[1]):
        may_be = "match" in target or "each" not in target
        if may_be and any(fits(target.get("match"), url) for url in urls):
            return name, target
    return None


def free_name(plan: Plan) -> str:
    names = chain([_DEFAULT_NAME], (f"{_DEFAULT_NAME}{number}" for number in count(2)))
    return next(name for name in names if name not in plan.targets)


def keep(plan: Plan, home: Home) -> None:
    put(plan.site, "targets", plan.targets | {home.name: home.target})


def write_field(plan: Plan, sample: Sample, home: Home, name: str, field: Written, *, shared: bool) -> None:
    """`shared` is for a value outside the rows, such as the page's heading, which each of them gets."""
    old = home.field(name)
    written = refined(old, field, sample, sample.whole if shared else home.rows) if old else short_form(field)
    if home.is_shared(name) and not shared:
        drop(home.rule, "before", name)
    if not home.carries and (saved := options_of(old).get("save")):
        _stop_saving(plan, home, saved)
    if shared:
        share(home, name, written)
    else:
        relay(home, name, written)
    keep(plan, home)


def share(home: Home, name: str, field: Any) -> None:
    """Reads the field once, from the whole page, and gives it to every row."""
    field, last = _split(field)
    put(home.rule, "before", home.rule.get("before", {}) | {name: field})
    relay(home, name, {"expr": _shared(name)} | last)


def relay(home: Home, name: str, field: Any) -> None:
    """Puts a field where the rows are read, and has the item take it from there."""
    if home.carries:
        field, last = _split(field)
        put(home.rule, "save", home.rule.get("save", {}) | {name: field})
        if options_of(field).get("hidden"):
            drop(home.target, "fields", name)
            return
        known = options_of(home.target.get("fields", {}).get(name))
        kept = {key: value for key, value in known.items() if key != "many"} if "save" in known else {}
        field = kept | {"save": name} | last
    put(home.target, "fields", home.target.get("fields", {}) | {name: field})


def drop(rule: Written, key: str, name: str) -> None:
    rule.get(key, {}).pop(name, None)
    if not rule.get(key):
        rule.pop(key, None)


def _split(field: Any) -> tuple[Any, Written]:
    """The field as it is first read, and the options of the field that hands its value on."""
    options = options_of(field)
    last = {key: options[key] for key in ("many", *OF_URLS) if key in options}
    if options.keys() & OF_URLS:
        field = {key: value for key, value in options.items() if key not in OF_URLS} | {"type": "url"}
    return field, last


def _shared(name: str) -> str:
    return f"before.{name}" if name.isidentifier() and not hasattr(dict, name) else f"before[{name!r}]"


def _stop_saving(plan: Plan, home: Home, saved: str) -> None:
    """A detail page's own value has taken the place of the listing's."""
    fields = (field for target in plan.targets.values() for field in target.get("fields", {}).values())
    if sum(options_of(field).get("save") == saved for field in fields) > 1:
        return
    for rule in plan.follow:
        others = (field for name, field in rule.get("save", {}).items() if name != saved)
        if any(saved in str(options_of(field).get("expr", "")) for field in others):
            continue
        if Home(home.name, home.target, rule, ()).is_shared(saved):
            drop(rule, "before", saved)
        drop(rule, "save", saved)
