"""Each feature through the command line, on a small and a large input.

python benchmarks/features.py --sizes 100 5000
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import shop
from harness import GOSSAMER, Timing, nginx, timed

SPIDER = """
from pyspider.libs.base_handler import *

class Handler(BaseHandler):
    crawl_config = {{"delay": 0, "concurrency": 32}}

    def on_start(self):
        self.crawl("{url}/index.html", callback=self.product)

    def product(self, response):
        for link in response.doc('a[href^="http"]').items():
            self.crawl(link.attr.href, callback=self.product)
        return {{name: response.doc(css).text() for name, css in
                [("name", "h1"), ("brand", ".brand"), ("price", ".price"), ("summary", ".summary")]}}
"""
EXPRESSIONS = """
      name: {css: h1, expr: "value.upper().replace('PRODUCT', 'Item')"}
      price: {css: .price, expr: "value.lstrip('$') | number"}
      stock: {css: .stock, expr: "value.split()[0] | int"}
      worth: {expr: "(price * stock) | round(2)"}
      tags: {css: .tags li, many: true, expr: "value | title"}
      label: {expr: "name ~ ': ' ~ (tags | join(', '))"}
      number: {expr: "url | regex_search('(\\\\d+)\\\\.html') or '0'"}
      cheap: {expr: "price < 100"}
      words: {css: .summary, expr: "value.split() | length"}
      short: {css: .summary, expr: "value[:40] ~ '...'"}
"""
FORMATS = ("jsonl", "json", "csv", "xlsx", "parquet", "sqlite")


def write_sitemap(root: Path, url: str, size: int) -> None:
    entries = (
        f"<url><loc>{url}{shop.path_of(n)}</loc><lastmod>2026-01-01</lastmod></url>" for n in range(size)
    )
    (root / "sitemap.xml").write_text(
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>'
    )


def measures(size: int, scratch: Path) -> Iterator[tuple[str, Timing]]:
    def run(*arguments: object) -> Timing:
        return timed([GOSSAMER, *arguments], scratch)

    def quick(*arguments: object) -> Timing:
        return Timing(*map(median, zip(*(run(*arguments) for _ in range(5)), strict=True)))

    def crawl(name: str, text: str) -> Timing:
        (scratch / name).write_text(text)
        timing = run("crawl", name)
        timed([GOSSAMER, "export", name], scratch, scratch / "items.jsonl")
        with (scratch / "items.jsonl").open("rb") as items:  # held whole, it would count as a child's memory
            assert sum(1 for _ in items) == size, name
        return timing

    root = shop.write(scratch / "shop", size)
    with nginx(root) as url:
        plain = shop.site_file([f"{url}/index.html"])
        head = plain.removesuffix(shop.FIELDS)
        write_sitemap(root, url, size)
        listed = plain.replace(f"seeds: ['{url}/index.html']", f"sitemaps: [{url}/sitemap.xml]")
        yield "Ten typed fields", crawl("plain.yaml", plain)
        yield "The same again, all 304", crawl("plain.yaml", plain)
        yield "reparse", run("reparse", "plain.yaml")
        yield "From a sitemap", crawl("listed.yaml", listed)
        yield "The same again, all fresh", crawl("listed.yaml", listed)
        yield "Ten expressions", crawl("expressions.yaml", head + EXPRESSIONS)
        yield "Whole page as Markdown", crawl("markdown.yaml", head + " {body: {css: main, type: markdown}}")
        yield "Main content", crawl("main.yaml", head + " {body: {main: true}}")
        yield "A pyspider script", crawl("spider.py", SPIDER.format(url=url))
        yield "why", quick("why", "plain", f"{url}/index.html")
    for name in FORMATS:
        yield f"export {name}", run("export", "plain", "--output", f"items.{name}")
    yield "export --changes", run("export", "plain", "--changes", "--since", 0)
    yield "status", quick("status", "plain")
    yield "check", quick("check", "plain.yaml")
    yield (
        "learn",
        quick("learn", root / "index.html", root / "item/1.html", "-e", "Product 0", "-e", "Product 1"),
    )
    yield "--help", quick("--help")
    shutil.rmtree(root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 5_000], help="pages in the shop")
    for size in parser.parse_args().sizes:
        print(f"{size:,} pages")
        with tempfile.TemporaryDirectory() as scratch:
            for name, timing in measures(size, Path(scratch)):
                print(
                    f"  {name:28}{timing.wall:7.2f} s {timing.cpu:7.2f} s CPU {timing.megabytes:5.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
