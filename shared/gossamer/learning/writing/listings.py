"""Giving a target its rows, or other rows, while it keeps its fields."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from gossamer.extract.html.text import visible_text
from gossamer.extract.html.tree import Element
from gossamer.extract.values import text_of
from gossamer.learning.indexed_page import lineage, select
from gossamer.learning.occurrences import Occurrence, find
from gossamer.learning.records import field_in_rows
from gossamer.learning.writing import reach
from gossamer.learning.writing.fields import as_found, long_form, options_of, refined, source_of
from gossamer.learning.writing.following import join_details, match_by_links, tell_pages_apart
from gossamer.learning.writing.homes import Home, relay, share
from gossamer.learning.writing.itags import stop_sparing
from gossamer.learning.writing.keys import check_key
from gossamer.learning.writing.links import as_links, own_links, own_urls
from gossamer.learning.writing.paging import found_paging
from gossamer.learning.writing.plan import Plan, put
from gossamer.learning.writing.sample import Rows, Sample, Written

_FRAME = "//*[self::nav or self::footer or self::aside][not(ancestor::nav|ancestor::footer|ancestor::aside)]"
_LONGEST_TAG = 20  # characters, on average; longer links are headlines


def is_listing(plan: Plan, sample: Sample, rows: Rows, values: Rows) -> bool:
    """Whether the page is there for these rows. A product's tags or specifications are only part of it."""
    if sample.is_json:
        return True
    frame = _length(select(sample.page.tree, _FRAME))
    share = _length(rows) / max(len(visible_text(sample.page.tree)) - frame, 1)
    if (sample.kind or reach.leaders(plan, sample)) and not own_links(sample, rows):
        return False
    if share > 0.5:
        return True
    if sample.kind:
        return are_records(sample, rows, values) and _has_later_pages(sample)
    return (_have_pictures(rows) or _say_more(rows, values)) and (len(rows) > 4 or share > 0.2)


def are_records(sample: Sample, rows: Rows, values: Rows) -> bool:
    """Whether each row is a thing of its own, unlike a tag, a paragraph or a picture of a gallery."""
    if _say_more(rows, values):
        return True
    are_teasers = _length(rows) > len(rows) * (0 if _have_pictures(rows) else _LONGEST_TAG)
    return are_teasers and own_links(sample, rows) is not None


def start_rows(plan: Plan, sample: Sample, home: Home, each: Any) -> Home:
    """`home` has had none. The home that is returned is another if the rows lead to a target's pages."""
    was_guessed = reach.is_searching(plan) and home.name in plan.targets
    if was_guessed:
        reach.forget_guess(home.target)
    elif "match" not in home.target and (match := match_by_links(plan, sample)):
        put(home.target, "match", match)
    _set_each(plan, sample, home, each)
    if carrier := join_details(plan, sample, home):
        return carrier
    if was_guessed or reach.is_bare(plan) or "follow" in plan.site:  # or else every link is followed
        reach.start_from(plan, sample, own_urls(sample, home.rows))
        reach.fit_later_pages(plan, sample, home)
    stop_sparing(plan, sample)
    return home


def change_rows(plan: Plan, sample: Sample, home: Home, each: Any) -> None:
    if each == home.rule["each"]:
        return
    had = len(home.rows)
    _set_each(plan, sample, home, each)
    if len(home.rows) != had:
        plan.say(f"The rows of {home.name} on this page: {len(home.rows)}, instead of {had}.")
    if home.carries:
        if not sample.followed(home.rule) and (links := own_links(sample, home.rows)):
            home.rule["links"] = as_links(links)
        tell_pages_apart(plan, sample, home)


def are_same_things(old: Rows, new: Rows) -> bool:
    """Whether most of the fewer rows are, hold or lie in one of the others."""
    return 2 * len(row_pairs(old, new)) > min(len(old), len(new))


def _length(elements: Rows) -> int:
    return sum(len(visible_text(element)) for element in elements)


def _say_more(rows: Rows, values: Rows) -> bool:
    own = set(rows)
    return _length(rows) > 1.2 * _length([value for value in values if not own.isdisjoint(lineage(value))])


def _have_pictures(rows: Rows) -> bool:
    return any(next(row.iter("img"), None) is not None for row in rows)


def _has_later_pages(sample: Sample) -> bool:
    """Under its own address, since a post's "next" is another post."""
    paging = found_paging(sample)
    return paging is not None and paging.url.startswith(sample.url.partition("?")[0])


def _set_each(plan: Plan, sample: Sample, home: Home, each: Any) -> None:
    """Fields that would read other values in the new rows are learned again from those that they read."""
    old_rows, had_rows = home.rows, home.has_rows
    fields = {name: field for name, field in home.fields.items() if source_of(field)}
    put(home.rule, "each", each)
    home.rows = sample.rows(home.rule)
    pairs = row_pairs(old_rows, home.rows)
    for name, field in fields.items():
        if had_rows and pairs:
            before, after = (sample.values(field, rows) for rows in zip(*pairs, strict=True))
            if before == after:
                continue
        if again := _learned_again(sample, field, old_rows, home.rows):
            relay(home, name, refined(field, again, sample, home.rows))
        elif not had_rows:
            share(home, name, field)
        elif not any(sample.values(field, home.rows)):
            plan.say(f"{name} finds nothing in the new rows; pick it again.")
    check_key(sample, home)


def _learned_again(sample: Sample, field: Any, old_rows: Rows, rows: Rows) -> Written | None:
    """None if its values are outside the new rows."""
    examples = [] if sample.is_json else list(islice(_places_read(sample, field, old_rows), 2))
    rule = field_in_rows(sample.page, rows, examples) if examples else None
    typing = {key: value for key, value in options_of(field).items() if key == "type"}
    return long_form(rule) | typing if rule else None


def _places_read(sample: Sample, field: Any, rows: Rows) -> Iterator[list[Occurrence]]:
    """Where on the page each of its values may have come from."""
    most = None if options_of(field).get("many") else 1
    reading = {key: value for key, value in as_found(field).items() if key != "join"} | {"many": True}
    for row, sources in zip(rows, sample.finds(source_of(field), rows), strict=True):
        [values] = sample.values(reading, [row])
        for source, value in islice(zip(sources, values or (), strict=False), most):
            around = next((each for each in (source, row) if isinstance(each, Element)), sample.page.tree)
            places = find(sample.page, text_of(value)) if value else []
            if places := [place for place in places if around in lineage(place.element)]:
                yield places


def row_pairs(old: Rows, new: Rows) -> list[tuple[Any, Any]]:
    """Each old row with the new one that is, holds or lies in it, where there is just one."""
    if not all(isinstance(row, Element) for row in (*old, *new)):
        same = set(map(id, new))
        return [(row, row) for row in old if id(row) in same]
    olds, news = set(old), set(new)
    pairs = {row: above for row in old for above in lineage(row) if above in news}
    pairs |= {above: row for row in new for above in lineage(row) if above in olds}
    return list({theirs: (ours, theirs) for ours, theirs in pairs.items()}.values())
