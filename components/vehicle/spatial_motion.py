"""Where a spatial vehicle is and how it moves, at one instant."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tierod.model import Vector, cos, sin

Pairs = Sequence[Sequence[float]]  # By axle, then left and right.


def plus(start: Pairs, change: Pairs, factor: float) -> Pairs:
    return [
        [value + factor * step for value, step in zip(values, steps, strict=True)]
        for values, steps in zip(start, change, strict=True)
    ]


@dataclass(frozen=True)
class Attitude:
    """The body's axes are the road's, turned by yaw, then pitch, then roll. The level axes are turned by yaw alone."""

    angles: Vector  # Roll, pitch and yaw.

    @cached_property
    def level_axes(self) -> tuple[Vector, Vector, Vector]:
        """Forward, left and up, in the body's axes."""
        roll, pitch, _ = self.angles
        return (
            Vector(cos(pitch), sin(pitch) * sin(roll), sin(pitch) * cos(roll)),
            Vector(0, cos(roll), -sin(roll)),
            Vector(-sin(pitch), cos(pitch) * sin(roll), cos(pitch) * cos(roll)),
        )

    @property
    def up(self) -> Vector:
        return self.level_axes[2]

    def level_from_body(self, vector: Vector) -> Vector:
        return Vector(*(axis @ vector for axis in self.level_axes))

    def body_from_level(self, vector: Vector) -> Vector:
        forward, left, up = self.level_axes
        return forward * vector.x + left * vector.y + up * vector.z

    def level_from_road(self, vector: Vector) -> Vector:
        return _yawed(vector, cos(self.angles.z), -sin(self.angles.z))

    def road_from_level(self, vector: Vector) -> Vector:
        return _yawed(vector, cos(self.angles.z), sin(self.angles.z))

    def angle_rates(self, rotation: Vector) -> Vector:
        """From the angular velocity in the body's axes."""
        roll, pitch, _ = self.angles
        yaw_rate = (rotation.y * sin(roll) + rotation.z * cos(roll)) / cos(pitch)
        return Vector(rotation.x + yaw_rate * sin(pitch), rotation.y * cos(roll) - rotation.z * sin(roll), yaw_rate)


def _yawed(vector: Vector, cosine: float, sine: float) -> Vector:
    return Vector(cosine * vector.x - sine * vector.y, sine * vector.x + cosine * vector.y, vector.z)


class Speeds(NamedTuple):
    """The speed of each degree of freedom, or its acceleration."""

    linear: Vector  # Of the body's centre of mass, in the road's axes.
    angular: Vector  # Of the body, in its own axes.
    travel: Pairs
    spin: Pairs

    def after(self, accelerations: "Speeds", time: float) -> "Speeds":
        return Speeds(
            self.linear + accelerations.linear * time,
            self.angular + accelerations.angular * time,
            plus(self.travel, accelerations.travel, time),
            plus(self.spin, accelerations.spin, time),
        )


class Pose(NamedTuple):
    position: Vector  # Of the body's centre of mass, in the road's axes.
    angles: Vector
    travel: Pairs

    def after(self, speeds: Speeds, time: float, angle_rates: Vector) -> "Pose":
        position, angles = self.position + speeds.linear * time, self.angles + angle_rates * time
        return Pose(position, angles, plus(self.travel, speeds.travel, time))


class InputRates(NamedTuple):
    """How fast the inputs change that impose a motion."""

    link_travel: Sequence[float]
    road_height: Pairs
    wheel_speed: Pairs


class Deflections(NamedTuple):
    """What each wheel remembers of its loads."""

    carcass: Sequence[Sequence[tuple[float, float]]]
    twist: Pairs
    steer: Pairs
