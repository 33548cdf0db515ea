"""The figures of the standard manoeuvres, as plain functions of signals in SI units. Samples need not be even."""

from collections.abc import Mapping, Sequence
from math import nan, pi

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tierod.arrays import Array
from tierod.errors import InputError
from tierod.master.result import Figure

Figures = dict[str, Figure]

SWEEP_FREQUENCIES = (0.3, 0.5, 1.0, 1.5)


def step_response(time: ArrayLike, steer: ArrayLike, response: ArrayLike, unit: str = "") -> Figures:
    """After ISO 7401. Time zero is at half the steer, and steady values are means over the record's last tenth."""
    t, steer, response = _signals(time, steer, response)
    settled = t >= t[-1] - (t[-1] - t[0]) / 10
    steer, response = steer - steer[0], response - response[0]
    full_steer, steady = steer[settled].mean(), response[settled].mean()
    if not full_steer or not steady:
        raise InputError("the steer or the response ends where it began, so this is no step")
    zero, share = _first_reaches(t, steer / full_steer, 0.5), response / steady
    overshoot = share.max() - 1
    return {
        "gain": Figure(steady / full_steer, unit),
        "response_time": Figure(_first_reaches(t, share, 0.9) - zero, "s"),
        "peak_time": Figure(t[share.argmax()] - zero if overshoot > 1e-3 else nan, "s"),
        "overshoot": Figure(100 * overshoot, "%"),
    }


def frequency_response(
    time: ArrayLike, steer: ArrayLike, response: ArrayLike, frequencies: ArrayLike
) -> NDArray[np.complex128]:
    """The ratio of the two spectra, for a record that starts and ends at rest."""
    t, steer, response = _signals(time, steer, response)
    waves = (np.exp(-2j * pi * frequency * t) for frequency in np.atleast_1d(np.asarray(frequencies, float)))
    return np.array(
        [
            np.trapezoid((response - response[0]) * wave, t) / np.trapezoid((steer - steer[0]) * wave, t)
            for wave in waves
        ]
    )


def sweep(
    time: ArrayLike,
    steer: ArrayLike,
    response: ArrayLike,
    unit: str = "",
    frequencies: Sequence[float] = SWEEP_FREQUENCIES,
) -> Figures:
    """After ISO 7401: gain and phase at frequencies that the sweep covers."""
    ratios, figures = frequency_response(time, steer, response, frequencies), Figures()
    for frequency, gain, phase in zip(frequencies, np.abs(ratios), np.unwrap(np.angle(ratios)), strict=True):
        figures |= {
            f"gain_{frequency:g}Hz": Figure(gain, unit),
            f"phase_{frequency:g}Hz": Figure(np.degrees(phase), "deg"),
        }
    return figures


def steady_circle(
    steer: ArrayLike,
    speed: ArrayLike,
    lateral_acceleration: ArrayLike,
    sideslip: ArrayLike,
    wheelbase: float,
    between: tuple[float, float] = (1.0, 3.0),
) -> Figures:
    """After ISO 4138, for slowly rising steer or speed: slopes over the lateral accelerations `between`.

    `steer` is the angle of the front wheels. The sideslip gradient depends on the method: at constant speed it includes
    the geometric part.
    """
    steer, speed, acceleration, sideslip = (
        np.asarray(each, float) for each in (steer, speed, lateral_acceleration, sideslip)
    )
    used = (between[0] <= np.abs(acceleration)) & (np.abs(acceleration) <= between[1])
    if used.sum() < 3:
        raise InputError(f"the lateral acceleration is never between {between[0]:g} and {between[1]:g} m/s2")
    beyond_geometry = steer[used] - wheelbase * acceleration[used] / speed[used] ** 2
    understeer, slip = (np.polyfit(acceleration[used], each, 1)[0] for each in (beyond_geometry, sideslip[used]))
    return {"understeer_gradient": Figure(understeer, "rad/(m/s2)"), "sideslip_gradient": Figure(slip, "rad/(m/s2)")}


def weave(angle: ArrayLike, torque: ArrayLike) -> Figures:
    """After ISO 13674-1, from whole cycles of handwheel angle and torque.

    Friction is half the loop's height at zero angle, and hysteresis its width at zero torque.
    """
    angle, torque = np.asarray(angle, float), np.asarray(torque, float)
    near, rising = np.abs(angle) <= 0.1 * np.abs(angle).max(), np.gradient(angle) > 0
    sides = near & rising, near & ~rising
    if any(side.sum() < 2 or np.ptp(angle[side]) < 0.05 * np.abs(angle).max() for side in sides):
        raise InputError("the handwheel does not pass the centre in both directions, or too few samples lie near it")
    (up, above), (down, below) = (np.polyfit(angle[side], torque[side], 1) for side in sides)
    before = np.flatnonzero((torque[:-1] < 0) != (torque[1:] < 0))
    crossings = angle[before] - torque[before] * np.diff(angle)[before] / np.diff(torque)[before]
    climbs = torque[before] < 0
    width = crossings[~climbs].mean() - crossings[climbs].mean() if climbs.any() and not climbs.all() else nan
    return {
        "stiffness": Figure((up + down) / 2, "N.m/rad"),
        "friction": Figure((above - below) / 2, "N.m"),
        "hysteresis": Figure(width, "rad"),
    }


