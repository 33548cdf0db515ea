"""tierod run"""

from collections.abc import Mapping
from math import inf
from pathlib import Path

from tierod import files
from tierod.api.design import AnyTarget
from tierod.api.progress import progress
from tierod.api.recipe import Recipe
from tierod.api.replacement import Replace, replacements
from tierod.api.settings import File, Files, Settings, given
from tierod.api.targets import Loader, workspace
from tierod.errors import InputError, unknown
from tierod.formats.results import SUFFIXES, save_result
from tierod.manoeuvres.procedures import find_procedure
from tierod.manoeuvres.rig import Rig
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.plan import ALGORITHMS
from tierod.master.result import Failed, Interrupted, Result
from tierod.master.simulation import Simulation

MASTERS = [*ALGORITHMS, "fmpy"]


def run(
    target: AnyTarget,
    *,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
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
    interval: float | None = None,
    output: File | None = None,
    report: File | None = None,
) -> Result:
    """Run a component, an FMU or a system. `output` is a result file to write, and `report` a page of plots."""
    files.check_destination(output, *SUFFIXES)
    files.check_destination(report, ".html")
    if master not in MASTERS:
        raise InputError(unknown("there is no master", master, MASTERS))
    if master == "fmpy" and (tolerance or iterate or component_step or isolate or interval):
        raise InputError("FMPy's master takes no tolerance, iteration, component step, isolation or interval")
    if not 0 < time_limit < inf:
        raise InputError(f"the time limit is {time_limit!r}, but must be a positive number of seconds")
    procedure = None if manoeuvre is None else find_procedure(manoeuvre)
    with workspace() as folder:
        loader = Loader(folder, Recipe(backend=backend), build_in=master == "fmpy")
        network = loader.load(target, given(set, parameters), replacements(replace, map))
        times = network.experiment.with_choices(start_time, stop_time, step)

        def run_until(network: Network, end: float, final: bool = True) -> Result:
            end, every = (end if stop_time is None else stop_time, interval) if final else (end, None)
            ours = master if final and master in ALGORITHMS else "gauss-seidel"
            method = Method(times.step, times.start_time, ours, tolerance, iterate, component_step or {})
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
                result, figures = procedure(Rig(network, run_until, loader.component, list(set or ())))
                result.figures = figures
            else:
                result = run_until(network, times.stop_time)
        except (Failed, Interrupted) as ending:
            if output:
                partial = Path(output).with_suffix(".partial" + Path(output).suffix)
                save_result(ending.result, partial)
                ending.args = (f"{ending}; the rows up to then are in {partial}",)
            raise
    if output:
        save_result(result, Path(output))
    if report:
        from tierod.report.run_page import run_page

        facts = {"Time": f"{result.time[0]:g} to {result.time[-1]:g} s", "Step": f"{times.step:g} s"}
        facts |= {"Master": master, **{name: str(value) for name, value in (set or {}).items()}}
        run_page(result, (procedure and procedure.__doc__) or network.description, facts).save(Path(report))
    return result
