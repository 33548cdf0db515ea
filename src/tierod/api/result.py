"""A result as users get it: it knows what made it, and saves and plots itself."""

import hashlib
import html
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

import tierod
from tierod.arguments import File, Names, expanded, listed
from tierod.errors import InputError
from tierod.master import result
from tierod.master.method import Method
from tierod.master.network import Link, Network, Signal
from tierod.master.recording import copied
from tierod.ssp.wires import Port

MAX_PLOTS = 40


class Result(result.Result):
    @classmethod
    def of(cls, plain: result.Result, provenance: dict[str, Any], names: Iterable[str] | None = None) -> "Result":
        """With only the signals in `names`, if those are given."""
        every = list(plain)
        chosen = every if names is None else ["time", *names]
        table = plain.table if chosen == every else copied(plain.table, [every.index(name) for name in chosen])
        made = cls(plain.name, [plain.variables[name] for name in chosen[1:]], table)
        made.figures, made.provenance = plain.figures, provenance
        return made

    @classmethod
    def load(cls, path: File) -> "Result":
        """A result file, or a log."""
        from tierod.formats.results import read_result

        plain = read_result(path)
        return cls.of(plain, plain.provenance)

    def save(self, path: File, units: bool = False) -> None:
        """As .csv, .parquet or .mat. With `units`, a CSV's header has them."""
        from tierod.formats.results import save_result

        save_result(self, path, units)

    def plot(self, *names: str) -> Any:
        """A plotly figure of these signals over time, which may have wildcards. By default, the main outputs."""
        from plotly.subplots import make_subplots

        from tierod.report.page import peaks

        signals = list(self)[1:]
        chosen = expanded(names, signals, signals, "the result has no signal") or self.main_signals
        if not 0 < len(chosen) <= MAX_PLOTS:
            raise InputError(f"a figure holds from 1 to {MAX_PLOTS} signals, not {len(chosen)}")
        # Plotly reads tags in its labels.
        titles = [html.escape(name, quote=False) for name in chosen]
        figure = make_subplots(
            len(chosen), shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.25 / len(chosen)
        )
        for row, (name, title) in enumerate(zip(chosen, titles, strict=True), 1):
            kept, variable = peaks(self[name]), self.variables[name]
            shape = "linear" if variable.type == "Real" else "hv"
            figure.add_scatter(x=self.time[kept], y=self[name][kept], name=title, line_shape=shape, row=row, col=1)
            figure.update_yaxes(title_text=html.escape(variable.unit) if variable.unit != "1" else "", row=row)
        figure.update_xaxes(title_text="time [s]", row=len(chosen))
        layout = {"height": 180 + 180 * len(chosen), "showlegend": False, "template": "plotly_white"}
        return figure.update_layout(title_text=html.escape(self.name, quote=False), **layout)

    @property
    def main_signals(self) -> list[str]:
        """A system's own outputs, or else the first signals."""
        signals = list(self)[1:]
        return ([name for name in signals if "." not in name] or signals)[:MAX_PLOTS]


def recording(network: Network, record: Names) -> Network:
    """The network with only these signals in its result. A wildcard picks among the outputs."""
    if not listed(record):
        return network
    known = [*network.signals, *network.inlets, *network.ports]
    wanted = [name for name in listed(record) if name != "time"]
    names, outputs = expanded(wanted, known, list(network.signals), f"{network.name} has no signal"), {}
    for name in (each for each in names if each not in network.outputs):
        if inlet := network.inlets.get(name):
            link = inlet.links[0]
            back = Link(link.target, Port("", name), 1 / link.factor, -link.offset / link.factor)
            outputs[name] = Signal(back, inlet.variable)
        if (inlet.variable if inlet else network.variable(network.port(name))).type == "String":
            raise InputError(f"'{name}' is text, and a result holds numbers")
    return replace(network, recorded=names, outputs={**network.outputs, **outputs})


def provenance(network: Network, method: Method, values: dict[Port, float | str] | None = None) -> dict[str, Any]:
    """What made a run, as JSON holds it. `values` are start values beyond the network's."""
    members = network.members.items()
    starts = {Port(name, key): value for name, member in members for key, value in member.starts.items()}
    # Only the file's name is kept, whichever slashes its path has.
    file_names = {fmu: PureWindowsPath(fmu.name).name for fmu in {each.fmu for _, each in members}}
    fmus = {name: {"file": file_names[each.fmu], "sha256": each.fmu.sha256} for name, each in members}
    stimulus = network.stimulus
    return {
        "tierod": tierod.__version__,
        "fmus": fmus,
        "parameters": {network.label(port): value for port, value in (starts | (values or {})).items()},
        "inputs": {
            name: hashlib.sha256(np.array([stimulus.time, column], "<f8").tobytes()).hexdigest()
            for name, column in stimulus.columns.items()
        },
        "method": asdict(method),
    }
