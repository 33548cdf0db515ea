"""A vehicle system on the test track. Its parts are found by their variables, whatever they are called."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError
from tierod.master.network import Link, Member, Network
from tierod.master.result import Result
from tierod.ssp.wires import Port

Values = Mapping[str, Any]


@dataclass
class Rig:
    network: Network
    runner: Callable[[Network, float, bool], Result]  # Given the duration, and whether this is the test itself.
    builder: Callable[[str, Values], Member]  # Makes a further component, by its name and settings.
    chosen: Collection[str] = ()  # What the user has set, which no test changes.
    stop_time: float | None = None  # A test goes on to this time, if it would end before.
    conditions: dict[str, Any] = field(default_factory=dict)  # Start values that hold for every run of a test.

    def __post_init__(self) -> None:
        self.driver = self.part("a Manoeuvre", "shape", "amplitude", "steering")
        self.vehicle = self.part("a vehicle", "yaw_rate", "lateral_acceleration", "sideslip", "axle_position_1")
        # A system's own parameter stands for all that it feeds.
        inlets = (self.network.inlets[name] for name in self.chosen if name in self.network.inlets)
        self.chosen = {*self.chosen, *(str(link.target) for inlet in inlets for link in inlet.links)}
        self.tested = self.network  # As the latest test has set it up.

    def parts(self, *variables: str) -> list[str]:
        return [
            name for name in self.network.members if set(variables) <= self.network.described(name).variables.keys()
        ]

    def part(self, role: str, *variables: str) -> str:
        if not (found := self.parts(*variables)):
            raise InputError(
                f"this test needs {role}, and no component of {self.network.name} has {', '.join(variables)}"
            )
        return found[0]

    def has(self, member: str, variable: str) -> bool:
        return variable in self.network.described(member).variables

    def value(self, member: str, name: str) -> Any:
        return self.network.start_of(Port(member, name))

    def numbered(self, member: str, stem: str) -> list[float]:
        return [self.value(member, f"{stem}_{i}") for i in range(1, 9) if self.has(member, f"{stem}_{i}")]

    def fed_by(self, member: str, output: str) -> list[Port]:
        return [link.target for link in self.network.links if link.source == (member, output)]

    def source_of(self, member: str, name: str) -> Port | None:
        return self.network.sources.get(Port(member, name))

    def preset(self, member: str, name: str, default: Any) -> Any:
        """The user's value for a variable, or else the test's."""
        return self.value(member, name) if f"{member}.{name}" in self.chosen else default

    @property
    def coasts(self) -> bool:
        """Whether the vehicle has a speed of its own."""
        return self.has(self.vehicle, "initial_speed")

    def at_speed(self, speed: float, hold: bool = True) -> dict[str, Any]:
        """The values that start the vehicle at a speed, with no braking."""
        values: dict[str, Any] = {f"{self.driver}.brake_command": 0}
        if not self.coasts:
            return values | {f"{self.driver}.speed": speed, f"{self.driver}.acceleration": 0}
        wheels = (
            link.source.element
            for link in self.network.links
            if link.target.element == self.vehicle and link.target.name.startswith("wheel_speed")
        )
        rolling = speed / self.value(self.vehicle, "wheel_radius")
        values |= {f"{name}.initial_speed": rolling for name in wheels if self.has(name, "initial_speed")}
        return values | {f"{self.vehicle}.initial_speed": speed, f"{self.vehicle}.hold_speed": hold}

    def speed(self, default: float) -> float:
        """The test's speed: the user's, if one was set."""
        port = (self.vehicle, "initial_speed") if self.coasts else (self.driver, "speed")
        return float(self.value(*port) if ".".join(port) in self.chosen else default)

    @property
    def handwheel_lock(self) -> float:
        locks = (
            self.value(port.element, "handwheel_lock")
            for port in self.fed_by(self.driver, "steering")
            if self.has(port.element, "handwheel_lock")
        )
        if (lock := next(locks, None)) is None:
            raise InputError(f"this test needs {self.driver}.steering to feed a component with a handwheel_lock")
        return float(lock)

    def arriving(self, result: Result, name: str) -> Array:
        """One of the vehicle's variables over a run, in the vehicle's own unit, wherever it comes from."""
        port, stimulus = Port(self.vehicle, name), self.network.stimulus
        link = next((each for each in self.network.links if each.target == port), None)
        if link is None:
            return result[str(port)] if str(port) in result else np.full(len(result.time), self.value(*port))
        if link.source.element:
            return np.array(link.carry(result[str(link.source)]))
        return np.asarray(np.interp(result.time, stimulus.time, stimulus.columns[link.source.name]))

    def front_steer(self, result: Result) -> Array:
        names = [name for name in ("steer_1", "steer_1_left", "steer_1_right") if self.source_of(self.vehicle, name)]
        if not names:
            raise InputError(f"this test needs something to steer the first axle of {self.vehicle}")
        return np.asarray(np.mean([self.arriving(result, name) for name in names], axis=0))

    def of_vehicle(self, result: Result, *names: str) -> list[Array]:
        return [result[f"{self.vehicle}.{name}"] for name in names]

    def probe(self, duration: float, values: Values, /, **driver: Any) -> Result:
        """A run that prepares a test. Keywords are the manoeuvre's parameters."""
        return self.runner(
            self.network.with_starts({**self.conditions, **values, **self._of_driver(driver)}), duration, False
        )

    def test(self, duration: float, values: Values, /, **driver: Any) -> Result:
        """The run that gives the figures. The user's values beat these."""
        every = {**self.conditions, **values, **self._of_driver(driver)}
        self.tested = self.network.with_starts({name: each for name, each in every.items() if name not in self.chosen})
        shape = self.network.variable(Port(self.driver, "shape")).worded(
            self.tested.start_of(Port(self.driver, "shape"))
        )
        if driver.get("shape", shape) != shape:
            raise InputError(f"{self.driver}.shape is set to {shape}, but this test needs {driver['shape']}")
        end = max(duration, self.stop_time or 0)
        self.network.stimulus.warn_outside(0, end)
        return self.runner(self.tested, end, True)

    def steering_for(self, acceleration: float, speed: float) -> tuple[float, Result]:
        """The command that gives this steady lateral acceleration, and the step that shows it."""
        amplitude = 0.02
        for _ in range(8):
            result = self.probe(
                6, self.at_speed(speed), shape="step", amplitude=amplitude, start_time=0, rise_time=0.15
            )
            reached = float(self.of_vehicle(result, "lateral_acceleration")[0][-1])
            if abs(reached / acceleration - 1) < 0.005:
                return amplitude, result
            amplitude = min(amplitude * (acceleration / reached if reached > 0.02 * acceleration else 5), 1)
        aim = f"{acceleration:g} m/s2 at {speed * 3.6:g} km/h"
        raise InputError(f"{self.network.name} does not settle at {aim}, which this test sets its steering by")

    def amplitude(self, acceleration: float, speed: float, factor: float = 1.0) -> float:
        """The user's amplitude, or else one from the steady lateral acceleration that it should give."""
        if f"{self.driver}.amplitude" in self.chosen:
            return float(self.value(self.driver, "amplitude"))
        return min(factor * self.steering_for(acceleration, speed)[0], 1.0)

    def hand_over_to(self, name: str, follower: Member) -> None:
        """Let a path follower steer in place of the manoeuvre."""
        network, steering = self.network, Port(name, "steering")
        links = [
            replace(link, source=steering) if link.source == (self.driver, "steering") else link
            for link in network.links
        ]
        links += [Link(Port(self.vehicle, each), Port(name, each)) for each in ("x", "y", "yaw", "sideslip")]
        links += [Link(self.source_of(self.vehicle, "speed") or Port(self.vehicle, "speed"), Port(name, "speed"))]
        self.network = replace(network, members={name: follower, **network.members}, links=links)

    def _of_driver(self, values: Values) -> dict[str, Any]:
        return {f"{self.driver}.{name}": value for name, value in values.items()}
