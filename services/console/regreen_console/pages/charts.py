"""The geometry of charts. Places across are percentages, so that a chart fits any width and its text keeps its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    x: float
    width: float
    whole: float
    part: float
    """Both heights are shares of the axis."""


@dataclass(frozen=True)
class Columns:
    top: float
    columns: list[Column]


def columns(wholes: Sequence[float], parts: Sequence[float], least_top: float) -> Columns:
    top, slot = _round_up(max(*wholes, least_top)), 100 / len(wholes)
    return Columns(
        top,
        [
            Column(round(slot * (place + 0.15), 3), round(slot * 0.7, 3), whole / top, part / top)
            for place, (whole, part) in enumerate(zip(wholes, parts, strict=True))
        ],
    )


def _round_up(most: float) -> float:
    """To a figure whose half is round too."""
    power = 10.0 ** math.floor(math.log10(most))
    return next(step * power for step in (1, 2, 4, 6, 8, 10) if step * power >= most)
