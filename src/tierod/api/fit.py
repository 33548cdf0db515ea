"""tierod fit"""

import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace as changed
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from tierod import files
from tierod.analysis.calibration import Fit, calibrate
from tierod.analysis.fitting import Array
from tierod.api.design import AnyTarget
from tierod.api.fitted_set import fitted_set
from tierod.api.free import FreeNames, free_parameters
from tierod.api.inputs import Columns, converted, driven, matched, table_of
from tierod.api.progress import progress
from tierod.api.recipe import Recipe
from tierod.api.replacement import Replace, replacements
from tierod.api.settings import File, Files, Names, Settings, given, listed
from tierod.api.targets import Loader, workspace
from tierod.errors import InputError, RunError, TierodError, unknown
from tierod.formats.sheet import some
from tierod.formats.tables import SignalTable
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.simulation import Simulation


def fit(
    target: AnyTarget,
    *,
    input: Any,
    free: FreeNames,
    match: Names = None,
    column: Columns = None,
    skip: float = 0.0,
    stop_time: float | None = None,
    step: float | None = None,
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
    replace: Replace = None,
    map: File | None = None,
    output: File | None = None,
    report: File | None = None,
) -> Fit:
    """Fit the `free` parameters to a log. Its columns named like inputs drive, and those like outputs are matched.

    `output` is an SSV file to write, for `parameters` to read, and `report` a page of plots.
    """
    files.check_destination(output, ".ssv")
    files.check_destination(report, ".html")
    settings, table = given(set, parameters), table_of(input, column)
    with workspace() as folder:
        loaded = Loader(folder, Recipe(backend=backend)).load(target, settings, replacements(replace, map))
        network, titles = _compared(loaded, table, column, listed(match))
        measured = np.column_stack([converted(network, name, table, title) for name, title in titles.items()])
        unknowns = free_parameters(network, free)
        rows = (table.time >= table.time[0] + skip) & (table.time <= (np.inf if stop_time is None else stop_time))
        time = table.time[rows]
        if len(time) <= len(unknowns) + 1:
            raise InputError(f"{table.name} has {len(time)} rows to match, and this fit needs {len(unknowns) + 2}")
        start_time = min(network.experiment.with_choices().start_time, float(table.time[0]))
        method = Method(_step(network, table.time) if step is None else step, start_time)
        clocks = {name: table.clocks[title] for name, title in titles.items()}
        runs = _Runs(network, method, [each.variable.name for each in unknowns], time, clocks)
        with closing(runs), progress(f"Fitting {network.name}"):
            runs.check(np.array([each.start for each in unknowns]))
            signals = [changed(each.variable, name=name) for name, each in network.signals.items()]
            found = calibrate(network.name, runs.trial, unknowns, time, signals, measured[rows])
        if output:
            files.write(Path(output), fitted_set(loaded, settings, found.values))
    for warning in found.warnings:
        logging.getLogger("tierod").warning("%s", warning)
    if report:
        from tierod.report.fit_page import fit_page

        facts = {"Log": table.name, "Time": f"{time[0]:g} to {time[-1]:g} s", "Step": f"{method.step:g} s"}
        facts |= {"Driven": ", ".join(network.stimulus.columns) or "nothing"}
        facts |= {"Runs": f"{runs.count}, of which {runs.failed} failed" if runs.failed else str(runs.count)}
        fit_page(found, facts | {name: str(value) for name, value in (set or {}).items()}).save(Path(report))
    return found


def _compared(
    network: Network, table: SignalTable, column: Columns, match: Sequence[str]
) -> tuple[Network, dict[str, str]]:
    """The network driven by the log and recording what that has measured, and the column of each."""
    inputs, outputs = matched(network, table, column)
    if not outputs:
        raise InputError(
            f"no column of {table.name} ({some(table.signals)}) is an output of {network.name}"
            f" ({some(network.signals)}): pair them with --column OUTPUT=COLUMN"
        )
    names = list(dict.fromkeys(_output(word, outputs, table) for word in match)) or list(outputs)
    network = driven(network, table, column) if inputs else network
    return changed(network, recorded=names), {name: outputs[name] for name in names}


def _output(word: str, outputs: Mapping[str, str], table: SignalTable) -> str:
    """By our name or by the column's."""
    names = {title: name for name, title in outputs.items()} | {name: name for name in outputs}
    if word not in names:
        raise InputError(unknown(f"{table.name} has no output to match called", word, outputs))
    return names[word]


def _step(network: Network, time: Array) -> float:
    """The target's own, or the log's where that is shorter, so that no row of it is passed over."""
    own, logged = network.experiment.with_choices().step, float(f"{np.median(np.diff(time)):.3g}")
    adapts = all(network.described(name).takes_any_step for name in network.members)
    return logged if adapts and 0 < logged < own else own


class _Runs:
    """The network's signals at the log's times, for any values of the free parameters."""

    def __init__(
        self, network: Network, method: Method, names: Sequence[str], time: Array, clocks: Mapping[str, Array]
    ) -> None:
        self._network, self._method, self._names, self._time = network, method, names, time
        self._clocks = {name: clock[: clock.searchsorted(time[-1]) + 1] for name, clock in clocks.items()}
        last = max(clock[-1] for clock in self._clocks.values())
        self._stop_time = method.start_time + ceil((last - method.start_time) / method.step - 1e-6) * method.step
        self._simulation: Simulation | None = None
        self.count = self.failed = 0

    def check(self, values: Array) -> None:
        """The first run must succeed, since a failure gives the search no direction."""
        try:
            signals = self._run(values)
        except RunError as error:
            raise RunError(f"the run with the starting values failed: {error}") from error
        for row, column in np.argwhere(~np.isfinite(signals))[:1]:
            raise RunError(
                f"{list(self._network.signals)[column]} is not a number at {self._time[row]:g} s with the starting"
                " values: leave it out with --match, or that time with --skip"
            )

    def trial(self, values: Array) -> Array:
        self.count += 1
        try:
            return self._run(values)
        except TierodError:
            self.failed += 1
            self.close()  # Not every FMU can be reset after an error.
            return np.full((len(self._time), len(self._network.signals)), np.nan)

    def close(self) -> None:
        if self._simulation:
            self._simulation.close()
        self._simulation = None

    def _run(self, values: Array) -> Array:
        named = dict(zip(self._names, values.tolist(), strict=True))
        if self._simulation:
            self._simulation.reset(named)
        else:
            self._simulation = Simulation(self._network.with_starts(named), self._method)
        result = self._simulation.run(self._stop_time)
        # A channel that was logged at a rate of its own is sampled and joined up here just as it was there.
        samples = ((clock, np.interp(clock, result.time, result[name])) for name, clock in self._clocks.items())
        return np.column_stack([np.interp(self._time, *each) for each in samples])
