"""Which target some picked values belong to. Each function changes the plan so that it has one."""

from typing import NamedTuple

from gossamer.errors import UsageError
from gossamer.learning.addresses import link_pattern
from gossamer.learning.writing import reach
from gossamer.learning.writing.following import home_from_listing, listing_of, match_by_links
from gossamer.learning.writing.homes import Home, homes_on, new_home
from gossamer.learning.writing.links import own_links
from gossamer.learning.writing.listings import (
    are_records,
    are_same_things,
    change_rows,
    is_listing,
    start_rows,
)
from gossamer.learning.writing.picked import LearnedField, Picked
from gossamer.learning.writing.picked_elements import rows_left_out
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import Sample, opposite

_MOST_RELATED = 4  # things that a page usually offers beside its own


class Placement(NamedTuple):
    home: Home
    field: LearnedField
    shared: bool = False  # it is outside the rows, and each of them gets it


def place_field(plan: Plan, sample: Sample, picked: Picked, target: str | None = None) -> Placement:
    """`target` is the name of the one that the user chose, or "" for a new one."""
    homes = homes_for(plan, sample, target)
    home = home_of_rows(plan, sample, picked, homes) or _new_rows(plan, sample, picked, homes, target)
    if home and (field := picked.in_rows(home.rows)):
        return Placement(home, field)
    is_own_page = sample.kind and sample.url not in plan.seeds
    has_rows_only = homes and all(home.has_rows for home in homes)
    if has_rows_only and (target or not is_own_page):
        if target and picked.examples[1:] and picked.each():
            raise UsageError(f"the picks are a list outside the rows of {target}; give them a new target")
        return Placement(homes[0], picked.on_page(), shared=True)
    return Placement(home_of_page(plan, sample, homes, is_new=target == ""), picked.on_page())


def place_rows(plan: Plan, sample: Sample, picked: Picked, target: str | None = None) -> Home:
    """The picks say anew which rows there are."""
    homes = homes_for(plan, sample, target)
    each = picked.each()
    if each is None:
        raise UsageError("these are no list; click a value in each of two rows")
    rows = sample.rows({"each": each})
    same = next((home for home in homes if home.has_rows and are_same_things(home.rows, rows)), None)
    each = picked.in_place_of(same.rule["each"], each) if same else each
    each = picked.narrowed(each, sample.rows({"each": each}))
    home = same or next(iter(homes), None) or new_home(plan, sample)
    if not home.has_rows:
        return start_rows(plan, sample, home, each)
    change_rows(plan, sample, home, each)
    return home


def homes_for(plan: Plan, sample: Sample, target: str | None) -> list[Home]:
    homes = [home for home in homes_on(plan, sample) if target in (None, home.name)]
    # On a row's own page, what looks like the listing's rows is only the related products.
    if led := listing_of(plan, sample):
        homes = [home for home in homes if home.rule is not led.home.rule]
    if target and not homes and not (led and led.home.name == target):
        raise UsageError(f"{target} does not apply to this page")
    return homes


def home_of_rows(plan: Plan, sample: Sample, picked: Picked, homes: list[Home]) -> Home | None:
    """The home whose rows hold the picks, or would if they began further out or were more."""
    homes = [home for home in homes if home.has_rows]
    home = next((home for home in homes if picked.in_rows(home.rows)), None)
    for other in () if home else homes:
        each = picked.each(rows_left_out(other.rows))
        if each and are_same_things(other.rows, sample.rows({"each": each})):
            change_rows(plan, sample, home := other, picked.in_place_of(other.rule["each"], each))
            break
    if home:
        change_rows(plan, sample, home, picked.narrowed(home.rule["each"], home.rows))
    return home


def home_of_page(plan: Plan, sample: Sample, homes: list[Home], *, is_new: bool = False) -> Home:
    """The target that makes one item of the page."""
    home = next((home for home in homes if not home.has_rows), None)
    if home := home or (None if is_new else home_from_listing(plan, sample)):
        return home
    match = match_by_links(plan, sample)
    if not match and reach.is_bare(plan):
        return reach.search_for(plan, [sample])
    match = match or link_pattern([sample.url], [seed for seed in plan.seeds if seed != sample.url])
    if reach.add_seed(plan, sample):
        plan.say("Nothing leads to this page, so it is a seed. For all like it, follow a listing's links.")
        for other in homes:
            if match and "match" not in other.rule:
                put(other.rule, "match", opposite(match))
    return new_home(plan, sample, match)


def _new_rows(
    plan: Plan, sample: Sample, picked: Picked, homes: list[Home], target: str | None
) -> Home | None:
    of_page = next((home for home in homes if not home.has_rows), None)
    is_led_to = listing_of(plan, sample) or reach.leaders(plan, sample)
    is_detail = of_page or sample.kind or is_led_to
    if len(picked.examples) == 1 and any(home.has_rows for home in homes):
        return None
    if (target and not of_page) or (each := picked.each()) is None:
        return None
    rows = sample.rows({"each": each})
    if not (field := picked.in_rows(rows)):
        return None
    if of_page and _is_one_thing(of_page):
        return None
    if is_detail and target != "" and not is_listing(plan, sample, rows, field.matches):
        # Listings are often mistaken for an article or a product, so picks in rows outweigh that reading.
        is_only_read_so = sample.kind and not is_led_to and len(of_page.fields if of_page else ()) < 2
        if not (is_only_read_so and are_records(sample, rows, field.matches)):
            return None
        is_plain_choice = len(picked.examples) > 1 and not of_page
        if not (is_plain_choice or (len(rows) > _MOST_RELATED and own_links(sample, rows))):
            return None
    # A second list of a listing is read on the same pages as the first.
    match = next((home.rule.get("match") for home in homes), None)
    return start_rows(plan, sample, of_page or new_home(plan, sample, match), picked.narrowed(each, rows))


def _is_one_thing(home: Home) -> bool:
    """Whether the target is known to make an item of the page, so that a list on it is one of its fields."""
    takes_from_a_row = len(home.fields) < len(home.target.get("fields", ()))
    return takes_from_a_row or bool(home.target.keys() & {"key", "kind", "next"})
