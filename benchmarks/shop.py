"""A generated shop: pages of about 60 KB with 50 links, 35 of them site-wide, and ten typed fields."""

import random
from functools import cache
from pathlib import Path

NAVIGATION = 35
RELATED = 15

FIELDS = """
      name: h1
      brand: .brand
      sku: {xpath: "//th[.='SKU']/../td"}
      price: {css: .price, type: number}
      rating: {css: .rating, attr: data-stars, type: number}
      stock: {css: .stock, regex: '\\d+', type: integer}
      added: {css: time, attr: datetime, type: date}
      image: {css: img.main, attr: src, type: url}
      tags: {css: .tags li, many: true}
      summary: .summary
"""


def path_of(number: int) -> str:
    return f"/item/{number}.html" if number else "/index.html"


@cache
def _words() -> list[str]:
    chance = random.Random(0)
    return ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 9))) for _ in range(3_000)]


def _text(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(_words(), k=words))


@cache
def _filler(variant: int) -> str:
    """Reviews and inline script, in the proportion of markup to text that real shops have."""
    chance = random.Random(variant)
    reviews = "".join(
        f'<div class="review" id="r{n}"><div class="head"><span class="who">{_text(chance, 2)}</span> '
        f'<span class="when">{_text(chance, 3)}</span></div><p>{_text(chance, 45)}</p></div>\n'
        for n in range(100)
    )
    return (
        f'<section class="reviews">{reviews}</section><script>var state = "{_text(chance, 1_600)}";</script>'
    )


def page(number: int, size: int) -> str:
    """Two of its related links form a tree, so that every page is reached; the others are random."""
    chance = random.Random(number)
    tree = [child for child in (2 * number + 1, 2 * number + 2) if child < size]
    related = tree + [chance.randrange(size) for _ in range(RELATED - len(tree))]

    def links(numbers: list[int]) -> str:
        return "".join(f'<li><a href="{path_of(n)}">{_text(chance, 2)}</a></li>' for n in numbers)

    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Product {number}</title></head><body>
<nav><ul>{links([n % size for n in range(NAVIGATION)])}</ul></nav>
<main><h1>Product {number}</h1><p class="brand">{_text(chance, 1)}</p>
<img class="main" src="/images/{number}.jpg" alt="">
<p class="price">${chance.uniform(1, 5_000):,.2f}</p>
<p class="rating" data-stars="{chance.randint(10, 50) / 10}">stars</p>
<p class="stock">{chance.randrange(500)} in stock</p>
<time datetime="2026-{chance.randint(1, 12):02d}-{chance.randint(1, 28):02d}">lately</time>
<ul class="tags">{"".join(f"<li>{_text(chance, 1)}</li>" for _ in range(4))}</ul>
<p class="summary">{_text(chance, 30)}</p>
<table><tr><th>Weight</th><td>{chance.randrange(90)} kg</td></tr>
<tr><th>SKU</th><td>S-{number}</td></tr></table>
<ul class="related">{links(related)}</ul>
{_filler(number % 101)}</main></body></html>"""


def bare_page(number: int, size: int) -> str:
    """A heading and ten links, so that the engine's own cost is most of a page's."""
    tree = [child for child in (2 * number + 1, 2 * number + 2) if child < size]
    linked = [*range(5), *tree, *(number * prime % size for prime in (7_919, 104_729, 1_299_709))]
    return f"<h1>Product {number}</h1>" + "".join(f'<a href="{path_of(n)}">More</a>' for n in linked)


def write(folder: Path, size: int) -> Path:
    (folder / "item").mkdir(parents=True, exist_ok=True)
    for number in range(size):
        (folder / path_of(number).lstrip("/")).write_text(page(number, size))
    return folder


def site_file(seeds: list[str], delay: str = "0", concurrency: int = 32) -> str:
    pace = f"delay: {delay}\nconcurrency: {concurrency}"
    return f"seeds: {seeds}\n{pace}\ntargets:\n  product:\n    fields:{FIELDS}"
