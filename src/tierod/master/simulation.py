"""A network's FMUs, instantiated and stepped together."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, Self

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError, RunError
from tierod.fmu.instance import Instance
from tierod.interrupt import catching_ctrl_c
from tierod.master import plan
from tierod.master.clock import Clock
from tierod.master.memory import Memory
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.recording import Recording
from tierod.master.result import Failed, Interrupted, Result
from tierod.master.starting import Starting
from tierod.master.stepping import Stepping
from tierod.ssp.wires import Port


class Simulation:
    def __init__(self, network: Network, method: Method, trail: Array | None = None) -> None:
        self.network, self.method = network, method
        self._tick, self._ticks_in_a_step, self._periods = method.ticks(network)
        self._multi_rate = any(period != 1 for period in self._periods.values())
        self._iterates = method.iterates(network, self._multi_rate)
        self._cleanup, self._instances = ExitStack(), dict[str, Instance]()
        self._running = self._used = self._closed = False
        self._memory = memory = Memory(network, trail)
        self._scratch = np.empty((1, len(memory.columns) + 1))
        with ExitStack() as cleanup, _no_collecting():
            for number, (name, member) in enumerate(network.members.items()):
                self._instances[name] = Instance(name, member.fmu, partial(self._announce, number))
                cleanup.callback(self._instances[name].free)
            cleanup.callback(self._free_states)
            self._starting, self._planned = Starting(self._instances, memory), self._plan(network)
            self.reset()
            self._cleanup = cleanup.pop_all()

    @property
    def time(self) -> float:
        return self._clock.time

    def reset(self, values: Mapping[str, Any] | None = None) -> None:
        """Go back to the start. `values` changes parameters and inputs for this run only."""
        starts = self.network.starts | self.network.free(self.network.settings(values or {}))
        self._check_open()
        self._terminate()
        self._free_states()
        for instance in self._instances.values() if self._used else ():
            instance.call("reset")
        self._used = True
        self._forget()
        self._stepping, self._clock = self._planned, Clock(self.method.start_time, self._tick)
        self._starting.start(self.time, starts)
        self._stepping.forget()
        self._running = True

    def get(self, name: str) -> Any:
        """The present value of any variable."""
        if name in self._memory.recorded:
            return self.network.signals[name].variable.cast(self._memory.slots.item(self._memory.recorded[name]))
        self._check_open()
        if name in self.network.outputs:
            link = self.network.outputs[name].link
            return link.carry(self._read(link.source))
        if name in self.network.inlets:
            link = self.network.inlets[name].clearest
            return link.carry_back(self._read(link.target))
        return self._read(self.network.port(name))

    def advance(self, duration: float | None = None) -> None:
        """Take one step, or as many as fill `duration`, without recording."""
        if duration is None:
            self._take(self._ticks_in_a_step, self._scratch)
        else:
            stop_time = self.time + duration
            self._step_to(stop_time, *self._ticks_to(stop_time), None, None, lambda share: None)

    def run(
        self,
        stop_time: float,
        progress: Callable[[float], None] | None = None,
        interval: float | None = None,
        recorder: Callable[[int, int], Recording] = Recording,
    ) -> Result:
        """Step to the stop time, and record a row every step or every `interval`. `progress` is told the share done."""
        ticks, short = self._ticks_to(stop_time)
        every = self._ticks_in_a_step * (1 if interval is None else self._steps_in(interval))
        recording = recorder(1 + ticks // every + bool(ticks % every or short), self._scratch.shape[1])
        self._record(recording)
        try:
            self._step_to(stop_time, ticks, short, every, recording, progress or (lambda share: None))
        except RunError as error:
            raise Failed(str(error), self.result(recording.table())) from error
        except KeyboardInterrupt:
            raise Interrupted(f"stopped at {self.time:.10g} s", self.result(recording.table())) from None
        return self.result(recording.table())

    def result(self, table: Array) -> Result:
        return Result(self.network.name, [each.variable for each in self.network.signals.values()], table)

    def close(self) -> None:
        self._terminate()
        self._closed = True
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _forget(self) -> None:
        """Drop whatever was kept of the run before a reset."""

    def _announce(self, member: int, call: str) -> None:
        self._memory.trail[0] = member

    def _plan(self, network: Network) -> Stepping:
        steps = plan.ALGORITHMS[self.method.master](network, self._periods, self._iterates)
        # Every output is still read, whichever links are cut.
        reads = {call.member: call for call in plan.observation(self.network).calls if isinstance(call, plan.Get)}
        steps = replace(
            steps, calls=[reads.get(call.member, call) if isinstance(call, plan.Get) else call for call in steps.calls]
        )
        if self._iterates or self.method.tolerance:
            from tierod.master.controlled import ControlledStepping

            insists = self.method.iterate or bool(plan.algebraic_loops(network))
            return ControlledStepping(steps, self._instances, self._memory, self.method.tolerance, insists)
        return Stepping(steps, self._instances, self._memory)

    def _read(self, port: Port) -> Any:
        return self._instances[port.element].get(port.name) if port.element else self._memory.value(port)

    def _steps_in(self, interval: float) -> int:
        steps = interval / self.method.step
        if not (np.isfinite(steps) and round(steps) >= 1 and abs(steps - round(steps)) < 1e-6 * steps):
            raise InputError(
                f"the interval is {interval:g} s, but must be a whole number of steps of {self.method.step:g} s"
            )
        return round(steps)

    def _ticks_to(self, stop_time: float) -> tuple[int, bool]:
        ticks, short = self._clock.ticks_to(stop_time)
        for name in self.network.members if short else ():
            if self._multi_rate or not self.network.described(name).takes_any_step:
                needs = "components with different steps need" if self._multi_rate else f"{name} needs"
                raise InputError(f"{needs} equal steps, but {stop_time:g} s is not a whole number of them")
        return ticks, short

    def _step_to(
        self,
        stop_time: float,
        ticks: int,
        short: bool,
        every: int | None,
        recording: Recording | None,
        progress: Callable[[float], None],
    ) -> None:
        """In chunks of about 50 ms, between which it reports and can be stopped."""
        done, chunk, stride = 0, 1, every or ticks + 1
        with catching_ctrl_c() as interrupted:
            while done < ticks:
                began, into_row = perf_counter(), done % stride
                if recording and not into_row and min(chunk, ticks - done) >= stride:
                    done += self._take(stride, recording.room(min(chunk, ticks - done) // stride), recording)
                else:
                    done += self._take(min(chunk, stride - into_row, ticks - done), self._scratch)
                    if recording and done % stride == 0:
                        self._record(recording)
                chunk = max(1, min(8 * chunk, int(chunk * 0.05 / (perf_counter() - began + 1e-9)), 2**40))
                progress(done / ticks)
                if interrupted.is_set() and done < ticks:
                    raise KeyboardInterrupt
        if short:
            self._clock = self._clock.with_tick(stop_time - self.time)
            self._take(1, self._scratch)
            self._clock = self._clock.with_tick(self._tick, stop_time)
        if recording and (short or ticks % stride):
            self._record(recording)

    def _take(self, every: int, rows: Array, recording: Recording | None = None) -> int:
        if not self._running:
            self._check_open()
            raise RunError("the simulation has failed, and must be reset before it goes on")
        self._running = False
        done, error = self._stepping.take(self._clock.array, self._clock.count, every, rows)
        self._clock.advance(done)
        if recording:
            recording.keep(done // every)
        if error:
            raise error
        self._running = True
        return done

    def _record(self, recording: Recording) -> None:
        row = recording.room(1)[0]
        row[0], row[1:] = self.time, self._memory.slots[self._memory.columns]
        recording.keep(1)

    def _free_states(self) -> None:
        addresses = self._memory.slots.view(np.uint64)
        for name, instance in self._instances.items():
            instance.free_states(int(addresses[self._memory.states[name]]))
            addresses[self._memory.states[name]] = 0

    def _terminate(self) -> None:
        for instance in self._instances.values() if self._running else ():
            with suppress(RunError):  # The results are in hand, and the instance is reset or freed next.
                instance.call("terminate")
        self._running = False

    def _check_open(self) -> None:
        if self._closed:
            raise RunError("the simulation is closed")


@contextmanager
def _no_collecting() -> Iterator[None]:
    """FMPy makes hundreds of lasting objects for each instance, which the collector would keep going through."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
