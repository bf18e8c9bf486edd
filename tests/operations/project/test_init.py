"""Making and upgrading a project. tests/proofs/deploy/test_project.py builds and deploys one."""

import json
import zipfile
from importlib.metadata import PathDistribution

import pytest
from click.testing import CliRunner

from gossamer.cli.app import app
from gossamer.errors import GossamerError, UsageError
from gossamer.operations.project import init as project
from gossamer.operations.project import pin
from gossamer.operations.project.init import check_upgraded, init
from gossamer.operations.project.package import SCAFFOLD, files_in
from tools.template import ROOT

WHEEL = "./vendor/gossamer-9-01-py3-none-any.whl"


@pytest.fixture(autouse=True)
def small_wheel(monkeypatch):
    monkeypatch.setattr(project, "pin", lambda: pin.Pin(WHEEL, b"zip"))


@pytest.fixture
def release(monkeypatch):
    """Change a file as a later release would."""
    shipped = project._shipped()
    monkeypatch.setattr(project, "_shipped", lambda: shipped)
    return shipped


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_project_has_the_very_files_that_the_clone_deploys_with(tmp_path):
    init(tmp_path)
    folders = [
        f"{top}/{name}" for top in ("events", "functions", "tools/layer") for name in files_in(ROOT / top)
    ]
    for name in ("template.yaml", "samconfig.toml", "requirements.lock", *folders):
        assert (SCAFFOLD / name).resolve() == ROOT / name, f"link {name} into the scaffold"
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()
    assert (tmp_path / "requirements.txt").read_text().splitlines()[-1] == WHEEL
    assert "make test" in (tmp_path / ".github/workflows/sites.yml").read_text()
    assert init(tmp_path) == {}


def test_an_upgrade_keeps_settings_sites_and_edits(tmp_path, release, monkeypatch):
    init(tmp_path)
    edit(tmp_path / "samconfig.toml", '"gossamer"', '"prices"')
    edit(tmp_path / "template.yaml", "MemorySize: 512", "MemorySize: 640")
    (tmp_path / "sites/example.yaml").unlink()
    makefile = tmp_path / "Makefile"
    makefile.write_bytes(b"\xef\xbb\xbf" + makefile.read_bytes().replace(b"\n", b"\r\n"))
    for name in ("template.yaml", "samconfig.toml", "Makefile"):
        release[name] += "# newer\n"
    release["events/new.json"] = release.pop("events/seed.json")
    monkeypatch.setattr(project, "pin", lambda: pin.Pin("gossamer @ git+https://git.example/g@abc"))
    with pytest.raises(UsageError, match="make upgrade"):
        check_upgraded(tmp_path)
    assert init(tmp_path) == {
        "Makefile": "updated",
        "events/new.json": "created",
        "events/seed.json": "removed",
        "requirements.txt": "updated",
        "template.yaml": "merged",
        WHEEL[2:]: "removed",
    }
    check_upgraded(tmp_path)
    template = (tmp_path / "template.yaml").read_text()
    assert "MemorySize: 640" in template and template.endswith("# newer\n")
    assert '"prices"' in (tmp_path / "samconfig.toml").read_text()
    assert not (tmp_path / "sites/example.yaml").exists()


def test_edits_of_one_line_are_both_kept_and_the_command_fails(tmp_path, release):
    init(tmp_path)
    edit(tmp_path / "template.yaml", "MemorySize: 512", "MemorySize: 640")
    release["template.yaml"] = release["template.yaml"].replace("MemorySize: 512", "MemorySize: 768", 1)
    for _ in range(2):
        with pytest.raises(GossamerError, match=r"same lines of template\.yaml"):
            CliRunner().invoke(app, ["init", str(tmp_path)], catch_exceptions=False)
    assert all(text in (tmp_path / "template.yaml").read_text() for text in ("<<<<<<<", ": 640", ": 768"))


@pytest.mark.parametrize(
    ("written", "pinned"),
    [
        ("../checkout", WHEEL),
        ("gossamer[ui] @ git+https://git.example/g@v2", f"{WHEEL}[ui]"),
        ("/downloads/gossamer-0.3.0-py3-none-any.whl", WHEEL),
    ],
)
def test_a_new_pin_is_replaced_by_one_that_works_anywhere(tmp_path, written, pinned):
    init(tmp_path)
    (tmp_path / "requirements.txt").write_text(f"gossamer-extras==1\n{written}\n")
    init(tmp_path)
    assert (tmp_path / "requirements.txt").read_text() == f"gossamer-extras==1\n{pinned}\n"


def test_a_folder_keeps_what_it_had_or_is_refused_untouched(tmp_path):
    (tmp_path / "sites").mkdir()
    for name in ("sites/shop.yaml", "README.md", ".gitignore", "Makefile"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="has its own Makefile"):
        init(tmp_path)
    assert len(list(tmp_path.iterdir())) == 4
    (tmp_path / "Makefile").unlink()
    init(tmp_path)
    assert list(files_in(tmp_path / "sites")) == ["shop.yaml"]
    assert (tmp_path / "README.md").read_text() == "mine"
    assert {"mine", ".gossamer/"} <= set((tmp_path / ".gitignore").read_text().split())


def test_a_commit_that_others_can_fetch_is_pinned_by_its_hash(tmp_path, monkeypatch):
    vcs = {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}
    (tmp_path / "direct_url.json").write_text(json.dumps({"url": "https://git.example/g", "vcs_info": vcs}))
    monkeypatch.setattr(pin, "distribution", lambda name: PathDistribution(tmp_path))
    assert pin.pin() == ("gossamer @ git+https://git.example/g@abc123", None)


def test_a_folder_is_pinned_as_a_wheel_of_its_files(tmp_path):
    (tmp_path / "it.whl").write_bytes(pin.pin().wheel)
    with zipfile.ZipFile(tmp_path / "it.whl") as wheel:
        template = wheel.read("gossamer/operations/project/scaffold/template.yaml")
        assert template == (ROOT / "template.yaml").read_bytes()
        assert not any("__pycache__" in name for name in wheel.namelist())
