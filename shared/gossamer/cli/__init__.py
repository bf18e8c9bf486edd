"""The command line. Modules here import the rest of Gossamer only once a command runs."""

import gc


def main() -> None:
    gc.set_threshold(50_000)  # a crawl makes many objects and few cycles
    from gossamer.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # or the exit would walk them all
