"""Brings a network's instances through initialisation."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError, RunError
from tierod.fmu.instance import Instance
from tierod.master import plan
from tierod.master.memory import Memory
from tierod.master.stepping import Stepping
from tierod.ssp.wires import Port
from tierod.text import some

Values = Mapping[Port, float | str]


class Starting:
    def __init__(self, instances: Mapping[str, Instance], memory: Memory) -> None:
        self._instances, self._memory, network = instances, memory, memory.network
        exchange, self._loops = plan.initialisation(network)
        self._exchange, self._observe = (
            Stepping(each, instances, memory) for each in (exchange, plan.observation(network))
        )
        looped = set(self._loops)
        seeds = [plan.Feed(link.target.element, [plan.Input(link)]) for link in network.links if link.source in looped]
        self._seed = Stepping(plan.Plan(seeds), instances, memory)
        self._row = np.empty((1, len(memory.columns) + 1))

    def start(self, time: float, values: Values) -> None:
        """FMI takes parameters before initialisation mode, and inputs only in it."""
        memory, network = self._memory, self._memory.network
        self._clock = np.array([time, 0, 1, 1, 1])  # A tick of no length.
        inputs = {port: value for port, value in values.items() if network.variable(port).causality == "input"}
        memory.slots[list(memory.places.values())], memory.trail[1] = 0, time
        memory.watch([])
        self._each("setupExperiment", startTime=time)
        _apply(self._instances, {port: value for port, value in values.items() if port not in inputs})
        self._each("enterInitializationMode")
        _apply(self._instances, inputs)
        self._once(self._exchange)
        if self._loops:
            self._solve_loops()
        self._each("exitInitializationMode")
        self._once(self._observe)
        # An output that nothing reads may be NaN from the start, as a ratio is at rest.
        linked = {link.source for link in network.links}
        memory.watch(
            port for port in memory.places if port.element and (port in linked or np.isfinite(memory.value(port)))
        )

    def _solve_loops(self) -> None:
        """Repeating the exchange settles loops that are only declared. Powell's hybrid method solves the rest."""
        slots, real = self._memory.slots, [port for port in self._loops if self._memory.access(port) == "Real"]
        places, every = ([self._memory.places[port] for port in ports] for ports in (real, self._loops))

        def miss(guess: Array) -> Array:
            slots[places] = guess
            self._once(self._seed)
            self._once(self._exchange)
            found: Array = slots[places] - guess
            return found

        def settles(tolerance: float) -> bool:
            before = slots[every]
            self._once(self._exchange)
            return bool(
                np.isfinite(before).all() and np.allclose(slots[every], before, rtol=tolerance, atol=tolerance / 100)
            )

        first = slots[places]
        if any(settles(1e-13) for _ in range(min(len(every) + 2, 30))):
            return
        if real:
            from scipy.optimize import root

            miss(root(miss, first, tol=1e-14).x)
        if not settles(1e-9):
            raise RunError(f"the algebraic loop through {some(self._loops)} has no solution at the start")

    def _once(self, stepping: Stepping) -> None:
        if error := stepping.take(self._clock, 0, 1, self._row)[1]:
            raise error

    def _each(self, method: str, **keywords: float) -> None:
        for instance in self._instances.values():
            instance.call(method, **keywords)


def _apply(instances: Mapping[str, Instance], values: Values) -> None:
    by_member: dict[str, dict[str, float | str]] = defaultdict(dict)
    for port, value in values.items():
        by_member[port.element][port.name] = value
    try:
        for member, named in by_member.items():
            instances[member].set_all(named)
    except RunError as error:
        raise InputError(str(error)) from error
