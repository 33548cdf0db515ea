"""tierod run"""

import weakref
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from tierod import files
from tierod.api.build import check_backend
from tierod.api.pack import experiment_of, packed
from tierod.api.progress import progress
from tierod.api.settings import File, Files, Settings, given
from tierod.api.sources import Target
from tierod.api.targets import Loader, workspace
from tierod.errors import InputError, unknown
from tierod.formats.results import check_result_file, save_result
from tierod.master import simulation
from tierod.master.clock import Grid
from tierod.master.plan import ALGORITHMS
from tierod.master.result import Failed, Interrupted, Result
from tierod.ssp.document import Experiment
from tierod.ssp.flatten import Port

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
        check_backend(backend)
        if master not in MASTERS:
            raise InputError(unknown("there is no master", master, MASTERS))
        with ExitStack() as cleanup:
            self._folder = cleanup.enter_context(workspace())
            network = Loader(self._folder, backend=backend, build_in=master == "fmpy").load(
                target, given(set, parameters)
            )
            self.master, self.experiment = master, experiment_of(network, Experiment(start_time, None, step))
            algorithm = "jacobi" if master == "fmpy" else master
            super().__init__(network, self.experiment.step or 0.0, self.experiment.start_time or 0.0, algorithm)
            # The FMUs are freed first, and then their folder goes.
            cleanup.push(self._cleanup)
            self._cleanup = cleanup.pop_all()
        weakref.finalize(self, self._cleanup.close)

    def run(self, stop_time: float | None = None, progress: Callable[[float], None] | None = None) -> Result:
        """Step to the stop time, by default the target's own, and record every signal."""
        stop_time = (self.experiment.stop_time or 0.0) if stop_time is None else stop_time
        return self._run_in_fmpy(stop_time) if self.master == "fmpy" else super().run(stop_time, progress)

    def _run_in_fmpy(self, stop_time: float) -> Result:
        """FMPy's rows, labelled with the times that they belong to, after a first row from our initialisation."""
        from tierod.fmu.fmpy_master import simulate

        network, grid = self.network, Grid(self.time, self.experiment.step or 0.0)
        count, short = self._steps_to(stop_time)
        if short:
            raise InputError(f"FMPy's master needs equal steps, but {stop_time:g} s is not a whole number of them")
        first = super().run(self.time)
        table = self._table(1 + count)
        table[:], table[:, 0] = first.table, grid.times(count)
        if count:
            file = files.write(self._folder / "system.ssp", packed(network, self.experiment))
            foreign = {name: member for name, member in network.members.items() if not member.built_in}
            values = {
                str(Port(name, key)): value for name, each in foreign.items() for key, value in each.starts.items()
            }
            rows = simulate(file, grid.origin, grid.step, count, values)
            table[1:, 1:] = np.transpose([rows[str(each.link.source)] for each in network.signals.values()])
        return self._result(table)


def run(
    target: Target,
    *,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
    master: str = "gauss-seidel",
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
    output: File | None = None,
    report: File | None = None,
) -> Result:
    """Run a component, an FMU or a system. `output` is a result file to write, and `report` a page of plots."""
    if output:
        check_result_file(Path(output))
    if report:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"cannot write {report}: a report must end in .html")
        files.check_destination(Path(report))
    choices = {"master": master, "backend": backend}
    with Simulation(target, step=step, start_time=start_time, set=set, parameters=parameters, **choices) as simulation:
        try:
            with progress(f"Running {simulation.network.name}") as show:
                result = simulation.run(stop_time, show)
        except (Failed, Interrupted) as ending:
            if output:
                partial = Path(output).with_suffix(".partial" + Path(output).suffix)
                save_result(ending.result, partial)
                ending.args = (f"{ending}; the rows up to then are in {partial}",)
            raise
    if output:
        save_result(result, Path(output))
    if report:
        from tierod.report.run_page import save_run_page

        facts = {"Time": f"{result.time[0]:g} to {result.time[-1]:g} s", "Step": f"{simulation.experiment.step:g} s"}
        facts |= {"Master": master, **{name: str(value) for name, value in (set or {}).items()}}
        save_run_page(result, Path(report), simulation.network.description, facts)
    return result
