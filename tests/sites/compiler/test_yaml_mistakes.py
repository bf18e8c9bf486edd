"""A slip of YAML is told on its own line, with the edit that mends it."""

import pytest

from gossamer.errors import SiteError
from gossamer.sites.loading import compile_site
from tests.sites.compiler import slips
from tests.support.command import gossamer

SITE = """\
seeds: [https://shop.example/catalog]
follow:
  - match: /catalog
    next: a.next
  - a.title
  - a.more
targets:
  product:
    match: /item/
    fields:
      title: h1
      sku: .sku
      price: {css: .price, type: number}
data: {user: ada, password: "hunter2"}
"""


@pytest.fixture
def said(tmp_path):
    def check(text):
        (tmp_path / "shop.yaml").write_text(text)
        with pytest.raises(SiteError) as caught:
            compile_site(tmp_path / "shop.yaml")
        return str(caught.value).replace(f"{tmp_path}/", "").replace("shop.yaml:", "")

    return check


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        ("  sku", "   sku", "12: `sku` is indented too far; remove 1 space, to put it under `fields`"),
        ("  title", " title", "11: `title` needs more indent; add 1 space, to put it under `fields`"),
        ("  next", " next", "4: `next` needs more indent; add 1 space, to line it up with `match`"),
        ("  - a.more", "    - a.more", "6: this line is indented too far; remove 2 spaces"),
        (
            "  price",
            "price",
            "13: `price` is not a key of a target. Perhaps `price` needs more indent; add 2",
        ),
        ("title: h1", "title h1", "11: a colon is missing; put one after `title`"),
        ("fields:", "fields", "10: a colon is missing; put one after `fields`"),
        ("title: h1", "title = h1", "11: write a colon and a space after `title`"),
        ("title: h1", "title:h1", "11: put a space after the colon of `title`"),
        ("user: ada", "user:ada", "14: put a space after the colon of `user`"),
        ("password:", "password", "14: a colon is missing; put one after `password`"),
        ("- a.title", "a.title", "5: a dash is missing; put `- ` before the value"),
        ("- match", "match", "3: a dash is missing; put `- ` before `match`"),
        ("- match", "-match", "3: put a space after the dash"),
        ("  sku", "  - sku", "12: `sku` does not start an entry of a list; remove its dash"),
        ("      sku", "\tsku", "12: use spaces, not tabs: indent `sku` by 6"),
        ("title: h1", 'title: "h1', '11: a closing `"` is missing; add it at the end of the line'),
        ("css: .price", "css: '.price", "13: a closing `'` is missing; add it at column 27"),
        ("catalog]", "catalog", "1: a closing `]` is missing; add it at the end of the line"),
        ("number}", "number", "13: a closing `}` is missing; add it at the end of the line"),
        ("number}", "number}}", "13: the last `}` closes nothing; remove it"),
        ("{css", "css", "13: a `{` is missing; put one after `price:`"),
        (".price,", ".price", "13: a comma is missing; put one before `type`"),
        ("h1", "[itemprop=name] b", "11: put the value of `title` in single quotes"),
        ("h1", "'a[title='x']'", "11: a quote ends the value early; put the value of `title` in single"),
        ("css: .price", "css: #price", "13: put the value of `css` in single quotes"),
        ("css: .price", r"regex: \d{4}", "13: put the value of `regex` in single quotes"),
    ],
)
def test_a_slip(said, right, wrong, advice):
    assert SITE.count(right) == 1
    (problem,) = said(SITE.replace(right, wrong)).splitlines()
    assert problem.startswith(advice)
    assert "hunter2" not in problem


def test_a_block_is_moved_whole(said):
    flat = "seeds: https://a.example/\ntargets:\n  t:\n    fields:\n    a: h1\n    b: h2\n    c: h3\n"
    assert "add 2 spaces here and on the next 2 lines, to put it under `fields`" in said(flat)


def test_the_advice_follows_the_files_own_indent(said):
    wide = (
        "seeds: https://a.example/\ntargets:\n    t:\n        fields:\n          a: h1\n            b: h2\n"
    )
    assert said(wide) == "5: `a` needs more indent; add 2 spaces, to put it under `fields`"


def test_the_first_of_several_mistakes_is_told(said):
    assert said(SITE.replace("next:", "next").replace("sku:", "sku")).startswith("4: a colon is missing")
    assert said(SITE.replace("sku:", "sku").replace("number", "numbr")).startswith("12: a colon is missing")


@pytest.mark.parametrize(
    ("line", "problem"), [("age: soon", "is not a duration"), ("kep: 1", "mean `keep`?")]
)
def test_another_mistake_is_not_hidden_by_making_a_field_of_it(said, line, problem):
    assert problem in said(SITE.replace("data:", f"    {line}\ndata:"))


def test_a_slip_in_a_base_is_told_there(said, tmp_path):
    (tmp_path / "_base.yaml").write_text(SITE.replace("title: h1", "title h1"))
    assert said("extends: _base.yaml") == "_base.yaml:11: a colon is missing; put one after `title`"


@pytest.mark.long
def test_check_finds_a_slip_among_thousands_of_lines(tmp_path):
    seeds = [f"  - https://shop.example/item/{number}" for number in range(5000)]
    seeds[4000] = seeds[4000][1:]
    (tmp_path / "shop.yaml").write_text("\n".join(["seeds:", *seeds]))
    result = gossamer(tmp_path, "check", "shop.yaml")
    assert result.returncode == 2
    assert result.stderr.startswith("shop.yaml:4002: this line needs more indent; add 1 space")


@pytest.mark.long
@pytest.mark.parametrize("kind", slips.SLIPS)
def test_each_slip_on_every_line_of_the_docs(tmp_path, kind):
    """Some have two readings that both compile, and a bracket may be a selector's, so a few miss."""
    counts, misses = slips.score(kind, tmp_path)
    assert counts["right"] > 9 * len(misses), "\n".join(misses)


def test_a_misplaced_field_is_found_far_below_the_key_that_names_it(said):
    fields = "".join(f"      {name}: .{name}\n" for name in "abcde")
    text = f"seeds: [https://shop.example/]\ntargets:\n  t:\n    key: sku\n    fields:\n{fields}sku: .sku\n"
    [line] = said(text).splitlines()
    assert line.startswith("11: ") and "`sku` needs more indent; add 6 spaces" in line
