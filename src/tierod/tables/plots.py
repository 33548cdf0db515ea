"""Signals as plots."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tierod.arrays import Array
from tierod.errors import InputError

if TYPE_CHECKING:
    from tierod.tables.result import Result

MAX_PLOTS = 40


def plot_signals(result: "Result", names: Sequence[str]) -> Any:
    from plotly.subplots import make_subplots

    if not 0 < len(names) <= MAX_PLOTS:
        raise InputError(f"a figure holds from 1 to {MAX_PLOTS} signals, not {len(names)}")
    titles = [html.escape(name, quote=False) for name in names]  # Plotly reads tags in its labels.
    figure = make_subplots(len(names), shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.25 / len(names))
    for row, (name, title) in enumerate(zip(names, titles, strict=True), 1):
        kept, variable = peaks(result[name]), result.variables[name]
        shape = "linear" if variable.type == "Real" else "hv"
        figure.add_scatter(x=result.time[kept], y=result[name][kept], name=title, line_shape=shape, row=row, col=1)
        figure.update_yaxes(title_text=html.escape(variable.unit) if variable.unit != "1" else "", row=row)
    figure.update_xaxes(title_text="time [s]", row=len(names))
    layout = {"height": 180 + 180 * len(names), "showlegend": False, "template": "plotly_white"}
    return figure.update_layout(title_text=html.escape(result.name, quote=False), **layout)


def peaks(*signals: Array, buckets: int = 1000) -> NDArray[np.intp]:
    """The rows to draw: both ends, and the lowest, the highest and a gap of each stretch, so that none is lost."""
    count = len(signals[0])
    if count <= 2 * buckets:
        return np.arange(count)
    width = -(-count // buckets)
    rows, starts = [np.array([0, count - 1])], np.arange(0, count, width)
    for values in signals:
        lows = highs = np.pad(values, (0, -count % width), "edge").reshape(-1, width)
        if not (finite := np.isfinite(lows)).all():
            lows, highs = np.where(finite, lows, np.inf), np.where(finite, highs, -np.inf)
            rows.append(starts + finite.argmin(1))
        rows += [starts + lows.argmin(1), starts + highs.argmax(1)]
    return np.unique(np.concatenate(rows).clip(max=count - 1))
