"""Drives the compiled control of steps, which only iteration and a tolerance need."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tierod.arrays import Array
from tierod.errors import RunError, warn
from tierod.fmu.instance import Instance
from tierod.master import control, loop, plan
from tierod.master.memory import Memory
from tierod.master.plan import Coupling, Feed, Plan
from tierod.master.program import Program
from tierod.master.stepping import Stepping
from tierod.text import some


class ControlledStepping(Stepping):
    """Takes a step again where the plan guesses, or where its error is past the tolerance.

    Unless it `insists`, a step that does not settle is taken once, as if nothing iterated.
    """

    def __init__(
        self, steps: Plan, instances: Mapping[str, Instance], memory: Memory, tolerance: float | None, insists: bool
    ) -> None:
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
        self._control, self._warned = np.zeros(control.FORCED + 1), False
        self._control[control.TOLERANCE], self._control[control.INSISTS] = tolerance or 0, insists
        self._control[control.SETTLING] = min(tolerance or 1, 1e-7) / 100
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
        self._inverse[:] = -np.eye(len(self._guessed))
        self._control[[control.LEVEL, control.LAST_STEP, control.FORCED]] = 0, 1, 0

    def take(self, clock: Array, first: int, every: int, rows: Array) -> tuple[int, RunError | None]:
        outcome = super().take(clock, first, every, rows)
        # A jump in a signal forces a few steps through. Many mean that the tolerance is out of reach.
        if self._control[control.FORCED] > 1000 and not self._warned:
            warn("the tolerance is often missed even at the shortest step: shorten the step")
            self._warned = True
        return outcome

    def _explain(self, failed: int, status: int) -> str:
        if status == loop.UNSETTLED:
            return f"the loop through {some(self._guessed)} does not settle at {self._memory.trail[1]:.10g} s"
        return super()._explain(failed, status)
