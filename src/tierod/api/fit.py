"""tierod fit"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

import numpy as np

from tierod import files
from tierod.analysis.calibration import Fit, calibrate
from tierod.arguments import File, Files, Names, Settings, listed
from tierod.arrays import Array
from tierod.command import command
from tierod.errors import InputError, unknown, warn
from tierod.files import workspace
from tierod.formats.tables import SignalTable
from tierod.loading.columns import Columns, matched, table_of
from tierod.loading.design import AnyTarget
from tierod.loading.inputs import check_assumptions, converted, driven
from tierod.loading.recipe import Recipe
from tierod.loading.replacement import Replace
from tierod.loading.request import Request
from tierod.loading.settings import given
from tierod.loading.targets import Loader
from tierod.manoeuvres.driver import check_effect, unread
from tierod.manoeuvres.parts import targets
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.progress import progress
from tierod.studies.fitted_set import fitted_set
from tierod.studies.free import FreeNames, free_parameters
from tierod.studies.trials import Trials
from tierod.text import some


@command()
def fit(
    target: AnyTarget,
    *,
    input: Any,
    free: FreeNames,
    match: Names = None,
    column: Columns = None,
    between_rows: str | None = None,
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
    request, table = Request(target, set, parameters, replace, map), table_of(input, column)
    with workspace() as folder:
        loader = Loader(folder, Recipe(backend=backend))
        loaded = request.load(loader)
        network, titles = _compared(loaded, table, column, listed(match), request.chosen(loader, loaded))
        if between_rows and not network.stimulus.columns:
            raise InputError(f"--between-rows describes the inputs, and {table.name} has none")
        measured = np.column_stack([converted(network, name, table, title) for name, title in titles.items()])
        unknowns = free_parameters(network, free)
        network.check_unpinned(link.target for each in unknowns for link in network.settable(each.variable.name).links)
        freed = [each.variable.name for each in unknowns]
        idle = unread(network, targets(network, freed))
        request.check_effect(loader, network, idle)
        check_effect(network, freed, idle)
        rows = (table.time >= table.time[0] + skip) & (table.time <= (np.inf if stop_time is None else stop_time))
        time = table.time[rows]
        if len(time) <= len(unknowns) + 1:
            raise InputError(f"{table.name} has {len(time)} rows to match, and this fit needs {len(unknowns) + 2}")
        start_time = min(network.experiment.with_choices().start_time, float(table.time[0]))
        method = Method(_step(network, table.time) if step is None else step, start_time)
        clocks = {name: table.clocks[title] for name, title in titles.items()}
        runs = Trials(network, method, freed, time, clocks)
        with closing(runs), progress(f"Fitting {network.name}"):
            models = runs.models(between_rows, np.array([each.start for each in unknowns]))
            signals = [changed(each.variable, name=name) for name, each in network.signals.items()]
            found = calibrate(network.name, models, unknowns, time, signals, measured[rows])
        if output:
            files.write_editable(Path(output), fitted_set(loaded, given(set, request.parameters), found.values))
    for warning in found.warnings:
        warn(warning)
    if report:
        from tierod.report.fit_page import fit_page

        facts = {"Log": table.name, "Time": f"{time[0]:g} to {time[-1]:g} s", "Step": f"{method.step:g} s"}
        facts |= {"Driven": ", ".join(network.stimulus.columns) or "nothing", "Between rows": found.between_rows}
        facts |= {"Runs": f"{runs.count}, of which {runs.failed} failed" if runs.failed else str(runs.count)}
        fit_page(found, facts | request.facts).save(Path(report))
    return found


def _compared(
    network: Network, table: SignalTable, column: Columns, match: Sequence[str], fixed: Sequence[str]
) -> tuple[Network, dict[str, str]]:
    """The network driven by the log and recording what that has measured, and the column of each."""
    inputs, outputs = matched(network, table, column)
    if not outputs:
        raise InputError(
            f"no column of {table.name} ({some(table.signals)}) is an output of {network.name}"
            f" ({some(network.signals)}): pair them with --column OUTPUT=COLUMN"
        )
    names = list(dict.fromkeys(_output(word, outputs, table) for word in match)) or list(outputs)
    if inputs:
        network = driven(network, table, column, fixed=fixed)
    else:
        check_assumptions(network, table, outputs)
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
    return logged if network.takes_any_step and 0 < logged < own else own
