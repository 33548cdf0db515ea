"""The inside of a sweep's worker: a child process that loads the FMUs once, and starts them anew for each run."""

from collections.abc import Mapping
from time import monotonic
from typing import Any

import numpy as np

from tierod.analysis.sweeps import STATISTICS, Row
from tierod.errors import TierodError
from tierod.fmu.library import spoilt
from tierod.isolation.child import send, unhurried
from tierod.master.network import Member, Network
from tierod.master.result import Result
from tierod.master.simulation import Simulation
from tierod.master.trail import Trail
from tierod.studies.sweep_job import Job, Values

_runner: "_Runner"


def prepare(job: Job, trail: Trail) -> None:
    global _runner
    with unhurried():
        _runner = _Runner(job, trail)


def run(number: int, values: Values) -> tuple[Row, bool]:
    """The row, and whether this process can take another run."""
    try:
        row = Row(number, _runner.figures(values))
    except TierodError as error:
        row = Row(number, {}, " ".join(str(error).split()))
    return row, not spoilt


class _Runner:
    def __init__(self, job: Job, trail: Trail) -> None:
        self.job, self.folder, self._heard = job, trail.file.parent, monotonic()
        self.trail = trail.mapped()
        self._simulations: dict[tuple[str, ...], Simulation] = {}
        self._loader: Any = None

    def figures(self, values: Values) -> dict[str, tuple[Any, str]]:
        job, found = self.job, {}
        if job.manoeuvre:
            from tierod.manoeuvres.procedures import find_procedure
            from tierod.manoeuvres.rig import Rig

            rig = Rig(job.network.with_starts(values), self._run, self._build, job.chosen, job.stop_time)
            result, figures = find_procedure(job.manoeuvre)(rig)
            found = {name: (_plain(value), unit) for name, (value, unit) in figures.items()}
            if job.statistics and job.stop_time not in (None, result.time[-1]):
                result = self._run(rig.tested, job.stop_time or 0)
        else:
            result = self._run(job.network.with_starts(values), job.stop_time or 0)
        for name, (signal, statistic) in job.statistics.items():
            found[name] = float(STATISTICS[statistic](result.time, result[signal])), result.variables[signal].unit
        return found

    def beat(self, share: float) -> None:
        """Tells the parent that the run is getting on."""
        if monotonic() - self._heard > self.job.time_limit / 20:
            self._heard = monotonic()
            send(None)

    def _run(self, network: Network, stop_time: float, final: bool = True) -> Result:
        members = tuple(network.members)  # A manoeuvre may add one.
        if self.job.manoeuvre:
            send(members)
        if simulation := self._simulations.get(members):
            simulation.start(network, stop_time)
        else:
            while self._simulations and any(network.described(name).once_per_process for name in members):
                self._simulations.popitem()[1].close()
            simulation = self._simulations[members] = Simulation(network, self.job.method, stop_time, self.trail)
        return simulation.run(stop_time, self.beat)

    def _build(self, name: str, settings: Mapping[str, Any]) -> Member:
        with unhurried():
            from tierod.loading.targets import Loader

            self._loader = self._loader or Loader(self.folder)
            return self._loader.component(name, settings)  # type: ignore[no-any-return]


def _plain(value: Any) -> Any:
    return value if isinstance(value, str) else bool(value) if isinstance(value, bool | np.bool_) else float(value)
