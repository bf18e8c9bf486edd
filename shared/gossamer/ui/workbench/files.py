"""Reads and saves site files, only inside their folder, and never over a change that was not seen."""

import re
import threading
from difflib import unified_diff
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from gossamer.errors import GossamerError, UsageError
from gossamer.sites.loading import SUFFIXES
from gossamer.sites.site_text import as_text, write_text

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_saving = threading.Lock()


class SiteFile(NamedTuple):
    text: str
    version: str  # of its bytes; empty while there is no such file


class ChangedOnDisk(GossamerError):
    def __init__(self, path: Path, edited_version: str, current: SiteFile) -> None:
        changed = "has changed on disk" if edited_version else "already exists"
        super().__init__(f"{path} {changed if current.version else 'has been deleted'}.")
        self.current = current


def path_of(folder: Path, name: str) -> Path:
    """Where the site of that name is, or would be saved."""
    if not _NAME.fullmatch(name):
        raise UsageError(
            "a site's name starts with a letter or digit, and has up to 64 of those, `.`, `_` and `-`"
        )
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    same = (file for file in files if file.stem == name and file.suffix.lower() in SUFFIXES)
    path = next(same, folder / f"{name}.yaml")
    if path.suffix.lower() == ".py":
        raise UsageError(f"{path} is a Python spider, and the workbench edits only YAML site files")
    if path.is_symlink() and not path.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"{path} is a link to a file outside {folder}; edit that file where it is")
    return path


def read(folder: Path, name: str) -> SiteFile:
    return _as_file(_content(path_of(folder, name)))


def save(folder: Path, name: str, text: str, version: str) -> SiteFile:
    """Write `text` as it is, with the file's own line ends. `version` is the one that was edited."""
    path = path_of(folder, name)
    with _saving:
        return _as_file(write_text(path, text, unchanged(path, version)))


def unchanged(path: Path, version: str) -> bytes | None:
    """The file's content, if it still has that version."""
    content = _content(path)
    if (current := _as_file(content)).version != version:
        raise ChangedOnDisk(path, version, current)
    return content


def diff(old: str, new: str) -> list[str]:
    """The lines of a unified diff, without its heading."""
    return list(unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm=""))[2:]


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise GossamerError(f"cannot read {path}: {error.strerror}") from None


def _as_file(content: bytes | None) -> SiteFile:
    if content is None:
        return SiteFile("", "")
    return SiteFile(as_text(content), sha256(content).hexdigest())
