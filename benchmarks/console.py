"""How long each page of the console takes to open in Chromium: `python -m benchmarks.console [ITEMS]`.

The demo shop is crawled for real. The other items, and their run's log of changes, are then
written straight into its store. Times run to the load event. `CPU` is the console's for one
load, and `all CPU` adds the browser's and this script's.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from msgspec.structs import replace

from gossamer.frontier.item_history import ChangeLog
from gossamer.operations.crawl import crawl
from gossamer.operations.datastore import Datastore, open_datastore
from gossamer.operations.demo.shop import Shop
from gossamer.store.item_record import Change, ItemRecord, Source
from gossamer.store.keys import item_key, item_partition, report_key, run_key
from gossamer.store.typed_table import Stored
from tests.ui.consoles import chromium, launched

PART = 2_000  # changes in each part of a log, as in a real run
REPEATS = 5
LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart / 1000"
TICKS = os.sysconf("SC_CLK_TCK")


def fill(datastore: Datastore, count: int) -> str:
    """Bring the shop up to `count` items, and return the key of one near the end."""
    report = crawl(datastore, datastore.folder.parent / "sites/shop.yaml")
    item_store, parts = datastore.item_store("shop"), report.log_parts
    [real] = item_store.records.first(item_partition("shop"), 1)
    page = real.value.sources[0]
    for start in range(report.items, count, PART):
        records = {}
        for n in range(start, min(count, start + PART)):
            sku = f"ZED-{n:07}"
            fields = {"title": f"Oak reading lamp number {n}", "price": n % 9973 / 100, "sku": sku}
            fields |= {"stock": f"{n % 40} in stock", "tags": ["lighting", "oak"]}
            source = Source(page.page, f"https://shop.example/item/{n}", 1, page.fetched_at)
            key = item_partition("shop"), item_key("product", sku, "key", sku)
            records[key] = ItemRecord("product", fields, (source,), Change(1, "fill"))
        item_store.records.put(records)
        item_store.log(1, parts, (Stored(key, record, "") for key, record in records.items()), report.opened)
        parts += 1
    grown = replace(report, items=count, changes={"new": count}, log_parts=parts)
    datastore.frontier.reports.put({report_key("shop", 1): grown})
    datastore.frontier.runs.update(run_key("shop"), lambda run: replace(run, items=count))
    while ChangeLog(datastore.frontier, item_store).index_more():
        pass
    return next(iter(records))[1]


def cpu_seconds(process: int | str = "self") -> float:
    """Of a process and all that it started. Linux only; elsewhere it is 0."""
    total, folder = 0.0, Path(f"/proc/{process}")
    with suppress(OSError):
        total += sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15])) / TICKS
        for children in folder.glob("task/*/children"):
            with suppress(OSError):
                total += sum(map(cpu_seconds, children.read_text().split()))
    return total


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, Shop() as shop:
        folder = Path(scratch)
        (folder / "sites").mkdir()
        (folder / "sites/shop.yaml").write_text(shop.site_file())
        with open_datastore(folder / ".gossamer", create=True) as datastore:
            late = fill(datastore, count)
        late_change = f"{report_key('shop', 1)[1]}.{count // PART - 1:07}.0"
        pages = {
            "sites": "",
            "run, with why": f"sites/shop/?{urlencode({'why': f'{shop.url}/catalog'})}",
            "items, first page": "sites/shop/items",
            "items, late page": f"sites/shop/items?{urlencode({'after': late})}",
            "search, common word": "sites/shop/items?q=lamp",
            "search, absent word": "sites/shop/items?q=absent",
            "search, a price": "sites/shop/items?q=19,90",
            "search, the last key": f"sites/shop/items?q=ZED-{count - 1:07}",
            "item, history and page": f"sites/shop/item?{urlencode({'key': late})}",
            "changes, first page": "sites/shop/changes",
            "changes, late page": f"sites/shop/changes?after={late_change}",
            "changes, absent word": "sites/shop/changes?q=absent",
            "workbench": "workbench/?site=shop",
        }
        with launched(folder) as console, chromium() as browser:
            tab = browser.new_page()
            print(f"{count:,} items, load average {os.getloadavg()[0]:.1f}. Seconds, over {REPEATS} loads:")
            print(f"{'':28}{'median':>8}{'worst':>8}{'CPU':>8}{'all CPU':>8}")
            tab.goto(console.url)
            for name, path in pages.items():
                times, before = [], (cpu_seconds(console.process.pid), cpu_seconds())
                for _ in range(REPEATS):
                    assert tab.goto(console.url + path).ok
                    times.append(tab.evaluate(LOADED))
                own, whole = cpu_seconds(console.process.pid) - before[0], cpu_seconds() - before[1]
                figures = statistics.median(times), max(times), own / REPEATS, whole / REPEATS
                extent = "".join(tab.locator("#extent").all_inner_texts())
                print(f"{name:28}{''.join(f'{figure:8.2f}' for figure in figures)}  {extent}")

            started, clicks = time.monotonic(), 0
            tab.goto(f'{console.url}sites/shop/items?q="number {count - 1}"')
            while (further := tab.get_by_role("link", name="Keep searching")).count():
                further.click()
                tab.wait_for_load_state()
                clicks += 1
            assert tab.locator("tbody tr").count() == 1
            print(f"the last item's title: {time.monotonic() - started:.1f} s, with {clicks} more clicks")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
