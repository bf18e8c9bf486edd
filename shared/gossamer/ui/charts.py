"""The geometry of the charts, in a box of 100 by 100 that the page stretches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gossamer.frontier.records import Counts
from gossamer.store.rows import ExportRow, own_fields
from gossamer.ui.search_query import amount
from gossamer.ui.wording import TONES, tone


class Point(NamedTuple):
    x: float
    y: float
    value: Any
    change: ExportRow


class Steps(NamedTuple):
    """One field's numbers, run by run."""

    path: str
    points: list[Point]  # where it took a new value
    lowest: Any
    highest: Any


def heights(values: Sequence[float], top: float | None = None) -> list[float]:
    """Of bars. A zero keeps a sliver, so that its run can be seen."""
    top = top or max(values, default=0) or 1
    return [round(max(8, 100 * value / top), 1) for value in values]


def bands(moments: Sequence[tuple[float, Counts]]) -> dict[str, str]:
    """A polygon for each kind of outcome, stacked, over the time that the moments span."""
    start, span = moments[0][0], moments[-1][0] - moments[0][0] or 1
    top = max(sum(outcomes.values()) for _, outcomes in moments) or 1
    across = [100 * (moment - start) / span for moment, _ in moments]
    floor, polygons = [0] * len(moments), {}

    def edge(levels: list[int]) -> list[str]:
        return [f"{x:.2f},{100 - 100 * level / top:.2f}" for x, level in zip(across, levels, strict=True)]

    for kind in TONES:
        own = [sum(n for name, n in outcomes.items() if tone(name) == kind) for _, outcomes in moments]
        if any(own):
            ceiling = [below + n for below, n in zip(floor, own, strict=True)]
            polygons[kind] = " ".join([*edge(ceiling), *reversed(edge(floor))])
            floor = ceiling
    return polygons


def number_charts(changes: Sequence[ExportRow], last_run: int) -> dict[str, Steps]:
    """For each field of an item that has held different numbers, or texts such as `$19.90`."""
    fields = dict.fromkeys(field for change in changes for field in own_fields(change))
    charts = {field: _steps(changes, field, last_run) for field in fields}
    return {field: chart for field, chart in charts.items() if chart}


def _steps(changes: Sequence[ExportRow], field: str, last_run: int) -> Steps | None:
    """A value holds until the next. The line breaks while the item is gone, or has no number."""
    numbers = [None if change["_change"] == "gone" else _number(change.get(field)) for change in changes]
    values = {n: change[field] for n, change in zip(numbers, changes, strict=True) if n is not None}
    if len(values) < 2:
        return None
    low, high, first_run = min(values), max(values), changes[0]["_run"]
    runs = max(last_run, changes[-1]["_run"]) - first_run
    path, points, before = [], [], None
    for number, change in zip(numbers, changes, strict=True):
        x = round(100 * (change["_run"] - first_run) / runs, 2)
        if before is not None:
            path.append(f"H{x}")
        if number is not None and number != before:
            y = round(100 * (high - number) / (high - low), 2)
            path.append(f"M{x},{y}" if before is None else f"V{y}")
            points.append(Point(x, y, change[field], change))
        before = number
    if before is not None:
        path.append("H100")
    return Steps(" ".join(path), points, values[low], values[high])


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        return amount(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number else None
