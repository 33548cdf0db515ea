"""tierod.Simulation"""

import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, cast

from tierod.api.result import Result
from tierod.arguments import File, Files, Names, Settings
from tierod.arrays import Array
from tierod.files import workspace
from tierod.loading.columns import Columns
from tierod.loading.design import AnyTarget
from tierod.loading.recipe import Recipe
from tierod.loading.recorded import with_recorded
from tierod.loading.replacement import Replace
from tierod.loading.request import Request, own_steps
from tierod.loading.targets import Loader
from tierod.master.interactive import Interactive
from tierod.master.method import Method
from tierod.master.provenance import provenance
from tierod.master.recording import Recording


class Simulation(Interactive):
    """A target, initialised and ready to step. Close it, or use it in a `with` block."""

    def __init__(
        self,
        target: AnyTarget,
        *,
        step: float | None = None,
        start_time: float | None = None,
        stop_time: float | None = None,
        master: str = "gauss-seidel",
        tolerance: float | None = None,
        fmu_tolerance: float | None = None,
        iterate: bool = False,
        component_step: Mapping[str, float] | None = None,
        backend: str = "native",
        set: Settings = None,
        parameters: Files = None,
        replace: Replace = None,
        map: File | None = None,
        input: Any = None,
        column: Columns = None,
        between_rows: str | None = None,
        record: Names = None,
    ) -> None:
        with ExitStack() as cleanup:
            loader = Loader(cleanup.enter_context(workspace()), Recipe(backend=backend))
            request = Request(target, set, parameters, replace, map, input, column, between_rows)
            network = with_recorded(request.driven(loader), record)
            self.experiment = times = network.experiment.with_choices(start_time, stop_time, step)
            steps = own_steps(network, step, component_step)
            method = Method(times.step, times.start_time, master, tolerance, iterate, steps, fmu_tolerance)
            super().__init__(network, method, stop_time)
            # The FMUs are freed first, and then their folder goes.
            self._free.detach()
            cleanup.callback(self._instances.free)
            self._free = weakref.finalize(self, cleanup.pop_all().close)

    def result(self, table: Array) -> Result:
        return Result.of(super().result(table), provenance(self.started, self.method))

    def run(
        self,
        stop_time: float | None = None,
        progress: Callable[[float], None] | None = None,
        interval: float | None = None,
        recorder: Callable[[int, int], Recording] = Recording,
    ) -> Result:
        """Step to the stop time, by default the target's own, and record a row every step or every `interval`."""
        end = self.experiment.stop_time if stop_time is None else stop_time
        return cast(Result, super().run(end, progress, interval, recorder))
