"""Gossamer's commands as child processes, for a caller that must stay free."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from gossamer.errors import GossamerError
from gossamer.operations.datastore import Datastore
from gossamer.store.local.locks import is_locked

Command = Literal["crawl", "retry", "reparse"]
_START_SECONDS = 20.0
_END_SECONDS = 3.0
_LAST_BYTES = 4_000


class _Child:
    def __init__(self, datastore: Datastore, named: str | Path, *command: str) -> None:
        where = f"--stack={datastore.stack}" if datastore.stack else f"--data={datastore.folder}"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it is read after the process has ended
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gossamer", *command, where, "--", str(named)],
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def achieves(self, goal: Callable[[], bool]) -> bool:
        """False if time runs out. If the command ends short of its goal, raise what it said."""
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            was_alive = self.alive
            if goal():
                return True
            if not was_alive:
                raise GossamerError(self.last_words())
            time.sleep(0.05)
        return False

    def await_end(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_END_SECONDS)

    def last_words(self) -> str:
        start = max(0, os.fstat(self._log.fileno()).st_size - _LAST_BYTES)
        said = os.pread(self._log.fileno(), _LAST_BYTES, start).decode(errors="replace").strip()
        return said or f"it ended with status {self.process.returncode}"


class Launcher:
    """Each command takes the site's name, and what names it on the command line, such as its file."""

    def __init__(self) -> None:
        self._children: set[_Child] = set()  # one may outlive its run, to send notifications
        self._runs: dict[str, _Child] = {}
        self._stops: dict[str, _Child] = {}
        self._starting = threading.Lock()

    def start(
        self, datastore: Datastore, site: str, named: str | Path, command: Command, *options: str
    ) -> None:
        """Return once the run is under way, or raise what the command said."""

        def is_under_way() -> bool:
            run = datastore.frontier.run(site)
            if run.number > before.number:
                return True
            is_held = not datastore.folder or is_locked(datastore.folder, site)
            return before.is_open and (is_held or not run.is_open)

        with self._starting:
            before = datastore.frontier.run(site)
            if before.is_open and _is_alive(self._runs.get(site)):
                return
            self._stops.pop(site, None)
            self._runs[site] = self._launch(datastore, named, command, *options)
            self._runs[site].achieves(is_under_way)

    def stop(self, datastore: Datastore, site: str, named: str | Path, number: int) -> None:
        """Return once that run is stopping or over. If this raises, the run goes on."""

        def is_stopping() -> bool:
            run = datastore.frontier.run(site)
            return run.stopped or not run.is_open or run.number != number

        child = self._stops[site] = self._launch(datastore, named, "stop", f"--run={number}")
        if not child.achieves(is_stopping):
            child.process.kill()
            child.await_end()
            if not is_stopping():
                raise GossamerError(f"run {number} could not be stopped in {_START_SECONDS:g} seconds")

    def notify(self, datastore: Datastore, site: str, named: str | Path) -> None:
        """A slow receiver is not waited for."""
        child = self._launch(datastore, named, "notify")
        child.await_end()
        if child.process.returncode:
            raise GossamerError(child.last_words())

    def await_pause(self, site: str) -> None:
        """A crawl that has seen a pause ends, even if the pause is lifted at once."""
        if child := self._runs.get(site):
            child.await_end()

    def is_tended(self, datastore: Datastore, site: str) -> bool:
        """Whether an open run has something working on it, as far as can be told."""
        is_ours = _is_alive(self._runs.get(site)) or _is_alive(self._stops.get(site))
        return not datastore.folder or is_ours or is_locked(datastore.folder, site)

    def last_words(self, site: str) -> str | None:
        """What the last command that worked on the site's run said before it ended."""
        child = self._stops.get(site) or self._runs.get(site)
        return child.last_words() if child and not child.alive else None

    def close(self) -> list[str]:
        """Interrupt every command, as Ctrl-C would, and name the sites whose runs that cut."""
        cut = [site for site, child in self._runs.items() if child.alive]
        children = list(self._children)
        for child in children:
            child.process.send_signal(signal.SIGINT)
        for child in children:
            child.await_end()
            child.process.kill()
        return cut

    def _launch(self, datastore: Datastore, named: str | Path, *command: str) -> _Child:
        self._children -= {child for child in list(self._children) if not child.alive}
        self._children.add(child := _Child(datastore, named, *command))
        return child


def _is_alive(child: _Child | None) -> bool:
    return child is not None and child.alive
