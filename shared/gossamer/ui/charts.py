"""The geometry of the charts, in a box of 100 by 100 that the page stretches."""

from collections.abc import Sequence

from gossamer.frontier.records import Counts
from gossamer.ui.wording import TONES, tone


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
