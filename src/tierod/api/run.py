"""tierod run"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from tierod import files
from tierod.api.result import Result, provenance, recording
from tierod.arguments import File, Files, Names, Settings, listed
from tierod.errors import InputError, unknown
from tierod.files import workspace
from tierod.formats.results import SUFFIXES
from tierod.isolation import check_time_limit
from tierod.loading.design import AnyTarget
from tierod.loading.inputs import Columns, driven, warn_outside
from tierod.loading.recipe import Recipe
from tierod.loading.replacement import Replace, replacements
from tierod.loading.settings import given
from tierod.loading.targets import Loader
from tierod.manoeuvres.procedures import find_procedure
from tierod.manoeuvres.rig import Rig
from tierod.master import result as plain
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.plan import ALGORITHMS
from tierod.master.result import Failed, Interrupted
from tierod.master.simulation import Simulation
from tierod.progress import progress
from tierod.text import some

MASTERS = [*ALGORITHMS, "fmpy"]


def run(
    target: AnyTarget,
    *,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
    input: Any = None,
    column: Columns = None,
    manoeuvre: str | None = None,
    master: str = "gauss-seidel",
    tolerance: float | None = None,
    iterate: bool = False,
    component_step: Mapping[str, float] | None = None,
    isolate: bool = False,
    time_limit: float = 30.0,
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
    replace: Replace = None,
    map: File | None = None,
    record: Names = None,
    interval: float | None = None,
    output: File | None = None,
    units: bool = False,
    report: File | None = None,
    overlay: Any = None,
) -> Result:
    """Run a component, an FMU or a system.

    `input` is a table of signals: a file, a result, a data frame or a mapping of arrays. `output` is a result file to
    write, and `report` a page of plots, in which the results or files in `overlay` are drawn too.
    """
    files.check_destination(output, *SUFFIXES)
    files.check_destination(report, ".html")
    if master not in MASTERS:
        raise InputError(unknown("there is no master", master, MASTERS))
    if master == "fmpy" and (tolerance or iterate or component_step or isolate or interval or input is not None):
        raise InputError("FMPy's master takes no tolerance, iteration, component step, isolation, interval or input")
    if overlay and not report:
        raise InputError("--overlay draws in the page of --report, which is not given")
    others = [overlay] if isinstance(overlay, str | PathLike | plain.Result) else list(overlay or ())
    files.check_not_read(output, input, *others, *(set or {}).values())
    overlays = [each if isinstance(each, plain.Result) else _overlay(each) for each in others]
    check_time_limit(time_limit)
    procedure = None if manoeuvre is None else find_procedure(manoeuvre)
    with workspace() as folder:
        loader = Loader(folder, Recipe(backend=backend), build_in=master == "fmpy")
        loaded = loader.load(target, given(set, parameters), replacements(replace, map))
        network = driven(loaded, input, column, measured=False, fixed=set or ())
        if procedure and network.outputs != loaded.outputs:
            raise InputError(f"the input replaces the commands that the manoeuvre {manoeuvre} would give")
        times = (loaded if procedure else network).experiment.with_choices(start_time, stop_time, step)
        warn_outside(network, times.start_time, times.stop_time)
        tested, origin = recording(network, record), dict[str, Any]()
        kept = tested.recorded

        def run_until(network: Network, end: float, final: bool = True) -> plain.Result:
            nonlocal tested, origin
            end, every = (end if stop_time is None else stop_time, interval) if final else (end, None)
            ours = master if final and master in ALGORITHMS else "gauss-seidel"
            method = Method(times.step, times.start_time, ours, tolerance, iterate, component_step or {})
            if final and procedure and kept:  # The figures need their signals, whichever are recorded.
                network = recording(network, ["*", *listed(record)])
            tested, origin = network, provenance(network, method) | ({"manoeuvre": manoeuvre} if manoeuvre else {})
            origin["method"]["master"] = master if final else ours
            with progress(f"Running {network.name}") as show:
                if master == "fmpy" and final:
                    from tierod.api.fmpy_run import run_in_fmpy

                    return run_in_fmpy(network, method, end, loader)
                if isolate:
                    from tierod.api.isolated_run import run_isolated

                    return run_isolated(network, method, end, every, show, time_limit, folder)
                with Simulation(network, method) as simulation:
                    return simulation.run(end, show, every)

        try:
            if procedure:
                rows, figures = procedure(Rig(network, run_until, loader.component, list(set or ())))
                rows.figures = figures
            else:
                rows = run_until(tested, times.stop_time)
        except (Failed, Interrupted) as ending:
            ending.result = so_far = Result.of(ending.result, origin)
            if output:
                partial = Path(output).with_suffix(".partial" + Path(output).suffix)
                so_far.save(partial, units)
                ending.args = (f"{ending}; the rows up to then are in {partial}",)
            raise
    result = Result.of(rows, origin, kept)
    if output:
        result.save(output, units)
    if report:
        from tierod.report.run_page import run_page

        facts = {"Time": f"{result.time[0]:g} to {result.time[-1]:g} s", "Step": f"{times.step:g} s"}
        facts |= {"Master": master, **({"Input": Path(input).name} if isinstance(input, str | PathLike) else {})}
        facts |= {name: str(value) for name, value in (set or {}).items() if not hasattr(value, "columns")}
        # A system's own description tells of the manoeuvre that a table may have replaced.
        driven_by = network.stimulus.columns and f"A table of signals gives {some(network.stimulus.columns)}."
        description = (procedure and procedure.__doc__) or driven_by or network.description
        run_page(result, description, facts, tested, overlays).save(Path(report))
    return result


def _overlay(file: File) -> Result:
    """In a legend, the file's name tells runs of one system apart."""
    result = Result.load(file)
    result.name = Path(file).stem
    return result
