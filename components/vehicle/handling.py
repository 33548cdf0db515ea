"""Steady and linear handling of a vehicle with any number of axles, in closed form.

The components compute with these functions too. Ratios are each axle's steer angle over that of the first.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from tierod.model import nonzero, where

from ..vectors import dot

Mode = IntEnum("Mode", ["FWS", "1-2AS", "1-3AS", "AWS"])


@dataclass(frozen=True)
class Steering:
    """What each axle does: `linked` has its set ratio, which is 0 unless it is linked. The rest are 1 or 0."""

    linked: Sequence[float]
    active: Sequence[float]
    fixed: Sequence[float]

    @classmethod
    def of(cls, mode: str, axles: int) -> "Steering":
        """One of the four modes, on a vehicle whose axles behind the first could all be active."""
        active = [float(bool(axle > 0 and steers(Mode[mode], axle, axles))) for axle in range(axles)]
        return cls([1.0] + [0.0] * (axles - 1), active, [0.0] + [1 - each for each in active[1:]])


def steers(mode: float, axle: int, axles: int) -> bool:
    """Whether a mode uses an axle, counted from 0. With more than three, 1-3AS uses the last."""
    return (
        (mode == Mode.AWS) | ((mode == Mode["1-2AS"]) & (axle == 1)) | ((mode == Mode["1-3AS"]) & (axle == axles - 1))
    )


@dataclass(frozen=True)
class Vehicle:
    mass: float
    positions: Sequence[float]  # Of the axles, ahead of the centre of mass.
    stiffnesses: Sequence[float]
    yaw_inertia: float = math.nan  # Only the eigenvalues need it.

    def moment(self, values: Sequence[float], order: int) -> float:
        return sum(value * position**order for value, position in zip(values, self.positions, strict=True))

    @cached_property
    def stiffness_moments(self) -> list[float]:
        return [self.moment(self.stiffnesses, order) for order in range(3)]

    @cached_property
    def distances(self) -> list[float]:
        """Behind the first axle."""
        return [self.positions[0] - position for position in self.positions]

    def steady_state(self, speed: float, steer: Sequence[float]) -> tuple[float, float]:
        """Sideslip and curvature for these angles."""
        (s0, s1, s2), inertial = self.stiffness_moments, self.mass * speed**2
        forces = [stiffness * angle for stiffness, angle in zip(self.stiffnesses, steer, strict=True)]
        p, q, determinant = self.moment(forces, 0), self.moment(forces, 1), s0 * s2 - s1 * s1 - inertial * s1
        return (s2 * p - (s1 + inertial) * q) / determinant, (s0 * q - s1 * p) / determinant

    def steady_gains(self, speed: float, ratios: Sequence[float]) -> tuple[float, float]:
        """Sideslip and yaw rate for each radian of the first axle."""
        sideslip, curvature = self.steady_state(speed, ratios)
        return sideslip, speed * curvature

    def turning_centre(self, speed: float, steer: Sequence[float]) -> tuple[float, float]:
        """Ahead of and to the left of the centre of mass."""
        sideslip, curvature = self.steady_state(speed, steer)
        return -sideslip / curvature, 1 / curvature

    def wheelbase(self, ratios: Sequence[float]) -> float:
        """That of a two-axle vehicle which turns as tightly at a crawl."""
        return 1 / self.steady_state(0, ratios)[1]

    def understeer_gradient(self, ratios: Sequence[float]) -> float:
        """K in: steer = wheelbase * curvature + K * lateral acceleration."""
        s0, s1, s2 = self.stiffness_moments
        return -self.mass * s1 / (s0 * s2 - s1 * s1) * self.wheelbase(ratios)

    def critical_speed(self) -> float:
        """Above it the vehicle is unstable. It is infinite unless the vehicle oversteers."""
        s0, s1, s2 = self.stiffness_moments
        return math.sqrt((s0 * s2 - s1 * s1) / (self.mass * s1)) if s1 > 0 else math.inf

    def eigenvalues(self, speed: float) -> tuple[complex, complex]:
        """No steering ratio moves them."""
        (s0, s1, s2), mass, inertia = self.stiffness_moments, self.mass, self.yaw_inertia
        mean = -(s0 / mass + s2 / inertia) / (2 * abs(speed))
        product = (s0 * s2 - s1 * s1 - mass * speed * abs(speed) * s1) / (mass * inertia * speed**2)
        return mean + cmath.sqrt(mean**2 - product), mean - cmath.sqrt(mean**2 - product)

    def ackermann_distance(self, steering: Steering) -> float:
        """Of the turning centre behind the first axle: amid the fixed axles, or else halfway to the last."""
        count = sum(steering.fixed)
        return where(count > 0, dot(steering.fixed, self.distances) / nonzero(count), self.distances[-1] / 2)

    def ideal_radius(self, steering: Steering, outer_lock: float, kingpin_offset: float = 0.0) -> float:
        """Of the outer front wheel's path, with every wheel rolling about one centre."""
        return self.ackermann_distance(steering) / math.sin(outer_lock) + kingpin_offset

    def ratios(self, steering: Steering, inverse_distance: float) -> list[float]:
        """With the active axles on one turning centre, at this inverse distance behind the first axle."""
        axles = zip(steering.linked, steering.active, self.distances, strict=True)
        return [linked + active * (1 - distance * inverse_distance) for linked, active, distance in axles]

    def ackermann_ratios(self, steering: Steering) -> list[float]:
        return self.ratios(steering, 1 / self.ackermann_distance(steering))

    def zero_sideslip_centre(self, steering: Steering, speed: float) -> tuple[float, float]:
        """The inverse distance that leaves no steady sideslip, as a numerator and a denominator, which may be zero."""
        _, s1, s2 = self.stiffness_moments
        axles = zip(self.stiffnesses, self.positions, strict=True)
        weights = [stiffness * (s2 - (s1 + self.mass * speed**2) * position) for stiffness, position in axles]
        moved = [active * distance for active, distance in zip(steering.active, self.distances, strict=True)]
        return dot(weights, self.ratios(steering, 0)), dot(weights, moved)

    def zero_sideslip_ratios(self, steering: Steering, speed: float) -> list[float]:
        numerator, denominator = self.zero_sideslip_centre(steering, speed)
        return self.ratios(steering, numerator / denominator if any(steering.active) else 0)
