"""Wall times as a bar chart, each workload on a scale of its own."""

NAMES = {"gossamer": "Gossamer", "tuned": "Scrapy, hand-tuned", "crawlee": "Crawlee", "idiomatic": "Scrapy"}
TITLES = {
    "postgresql": "PostgreSQL manual",
    "python": "Python manual",
    "sqlite": "SQLite manual",
    "shop": "Shop",
}
_ROW, _LABEL, _BARS = 20, 150, 430


def svg(results: dict[str, dict[str, float]]) -> str:
    parts, y = [], 0
    for workload, seconds in results.items():
        y += _ROW + 10
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{TITLES[workload]}</text>')
        for who in sorted(seconds, key=seconds.__getitem__):
            y += _ROW
            width = round(_BARS * seconds[who] / max(seconds.values()))
            colour = "#2a6fdb" if who == "gossamer" else "#b4bcc8"
            parts.append(
                f'<text x="12" y="{y}">{NAMES[who]}</text>'
                f'<rect x="{_LABEL}" y="{y - 12}" width="{width}" height="14" fill="{colour}"/>'
                f'<text x="{_LABEL + width + 6}" y="{y}">{seconds[who]:.1f} s</text>'
            )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="650" height="{y + _ROW}" font-family="sans-serif" '
        f'font-size="13" fill="#1c2330">\n<rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )
