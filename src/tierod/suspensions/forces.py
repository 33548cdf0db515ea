"""Chrono's springs and dampers as tables over compression. A positive force pushes the ends apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError
from tierod.suspensions.entries import Section

FAR = 2.0  # m; a table's ends hold, so a straight line needs points that are never reached.
FAST = 20.0  # m/s, likewise.
MAX_POINTS = 200

# Chrono gives every spring with a minimum and a maximum length this stop at each.
STOP_DEPTHS = np.array([0, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06])
STOP_FORCES = np.array([0, 1000, 2500, 4500, 7500, 12500, 125000.0])

_KEYS = (
    "Spring Coefficient", "Spring Curve Data", "Free Length", "Preload", "Minimum Length", "Maximum Length",
    "Damping Coefficient", "Damping Curve Data", "Degressivity Compression", "Degressivity Expansion",
    "Map Data", "Deformation", "Visualization",
)  # fmt: skip


@dataclass(frozen=True)
class Curve:
    """Straight between its points, and level beyond them."""

    points: Array
    values: Array

    def __call__(self, at: Array | float) -> Array:
        return np.asarray(np.interp(at, self.points, self.values))

    def __add__(self, other: "Curve") -> "Curve":
        points = np.unique(np.concatenate([self.points, other.points]).round(12))
        return Curve(points, self(points) + other(points))

    def simplified(self) -> "Curve":
        """Without the points at which it does not bend."""
        slopes = np.diff(self.values) / np.diff(self.points)
        bends = np.concatenate([[True], ~np.isclose(slopes[1:], slopes[:-1], rtol=1e-7), [True]])
        return Curve(self.points[bends], self.values[bends])

    def settings(self, name: str, over: str) -> dict[str, Any]:
        return {
            f"{name}_points": len(self.points),
            f"{name}_{over}": self.points.tolist(),
            f"{name}_force": self.values.tolist(),
        }


def level(value: float, reach: float = FAR) -> Curve:
    return Curve(np.array([-reach, reach]), np.array([value, value]))


def elastic_force(part: Section, length: float) -> Curve:
    """Over the compression from the design `length`."""
    part.allow(*(key for key in part.content if key.startswith("Location ")), *_KEYS)
    if not any(key in part for key in _KEYS[:2] + _KEYS[6:8] + ("Map Data",)):
        raise InputError(f"{part.place} has no coefficient, curve or map, so it gives no force")
    if "Map Data" in part:
        deformations, speeds, forces = _map(part)
        at_rest = np.array([np.interp(0, speeds, column) for column in forces.T])
        force = _mirrored(deformations - length, at_rest)
    elif "Spring Curve Data" in part:
        stretch, pull = _table(part, "Spring Curve Data")
        force = _mirrored(stretch + part.size("Free Length") - length, pull)
    elif "Spring Coefficient" in part:
        stretch = np.array([-FAR, FAR])
        force = _mirrored(stretch, part.size("Spring Coefficient") * (stretch + length - part.size("Free Length")))
    else:
        return level(0)
    if "Minimum Length" in part and "Maximum Length" in part:
        force += Curve(STOP_DEPTHS + length - part.size("Minimum Length"), STOP_FORCES)
        force += _mirrored(STOP_DEPTHS + part.size("Maximum Length") - length, STOP_FORCES)
    return force + level(part.number("Preload", 0))


def damping_force(part: Section, length: float) -> Curve:
    """Over the speed of compression. Only a map depends on the `length`."""
    if "Map Data" in part:
        deformations, speeds, forces = _map(part)
        pull = np.array([np.interp(length, deformations, row) for row in forces])
        pull -= np.interp(0, speeds, pull)
        slower, faster = np.diff(pull)[[0, -1]] / np.diff(speeds)[[0, -1]] * FAST  # Chrono extends a map.
        ends = [speeds[0] - FAST, *speeds, speeds[-1] + FAST], [pull[0] - slower, *pull, pull[-1] + faster]
        return _mirrored(*map(np.array, ends))
    if "Damping Curve Data" in part:
        return _mirrored(*_table(part, "Damping Curve Data"))
    rate = part.size("Damping Coefficient", 0)
    if "Degressivity Compression" not in part and "Degressivity Expansion" not in part:
        return Curve(np.array([-FAST, FAST]), rate * np.array([-FAST, FAST]))
    # With these speeds, straight lines stay within 1% of the curve.
    speeds = np.concatenate([0.01 * np.arange(1, 5) ** 1.5, np.geomspace(0.12, 5, 11), [FAST]])
    speeds = np.concatenate([-speeds[::-1], [0], speeds])
    degressivity = np.where(speeds > 0, part.size("Degressivity Compression"), part.size("Degressivity Expansion"))
    return Curve(speeds, rate * speeds / (1 + degressivity * np.abs(speeds)))


def stroke_factors(part: Section, length: float, damper: Curve) -> tuple[dict[str, Any], float]:
    """A map as factors on `damper` in bump and rebound, over the compression from the design `length`.

    Also gives the largest share of the map that this misses.
    """
    if "Map Data" not in part:
        return {
            "damper_positions": 0,
            **{f"damper_{name}": [] for name in ("compression", "bump_factor", "rebound_factor")},
        }, 0.0
    lengths, speeds, _ = _map(part)
    found, missed = {"damper_positions": len(lengths), "damper_compression": (length - lengths[::-1]).tolist()}, 0.0
    for name, sign in (("bump", 1), ("rebound", -1)):
        at = -speeds[sign * speeds < 0]
        forces = np.reshape([damping_force(part, place)(at) for place in lengths[::-1]], (len(lengths), len(at)))
        usual = damper(at)
        factors = np.maximum(forces @ usual / (usual @ usual), 0) if usual.any() else np.ones(len(lengths))
        found[f"damper_{name}_factor"] = factors.tolist()
        if forces.any():
            missed = max(missed, np.abs(np.outer(factors, usual) - forces).max() / np.abs(forces).max())
    return found, missed


def _mirrored(stretch: Array, pull: Array) -> Curve:
    return Curve(-stretch[::-1], -pull[::-1])


def _table(part: Section, key: str, columns: int = 2) -> tuple[Array, Array]:
    rows = part.numbers(key, (None, columns), f"two or more rows of {columns} finite numbers")
    rows = np.unique(rows, axis=0)
    if not 2 <= len(rows) <= MAX_POINTS or not np.diff(rows[:, 0]).all():
        raise part.fault(key, f"from 2 to {MAX_POINTS} rows, whose first numbers all differ")
    return rows[:, 0], rows[:, 1] if columns == 2 else rows[:, 1:]


def _map(part: Section) -> tuple[Array, Array, Array]:
    """Chrono reads no free length for a map, so its deformations are lengths."""
    lengths = part.numbers("Deformation", (None,), "a list of two or more finite numbers")
    if (np.diff(lengths) <= 0).any():
        raise part.fault("Deformation", "a list that increases")
    return lengths, *_table(part, "Map Data", len(lengths) + 1)
