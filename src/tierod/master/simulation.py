"""A network's FMUs, instantiated and stepped together."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tierod.arrays import Array
from tierod.errors import InputError, RunError
from tierod.fmu.instance import Instance
from tierod.interrupt import catching_ctrl_c
from tierod.master import plan
from tierod.master.clock import Clock
from tierod.master.memory import Memory
from tierod.master.method import Method
from tierod.master.network import Inlet, Network
from tierod.master.recording import Recording
from tierod.master.result import Failed, Interrupted, Result
from tierod.master.starting import Starting
from tierod.master.stepping import ControlledStepping, Stepping
from tierod.ssp.wires import Port
from tierod.values import coerce


@dataclass(frozen=True)
class Snapshot:
    owner: object
    states: Mapping[str, Any]
    arrays: list[NDArray[Any]]
    stepping: Stepping
    clock: Clock
    pending: dict[Port, float | str]
    texts: dict[Port, Any]
    overridden: frozenset[Port]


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
        with ExitStack() as cleanup:
            for number, (name, member) in enumerate(network.members.items()):
                self._instances[name] = Instance(name, member.fmu, lambda number=number: memory.trail.put(0, number))  # type: ignore[misc]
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
        members = self.network.members.items()
        starts = {Port(member, name): value for member, each in members for name, value in each.starts.items()}
        starts |= self.network.free(self.network.settings(values or {}))
        self._check_open()
        self._terminate()
        self._free_states()
        for instance in self._instances.values() if self._used else ():
            instance.call("reset")
        self._used, self._pending, self._overridden = True, dict[Port, float | str](), frozenset[Port]()
        self._admitted: dict[str, Inlet] = {}  # What has been set, and so is cut from any source.
        self._stepping, self._clock = self._planned, Clock(self.method.start_time, self._tick)
        self._starting.start(self.time, starts)
        self._stepping.forget()
        self._running = True

    def set(self, name: str, value: Any) -> None:
        """Change an input or a tunable parameter from the next step on. A connected input is cut from its source."""
        inlet = self._admitted.get(name) or self.network.settable(name)
        number = coerce(value, inlet.variable, inlet.unit, name)
        if name not in self._admitted:
            self._admit(name, inlet)
        # FMI allows no get between a set and a step, so the value waits for the step.
        for link in inlet.links:
            self._pending[link.target] = link.carry(number)

    def release(self, name: str) -> None:
        """Give a connected input back to its source."""
        ports = {link.target for link in self.network.settable(name).links}
        self._pending = {port: value for port, value in self._pending.items() if port not in ports}
        self._override(self._overridden - ports)

    def get(self, name: str) -> Any:
        """The present value of any variable."""
        if name in self._memory.recorded:
            return self.network.signals[name].variable.cast(self._memory.slots.item(self._memory.recorded[name]))
        self._check_open()
        if name in self.network.outputs:
            link = self.network.outputs[name].link
            return link.carry(self._read(link.source))
        if name in self.network.inlets:
            link = self.network.inlets[name].links[0]
            return (self._read(link.target) - link.offset) / link.factor if link.converts else self._read(link.target)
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

    def save(self) -> Snapshot:
        """The whole state, which `restore` goes back to as often as wanted, until the next reset."""
        self._check_open()
        for name, instance in self._instances.items():
            if not instance.description.restores_state:
                raise InputError(f"{name} cannot save its state")
        states = {name: instance.save() for name, instance in self._instances.items()}
        arrays = [each.copy() for each in (self._memory.slots, *self._stepping.history)]
        return Snapshot(
            self._epoch,
            states,
            arrays,
            self._stepping,
            self._clock.copy(),
            dict(self._pending),
            dict(self._memory.texts),
            self._overridden,
        )

    def restore(self, snapshot: Snapshot) -> None:
        self._check_open()
        if snapshot.owner is not self._epoch:
            raise InputError("this state is of another simulation, or from before a reset")
        for name, instance in self._instances.items():
            instance.restore(snapshot.states[name])
        kept = list(self._memory.states.values())
        snapshot.arrays[0][kept] = self._memory.slots[kept]
        for array, saved in zip((self._memory.slots, *snapshot.stepping.history), snapshot.arrays, strict=True):
            array[:] = saved
        self._memory.texts.update(snapshot.texts)
        self._stepping, self._clock, self._overridden = snapshot.stepping, snapshot.clock.copy(), snapshot.overridden
        self._pending, self._admitted, self._running = dict(snapshot.pending), {}, True

    def close(self) -> None:
        self._terminate()
        self._closed = True
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _plan(self, network: Network) -> Stepping:
        steps = plan.ALGORITHMS[self.method.master](network, self._periods, self._iterates)
        # Every output is still read, whichever links are cut.
        reads = {call.member: call for call in plan.observation(self.network).calls if isinstance(call, plan.Get)}
        steps = replace(
            steps, calls=[reads.get(call.member, call) if isinstance(call, plan.Get) else call for call in steps.calls]
        )
        if self._iterates or self.method.tolerance:
            insists = self.method.iterate or bool(plan.algebraic_loops(network))
            return ControlledStepping(steps, self._instances, self._memory, self.method.tolerance, insists)
        return Stepping(steps, self._instances, self._memory)

    def _admit(self, name: str, inlet: Inlet) -> None:
        ports = {link.target for link in inlet.links}
        self.network.check_unpinned(ports)
        for variable in map(self.network.variable, ports):
            if variable.causality != "input" and variable.variability != "tunable":
                raise InputError(f"'{name}' is fixed once a run has started: give it to reset() instead")
        if connected := (ports & self.network.sources.keys()) - self._overridden:
            self._override(self._overridden | connected)
        self._admitted[name] = inlet

    def _override(self, ports: frozenset[Port]) -> None:
        self._check_open()
        links = [link for link in self.network.links if link.target not in ports]
        self._overridden, self._stepping = ports, self._plan(replace(self.network, links=links))
        self._stepping.forget(self._clock.count)
        self._admitted.clear()

    def _read(self, port: Port) -> Any:
        if port in self._pending:
            return self._pending[port]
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
        if self._pending:
            for (member, name), value in self._pending.items():
                self._instances[member].set(name, value)
            self._pending.clear()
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
        self._epoch, addresses = object(), self._memory.slots.view(np.uint64)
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
