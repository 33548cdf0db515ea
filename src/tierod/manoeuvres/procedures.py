"""Each test sets the manoeuvre, runs the system and works out its figures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tierod.analysis import figures
from tierod.arrays import Array
from tierod.errors import InputError, unknown
from tierod.manoeuvres.rig import Rig
from tierod.master.result import Figure, Result

Figures = dict[str, Figure]
KMH = 1 / 3.6
Outcome = tuple[Result, Figures]
_RESPONSES = {"yaw_rate": "1/s", "lateral_acceleration": "m/s2/rad"}


def step_steer(rig: Rig) -> Outcome:
    """After ISO 7401, to 4 m/s2 at 80 km/h."""
    speed = rig.speed(80 * KMH)
    start = rig.preset(rig.driver, "start_time", 1)
    result = rig.test(
        start + 6, rig.at_speed(speed), shape="step", amplitude=rig.amplitude(4, speed), start_time=1, rise_time=0.15
    )
    return result, _of_responses(rig, result, figures.step_response)


def sweep(rig: Rig) -> Outcome:
    """After ISO 7401, from 0.2 to 2 Hz at 80 km/h, with the steering of 3 m/s2."""
    speed = rig.speed(80 * KMH)
    course = {
        name: rig.preset(rig.driver, name, value)
        for name, value in (("start_time", 1), ("duration", 30), ("frequency", 0.2), ("end_frequency", 2))
    }
    result = rig.test(
        course["start_time"] + course["duration"] + 5,
        rig.at_speed(speed),
        shape="sweep",
        amplitude=rig.amplitude(3, speed),
        **course,
    )
    low, high = course["frequency"], course["end_frequency"]
    frequencies = [float(f"{low + (high - low) * (each - 0.2) / 1.8:.3g}") for each in figures.SWEEP_FREQUENCIES]
    return result, _of_responses(rig, result, partial(figures.sweep, frequencies=frequencies))


def steady_circle(rig: Rig) -> Outcome:
    """After ISO 4138, with the steering rising over 40 s to 4 m/s2 at 80 km/h."""
    speed = rig.speed(80 * KMH)
    # The wheelbase that a vehicle with any steering has in effect shows at a crawl.
    crawl = rig.probe(12, rig.at_speed(1), shape="step", amplitude=0.1, start_time=0, rise_time=1)
    wheelbase = rig.front_steer(crawl)[-1] / rig.of_vehicle(crawl, "yaw_rate")[0][-1]
    duration = rig.preset(rig.driver, "start_time", 0) + rig.preset(rig.driver, "rise_time", 40)
    result = rig.test(
        duration, rig.at_speed(speed), shape="step", amplitude=rig.amplitude(4, speed), start_time=0, rise_time=40
    )
    acceleration, sideslip = rig.of_vehicle(result, "lateral_acceleration", "sideslip")
    found = figures.steady_circle(
        rig.front_steer(result), rig.arriving(result, "speed"), acceleration, sideslip, wheelbase
    )
    return result, {**found, "wheelbase": Figure(wheelbase, "m")}


def weave(rig: Rig) -> Outcome:
    """After ISO 13674-1, at 0.2 Hz and 100 km/h, with the steering of 2 m/s2."""
    wheels = rig.parts("handwheel_torque") or [rig.part("a handwheel", "handwheel_torque")]
    speed, period = rig.speed(100 * KMH), 1 / rig.preset(rig.driver, "frequency", 0.2)
    start = rig.preset(rig.driver, "start_time", 0)
    result = rig.test(
        start + 4.25 * period,
        rig.at_speed(speed),
        shape="sine",
        amplitude=rig.amplitude(2, speed),
        start_time=0,
        frequency=0.2,
    )
    cycles = result.time >= start + 1.25 * period
    torque = np.sum([result[f"{name}.handwheel_torque"] for name in wheels], axis=0)
    return result, figures.weave(_handwheel_angle(rig, result)[cycles], torque[cycles])


def double_lane_change(rig: Rig) -> Outcome:
    """After ISO 3888-1 at 50 km/h, driven by a PathFollower that is tuned from a step."""
    speed, run_up = rig.speed(50 * KMH), 30.0
    amplitude, step = rig.steering_for(1, speed)
    (acceleration,) = rig.of_vehicle(step, "lateral_acceleration")
    lead = max(float(np.trapezoid(1 - acceleration / acceleration[-1], step.time)) - 0.075, 0)
    width = 0.25 + rig.value(rig.part("a track", "track"), "track")
    first, second, third = ((right + left) / 2 for _, _, right, left in figures.lanes(width))
    x = np.arange(-run_up, 150.0, 1.5)
    y = first + (second - first) * _eased((x - 12) / 36) + (third - second) * _eased((x - 66) / 33)
    tuning = {"curvature_gain": acceleration[-1] / speed**2 / amplitude, "lead_time": lead}
    rig.hand_over_to(
        "follower", rig.builder("PathFollower", {"points": len(x), "path_x": x + run_up, "path_y": y, **tuning})
    )
    result = rig.test(round((run_up + 135) / speed, 1), rig.at_speed(speed), amplitude=0)
    x, y, yaw, acceleration = rig.of_vehicle(result, "x", "y", "yaw", "lateral_acceleration")
    found = figures.double_lane_change(x - run_up, y, yaw, width, rig.numbered(rig.vehicle, "axle_position"))
    return result, {**found, "peak_lateral_acceleration": Figure(np.abs(acceleration).max(), "m/s2")}


def sine_with_dwell(rig: Rig) -> Outcome:
    """After FMVSS 126, coasting from 80 km/h, with five times the steering of 0.3 g."""
    rig.part("tyres that saturate, as PlanarVehicle has", "friction_1_left")
    speed = rig.speed(80 * KMH)
    course = {
        name: rig.preset(rig.driver, name, value)
        for name, value in (("start_time", 1), ("frequency", 0.7), ("dwell", 0.5))
    }
    duration = round(course["start_time"] + 1 / course["frequency"] + course["dwell"] + 3, 1)
    amplitude = rig.amplitude(0.3 * 9.81, speed, factor=5)
    result = rig.test(duration, rig.at_speed(speed, hold=False), shape="sine_with_dwell", amplitude=amplitude, **course)
    return result, figures.sine_with_dwell(
        result.time, _handwheel_angle(rig, result), *rig.of_vehicle(result, "yaw_rate", "y")
    )


def braking(rig: Rig) -> Outcome:
    """Full braking in a straight line from 100 km/h."""
    return _brake(rig, rig.speed(100 * KMH), command=1)


def braking_in_turn(rig: Rig) -> Outcome:
    """A third of full braking from 4 m/s2 at 80 km/h, with the handwheel held."""
    return _brake(rig, rig.speed(80 * KMH), command=0.33, turning=True)


def split_friction_braking(rig: Rig) -> Outcome:
    """A third of full braking from 50 km/h, with a friction of 0.9 on the left and 0.3 on the right."""
    for axle in range(1, len(rig.numbered(rig.vehicle, "axle_position")) + 1):
        rig.conditions |= {f"{rig.vehicle}.friction_{axle}_left": 0.9, f"{rig.vehicle}.friction_{axle}_right": 0.3}
    return _brake(rig, rig.speed(50 * KMH), command=0.33)


PROCEDURES: dict[str, Callable[[Rig], Outcome]] = {
    each.__name__: each
    for each in (
        step_steer,
        sweep,
        steady_circle,
        weave,
        double_lane_change,
        sine_with_dwell,
        braking,
        braking_in_turn,
        split_friction_braking,
    )
}


def find_procedure(name: str) -> Callable[[Rig], Outcome]:
    spelled = name.lower().replace("-", "_").replace(" ", "_")
    if spelled not in PROCEDURES:
        raise InputError(f"{unknown('there is no manoeuvre', name, PROCEDURES)}, of {', '.join(PROCEDURES)}")
    return PROCEDURES[spelled]


def _brake(rig: Rig, speed: float, command: float, turning: bool = False) -> Outcome:
    if not rig.coasts or not rig.fed_by(rig.driver, "braking"):
        raise InputError(f"this test needs brakes on a PlanarVehicle, which {rig.network.name} does not have")
    amplitude, wait = (rig.amplitude(4, speed), 3) if turning else (0, 0.5)
    course = {"shape": "step", "amplitude": amplitude, "start_time": 0, "brake_command": command, "brake_time": wait}
    # Long enough to stop at 2 m/s2.
    duration = rig.preset(rig.driver, "brake_time", wait) + np.ceil(speed / 2)
    result = rig.test(duration, rig.at_speed(speed, hold=False), **course)
    u, v, yaw_rate = rig.of_vehicle(result, "speed", "lateral_velocity", "yaw_rate")
    stem = f"{rig.vehicle}.slip_"
    slips = {name.removeprefix(stem): result[name] for name in result if name.startswith(stem)}
    return result, figures.braking(result.time, result[f"{rig.driver}.braking"], np.hypot(u, v), yaw_rate, slips)


def _of_responses(rig: Rig, result: Result, evaluate: Callable[..., Figures]) -> Figures:
    """Gains are for each radian of the handwheel."""
    angle = _handwheel_angle(rig, result)
    each = {
        name: evaluate(result.time, angle, *rig.of_vehicle(result, name), unit) for name, unit in _RESPONSES.items()
    }
    return {f"{name}_{key}": figure for name, found in each.items() for key, figure in found.items()}


def _handwheel_angle(rig: Rig, result: Result) -> Array:
    return result[f"{rig.driver}.steering"] * rig.handwheel_lock


def _eased(share: Array) -> Array:
    eased: Array = np.sin(np.pi / 2 * share.clip(0, 1)) ** 2
    return eased
