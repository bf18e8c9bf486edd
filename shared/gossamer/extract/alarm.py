"""A time limit for Python code that has none of its own, such as the regexes of an XPath."""

import signal
import threading
from collections.abc import Callable
from typing import Any

_AGAIN_SECONDS = 0.05  # an error raised inside a finaliser is swallowed


def within(seconds: float, work: Callable[[], list[Any]]) -> list[Any]:
    """Raises TimeoutError. Off the main thread, only the page's limit applies."""
    if threading.current_thread() is not threading.main_thread():
        return work()

    def expire(*_: object) -> None:
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _AGAIN_SECONDS)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