def lanes(width: float) -> list[tuple[float, float, float, float]]:
    """The three lanes of ISO 3888-1 for a vehicle of this width: from x, to x, right edge, left edge."""
    first, second, third = (share * width + 0.25 for share in (1.1, 1.2, 1.3))
    right = -first / 2
    return [(0, 15, right, right + first), (45, 70, right + 3.5, right + 3.5 + second), (95, 110, right, right + third)]


def double_lane_change(x: ArrayLike, y: ArrayLike, yaw: ArrayLike, width: float, stations: Sequence[float]) -> Figures:
    """After ISO 3888-1. x is 0 at the entry, and the body's sides are checked at `stations` ahead of (x, y)."""
    x, y, yaw = (np.asarray(each, float) for each in (x, y, yaw))
    clearance = np.inf if x.max() + min(stations) >= 110 else -np.inf
    for along in stations:
        for across in (-width / 2, width / 2):
            at_x, at_y = x + along * np.cos(yaw) - across * np.sin(yaw), y + along * np.sin(yaw) + across * np.cos(yaw)
            for start, end, right, left in lanes(width):
                inside = at_y[(start <= at_x) & (at_x <= end)]
                clearance = np.minimum(inside - right, left - inside).min(initial=clearance)
    return {
        "lane_kept": Figure(bool(clearance >= 0)),
        "clearance": Figure(clearance if np.isfinite(clearance) else nan, "m"),
    }


def sine_with_dwell(time: ArrayLike, steer: ArrayLike, yaw_rate: ArrayLike, lateral_position: ArrayLike) -> Figures:
    """After FMVSS 126: the yaw rate after the steering ends over its peak, and the displacement after it begins."""
    t, steer, yaw_rate, position = _signals(time, steer, yaw_rate, lateral_position)
    size = np.abs(steer).max()
    if not size:
        raise InputError("there is no steering")
    way = np.sign(steer[np.argmax(np.abs(steer) > size / 2)])
    share, yaw_rate = way * steer / size, way * yaw_rate

    def leaves_zero(times: Array, values: Array) -> float:
        """From the line through 5% and 10% of the peak, which noise does not disturb."""
        return 2 * _first_reaches(times, values, 0.05) - _first_reaches(times, values, 0.1)

    top, bottom = share.argmax(), share.argmin()
    ending = bottom + np.argmax(share[bottom:] >= -0.01)
    beginning, completion = leaves_zero(t, share), leaves_zero(t[ending:bottom:-1], -share[ending:bottom:-1])
    if not t[-1] >= completion + 1.75:
        raise InputError("the record must go on for 1.75 s after the steering ends")
    peak = yaw_rate[top:][t[top:] <= completion + 1].min()
    figures = {
        f"yaw_rate_ratio_{after:.2f}s": Figure(100 * np.interp(completion + after, t, yaw_rate) / peak, "%")
        for after in (1, 1.75)
    }
    start, later = np.interp([beginning, beginning + 1.07], t, position)
    return {**figures, "displacement_1.07s": Figure(way * (later - start), "m")}


def braking(
    time: ArrayLike, command: ArrayLike, speed: ArrayLike, yaw_rate: ArrayLike, slips: Mapping[str, ArrayLike]
) -> Figures:
    """From the start of the command to rest. `speed` is over the ground, and `slips` are -1 for a locked wheel."""
    t, command, speed, yaw_rate = _signals(time, command, speed, yaw_rate)
    if command.max() <= 0:
        raise InputError("there is no braking")
    first = max(int(np.argmax(command > 0.01 * command.max())) - 1, 0)
    stopped = np.flatnonzero(speed[first:] <= 0.1)
    during = slice(first, first + stopped[0] + 1 if len(stopped) else None)
    moving = speed[during] > 2
    locked = [name for name, slip in slips.items() if (np.asarray(slip)[during][moving] < -0.9).any()]
    return {
        "distance": Figure(np.trapezoid(speed[during], t[during]) if len(stopped) else nan, "m"),
        "stopping_time": Figure(t[during][-1] - t[first] if len(stopped) else nan, "s"),
        "yaw": Figure(np.trapezoid(yaw_rate[during], t[during]), "rad"),
        "peak_yaw_rate": Figure(yaw_rate[during][np.abs(yaw_rate[during]).argmax()], "rad/s"),
        "locked_wheels": Figure(", ".join(locked) or "none"),
    }


def _signals(*signals: ArrayLike) -> list[Array]:
    arrays = [np.asarray(each, float) for each in signals]
    if len({each.shape for each in arrays}) > 1 or arrays[0].ndim != 1 or not np.isfinite(arrays).all():
        raise InputError("the signals must be equally long, and hold only finite numbers")
    if len(arrays[0]) < 3 or (np.diff(arrays[0]) <= 0).any():
        raise InputError("time must increase over at least three samples")
    return arrays


def _first_reaches(time: Array, values: Array, level: float) -> float:
    after = int(np.argmax(values >= level))
    if values[after] < level:
        return nan
    return float(np.interp(level, values[after - 1 : after + 1], time[after - 1 : after + 1]) if after else time[0])
