"""What one launch of the console looks at: a place, a folder of site files, and the runs that it started."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, cast

from flask import current_app, g

from gossamer.errors import GossamerError, UsageError
from gossamer.operations.datastore import DEFAULT_DATA, Datastore, open_datastore
from gossamer.settings import Settings
from gossamer.store.local.backend import DATABASE
from gossamer.ui.isolation import Isolation
from gossamer.ui.launcher import Launcher
from gossamer.ui.repair_offers import RepairOffers
from gossamer.ui.site_files import SiteFiles


class SiteView(NamedTuple):
    """A site that has a file, stored state, or both."""

    name: str
    file: Path | None
    settings: Settings  # as its next run will have them, as far as is known
    problem: str | None  # with its file
    stored: bool

    @property
    def editable(self) -> bool:
        return self.file is not None and self.file.suffix.lower() != ".py"


class Console:
    def __init__(self, sites: Path, data: Path | None, standing: Datastore) -> None:
        """`standing` is the stack, or an empty place to show until `data` exists."""
        self.folder = sites
        self.data = data
        self.stack = standing.stack
        self.isolation = Isolation()
        self.files = SiteFiles(sites, self.isolation)
        self.launcher = Launcher()
        self.repairs = RepairOffers(data, self.stack, self.isolation)
        self._standing = standing

    @contextmanager
    def datastore(self, *, create: bool = False) -> Iterator[Datastore]:
        """A folder is opened afresh each time, since other commands may make or delete it."""
        if self.data and (create or (self.data / DATABASE).exists()):
            with open_datastore(self.data, create=create) as datastore:
                yield datastore
        else:
            yield self._standing

    def sites(self, datastore: Datastore) -> tuple[dict[str, SiteView], str | None]:
        """Every site by name, and what is wrong with the folder as a whole."""
        stored = datastore.sites()
        sites = {name: SiteView(name, None, settings, None, True) for name, settings in stored.items()}
        try:
            files, trouble = self.files.checked(), None
        except GossamerError as error:
            files, trouble = {}, str(error)
        for path, found in files.items():
            name, problem = path.stem, found if isinstance(found, str) else None
            known = found if isinstance(found, Settings) and not self.stack else stored.get(name)
            sites[name] = SiteView(name, path, known or Settings(name, ""), problem, name in stored)
        return dict(sorted(sites.items())), trouble


@contextmanager
def open_console(data: Path | None, stack: str | None, sites: Path) -> Iterator[Console]:
    for folder in (data, sites):
        if folder and folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder")
    with ExitStack() as opened:
        if stack:
            console = Console(sites, None, opened.enter_context(open_datastore(data, stack)))
        else:
            scratch = Path(opened.enter_context(tempfile.TemporaryDirectory()))
            empty = opened.enter_context(open_datastore(scratch, create=True))
            console = Console(sites, data or DEFAULT_DATA, empty)
        with console.datastore() as datastore:
            console.sites(datastore)  # so that the first page is as quick as the rest
        yield console


def this_console() -> Console:
    return cast(Console, current_app.extensions["console"])


def this_datastore() -> Datastore:
    """Open until the request ends."""
    if "datastore" not in g:
        g.datastore = g.closing.enter_context(this_console().datastore())
    return cast(Datastore, g.datastore)
