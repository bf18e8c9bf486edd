"""Where a site's state is: a data folder, or a deployed stack."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gossamer.errors import GossamerError, UsageError
from gossamer.frontier import heartbeat
from gossamer.frontier.migrations import migrate
from gossamer.frontier.tables import Frontier
from gossamer.frontier.tuning import Tuning
from gossamer.runtime import Runtime
from gossamer.settings import Settings
from gossamer.store.item_store import ItemStore
from gossamer.store.keys import PROFILES
from gossamer.store.ports import Backend

DEFAULT_DATA = Path(".gossamer")


@dataclass
class Datastore:
    backend: Backend
    folder: Path | None = None
    stack: str | None = None
    invoke_seed: Callable[[dict[str, Any]], dict[str, Any]] | None = None

    def __post_init__(self) -> None:
        self._sites: dict[str, Settings] = {}
        self.frontier = Frontier(self.backend, Runtime(), Tuning(), self._sites)
        try:
            migrate(self.backend, self.frontier.runtime, self._migration_permit, to_read=True)
        except GossamerError:
            self.close()
            raise

    def sites(self) -> dict[str, Settings]:
        """The settings that each site last ran or was deployed with, less its credentials."""
        stored = heartbeat.published(self.frontier)
        if not stored and self._publishes_new_sites():
            stored = heartbeat.published(self.frontier)
        self._sites.update(stored)
        return stored

    def settings(self, site: str) -> Settings:
        settings = self.frontier.profiles.value((PROFILES, site))
        if not settings and self._publishes_new_sites():
            settings = self.frontier.profiles.value((PROFILES, site))
        if settings:
            self._sites[site] = settings
            return settings
        others = ", ".join(heartbeat.published(self.frontier)) or "none"
        if self.stack:
            raise UsageError(f"stack {self.stack} has no site named {site} (it has: {others})")
        raise UsageError(f"{site} has not been crawled in {self.folder} (sites there: {others})")

    def item_store(self, site: str) -> ItemStore:
        return ItemStore(self.backend, self.frontier.runtime, site)

    def close(self) -> None:
        self.backend.close()

    def _publishes_new_sites(self) -> bool:
        """A site that was just deployed is stored by the next heartbeat, which may also start it."""
        try:
            return bool(self.invoke_seed and self.invoke_seed({"publish": True}).get("published"))
        except GossamerError:  # whoever may only read the stack waits for that heartbeat
            return False

    def _migration_permit(self) -> AbstractContextManager[None]:
        """An older Gossamer that is still at work on the data could not read it afterwards."""
        if not self.folder:
            raise GossamerError(
                f"stack {self.stack} runs an older Gossamer, with an older format of data. "
                "Deploy this version, and try again after the stack's next heartbeat."
            )
        from gossamer.store.local.locks import holding

        return holding(self.folder)


@contextmanager
def open_datastore(
    data: Path | None = None, stack: str | None = None, *, create: bool = False
) -> Iterator[Datastore]:
    """Looking at a data folder does not make one, unless `create` says so."""
    if stack and data:
        raise UsageError("--data is for local state and --stack for a deployed stack; give one of them")
    if stack:
        from gossamer.store.aws.stack import open_stack

        opened = open_stack(stack)
        datastore = Datastore(opened.backend, stack=stack, invoke_seed=opened.invoke_seed)
    else:
        from gossamer.store.local.backend import DATABASE, local_backend

        folder = data or DEFAULT_DATA
        if not create and not (folder / DATABASE).exists():
            raise UsageError(
                f"nothing has been crawled in {folder}; run `gossamer crawl SITE`, or give --data"
            )
        datastore = Datastore(local_backend(folder), folder=folder)
    with closing(datastore):
        yield datastore
