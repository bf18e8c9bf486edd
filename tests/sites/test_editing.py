"""Edits of a site file's text, which change nothing else."""

import re
from pathlib import Path

import pytest

from gossamer.errors import UsageError
from gossamer.learning.writing.plan import Plan
from gossamer.sites.editing import with_addition

FIELD = ("targets", "t", "fields", "n")


@pytest.mark.parametrize(
    ("path", "value", "marked"),  # what is added stands between « and »
    [
        (FIELD, "b", "# top\nseeds: [ 'x' ]   # why\n«\ntargets:\n  t:\n    fields:\n      n: b\n»"),
        (FIELD, "#b", "Targets:\n    t:\n        FIELDS:\n            a: h1 # one\n"
                      "«            n: '#b'\n»\n# next\nx: ~\n"),
        (FIELD, {"css": "b", "type": "url"},
         "targets:\n  t:\n    fields:\n      a:\n        css: a\n      # b: old\n"
         "«      n: {css: b, type: url}\n»    key: a\n"),
        (FIELD, "a, b", "targets:\n  t:\n    fields: {a: h1«, n: 'a, b'»}  # é\n"),
        (FIELD, "b", "targets: {«t: {fields: {n: b}}»}\n"),
        (FIELD, "b", "targets:  # later\n«  t:\n    fields:\n      n: b\n»delay: 1\n"),
        (FIELD, "b", "x-a: &a h1\ntargets:\n  t:\n    fields:\n      a: *a\n«      n: b\n»"),
        (FIELD, "b", "targets:\n  T:\n    fields: {a: h1}\n«  t:\n    fields:\n      n: b\n»"),
        (("follow",), [{"links": "a"}], "follow:\n- next: b\n  match: x\n«- links: a\n»delay: 1\n"),
        (("follow",), [{"links": "a"}], "follow: [«{links: a}»]\n"),
    ],
)  # fmt: skip
def test_an_addition_changes_nothing_else(path, value, marked):
    assert with_addition(re.sub("(?s)«.*?»", "", marked), path, value) == re.sub("[«»]", "", marked)


def edited(text, change, path=Path("site.yaml")):
    plan = Plan.of(text, path)
    change(plan.site)
    return plan.written_into(text, path)


def price_is(field):
    return lambda site: site["targets"]["t"]["fields"].update(price=field)


SEEDS = "seeds: [https://shop.example/]\n"


@pytest.mark.parametrize(
    ("old", "field", "new"),
    [
        ("price: .old  # why", ".new", "price: .new  # why"),
        ("price: .old  # why", {"css": ".new", "type": "number"}, "price: {css: .new, type: number}  # why"),
        ("price: {css: .old, type: number} # why", ".new", "price: .new # why"),
        (
            "price: {css: .old,  default: 0}",
            {"xpath": "//b", "default": 0},
            "price: {xpath: //b,  default: 0}",
        ),
        (
            "price:\n        css: .old  # where\n        # how\n        type: number",
            {"css": ".new", "type": "number"},
            "price:\n        css: .new  # where\n        # how\n        type: number",
        ),
        (
            "price:  # why\n        css: .old  # where\n        type: number  # how",
            {"css": ".new"},
            "price:  # why\n        css: .new  # where\n        # how",
        ),
        (
            "price:\n        decimal: ','\n        css: .old\n        type: number",
            {"css": ".new"},
            "price:\n        css: .new",
        ),
    ],
)
def test_a_field_is_replaced_where_it_stands(old, field, new):
    around = SEEDS + "targets:\n  t:\n    fields:\n      # above\n      %s\n      name: 'h1'  # after\n"
    assert edited(around % old, price_is(field)) == around % new


def test_a_lone_value_becomes_a_list():
    text = edited(SEEDS + "follow: a.next # one\n", lambda site: site["follow"].append({"next": "b"}))
    assert text == SEEDS + "follow: # one\n  - links: a.next\n  - next: b\n"


def test_what_is_inherited_is_overridden_and_the_base_left_alone(tmp_path):
    (tmp_path / "_base.yaml").write_text(SEEDS + "targets: {t: {fields: {name: h1, price: .old}}}")
    text = edited("extends: _base.yaml\n", price_is(".new"), tmp_path / "site.yaml")
    assert text == "extends: _base.yaml\n\ntargets:\n  t:\n    fields:\n      price: .new\n"


def test_an_edit_that_would_reach_another_target_is_refused():
    shared = SEEDS + "targets:\n  t:\n    fields: &f\n      a: h1\n  u:\n    fields: *f\n"
    with pytest.raises(UsageError, match="write it by hand"):
        edited(shared, price_is("b"))
