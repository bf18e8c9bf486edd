"""The command line. Modules here import the rest of Gossamer only once a command runs."""

import ctypes
import gc
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MB = 1024 * 1024


def main() -> None:
    gc.set_threshold(50_000)  # a crawl makes many objects and few cycles
    _tune_the_heap()
    from gossamer.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # or the exit would walk them all


def _tune_the_heap() -> None:
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)  # or each thread has a heap that stays as large as it has ever been
        # Or a batch's memory goes back to the system, and the next pays a fault for each page of it.
        mallopt(_M_MMAP_THRESHOLD, 8 * _MB)
        mallopt(_M_TRIM_THRESHOLD, 24 * _MB)
