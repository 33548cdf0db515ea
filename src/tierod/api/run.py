"""tierod run"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, cast

from tierod import files
from tierod.api.result import Result
from tierod.api.running import Running
from tierod.arguments import File, Files, Names, Settings
from tierod.command import command
from tierod.errors import InputError, unknown
from tierod.files import workspace
from tierod.formats.results import SUFFIXES
from tierod.isolation.parent import TIME_LIMIT, check_time_limit
from tierod.loading.columns import Columns
from tierod.loading.design import AnyTarget
from tierod.loading.recipe import Recipe
from tierod.loading.recorded import with_recorded
from tierod.loading.replacement import Replace
from tierod.loading.request import Request, own_steps
from tierod.loading.targets import Loader
from tierod.manoeuvres.driver import unread
from tierod.manoeuvres.procedures import find_procedure
from tierod.manoeuvres.rig import Rig
from tierod.master import result as plain
from tierod.master.method import Method
from tierod.master.plan import ALGORITHMS
from tierod.master.result import Failed, Interrupted

MASTERS = [*ALGORITHMS, "fmpy"]


@command()
def run(
    target: AnyTarget,
    *,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
    input: Any = None,
    column: Columns = None,
    between_rows: str | None = None,
    manoeuvre: str | None = None,
    master: str = "gauss-seidel",
    tolerance: float | None = None,
    fmu_tolerance: float | None = None,
    iterate: bool = False,
    component_step: Mapping[str, float] | None = None,
    isolate: bool = False,
    time_limit: float | None = None,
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
    request = Request(target, set, parameters, replace, map, input, column, between_rows, manoeuvre)
    files.check_destination(output, *SUFFIXES)
    files.check_destination(report, ".html")
    if master not in MASTERS:
        raise InputError(unknown("there is no master", master, MASTERS))
    if time_limit is not None:
        check_time_limit(time_limit)
    elif isolate:
        time_limit = TIME_LIMIT
    in_fmpy = master == "fmpy"
    if in_fmpy and (
        tolerance or fmu_tolerance or iterate or component_step or time_limit or interval or input is not None
    ):
        raise InputError("FMPy's master takes no tolerance, iteration, component step, isolation, interval or input")
    if overlay and not report:
        raise InputError("--overlay draws in the page of --report, which is not given")
    if units and not output:
        raise InputError("--units describes the file of -o, which is not given")
    others = [overlay] if isinstance(overlay, str | PathLike | plain.Result) else list(overlay or ())
    request.check_not_read(output, *others)
    overlays = [each if isinstance(each, plain.Result) else _overlay(each) for each in others]
    procedure = None if manoeuvre is None else find_procedure(manoeuvre)
    with workspace() as folder:
        loader = Loader(folder, Recipe(backend=backend), build_in=in_fmpy)
        network = request.driven(loader)
        times, recorded = request.times(network, start_time, stop_time, step), with_recorded(network, record)
        ours = "gauss-seidel" if in_fmpy else master
        method = Method(
            times.step,
            times.start_time,
            ours,
            tolerance,
            iterate,
            own_steps(network, step, component_step),
            fmu_tolerance,
        )
        running = Running(method, loader, in_fmpy, time_limit, manoeuvre)
        try:
            if procedure:
                rig = Rig(network, running, loader.component, request.chosen(loader, network), stop_time)
                request.check_effect(loader, network, procedure.unused(rig))
                rows, figures = procedure(rig)
                result, network, description = cast(Result, rows), rig.tested, procedure.describe(rig, rows)
                # The figures come from every step of the whole test, whichever rows are wanted.
                end = result.time[-1] if stop_time is None else stop_time
                if record or interval is not None or end != result.time[-1]:
                    result = running(with_recorded(network, record), end, interval=interval)
                result.figures = figures
            else:
                request.check_effect(loader, network, unread(network))
                description = request.describe(network)
                network.stimulus.warn_outside(times.start_time, times.stop_time)
                result = running(recorded, times.stop_time, interval=interval)
        except (Failed, Interrupted) as ending:
            if output:
                cast(Result, ending.result).save(files.partial(output), units)
                ending.args = (f"{ending}; the rows up to then are in {files.partial(output)}",)
            raise
        if output:
            result.save(output, units)
    if report:
        from tierod.report.run_page import run_page

        facts = {"Time": f"{result.time[0]:g} to {result.time[-1]:g} s", "Step": f"{times.step:g} s", "Master": master}
        facts |= {f"Step of {name}": f"{own:g} s" for name, own in (component_step or {}).items()}
        run_page(result, description, facts | request.facts, network, overlays).save(Path(report))
    return result


def _overlay(file: File) -> Result:
    """In a legend, the file's name tells runs of one system apart."""
    result = Result.load(file)
    result.name = Path(file).stem
    return result
