"""Interrupting a slow callback just before the engine kills it, while its line can still be shown."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from gossamer.durations import format_duration

_AGAIN = 0.05  # seconds; a bare `except:` in a loop swallows the first


class CallbackTimeout(BaseException):
    """Not an Exception, which scripts catch in order to try again."""

    __module__ = "builtins"  # so that tracebacks show the bare name


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    armed = True

    def interrupt(signal_number: int, frame: object) -> None:
        if armed:
            raise CallbackTimeout(f"it ran into the process_time_limit of {format_duration(seconds)}")

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, max(seconds - 0.5, seconds * 0.8), _AGAIN)
    try:
        yield
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
