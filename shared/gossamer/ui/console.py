"""What one launch of the console looks at: a place, a folder of site files, and the runs that it started."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, cast

from flask import current_app, g

from gossamer.errors import GossamerError, UsageError
from gossamer.operations.launching import Launcher
from gossamer.operations.places import DEFAULT_DATA, Place, open_place
from gossamer.operations.workbench.drafts import check_files
from gossamer.settings import Settings
from gossamer.sites.loading import list_sites
from gossamer.store.local.backend import DATABASE
from gossamer.ui.isolation import Isolation


class Site(NamedTuple):
    """A site that has a file, stored state, or both."""

    name: str
    file: Path | None
    settings: Settings | None  # as its next run will have them, if that is known
    problem: str | None  # with its file
    stored: bool

    @property
    def editable(self) -> bool:
        return self.file is not None and self.file.suffix.lower() != ".py"


class Console:
    def __init__(self, sites: Path, data: Path | None, standing: Place) -> None:
        """`standing` is the stack, or an empty place to show until `data` exists."""
        self.folder = sites
        self.data = data
        self.stack = standing.stack
        self.isolation = Isolation()
        self.launcher = Launcher()
        self._standing = standing
        self._checking = threading.Lock()
        self._checked: dict[Path, Settings | str] = {}
        self._stamps: object = None

    @contextmanager
    def place(self, *, create: bool = False) -> Iterator[Place]:
        """A folder is opened afresh each time, since other commands may make or delete it."""
        if self.data and (create or (self.data / DATABASE).exists()):
            with open_place(self.data, create=create) as place:
                yield place
        else:
            yield self._standing

    def sites(self, place: Place) -> tuple[dict[str, Site], str | None]:
        """Every site by name, and what is wrong with the folder as a whole."""
        stored = place.sites()
        sites = {name: Site(name, None, settings, None, True) for name, settings in stored.items()}
        try:
            checked, trouble = self.checked_files(), None
        except GossamerError as error:
            checked, trouble = {}, str(error)
        for path, found in checked.items():
            name, problem = path.stem, found if isinstance(found, str) else None
            settings = stored.get(name) if self.stack or isinstance(found, str) else found
            sites[name] = Site(name, path, settings, problem, name in stored)
        return dict(sorted(sites.items())), trouble

    def checked_files(self) -> dict[Path, Settings | str]:
        with self._checking:
            paths, stamps = list_sites(self.folder), _stamps(self.folder)
            if stamps != self._stamps:
                self._checked, self._stamps = dict(zip(paths, self._check(paths), strict=True)), stamps
            return self._checked

    def _check(self, paths: list[Path]) -> list[Settings | str]:
        try:
            return self.isolation.call(check_files, paths) if paths else []
        except GossamerError as error:
            if len(paths) == 1:
                return [f"{paths[0]}:1: {error}"]
        return [self._check([path])[0] for path in paths]  # to find the one that hangs


@contextmanager
def open_console(data: Path | None, stack: str | None, sites: Path) -> Iterator[Console]:
    for folder in (data, sites):
        if folder and folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder")
    with ExitStack() as opened:
        if stack:
            console = Console(sites, None, opened.enter_context(open_place(data, stack)))
        else:
            scratch = Path(opened.enter_context(tempfile.TemporaryDirectory()))
            empty = opened.enter_context(open_place(scratch, create=True))
            console = Console(sites, data or DEFAULT_DATA, empty)
        with console.place() as place:
            console.sites(place)  # so that the first page is as quick as the rest
        yield console


def _stamps(folder: Path) -> list[tuple[Path, int, int]]:
    """Of every file, since a site may extend or import any of them."""
    stamps = []
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        with suppress(OSError):  # an editor is replacing it
            if path.is_file():
                stamps.append((path, path.stat().st_mtime_ns, path.stat().st_size))
    return stamps


def this_console() -> Console:
    return cast(Console, current_app.extensions["console"])


def this_place() -> Place:
    """Open until the request ends."""
    if "place" not in g:
        g.place = g.closing.enter_context(this_console().place())
    return cast(Place, g.place)
