"""A page of tables and plots in one file. Every text in it is shown as text."""

import html
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import ArrayLike

from tierod import __version__, files
from tierod.arrays import Array
from tierod.report.diagram import Diagram
from tierod.tables.plots import peaks
from tierod.text import shown

# A page's traces share its points, so it stays small however long the run and however many the signals.
POINTS, FEWEST_BUCKETS, MOST_BUCKETS = 200_000, 100, 5000
COLOURS = ["#1763b5", "#d9622b", "#2a9d63", "#8e5bb5", "#c2324a", "#7a6a3a", "#1a9fb0", "#5a6575"]


@dataclass(frozen=True)
class Trace:
    x: ArrayLike
    y: ArrayLike
    name: str = ""
    style: str = "line"  # Or "dash", "points" or "bars"; or "floor" and then "ceiling", with a shaded band between.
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
    wide: bool = False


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
    legend: Sequence[str] = ()  # Names of traces by colour, which are listed once and not in every plot.

    def save(self, path: Path) -> None:
        from plotly.offline import get_plotlyjs

        drawn = _Drawings([plot for section in self.sections for plot in section.plots], self.legend)
        script = {"plots": drawn.plots, "arrays": list(drawn.arrays), "plotly": get_plotlyjs() if drawn.plots else ""}
        files.write(path, render("page.jinja", page=self, colours=COLOURS, **script).encode(errors="replace"))


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("tierod.report", "."), autoescape=True)
    environment.filters["shown"] = shown
    return environment.get_template(template).render(version=__version__, **values)


class _Drawings:
    """Plots as the page's script takes them. Arrays that are alike, such as time, are stored once."""

    def __init__(self, plots: Sequence[Plot], legend: Sequence[str]) -> None:
        traces = sum(len(plot.traces) for plot in plots)
        self.buckets = min(max(POINTS // (2 * traces or 1), FEWEST_BUCKETS), MOST_BUCKETS)
        self.legend, self.arrays = legend, dict[str, int]()
        self.plots = [self._plot(plot) for plot in plots]

    def _plot(self, plot: Plot) -> dict[str, Any]:
        scales = {"x_label": _label(plot.x_label), "to_scale": plot.to_scale, "logarithmic": plot.logarithmic}
        return {"traces": [self._trace(trace, plot.to_scale) for trace in plot.traces], **scales}

    def _trace(self, trace: Trace, to_scale: bool) -> dict[str, Any]:
        x, y = np.asarray(trace.x), np.asarray(trace.y, float)
        points: dict[str, Any]
        if trace.style == "bars":
            points = {"labels": [_label(str(label)) for label in x], "y": self._stored(y)}
        else:
            # Scattered points have no stretches for a peak to stand for.
            buckets = MOST_BUCKETS if trace.style == "points" else self.buckets
            kept = peaks(y, x, buckets=buckets) if to_scale else peaks(y, buckets=buckets)
            points = {"x": self._stored(x[kept]), "y": self._stored(y[kept])}
        listed = trace.name != "" and trace.name not in self.legend
        return {**points, "name": _label(trace.name), "listed": listed, "style": trace.style, "colour": trace.colour}

    def _stored(self, values: Array) -> int:
        raw = np.where(np.isfinite(values), values, np.nan).astype("<f8").tobytes()
        return self.arrays.setdefault(b64encode(raw).decode(), len(self.arrays))


def _label(text: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(text, quote=False)
