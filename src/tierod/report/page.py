"""A page of tables and plots in one file. Every text in it is shown as text."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tierod import __version__, files
from tierod.report.diagram import Diagram
from tierod.text import shown

BUCKETS = 1000


@dataclass(frozen=True)
class Trace:
    x: ArrayLike
    y: ArrayLike
    name: str = ""
    style: str = "line"  # Or "dash", "points" or "bars".
    colour: int | None = None  # Traces with the same number look alike.


@dataclass(frozen=True)
class Plot:
    title: str
    traces: Sequence[Trace]
    unit: str = ""
    meaning: str = ""
    x_label: str = "time [s]"  # Plots over time zoom together.
    to_scale: bool = False
    logarithmic: bool = False


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    diagram: Diagram | None = None


@dataclass(frozen=True)
class Page:
    title: str
    description: str
    facts: Mapping[str, str] = field(default_factory=dict)
    sections: Sequence[Section] = ()

    def save(self, path: Path) -> None:
        from plotly.offline import get_plotlyjs

        plots = [_for_plotly(plot) for section in self.sections for plot in section.plots]
        files.write(path, render("page.jinja", page=self, plots=plots, plotly=get_plotlyjs() if plots else "").encode())


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("tierod.report", "."), autoescape=True)
    environment.filters["shown"] = shown
    return environment.get_template(template).render(version=__version__, **values)


def peaks(*signals: NDArray[np.float64]) -> NDArray[np.intp]:
    """The rows to draw: both ends, and the lowest and highest of each stretch, so that no peak is lost."""
    count = len(signals[0])
    if count <= 4 * BUCKETS:
        return np.arange(count)
    width = -(-count // BUCKETS)
    rows, starts = [np.array([0, count - 1])], np.arange(0, count, width)
    for values in signals:
        stretches = np.pad(values, (0, -count % width), "edge").reshape(-1, width)
        rows += [starts + stretches.argmin(1), starts + stretches.argmax(1)]
    return np.unique(np.concatenate(rows).clip(max=count - 1))


def _for_plotly(plot: Plot) -> dict[str, Any]:
    """Plotly reads tags in its labels, so those are escaped."""

    def trace(each: Trace) -> dict[str, Any]:
        x, y = np.asarray(each.x), np.asarray(each.y, float)
        if each.style == "bars":
            points = [html.escape(str(label), quote=False) for label in x], _rounded(y, 7)
        else:
            kept = peaks(y, x) if plot.to_scale else peaks(y)
            points = _rounded(x[kept], 12), _rounded(y[kept], 7)
        name = html.escape(each.name, quote=False)
        return {"x": points[0], "y": points[1], "name": name, "style": each.style, "colour": each.colour}

    scales = {"x_label": html.escape(plot.x_label), "to_scale": plot.to_scale, "logarithmic": plot.logarithmic}
    return {"traces": [trace(each) for each in plot.traces], **scales}


def _rounded(values: NDArray[np.float64], digits: int) -> list[Any]:
    return [float(f"{value:.{digits}g}") for value in values.tolist()]
