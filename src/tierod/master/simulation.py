"""A network's FMUs, instantiated and stepped together."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from time import perf_counter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tierod.errors import InputError, RunError
from tierod.fmu.instance import Instance
from tierod.master import plan
from tierod.master.clock import Grid
from tierod.master.network import Network
from tierod.master.program import Memory, Program
from tierod.master.result import Failed, Interrupted, Result, empty_table
from tierod.ssp.flatten import Port

LOOP_ITERATIONS = 1000

Rows = NDArray[np.float64]


class Simulation:
    def __init__(self, network: Network, step: float, start_time: float = 0.0, master: str = "gauss-seidel") -> None:
        self.network, self._start = network, Grid(start_time, step)
        self._cleanup, self._instances = ExitStack(), dict[str, Instance]()
        self._running = self._used = self._closed = False
        self._memory = memory = Memory(network)
        self._columns = {name: column for column, name in enumerate(network.signals)}
        self._scaled = [
            (column, each.link.factor, each.link.offset)
            for column, each in enumerate(network.signals.values(), 1)
            if (each.link.factor, each.link.offset) != (1, 0)
        ]
        self._scratch = np.empty((max(1, 2**16 // (len(self._columns) + 1)), len(self._columns) + 1))
        with ExitStack() as cleanup:
            for name, member in network.members.items():
                self._instances[name] = Instance(name, member.fmu)
                cleanup.callback(self._instances[name].free)
            exchange, self._loops = plan.initialisation(network)
            self._exchange = Program(exchange, self._instances, memory)
            self._observe = Program(plan.observation(network), self._instances, memory)
            self._step = Program(plan.ALGORITHMS[master](network), self._instances, memory)
            self.reset()
            self._cleanup = cleanup.pop_all()

    @property
    def time(self) -> float:
        return self._time

    def reset(self, values: Mapping[str, Any] | None = None) -> None:
        """Go back to the start. `values` changes parameters and inputs for this run only."""
        starts = {
            Port(member, name): value
            for member, each in self.network.members.items()
            for name, value in each.starts.items()
        }
        starts |= dict(self.network.setting(name, value) for name, value in (values or {}).items())
        self._check_open()
        self._terminate()
        for instance in self._instances.values() if self._used else ():
            instance.call("reset")
        self._used, self._pending = True, dict[Port, float | str]()
        self._restart(self._start.origin, self._start.step)

        inputs = {port for port in starts if self.network.variable(port).causality == "input"}
        for instance in self._instances.values():
            instance.call("setupExperiment", startTime=self._time)
        self._apply({port: value for port, value in starts.items() if port not in inputs}, InputError)
        for instance in self._instances.values():
            instance.call("enterInitializationMode")
        self._apply({port: value for port, value in starts.items() if port in inputs}, InputError)
        self._exchange_first_values()
        for instance in self._instances.values():
            instance.call("exitInitializationMode")
        self._once(self._observe)
        self._step.forget()
        self._running = True

    def set(self, name: str, value: Any) -> None:
        """Change a free input or a tunable parameter, from the next step on."""
        port, value = self.network.setting(name, value)
        if self.network.variable(port).causality != "input" and self.network.variable(port).variability != "tunable":
            raise InputError(f"'{name}' is fixed once a run has started: give it to reset() instead")
        # FMI allows no get between a set and a step, so the value waits for the step.
        self._pending[port] = value

    def get(self, name: str) -> Any:
        """The present value of any variable."""
        if name in self._columns:
            each = self.network.signals[name]
            value = self._memory.slots.item(self._memory.places[each.link.source]) * each.link.factor + each.link.offset
            return (
                value
                if each.variable.type == "Real"
                else bool(value)
                if each.variable.type == "Boolean"
                else int(value)
            )
        port = self.network.port(name)
        self._check_open()
        return self._pending[port] if port in self._pending else self._instances[port.element].get(port.name)

    def advance(self, duration: float | None = None) -> None:
        """Take one step, or as many as fill `duration`, without recording."""
        if duration is None:
            self._take(self._scratch[:1])
            return
        stop_time = self._time + duration
        count, short = self._steps_to(stop_time)
        for done in range(0, count, len(self._scratch)):
            self._take(self._scratch[: count - done])
        if short:
            self._take_short(stop_time, self._scratch[:1])

    def run(self, stop_time: float, progress: Callable[[float], None] | None = None) -> Result:
        """Step to the stop time, and record every signal. `progress` is told the share that is done."""
        count, short = self._steps_to(stop_time)
        table, began = empty_table(1 + count + short, 1 + len(self._columns)), self._count
        table[0, 0], table[0, 1:] = self._time, self._memory.slots[self._memory.columns]
        done, chunk = 0, 1
        with _catching_ctrl_c() as interrupted:
            try:
                while done < count and not interrupted.is_set():
                    clock = perf_counter()
                    self._take(table[1 + done : 1 + min(done + chunk, count)])
                    done = self._count - began
                    chunk = max(1, min(8 * chunk, int(chunk * 0.05 / (perf_counter() - clock + 1e-9))))
                    if progress:
                        progress(done / count)
                if done < count:
                    raise Interrupted(f"stopped at {self._time:.10g} s", self._result(table[: 1 + done]))
                if short:
                    self._take_short(stop_time, table[-1:])
            except RunError as error:
                raise Failed(str(error), self._result(table[: 1 + max(done, self._count - began)])) from error
        table[-1, 0] = stop_time
        return self._result(table)

    def close(self) -> None:
        self._terminate()
        self._closed = True
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _restart(self, time: float, last_step: float, step: float | None = None) -> None:
        self._grid, self._count, self._time = Grid(time, step or self._start.step), 0, time
        self._clock = self._grid.clock(last_step)

    def _steps_to(self, stop_time: float) -> tuple[int, bool]:
        whole, short = self._grid.split(stop_time, self._time)
        for name in self.network.members if short else ():
            if not self.network.described(name).takes_any_step:
                raise InputError(f"{name} needs equal steps, but {stop_time:g} s is not a whole number of them")
        return whole - self._count, short

    def _take(self, rows: Rows) -> None:
        if not self._running:
            self._check_open()
            raise RunError("the simulation has failed, and must be reset before it goes on")
        self._running = False
        if self._pending:
            self._apply(self._pending, RunError)
            self._pending.clear()
        done, error = self._step.run(self._clock, self._count, rows)
        if done:
            self._count, self._time, self._clock[4] = self._count + done, rows.item(done - 1, 0), self._grid.step
        if error:
            raise error
        self._running = True

    def _take_short(self, stop_time: float, row: Rows) -> None:
        step = stop_time - self._time
        self._restart(self._time, self._clock[4], step)
        self._take(row)
        self._restart(stop_time, step)

    def _once(self, program: Program) -> None:
        if error := program.run(self._clock, 0, self._scratch[:1])[1]:
            raise error

    def _exchange_first_values(self) -> None:
        places = [self._memory.places[port] for port in self._loops]
        self._memory.slots[:] = 0
        self._once(self._exchange)
        for _ in range(LOOP_ITERATIONS if places else 0):
            before = self._memory.slots[places]
            self._once(self._exchange)
            unsettled = ~np.isclose(self._memory.slots[places], before, rtol=1e-12, atol=1e-14)
            if not unsettled.any() and np.isfinite(before).all():
                return
        if places:
            names = ", ".join(str(port) for port in self._loops[:12])
            raise RunError(f"the first values do not settle in the algebraic loop through {names}")

    def _apply(self, values: Mapping[Port, float | str], fault: type[Exception]) -> None:
        try:
            for port, value in values.items():
                self._instances[port.element].set(port.name, value)
        except RunError as error:
            raise fault(str(error)) from error

    def _result(self, table: Rows) -> Result:
        for column, factor, offset in self._scaled:
            table[:, column] = table[:, column] * factor + offset
        return Result(self.network.name, [each.variable for each in self.network.signals.values()], table)

    def _terminate(self) -> None:
        for instance in self._instances.values() if self._running else ():
            with suppress(RunError):  # The results are in hand, and the instance is reset or freed next.
                instance.call("terminate")
        self._running = False

    def _check_open(self) -> None:
        if self._closed:
            raise RunError("the simulation is closed")


@contextmanager
def _catching_ctrl_c() -> Iterator[threading.Event]:
    """Turns Ctrl-C into a flag, so that a run stops between steps. A second one acts as usual."""
    flag = threading.Event()
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield flag
        return

    def note(*_: object) -> None:
        flag.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield flag
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
