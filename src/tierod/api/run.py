"""tierod run"""

import weakref
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tierod import files
from tierod.api.fmpy_run import run_in_fmpy
from tierod.api.progress import progress
from tierod.api.recipe import Recipe
from tierod.api.settings import File, Files, Settings, given
from tierod.api.sources import Target
from tierod.api.targets import Loader, workspace
from tierod.errors import InputError, unknown
from tierod.formats.results import SUFFIXES, save_result
from tierod.manoeuvres.procedures import find_procedure
from tierod.manoeuvres.rig import Rig
from tierod.master import simulation
from tierod.master.network import Network
from tierod.master.plan import ALGORITHMS
from tierod.master.result import Failed, Interrupted, Result

MASTERS = [*ALGORITHMS, "fmpy"]


class Simulation(simulation.Simulation):
    """A target, initialised and ready to step. Close it, or use it in a `with` block."""

    def __init__(
        self,
        target: Target,
        *,
        step: float | None = None,
        start_time: float | None = None,
        master: str = "gauss-seidel",
        backend: str = "native",
        set: Settings = None,
        parameters: Files = None,
    ) -> None:
        if master not in ALGORITHMS:
            raise InputError(unknown("a Simulation has no master", master, ALGORITHMS))
        with ExitStack() as cleanup:
            network = Loader(cleanup.enter_context(workspace()), Recipe(backend=backend)).load(
                target, given(set, parameters)
            )
            self.experiment = network.experiment.with_choices(start_time, None, step)
            super().__init__(network, self.experiment.step, self.experiment.start_time, master)
            # The FMUs are freed first, and then their folder goes.
            cleanup.push(self._cleanup)
            self._cleanup = cleanup.pop_all()
        weakref.finalize(self, self._cleanup.close)

    def run(self, stop_time: float | None = None, progress: Callable[[float], None] | None = None) -> Result:
        """Step to the stop time, by default the target's own, and record every signal."""
        return super().run(self.experiment.stop_time if stop_time is None else stop_time, progress)


def run(
    target: Target,
    *,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
    manoeuvre: str | None = None,
    master: str = "gauss-seidel",
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
    output: File | None = None,
    report: File | None = None,
) -> Result:
    """Run a component, an FMU or a system. `output` is a result file to write, and `report` a page of plots."""
    files.check_destination(output, *SUFFIXES)
    files.check_destination(report, ".html")
    if master not in MASTERS:
        raise InputError(unknown("there is no master", master, MASTERS))
    procedure = None if manoeuvre is None else find_procedure(manoeuvre)
    with workspace() as folder:
        loader = Loader(folder, Recipe(backend=backend), build_in=master == "fmpy")
        network = loader.load(target, given(set, parameters))
        times = network.experiment.with_choices(start_time, stop_time, step)

        def run_until(network: Network, end: float, final: bool = True) -> Result:
            span = replace(times, stop_time=stop_time if final and stop_time is not None else end)
            with progress(f"Running {network.name}") as show:
                if master == "fmpy" and final:
                    return run_in_fmpy(network, span, folder)
                with simulation.Simulation(
                    network, span.step, span.start_time, master if final else "gauss-seidel"
                ) as stepped:
                    return stepped.run(span.stop_time, show)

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
