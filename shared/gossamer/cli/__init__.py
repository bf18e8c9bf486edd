"""The command line. Modules here import the rest of Gossamer only once a command runs."""

import ctypes
import gc
import sys

_M_ARENA_MAX = -8


def main() -> None:
    gc.set_threshold(50_000)  # a crawl makes many objects and few cycles
    _share_one_heap()
    from gossamer.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # or the exit would walk them all


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each stays as large as it has ever been."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
