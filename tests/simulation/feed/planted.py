"""Bugs to plant in the rules for publishing. Each undoes one rule, and names the check that must catch it."""

from unittest.mock import patch

from gossamer.frontier import broken_fields
from gossamer.frontier.tasks import Start
from gossamer.sites.interpreter import seeds
from gossamer.stages.fetch import fetcher
from gossamer.stages.parse import (
    finish_run,
    item_changes,
    judging,
    page_outcome,
    parse_input,
    rekeying,
    second_looks,
)
from gossamer.stages.parse.gone_policy import GonePolicy
from gossamer.store.item_store import ItemStore
from gossamer.store.keys import item_partition
from tests.simulation.feed import checks

BUGS = {}
CAUGHT_AS = {}
# Another bug already shows that the checks which catch these can fail.
SLOW = {"temporary_redirect_is_believed", "witnesses_always_vouch", "date_is_taken_for_a_time"}
SLOW |= {"stale_page_spends_its_itag", "respelt_keys_are_believed"}


def bug(owner, name, breach, bugs=BUGS):
    """The function replaces `owner.name`, and is given the real one first."""

    def register(wrong):
        def plant():
            real = getattr(owner, name)
            return patch.object(owner, name, lambda *args, **named: wrong(real, *args, **named))

        bugs[wrong.__name__], CAUGHT_AS[wrong.__name__] = plant, breach
        return wrong

    return register


@bug(GonePolicy, "_is_due", checks.FALSELY_GONE)
def one_miss_is_enough(real, policy, item, misses):
    return True


@bug(parse_input, "detour_failure", checks.FALSELY_GONE)
def temporary_redirect_is_believed(real, result, usual, settings):
    return None


@bug(broken_fields, "find_broken", checks.FALSE_VALUE)
def no_field_is_ever_broken(real, figures, baseline, settings, run):
    return {}


@bug(broken_fields, "_is_upheld", checks.FALSE_VALUE)
def witnesses_always_vouch(real, field, figures):
    return True


@bug(finish_run, "publish_staged", checks.FALSE_WRITE)
def held_values_are_written_and_taken_back(real, item_store, work, staged):
    def stored():
        return {row.key: row.value for row in item_store.records.scan(item_partition(work.site))}

    before = stored()
    item_changes.publish(item_store, work, staged)
    item_store.records.delete([key for key in stored() if key not in before])
    item_store.records.put(before)
    real(item_store, work, staged)


@bug(page_outcome, "_copy", checks.NOT_ONCE)
def first_copy_stands_in_for_a_failing_page(real, page, result, settings):
    copy = real(page, result, settings)
    return copy and (page.copy or copy)


@bug(seeds, "lastmod_itag", checks.LATE)
def date_is_taken_for_a_time(real, lastmod, now):
    return lastmod


@bug(second_looks, "lags", checks.LATE)
def stale_page_spends_its_itag(real, result, seen, settings):
    return False


@bug(rekeying, "compared", checks.FALSE_VALUE)
def respelt_keys_are_believed(real, comparison, *args, **named):
    return comparison


@bug(fetcher, "may_ask_conditionally", checks.LATE)
def validators_are_always_trusted(real, page, request, run, now):
    return page.copy is not None


@bug(ItemStore, "changed", checks.WRONG_LOG)
def log_leaves_out_what_is_gone(real, item_store, entries):
    return [stored for stored in real(item_store, entries) if not stored.value.gone]


@bug(judging, "_further_work", checks.TWO_SHAPES)
def edit_in_mid_run_starts_no_second_walk(real, *args, **named):
    further = real(*args, **named)
    return None if further and isinstance(further[0], Start) else further
