"""Make a project, or bring one up to the Gossamer that is running."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Literal

from gossamer.errors import GossamerError, UsageError
from gossamer.operations.project.package import SCAFFOLD, files_in
from gossamer.operations.project.pin import VENDOR, pin
from gossamer.sites.compiler.schema import schema_text
from gossamer.sites.loading import list_sites

Outcome = Literal["created", "updated", "merged", "conflict", "removed"]

# Gossamer's own files as it last wrote them, which tells the user's edits from a release's.
ORIGINALS = f"{VENDOR}/originals.json"
_WRITTEN_ONCE = ("sites/", "samconfig.toml", "README.md", ".git", ".vscode/")  # then they are the user's
_BY_NAME = re.compile(r"gossamer(?![\w.-])|\S*/gossamer(-\d\S*|\.git\S*|[/@[]\S*)?(\s|$)", re.IGNORECASE)
_BY_PLACE = re.compile(r"-e |[./]|[\w+]+://")
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_PIN_NOTE = (
    "# To upgrade, change this pin and run `make upgrade`. Spiders' packages go in sites/requirements.txt.\n"
)


def init(folder: Path) -> dict[str, Outcome]:
    """Return what became of each file that changed. All is worked out before anything is written."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    originals, shipped = _originals(folder), _shipped()
    managed = _managed(shipped)
    check_merged(folder)
    if originals is None:
        writes = _new_project(folder, shipped, managed)
    else:
        writes = {
            name: _upgraded(_read(folder / name), originals.get(name), managed.get(name))
            for name in sorted({*originals, *managed})
        }
    pinned = pin()
    requirements = _read(folder / "requirements.txt") or ""
    writes["requirements.txt"] = (
        _with_pin(requirements, pinned.requirement, has_one=bool(originals)),
        "updated",
    )

    outcomes: dict[str, Outcome] = {}
    wheel = folder / pinned.requirement
    if pinned.wheel and not wheel.exists():
        _write(wheel, pinned.wheel)
        outcomes[f"{VENDOR}/{wheel.name}"] = "created"
    for name, (text, outcome) in writes.items():
        if text != (old := _read(folder / name)):
            _write(folder / name, None if text is None else text.encode())
            outcomes[name] = "created" if old is None else outcome
    for other in set(folder.glob(f"{VENDOR}/gossamer-*.whl")) - {wheel}:
        other.unlink()
        outcomes[f"{VENDOR}/{other.name}"] = "removed"
    _write(folder / ORIGINALS, json.dumps(managed, indent=0).encode() + b"\n")
    return outcomes


def check_upgraded(folder: Path) -> None:
    """A new library under an old template would lack resources, and fail only once it was deployed."""
    if _originals(folder) not in (None, _managed(_shipped())):
        raise UsageError("this project's files are from another Gossamer than its pin; run `make upgrade`")


def check_merged(folder: Path) -> None:
    if names := [name for name in _originals(folder) or () if _CONFLICT.search(_read(folder / name) or "")]:
        raise GossamerError(
            f"you and this release changed the same lines of {', '.join(names)}; "
            "keep what you want of the two versions between <<<<<<< and >>>>>>>"
        )


def _shipped() -> dict[str, str]:
    """Packaging tools would obey or drop a hidden file, so the scaffold spells `.` as `dot-`."""
    files = {name.replace("dot-", "."): _read(path) or "" for name, path in files_in(SCAFFOLD).items()}
    return files | {"site.schema.json": schema_text()}


def _managed(shipped: dict[str, str]) -> dict[str, str]:
    return {name: text for name, text in shipped.items() if not name.startswith(_WRITTEN_ONCE)}


def _originals(folder: Path) -> dict[str, str] | None:
    try:
        found: dict[str, str] | None = json.loads(_read(folder / ORIGINALS) or "null")
    except ValueError:
        raise UsageError(f"{folder / ORIGINALS} is damaged; restore it from version control") from None
    return found


def _new_project(
    folder: Path, shipped: dict[str, str], managed: dict[str, str]
) -> dict[str, tuple[str | None, Outcome]]:
    if taken := [name for name, text in managed.items() if _read(folder / name) not in (None, text)]:
        raise UsageError(
            f"{folder} is not a project that `init` made, and has its own {', '.join(taken)}; "
            "move them away, or name another folder"
        )
    has_sites = bool(list_sites(folder / "sites"))
    writes: dict[str, tuple[str | None, Outcome]] = {
        name: (text, "created")
        for name, text in shipped.items()
        if not (folder / name).exists()
        and not (has_sites and name.startswith("sites/") and "example" in name)
    }
    if (ignored := _read(folder / ".gitignore")) is not None:
        lacking = [line for line in shipped[".gitignore"].splitlines() if line not in ignored.splitlines()]
        writes[".gitignore"] = "\n".join([*ignored.splitlines(), *lacking, ""]), "updated"
    return writes


def _upgraded(yours: str | None, old: str | None, new: str | None) -> tuple[str | None, Outcome]:
    if yours in (None, old, new):
        return new, "removed" if new is None else "updated"
    if new is None or new == old:
        return yours, "updated"
    with tempfile.TemporaryDirectory() as scratch:
        versions = {"yours": yours, "before": old or "", "gossamer": new}
        for name, text in versions.items():
            Path(scratch, name).write_bytes(text.encode())
        merged = subprocess.run(
            ["git", "merge-file", "--stdout", *versions], cwd=scratch, capture_output=True
        )
    if merged.returncode > 127:  # up to that, it counts conflicts
        raise UsageError(f"git cannot merge your edits: {merged.stderr.decode(errors='replace').strip()}")
    return merged.stdout.decode(), "conflict" if merged.returncode else "merged"


def _with_pin(requirements: str, requirement: str, *, has_one: bool) -> str:
    """Extras, as in `gossamer[ui]`, are kept. A pin that is a folder need not spell the name."""
    lines = requirements.splitlines()
    patterns = (_BY_NAME, _BY_PLACE) if has_one else (_BY_NAME,)
    at = next((n for each in patterns for n, line in enumerate(lines) if each.match(line)), None)
    if at is None:
        return f"{_PIN_NOTE}{requirement}\n{requirements}"
    extras = "".join(re.findall(r"\[[\w, ]+\]", lines[at].partition(" #")[0]))
    name, at_sign, address = requirement.partition(" @ ")
    lines[at] = f"{name}{extras}{at_sign}{address}"
    return "\n".join([*lines, ""])


def _read(path: Path) -> str | None:
    """An editor's or git's line ends and byte-order mark are no edit."""
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else None
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8; save it as that") from None


def _write(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
