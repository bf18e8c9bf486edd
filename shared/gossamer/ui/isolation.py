"""Work on a site file or a crawled page, each call in a process of its own.

Nothing but a kill stops a runaway regex, XPath or plugin, and a fresh process sees edited plugins.
"""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from gossamer.errors import GossamerError
from gossamer.terminal import guard_streams

T = TypeVar("T")
SECONDS = 10.0
_PRELOADED = [
    "gossamer.cli.app",  # each child runs the `gossamer` script's imports again
    "gossamer.ui.workbench.picking",
    "gossamer.sites.compiler.extends",
    "gossamer.sites.compiler.site_file",
    "gossamer.ui.isolation",
    "gossamer.ui.snapshot",
    "gossamer.ui.workbench.trials",
]


class Isolation:
    def __init__(self) -> None:
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(_PRELOADED)
        forkserver.ensure_running()
        self._lanes: dict[object, BaseProcess] = {}

    def call(
        self, function: Callable[..., T], *arguments: Any, seconds: float = SECONDS, lane: object = None
    ) -> T:
        """A call ends the one before it in the same `lane`, whose answer nobody wants any more."""
        ours, theirs = self._context.Pipe(duplex=False)
        process = self._context.Process(target=_answer, args=(theirs, function, arguments, seconds))
        process.daemon = True
        with theirs:
            process.start()
        lane = object() if lane is None else lane
        if earlier := self._lanes.get(lane):
            earlier.kill()
        self._lanes[lane] = process
        try:
            if not ours.poll(seconds):
                raise GossamerError(
                    f"this took over {seconds:g} seconds, and was stopped. "
                    "The usual cause is a regex, selector or plugin that runs away."
                )
            error, result = ours.recv()
        except (EOFError, OSError):
            raise GossamerError("the process that was doing this has ended with no answer") from None
        finally:
            if self._lanes.get(lane) is process:
                self._lanes.pop(lane, None)
            ours.close()
            process.kill()
            process.join()
        if error:
            raise GossamerError(error)
        return result  # type: ignore[no-any-return]


def _answer(
    pipe: Connection, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float
) -> None:
    os.dup2(2, 1)  # a plugin's prints are messages
    guard_streams()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, 2 * seconds)  # for a runaway whose console has itself been killed
    try:
        pipe.send((None, function(*arguments)))
    except GossamerError as error:
        pipe.send((str(error), None))
    except Exception:
        pipe.send((traceback.format_exc(), None))
