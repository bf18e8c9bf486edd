"""What the user can ask for after picking: a field, rows, links to follow, a next page or a kind."""

from collections.abc import Container
from itertools import chain, count
from typing import Any, NamedTuple

from gossamer.errors import UsageError
from gossamer.extract.field_reader import is_empty
from gossamer.learning.suggestions import ValueType
from gossamer.learning.writing import reach
from gossamer.learning.writing.fields import as_found, family_of, typed
from gossamer.learning.writing.following import follow_links, follow_rows
from gossamer.learning.writing.homes import Home, keep, new_home, write_field
from gossamer.learning.writing.itags import check_sparing
from gossamer.learning.writing.keys import ROW_ID, check_key, propose_key
from gossamer.learning.writing.paging import picked_paging
from gossamer.learning.writing.picked import Picked
from gossamer.learning.writing.placing import (
    Placement,
    home_of_page,
    home_of_rows,
    homes_for,
    place_rows,
)
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import Rows, Sample, Written


class NamedField(NamedTuple):
    name: str
    options: Written


def named_field(sample: Sample, placed: Placement, name: str, type: ValueType | None) -> NamedField:
    """The user's name and type, or else those of the field that is being refined, or else suggested ones."""
    home, learned, shared = placed
    rows = sample.whole if shared else home.rows
    own = {name: home.field(name) for name in home.target.get("fields", ()) if home.is_shared(name)}
    own |= home.fields
    name = name or _same_field(sample, own, learned.options, rows) or ""
    name = name or free_field_name(learned.suggestion.name, own)
    if type is None and (old := own.get(name)):
        again = sample.values(typed(learned.options, family_of(old)), rows)
        if any(
            new == was and not is_empty(new) for new, was in zip(again, sample.values(old, rows), strict=True)
        ):
            return NamedField(name, typed(learned.options, family_of(old)))
    return NamedField(name, typed(learned.options, type or learned.suggestion.type))


def add_field(plan: Plan, sample: Sample, home: Home, field: NamedField, *, shared: bool = False) -> None:
    write_field(plan, sample, home, *field, shared=shared)
    check_key(sample, home, field.name)
    if not home.has_rows:
        check_sparing(plan, sample, *field)


def use_as_rows(plan: Plan, sample: Sample, picked: Picked, target: str | None) -> None:
    home = place_rows(plan, sample, picked, target)
    if not home.target.get("fields") and (learned := picked.in_rows(home.rows)):  # a target needs one
        add_field(plan, sample, home, named_field(sample, Placement(home, learned), "", None))
    propose_key(plan, sample, home)


def follow(plan: Plan, sample: Sample, picked: Picked, target: str | None) -> None:
    if "follow" not in plan.site and not reach.is_bare(plan):
        plan.say("The crawl now follows these links, and no longer every link.")
    home = home_of_rows(plan, sample, picked, homes_for(plan, sample, target))
    if home is None and (each := picked.each()):
        home = new_home(plan, sample, each=picked.narrowed(each, sample.rows({"each": each})))
    if home and (links := picked.links(home.rows)):
        follow_rows(plan, sample, home, links)
    else:
        follow_links(plan, sample, picked.all_links())


def go_on_by(plan: Plan, sample: Sample, link: Any) -> None:
    paging = picked_paging(sample, link)
    if "follow" not in plan.site and not reach.is_bare(plan):
        plan.add("follow", {"links": "a"})  # as it did by default
    reach.add_seed(plan, sample)
    reach.page_by(plan, sample, paging)
    for home in homes_for(plan, sample, None):
        if home.has_rows:
            reach.fit_later_pages(plan, sample, home)


def read_as_kind(plan: Plan, sample: Sample) -> None:
    if sample.kind is None:
        raise UsageError("this page is not one product's or one article's")
    was_bare = reach.is_bare(plan)
    home = home_of_page(plan, sample, homes_for(plan, sample, None))
    if reach.is_searching(plan) or (was_bare and not plan.follow):
        reach.search_everywhere(plan, sample, home)
    put(home.target, "kind", sample.kind)
    keep(plan, home)
    check_sparing(plan, sample, "the price", {"auto": "product.price"})


def _same_field(sample: Sample, fields: Written, new: Written, rows: Rows) -> str | None:
    """A value that is picked again is the field that it was."""
    wanted = sample.values(as_found(new), rows)
    same = (name for name, old in fields.items() if sample.values(as_found(old), rows) == wanted)
    return next((name for name in same if name != ROW_ID), None) if any(wanted) else None


def free_field_name(name: str, taken: Container[str]) -> str:
    return next(free for free in chain([name], (f"{name}_{n}" for n in count(2))) if free not in taken)
