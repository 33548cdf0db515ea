"""Linear interpolation in tables whose entries are parameters."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import nan
from operator import and_
from typing import TypeVar

from tierod.model.functions import clip, where

T = TypeVar("T")


def interpolate(x: float, points: Sequence[float], values: Sequence[float]) -> float:
    """The table's value at x. The points increase, and the end values hold outside them."""
    if len(points) != len(values) or len(points) < 2:
        raise ValueError(f"a table needs 2 or more points and a value for each, not {len(points)} and {len(values)}")
    # Points out of order give NaN, which stops the FMU.
    increasing = reduce(and_, (low < high for low, high in pairwise(points)))
    rows = pairwise(zip(points, values, strict=True))
    segments = [(x0, y0, (y1 - y0) / (x1 - x0)) for (x0, y0), (x1, y1) in rows]
    start, value, slope = _select(x, points, segments)
    return where(increasing, value + slope * (clip(x, points[0], points[-1]) - start), nan)


def interpolate_2d(
    x: float, y: float, rows: Sequence[float], columns: Sequence[float], values: Sequence[Sequence[float]]
) -> float:
    """The bilinear value at x along the rows and y along the columns."""
    return interpolate(x, rows, [interpolate(y, columns, row) for row in values])


def _select(x: float, starts: Sequence[float], segments: Sequence[T]) -> T:
    """The last segment that starts at or before x, by bisection."""
    if len(segments) == 1:
        return segments[0]
    half = len(segments) // 2
    below, above = _select(x, starts[:half], segments[:half]), _select(x, starts[half:], segments[half:])
    return where(x < starts[half], below, above)
