"""tierod run"""

import weakref
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from tierod import files
from tierod.api.build import check_backend
from tierod.api.fmpy_run import run_in_fmpy
from tierod.api.progress import progress
from tierod.api.settings import File, Files, Settings, given
from tierod.api.sources import Target
from tierod.api.targets import Loader, workspace
from tierod.errors import InputError, unknown
from tierod.formats.results import check_result_file, save_result
from tierod.master import simulation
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
        check_backend(backend)
        if master not in ALGORITHMS:
            raise InputError(unknown("a Simulation has no master", master, ALGORITHMS))
        with ExitStack() as cleanup:
            network = Loader(cleanup.enter_context(workspace()), backend=backend).load(target, given(set, parameters))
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
    check_backend(backend)
    if master not in MASTERS:
        raise InputError(unknown("there is no master", master, MASTERS))
    with workspace() as folder:
        network = Loader(folder, backend=backend, build_in=master == "fmpy").load(target, given(set, parameters))
        times = network.experiment.with_choices(start_time, stop_time, step)
        try:
            with progress(f"Running {network.name}") as show:
                if master == "fmpy":
                    result = run_in_fmpy(network, times, folder)
                else:
                    with simulation.Simulation(network, times.step, times.start_time, master) as stepped:
                        result = stepped.run(times.stop_time, show)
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

        facts = {"Time": f"{result.time[0]:g} to {result.time[-1]:g} s", "Step": f"{times.step:g} s"}
        facts |= {"Master": master, **{name: str(value) for name, value in (set or {}).items()}}
        save_run_page(result, Path(report), network.description, facts)
    return result
