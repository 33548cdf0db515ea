"""The page of plots for one run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray
from plotly.offline import get_plotlyjs

from tierod import __version__, files
from tierod.master.result import Result

BUCKETS = 1000


def save_run_page(result: Result, path: Path, description: str, facts: Mapping[str, str]) -> None:
    groups: dict[str, list[dict[str, Any]]] = {}
    for name, variable in list(result.variables.items())[1:]:
        owner, dot, short = name.partition(".")
        kept = peaks(result[name])
        plot = {"name": name, "label": short or name, "unit": variable.unit, "meaning": variable.description}
        plot |= {"x": _numbers(result.time[kept], 12), "y": _numbers(result[name][kept], 7)}  # type: ignore[dict-item]
        groups.setdefault(owner if dot else "Outputs", []).append(plot)
    environment = jinja2.Environment(loader=jinja2.PackageLoader("tierod.report", "."), autoescape=True)
    page = environment.get_template("run_page.jinja").render(
        name=result.name,
        description=description,
        facts=facts,
        groups=list(groups.items()),
        plotly=get_plotlyjs(),
        version=__version__,
    )
    files.write(path, page.encode())


def peaks(values: NDArray[np.float64]) -> NDArray[np.intp]:
    """The rows to draw: both ends, and the lowest and highest of each stretch, so that no peak is lost."""
    if len(values) <= 4 * BUCKETS:
        return np.arange(len(values))
    width = -(-len(values) // BUCKETS)
    stretches = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    starts = np.arange(len(stretches)) * width
    rows = np.concatenate([[0, len(values) - 1], starts + stretches.argmin(1), starts + stretches.argmax(1)])
    return np.unique(rows.clip(max=len(values) - 1))


def _numbers(values: NDArray[np.float64], digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values.tolist()]
