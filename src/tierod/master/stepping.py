"""Takes the ticks of a simulation, and says why when one fails."""

from collections.abc import Mapping
from functools import partial
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tierod.arrays import Array
from tierod.errors import RunError, warn
from tierod.fmu.instance import Instance
from tierod.master import loop, plan
from tierod.master.memory import Memory
from tierod.master.plan import Coupling, Feed, Plan
from tierod.master.program import Program
from tierod.text import some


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


class ControlledStepping(Stepping):
    """Takes a step again where the plan guesses, or where its error is past the tolerance.

    Unless it `insists`, a step that does not settle is taken once, as if nothing iterated.
    """

    def __init__(
        self, steps: Plan, instances: Mapping[str, Instance], memory: Memory, tolerance: float | None, insists: bool
    ) -> None:
        from tierod.master import control

        super().__init__(steps, instances, memory)
        network = memory.network
        self._keeping = [Program(each(network), instances, memory) for each in (plan.saving, plan.restoring)]
        self._calls = [*self._calls, *self._keeping[0].calls]
        inputs = [each for call in steps.calls if isinstance(call, Feed) for each in call.inputs]
        smooth = [each for each in inputs if network.variable(each.link.source).variability == "continuous"]
        self._guessed = list(dict.fromkeys(each.link.source for each in smooth if each.guessed))
        held = {each.link.source for each in smooth if each.coupling == Coupling.HOLD}
        self._ports = list(dict.fromkeys([*self._guessed, *(each.link.source for each in smooth)]))
        rows = [(memory.places[port], memory.guesses[port], port in held, 0, 0, 0, 0) for port in self._ports]
        self._signals, self._inverse = np.array(rows, control.SIGNAL), np.empty((len(self._guessed),) * 2)
        self._control, self._warned = (
            np.array([tolerance or 0, min(tolerance or 1, 1e-7) / 100, insists, 0, 1, 0]),
            False,
        )
        keeping = (each.operations for each in self._keeping)
        start = partial(control.run_controlled, self.program.operations, *keeping, self.program.transfers)
        self._run = lambda arrays, *rest: start(arrays, self._signals, self._inverse, self._control, *rest)

    @property
    def history(self) -> list[NDArray[Any]]:
        return [*super().history, self._signals, self._inverse, self._control]

    def forget(self, tick: int = 0) -> None:
        super().forget(tick)
        network, signals = self._memory.network, self._signals
        nominal = [network.described(port.element).nominal(port.name) if port.element else 1 for port in self._ports]
        signals["slope"], signals["scale"] = 0, np.maximum(nominal, np.abs(self._memory.slots[signals["slot"]]))
        signals["stair"], signals["stairs"] = 0, 0
        self._inverse[:], self._control[3:] = -np.eye(len(self._guessed)), (0, 1, 0)

    def take(self, clock: Array, first: int, every: int, rows: Array) -> tuple[int, RunError | None]:
        outcome = super().take(clock, first, every, rows)
        # A jump in a signal forces a few steps through. Many mean that the tolerance is out of reach.
        if self._control[-1] > 1000 and not self._warned:
            warn("the tolerance is often missed even at the shortest step: shorten the step")
            self._warned = True
        return outcome

    def _explain(self, failed: int, status: int) -> str:
        if status == loop.UNSETTLED:
            return f"the loop through {some(self._guessed)} does not settle at {self._memory.trail[1]:.10g} s"
        return super()._explain(failed, status)
