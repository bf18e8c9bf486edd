"""Each handler's start-up CPU against a bare import of its required libraries.

sam build && .venv/bin/python benchmarks/startup.py
"""

import argparse
import os
import statistics
from pathlib import Path

from harness import timed

BARE = "import boto3, aws_lambda_powertools, requests, lxml.etree"
# What a handler puts off until its first message counts too. Clients do not: any handler needs them.
FIRST_USE = {"Seed": "", "Fetch": "; app.function.context.client", "Parse": ""}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(".aws-sam/build"))
    parser.add_argument("--python", type=Path, default=Path(".tools/python3.13"))
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    os.environ.update(
        PYTHONPATH=str((arguments.build / "Library" / "python").resolve()),
        PYTHONDONTWRITEBYTECODE="1",
        POWERTOOLS_SERVICE_NAME="gossamer",
        GOSSAMER_ARCHIVE_DAYS="90",
    )
    contestants = {"bare": (BARE, arguments.build)} | {
        stage.lower(): (f"import app{more}", arguments.build / f"{stage}Function")
        for stage, more in FIRST_USE.items()
    }
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(arguments.rounds):
        for name, (script, folder) in contestants.items():
            seconds[name].append(timed([arguments.python.absolute(), "-S", "-c", script], folder).cpu)
    bare = statistics.median(seconds["bare"])
    for name, each in seconds.items():
        print(f"{name:6} {statistics.median(each):.3f} s CPU  {statistics.median(each) / bare:.2f} x")


if __name__ == "__main__":
    main()
