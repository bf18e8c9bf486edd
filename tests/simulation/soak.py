"""Run many seeds, or replay one: `python -m tests.simulation.soak --help`."""

import argparse
import gc
import os
import sys
import time
import traceback
from collections import Counter
from multiprocessing import Pool

from tests.simulation.checks import BrokenPromise
from tests.simulation.planted import BUGS
from tests.simulation.scenario import simulate

_TOTALS = ("runs", "foretold", "requests", "calls")


def attempt(seed):
    """The seed, what happened, and what went wrong."""
    try:
        return seed, simulate(seed), None
    except BrokenPromise as breach:
        return seed, Counter(), str(breach)
    except Exception:
        return seed, Counter(), traceback.format_exc(limit=-3)


def soak(seeds, processes):
    seen, failures, started = Counter(), 0, time.monotonic()
    with Pool(processes, gc.set_threshold, (50_000,)) as pool:
        results = pool.imap_unordered(attempt, seeds, chunksize=10)
        for done, (seed, happened, failure) in enumerate(results, 1):
            seen += happened
            if done % 500 == 0:
                print(f"{done:,} seeds in {time.monotonic() - started:.0f} s", file=sys.stderr)
            if failure:
                failures += 1
                print(f"seed {seed}: {failure}", flush=True)
    for name, times in sorted(seen.items(), key=lambda pair: (pair[0] in _TOTALS, pair[0])):
        print(f"{times:>12,} {name}")
    print(f"{len(seeds) - failures:,} of {len(seeds):,} seeds passed in {time.monotonic() - started:.0f} s")
    return failures


def first_to_fail(seeds):
    return next(((seed, failure) for seed, _, failure in map(attempt, seeds) if failure), None)


def main():
    parser = argparse.ArgumentParser(
        description="Crawl generated sites under faults, and check the promises."
    )
    parser.add_argument("--seeds", type=int, default=10_000, help="how many to run")
    parser.add_argument("--first", type=int, default=0, help="the seed to start at")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--replay", type=int, metavar="SEED", help="run one seed, and print every step")
    parser.add_argument("--planted", action="store_true", help="show where each planted bug is caught")
    asked = parser.parse_args()
    seeds = range(asked.first, asked.first + asked.seeds)
    if asked.replay is not None:
        simulate(asked.replay, print)
    elif asked.planted:
        for name, plant in BUGS.items():
            with plant():
                seed, failure = first_to_fail(seeds) or ("none", "not caught")
            print(f"{name}: seed {seed}, {failure.partition(':')[0]}", flush=True)
    elif soak(seeds, asked.processes):
        sys.exit(1)


if __name__ == "__main__":
    main()
