"""Whole-process time of Gossamer and its peers, in turn, on three manuals and a generated shop.

make bench                       # all of it
python benchmarks/speed.py --rounds 1 --only postgresql --peers tuned
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from statistics import median

import chart
import shop
from harness import GOSSAMER, Timing, nginx, timed

HERE = Path(__file__).resolve().parent
PEER_PYTHON = HERE.parent / ".venv-bench/bin/python"
MANUALS = {
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "python": Path("/usr/share/doc/python3/html"),
    "sqlite": Path("/usr/share/doc/sqlite3"),
}
PEERS = {
    "idiomatic": [HERE / "peers/with_scrapy.py", "idiomatic"],
    "tuned": [HERE / "peers/with_scrapy.py", "tuned"],
    "crawlee": [HERE / "peers/with_crawlee.py"],
}
MANUAL_SITE = """
seeds: [{seed}]
allow: ['^[^?]*\\.html$']
delay: 0
concurrency: 32
targets:
  page:
    fields:
      title: title
      headings: {{css: h2, many: true, default: []}}
"""


def run_gossamer(kind: str, seed: str, scratch: Path) -> Timing:
    site = shop.site_file([seed]) if kind == "shop" else MANUAL_SITE.format(seed=seed)
    (scratch / "site.yaml").write_text(site)
    shutil.rmtree(scratch / ".gossamer", ignore_errors=True)
    timing = timed([GOSSAMER, "crawl", "site.yaml"], scratch)
    timed([GOSSAMER, "export", "site"], scratch, scratch / "gossamer.jsonl")
    return timing


def values_in(path: Path) -> dict[str, dict[str, object]]:
    """White space apart, which each crawler treats in its own way."""

    def plain(value: object) -> object:
        if isinstance(value, list):
            return [plain(member) for member in value]
        return "".join((value or "").split()) if isinstance(value, str | None) else value

    rows = map(json.loads, path.read_text().splitlines())
    return {row["_url"]: {k: plain(v) for k, v in row.items() if not k.startswith("_")} for row in rows}


def disagreement(ours: dict[str, dict[str, object]], theirs: dict[str, dict[str, object]]) -> str:
    kinds = {
        "only Gossamer has": ours.keys() - theirs.keys(),
        "only the peer has": theirs.keys() - ours.keys(),
        "values differ on": {url for url in ours.keys() & theirs.keys() if ours[url] != theirs[url]},
    }
    return "; ".join(f"{kind} {len(urls)}: {sorted(urls)[:3]}" for kind, urls in kinds.items() if urls)


def measure(name: str, root: Path, peers: list[str], rounds: int, scratch: Path) -> dict[str, float]:
    kind = "shop" if name == "shop" else "manual"
    timings: dict[str, list[Timing]] = {contestant: [] for contestant in ("gossamer", *peers)}
    with nginx(root) as url:
        seed = f"{url}/index.html"
        for _ in range(rounds):
            timings["gossamer"].append(run_gossamer(kind, seed, scratch))
            for peer in peers:
                timings[peer].append(timed([PEER_PYTHON, *PEERS[peer], kind, seed, f"{peer}.jsonl"], scratch))
    ours = values_in(scratch / "gossamer.jsonl")
    medians = {who: Timing(*map(median, zip(*runs, strict=True))) for who, runs in timings.items()}
    print(f"{name}: {len(ours):,} pages")
    for who, timing in medians.items():
        wall, cpu = timing.wall / medians["gossamer"].wall, timing.cpu / medians["gossamer"].cpu
        differs = disagreement(ours, values_in(scratch / f"{who}.jsonl"))
        print(
            f"  {who:10} {timing.wall:7.2f} s wall ({wall:4.1f}x) {timing.cpu:7.2f} s CPU ({cpu:4.1f}x)"
            f"  {differs or 'same pages and values'}",
            flush=True,
        )
    return {who: timing.wall for who, timing in medians.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=[*MANUALS, "shop"], default=[*MANUALS, "shop"])
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--shop-pages", type=int, default=20_000)
    parser.add_argument("--chart", type=Path, help="also draw the wall times in this SVG file")
    arguments = parser.parse_args()
    results = {}
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            root = MANUALS.get(name) or shop.write(Path(scratch, "shop"), arguments.shop_pages)
            results[name] = measure(name, root, arguments.peers, arguments.rounds, Path(scratch))
    if arguments.chart:
        arguments.chart.write_text(chart.svg(results))


if __name__ == "__main__":
    main()
