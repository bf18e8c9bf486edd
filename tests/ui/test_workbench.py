"""Picks to site files, edits that change nothing else, and saving."""

import re
import time

import lxml.html
import pytest

from gossamer.errors import GossamerError, UsageError
from gossamer.sites.editing import with_addition
from gossamer.ui.isolation import Isolation
from gossamer.ui.snapshot import snapshot
from gossamer.ui.wording import percent
from gossamer.ui.workbench import drafts, files, picking
from gossamer.ui.workbench.drafts import Draft
from gossamer.ui.workbench.picking import Picks
from tests.support.server import Reply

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
        (("follow",), [{"links": "a"}], "follow: «[»a.next«, {links: a}]» # one\n"),
    ],
)  # fmt: skip
def test_an_addition_changes_nothing_else(path, value, marked):
    assert with_addition(re.sub("(?s)«.*?»", "", marked), path, value) == re.sub("[«»]", "", marked)


def test_an_addition_that_would_reach_another_target_is_refused():
    shared = "targets:\n  u:\n    fields: &f\n      a: h1\n  t:\n    fields: *f\n"
    with pytest.raises(UsageError, match="add it by hand"):
        with_addition(shared, FIELD, "b")


class Bench:
    """Picks by selector, through the numbers in the markup that the browser is sent."""

    def __init__(self, path, text=""):
        self.draft = Draft(text, path)

    def open(self, url):
        self.response = drafts.fetch(self.draft, url)
        self.shown = lxml.html.fromstring(snapshot(self.draft, self.response).markup)

    def picks(self, selector, count, **options):
        return Picks([int(e.get("data-gossamer")) for e in self.shown.cssselect(selector)[:count]], **options)

    def add(self, name, selector, count=1, **options):
        picks = self.picks(selector, count, **options)
        self.draft = self.draft._replace(text=picking.with_field(self.draft, self.response, picks, name))

    def follow(self, selector):
        text = picking.with_links(self.draft, self.response, self.picks(selector, 2))
        self.draft = self.draft._replace(text=text)


def test_a_listing_s_links_and_a_detail_page_s_fields_make_a_whole_crawl(shop, local, tmp_path):
    bench = Bench(tmp_path / "site.yaml", f"seeds: [{shop.url}/catalog]\ndelay: 0\n")
    bench.open(f"{shop.url}/catalog")
    bench.follow(".card .title")
    bench.open(shop.url + shop.products[1].path)
    bench.add("title", "h1")
    bench.add("price", ".product .price", read="number")
    bench.add("tags", ".tags a", 2)
    with pytest.raises(UsageError, match="already has a field price"):
        bench.add("price", ".stock")
    local.run(bench.draft.text)
    expected = [{"title": p.title, "price": p.price, "tags": list(p.tags)} for p in shop.products]
    assert sorted(local.fields(), key=str) == sorted(expected, key=str)


def test_a_pick_joins_the_target_whose_rows_hold_it_or_else_a_new_one(shop, tmp_path):
    text = f"seeds: [{shop.url}/]\ntargets:\n  card:\n    each: .card\n    fields: {{title: h2}}\n"
    bench = Bench(tmp_path / "site.yaml", text)
    bench.open(shop.url)
    bench.add("link", ".card h2", read="link")
    bench.add("popular", "aside li a", 2)
    items = drafts.try_draft(bench.draft, bench.response).items
    assert [item["link"] for item in items[:12]] == [shop.url + p.path for p in shop.products[:12]]
    assert [item["popular"] for item in items[12:]] == [p.title for p in shop.products[0:21:5]]
    with pytest.raises(UsageError, match="outside its rows"):
        bench.add("brand", ".brand", target="card")


def test_styles_are_fetched_only_when_asked_and_json_is_shown_as_text(serve, tmp_path):
    site = serve(
        {
            "/": "<link rel=stylesheet href=a.css><link rel=stylesheet href=gone.css>"
            "<p>x<!-- c -->y<script>1</script>z",
            "/a.css": Reply('@import url("b.css"); </style><b>', type="text/css"),
            "/b.css": Reply("@import 'a.css'; p{color:red}", type="text/css"),
            "/api": Reply('{"a": "<b>"}', type="application/json"),
        }
    )
    draft = Draft("", tmp_path / "site.yaml")
    response = drafts.fetch(draft, site.url)
    assert snapshot(draft, response).sheets == 2 and site.paths() == {"/": 1}
    styled = snapshot(draft, response, with_styles=True)
    assert styled.sheets == 1 and "p{color:red}" in styled.markup and "<b>" not in styled.markup
    assert ">xyz</p>" in styled.markup
    assert "&lt;b&gt;" in snapshot(draft, drafts.fetch(draft, f"{site.url}/api")).markup
    with pytest.raises(GossamerError, match=r"cannot fetch .*404"):
        drafts.fetch(draft, f"{site.url}/absent")


def test_a_runaway_regex_is_stopped(shop, tmp_path):
    response = drafts.fetch(Draft("", tmp_path / "site.yaml"), shop.url)
    xpath = "//*[matches(string(/), '^(.|.|\\s)*X{9}$')]"
    draft = Draft(
        f"seeds: [{shop.url}]\ntargets:\n  t:\n    fields:\n      a: {xpath}\n", tmp_path / "site.yaml"
    )
    isolation = Isolation()
    assert isolation.call(time.sleep, 0, seconds=60) is None
    with pytest.raises(GossamerError, match=r"took over 0\.5 seconds"):
        isolation.call(drafts.try_draft, draft, response, seconds=0.5)


@pytest.mark.parametrize(
    "name", ["../out", "/tmp/out", "a/b", "..", ".hidden", "_base", "", "a\n", "a\0", "x" * 65]
)
def test_a_name_cannot_lead_out_of_the_folder(tmp_path, name):
    with pytest.raises(UsageError, match="a site's name"):
        files.save(tmp_path / "sites", name, "x", "")
    assert list(tmp_path.iterdir()) == []


def test_links_out_of_the_folder_and_spiders_are_not_written(tmp_path):
    folder = tmp_path / "sites"
    folder.mkdir()
    (folder / "out.yaml").symlink_to(tmp_path / "outside.yaml")
    (folder / "films.py").write_text("")
    for name, complaint in (("out", "a link to a file outside"), ("films", "a Python spider")):
        with pytest.raises(UsageError, match=complaint):
            files.save(folder, name, "x", "")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["films.py", "out.yaml", "sites"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saving_keeps_line_ends_and_never_overwrites_unseen_changes(tmp_path, encoding):
    path = tmp_path / "shop.yml"
    path.write_bytes("# café\r\na: 1\r\n".encode(encoding))
    path.chmod(0o600)
    opened = files.read(tmp_path, "shop")
    assert opened.text == "# café\na: 1\n"
    files.save(tmp_path, "shop", opened.text + "b: 2\n", opened.version)
    for version, complaint in ((opened.version, "has changed on disk"), ("", "already exists")):
        with pytest.raises(files.ChangedOnDisk, match=complaint):
            files.save(tmp_path, "shop", "lost", version)
    assert path.read_bytes() == "# café\r\na: 1\r\nb: 2\r\n".encode(encoding)
    assert list(tmp_path.iterdir()) == [path] and path.stat().st_mode & 0o777 == 0o600


def test_a_gap_is_never_rounded_away():
    assert [percent(rate) for rate in (0, 0.001, 0.999, 1)] == ["0%", "<1%", "99%", "100%"]
