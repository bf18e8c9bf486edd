"""What the workbench fetches, runs and saves."""

import time

import pytest

from gossamer.errors import GossamerError, UsageError
from gossamer.ui.isolation import Isolation
from gossamer.ui.snapshot import snapshot
from gossamer.ui.wording import percent
from gossamer.ui.workbench import drafts, files
from gossamer.ui.workbench.drafts import Draft
from tests.support.server import Reply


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
