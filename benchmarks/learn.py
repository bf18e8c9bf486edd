"""How often the learner is right, and how long it takes.

    python benchmarks/learn.py FOLDER              # FOLDER is the public data, with learn/ in it
    python benchmarks/learn.py FOLDER --repick 5   # also with other examples from the same tasks
    python benchmarks/learn.py FOLDER --retype     # also with examples cut short and in capitals
    python benchmarks/learn.py FOLDER --set-aside  # the lists that are never tuned on: totals only
    python benchmarks/learn.py --growth            # time against page size and number of examples

Times are CPU times from HTML text to rule, parsing included, and the least of three runs.
"""

import argparse
import csv
import gzip
import json
import random
import statistics
import time
from functools import partial
from pathlib import Path

import lxml.html

from gossamer.errors import GossamerError
from gossamer.learning.rules import learn


def squeezed(values):
    return ["".join(value.split()) for value in values]


def timed(call, runs=3):
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        result = call()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


class Task:
    def __init__(self, folder, record):
        self.folder, self.record = folder, record
        self.id, self.kind = record["id"], record["kind"]

    def read(self, name):
        return gzip.decompress((self.folder / name).read_bytes()).decode(self.record["encoding"], "replace")

    def lesson(self, dice=None):
        """The pages and values to learn from, and the pages and values to check. `dice` picks others."""
        record = self.record
        if self.kind == "list":
            page = self.read(record["page"])
            examples = (
                dice.sample(record["expected"], len(record["examples"])) if dice else record["examples"]
            )
            return [(page, examples)], [(page, record["expected"])]
        pages = [(self.read(one["page"]), [one["value"]]) for one in record["train"] + record["test"]]
        if dice:
            dice.shuffle(pages)
        return pages[: len(record["train"])], pages[len(record["train"]) :]

    def attempt(self, dice=None, typing=str):
        """What went wrong or None, the selector, and the seconds to learn it."""
        train, test = self.lesson(dice)
        train = [(page, list(map(typing, values))) for page, values in train]
        try:
            rule, seconds = timed(partial(learn, train), runs=1 if dice else 3)
        except GossamerError as error:
            return str(error), "", 0.0
        for page, expected in test:
            got = rule.extract(page)[: None if self.kind == "list" else 1]
            if squeezed(got) != squeezed(expected):
                extra = [value for value in got if squeezed([value])[0] not in squeezed(expected)]
                missing = [value for value in expected if squeezed([value])[0] not in squeezed(got)]
                fault = f"from {[values for _, values in train]}: extra {extra[:3]}, missing {missing[:3]}"
                return f"{fault} ({len(got)} for {len(expected)})", rule.selector, seconds
        return None, rule.selector, seconds


def tuned_tasks(folder):
    lines = (folder / "learn/tasks.jsonl").read_text("utf-8").splitlines()
    return [Task(folder / "learn", json.loads(line)) for line in lines]


def set_aside_tasks(folder):
    """The lists of learn_lists.csv, whose selectors are model-labelled."""
    for row in csv.DictReader(Path(__file__).with_name("learn_lists.csv").read_text().splitlines()):
        record = {"id": f"{row['page']} {row['css']}", "kind": "list", "encoding": "utf-8", **row}
        task = Task(folder, record)
        found = lxml.html.fromstring(task.read(row["page"])).cssselect(row["css"])
        record["expected"] = [" ".join(element.text_content().split()) for element in found]
        record["examples"] = record["expected"][:2]
        yield task


def retyped(value):
    """As someone might type it: in capitals, and without the end of a long one."""
    return (value[: len(value) * 2 // 3] if len(value) > 24 else value).upper()


def spread(results):
    times = [seconds * 1000 for *_, seconds in results]
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def accuracy(tasks, options):
    for kind in ("list", "detail"):
        chosen = [task for task in tasks if task.kind == kind]
        results = [(task, *task.attempt()) for task in chosen]
        if not results:
            continue
        report(f"{kind} tasks", results, options, options.verbose)
        print(" ", spread(results))
        if options.repick:
            dice = [(task, random.Random(f"{task.id}{n}")) for task in chosen for n in range(options.repick)]
            repicked = [(task, *task.attempt(die)) for task, die in dice]
            report(f"{kind} tasks, other examples", repicked, options)
        if options.retype:
            typed = [(task, *task.attempt(typing=retyped)) for task in chosen]
            report(f"{kind} tasks, retyped", typed, options)


def report(title, results, options, verbose=False):
    right = sum(fault is None for _, fault, _, _ in results)
    print(f"{title}: {right} of {len(results)} right ({right / len(results):.1%})")
    if options.set_aside:  # whoever reads its failures will tune on them
        return
    for task, fault, selector, seconds in results:
        if fault or verbose:
            print(
                " ", "MISS" if fault else "ok  ", task.id, f"{seconds * 1000:.0f} ms", selector, fault or ""
            )


def listing(rows):
    cards = "".join(
        f'<li class="card" id="p{n}"><h3><a href="/item/{n}">Lamp number {n} in brass</a></h3>'
        f'<p>Made in {1900 + n % 99}. <a href="/maker/{n % 7}">Maker</a></p><b class="price">${n}.50</b></li>'
        for n in range(rows)
    )
    return f'<nav><a href="/">Home</a></nav><ul class="cards">{cards}</ul>'


def growth():
    print("rows    KB  examples     ms")
    sizes = [(rows, 2) for rows in (250, 1000, 4000, 16_000)]
    for rows, count in sizes + [(1000, count) for count in (10, 100, 1000)]:
        page = listing(rows)
        rule, seconds = timed(partial(learn, [(page, [f"Lamp number {n} in brass" for n in range(count)])]))
        assert len(rule.extract(page)) == rows
        print(f"{rows:<6}{len(page) // 1024:>5}{count:>9}{seconds * 1000:>7.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--repick", type=int, default=0, metavar="N", help="try each task N more ways")
    parser.add_argument("--set-aside", action="store_true")
    parser.add_argument("--retype", action="store_true")
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print every selector")
    options = parser.parse_args()
    if options.growth:
        growth()
    elif options.folder and (options.folder / "learn").is_dir():
        tasks = set_aside_tasks if options.set_aside else tuned_tasks
        accuracy(list(tasks(options.folder)), options)
    else:
        print("Skipped: give the folder of public data, which holds learn/")


if __name__ == "__main__":
    main()
