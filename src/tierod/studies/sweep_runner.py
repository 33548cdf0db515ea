"""The inside of a sweep's worker: a child process that loads the FMUs once, and resets them for each run."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np

from tierod.analysis.sweeps import STATISTICS, Row
from tierod.errors import TierodError, warn
from tierod.fmu.instance import Instance
from tierod.fmu.log import Log
from tierod.isolation.child import send, unhurried
from tierod.master.network import Member, Network
from tierod.master.plan import algebraic_loops
from tierod.master.result import Result
from tierod.master.simulation import Simulation
from tierod.master.trail import Trail
from tierod.ssp.wires import Port
from tierod.studies.sweep_job import Job, Values

REPLAYED_STEPS = 200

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
    return row, not Instance.spoilt


class _Runner:
    def __init__(self, job: Job, trail: Trail) -> None:
        self.job, self.folder, self._heard = job, trail.file.parent, monotonic()
        self.trail = trail.mapped()
        self.resets = True  # Until the FMUs show that they cannot.
        self._benches: dict[tuple[str, ...], _Bench] = {}
        self._loader: Any = None
        # With a cold cache the logger and the loop are compiled now, which must not count as an FMU's hang.
        Log("")
        empty = Network("", "", {}, [], {}, job.network.experiment)
        iterate = job.method.iterate or bool(job.method.master == "gauss-seidel" and algebraic_loops(job.network))
        with Simulation(empty, replace(job.method, component_steps={}, iterate=iterate)) as simulation:
            simulation.advance()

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
        if members not in self._benches:
            if any(network.described(name).once_per_process for name in members):
                while self._benches:
                    self._benches.popitem()[1].close()
            self._benches[members] = _Bench(self)
        if self.job.manoeuvre:
            send(members)
        return self._benches[members].run(network, stop_time)

    def _build(self, name: str, settings: Mapping[str, Any]) -> Member:
        with unhurried():
            from tierod.loading.targets import Loader

            self._loader = self._loader or Loader(self.folder)
            return self._loader.component(name, settings)  # type: ignore[no-any-return]


class _Bench:
    """One set of instances, for networks that differ only in their start values.

    No row may depend on the runs before it, so instances are made anew after a failure, and for every run if their
    reset does not bring them back to the start.
    """

    def __init__(self, runner: _Runner) -> None:
        self._runner = runner
        self._simulation: Simulation | None = None
        self._opening: Result | None = None  # Of the first run, until a reset has given it again.

    def run(self, network: Network, stop_time: float) -> Result:
        runner, reused = self._runner, self._reset(network)
        try:
            if not reused:
                self.close()
            self._simulation = simulation = reused or Simulation(network, runner.job.method, runner.trail)
            result = simulation.run(stop_time, runner.beat)
        except TierodError:
            self.close()
            raise
        if not reused:
            self._opening = simulation.result(result.table[:-1][: REPLAYED_STEPS + 1].copy())
        return result

    def _reset(self, network: Network) -> Simulation | None:
        if (simulation := self._simulation) and self._runner.resets and self._replays(simulation):
            with suppress(TierodError):  # New instances then tell whether the values or the reset are at fault.
                simulation.reset(_changes(simulation.network, network))
                return simulation
        return None

    def _replays(self, simulation: Simulation) -> bool:
        opening, self._opening = self._opening, None
        if opening is None or not len(opening.time):
            return True
        with suppress(TierodError):
            simulation.reset()
            again = simulation.run(opening.time[-1], self._runner.beat)
            if np.array_equal(again.table, opening.table, equal_nan=True):
                return True
        self._runner.resets = False
        warn(f"{opening.name} does not repeat a run after a reset, so each run gets new instances")
        return False

    def close(self) -> None:
        simulation, self._simulation = self._simulation, None
        if simulation:
            simulation.close()


def _changes(old: Network, new: Network) -> dict[str, Any]:
    """The start values that make one network of the other."""
    changes = {}
    for name, member in new.members.items():
        before, variables = old.members[name].starts, member.fmu.description.variables
        for key in sorted({*before, *member.starts}) if member.starts is not before else ():
            if (value := member.starts.get(key, variables[key].start)) != before.get(key):
                changes[new.label(Port(name, key))] = value
    return changes


def _plain(value: Any) -> Any:
    return value if isinstance(value, str) else bool(value) if isinstance(value, bool | np.bool_) else float(value)
