"""Takes the ticks of a simulation, and says why when one fails."""

from collections.abc import Mapping
from functools import partial
from math import isfinite
from typing import Any

from numpy.typing import NDArray

from tierod.arrays import Array
from tierod.errors import RunError
from tierod.fmu.instance import Instance
from tierod.master import loop
from tierod.master.memory import Memory
from tierod.master.plan import Plan
from tierod.master.program import Program


class Stepping:
    """Runs a plan as it stands."""

    def __init__(self, steps: Plan, instances: Mapping[str, Instance], memory: Memory) -> None:
        self._instances, self._memory, self.program = instances, memory, Program(steps, instances, memory)
        self._calls = self.program.calls
        self._run: Any = partial(loop.run, self.program.operations, self.program.transfers)

    @property
    def history(self) -> list[NDArray[Any]]:
        """The arrays that it carries from step to step."""
        return [self.program.transfers]

    def forget(self, tick: int = 0) -> None:
        self.program.forget(tick)

    def take(self, clock: Array, first: int, every: int, rows: Array) -> tuple[int, RunError | None]:
        """Fills `rows`, one for each `every` ticks. Returns the ticks done, and the error that stopped them."""
        done, failed, status = self._run(self._memory.arrays, clock, first, every, rows)
        return done, RunError(self._explain(failed, status)) if status else None

    def _explain(self, failed: int, status: int) -> str:
        memory, when = self._memory, f"at {self._memory.trail[1]:.10g} s"
        # An FMU that refuses a NaN is not the one that made it.
        if diverged := [port for port in memory.watched if not isfinite(memory.value(port))]:
            return f"{diverged[0].element} diverged {when}: {diverged[0].name} is {memory.value(diverged[0])}"
        if status == loop.DIVERGED:
            largest = max(memory.watched, key=lambda port: abs(memory.value(port)))
            return f"{largest.element} diverged {when}: {largest.name} is {memory.value(largest):g}"
        member, function = self._calls[failed]
        return self._instances[member].failure(status, f"in {function} {when}" if function else when)
