"""The Pitman linkage in closed form: an arm, a link on a universal joint, and a massless idler."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tierod.model import Vector, clip, minimum, sign, sqrt, where

from .spatial import Body, meet, turned

LOCKED = 0.02**2  # The squared sine of the transmission angle at which a joint counts as locked.

Frame = tuple[Vector, Vector, Vector]


class Pose(NamedTuple):
    arm: Vector  # From the pivot to the universal joint.
    idler: Vector
    arm_axis: Vector  # Of the universal joint.
    frame: Frame  # Fixed in the link: towards the idler, along the joint's axis, and normal to both.
    clearance: float  # The squared sine of the worse transmission angle; negative if it cannot assemble.


class Motion(NamedTuple):
    """The link at one arm angle. The rates are per radian of the arm."""

    tierods: tuple[Vector, ...]
    tierod_rates: tuple[Vector, ...]
    inertia: float  # M in the torque M a + C w^2.
    centripetal: float  # C, which is half the slope of M.


@dataclass(frozen=True)
class Linkage:
    """All as designed, at an arm angle of zero. Directions have unit length."""

    pivot: Vector
    pivot_axis: Vector
    joint: Vector
    joint_arm_axis: Vector
    joint_link_axis: Vector
    idler_pivot: Vector
    idler_axis: Vector
    idler_joint: Vector
    tierods: tuple[Vector, Vector]
    link: Body

    @cached_property
    def frame(self) -> Frame:
        along = (self.idler_joint - self.joint).unit
        return along, self.joint_link_axis, along.cross(self.joint_link_axis)

    @cached_property
    def coordinates(self) -> list[Vector]:
        """The vectors whose dot products with any other give its coordinates in the frame."""
        a, b, c = self.frame
        return [each / (a @ b.cross(c)) for each in (b.cross(c), c.cross(a), a.cross(b))]

    @cached_property
    def inertia_in_frame(self) -> list[Vector]:
        return [Vector(*(self.link.inertia(row, each) for each in self.coordinates)) for row in self.coordinates]

    def pose(self, angle: float) -> Pose:
        arm = turned(self.joint - self.pivot, self.pivot_axis, angle)
        arm_axis = turned(self.joint_arm_axis, self.pivot_axis, angle)

        # The idler stays in its plane, and its joint stays a link's length from the universal joint.
        idler, link, axis = self.idler_joint - self.idler_pivot, self.idler_joint - self.joint, self.idler_axis
        span, side = arm + (self.pivot - self.idler_pivot), sign(idler @ axis.cross(self.joint - self.idler_pivot))
        along_span = (span @ span + (idler @ idler - link @ link)) / 2
        swung, swing_clearance = meet(axis, idler @ axis, span, along_span, idler @ idler, side)
        along = (swung - span) / link.length

        # The link rolls so that the universal joint's two axes keep their angle.
        designed, link_axis = self.frame[0], self.joint_link_axis
        side = sign(link_axis @ self.joint_arm_axis.cross(designed))
        rolled, roll_clearance = meet(arm_axis, link_axis @ self.joint_arm_axis, along, link_axis @ designed, 1, side)

        clearance = minimum(swing_clearance / (idler @ idler * (link @ link)), roll_clearance)
        return Pose(arm, swung, arm_axis, (along, rolled, along.cross(rolled)), clearance)

    def motion(self, angle: float) -> Motion:
        """Velocities and accelerations are those of an arm that turns steadily at 1 rad/s."""
        arm, idler, arm_axis, frame, _ = self.pose(angle)
        along, link_axis, length = frame[0], frame[1], (self.idler_joint - self.joint).length
        velocity = self.pivot_axis.cross(arm)
        acceleration = self.pivot_axis.cross(velocity)

        # The link keeps its length, which gives the idler's motion and the rates of the link's direction.
        tangent = self.idler_axis.cross(idler)
        inward, per_lever = self.idler_axis.cross(tangent), 1 / (along @ tangent)
        swing = along @ velocity * per_lever
        turning = (tangent * swing - velocity) / length
        relative = inward * swing**2 - acceleration
        bending = (relative - tangent * ((along @ relative + length * (turning @ turning)) * per_lever)) / length

        # The universal joint allows no turn about its normal, which gives the link's roll.
        normal = arm_axis.cross(link_axis)
        per_lever = 1 / (along @ normal)
        roll = (self.pivot_axis - along.cross(turning)) @ normal * per_lever
        spin = along.cross(turning) + along * roll
        normal_rate = self.pivot_axis.cross(arm_axis).cross(link_axis) + arm_axis.cross(spin.cross(link_axis))
        spin_rate = along.cross(bending) + turning * roll
        spin_rate -= along * ((spin_rate @ normal + (spin - self.pivot_axis) @ normal_rate) * per_lever)

        centre, *tierods = (self.carried(point, frame) for point in (self.link.centre, *self.tierods))
        centre_velocity = velocity + spin.cross(centre)
        centre_acceleration = acceleration + spin_rate.cross(centre) + spin.cross(spin.cross(centre))
        spin_in_link, rate_in_link = (Vector(*(each @ axis for axis in frame)) for each in (spin, spin_rate))
        momentum = Vector(*(row @ spin_in_link for row in self.inertia_in_frame))
        return Motion(
            tierods=tuple(self.pivot + arm + each for each in tierods),
            tierod_rates=tuple(velocity + spin.cross(each) for each in tierods),
            inertia=self.link.mass * (centre_velocity @ centre_velocity) + momentum @ spin_in_link,
            centripetal=self.link.mass * (centre_velocity @ centre_acceleration) + momentum @ rate_in_link,
        )

    def carried(self, point: Vector, frame: Frame) -> Vector:
        """From the universal joint to a point of the link, once the link's frame has turned."""
        a, b, c = (axis * (row @ (point - self.joint)) for axis, row in zip(frame, self.coordinates, strict=True))
        return a + b + c

    def reach(self, side: float, limit: float) -> float:
        """How far the arm turns to one side before the linkage locks, or `limit` if it gets that far.

        The steps shorten as the clearance does, so that none jumps a dead point. A step too far is then bisected.
        """
        free, locked, clearance = 0.0, 2 * limit, self.pose(0).clearance
        for _ in range(20):
            onward = minimum(free + clip(sqrt(clearance) / 2, 0.02, 0.25), limit)
            trial = where(locked > limit, onward, (free + locked) / 2)
            found = self.pose(side * trial).clearance
            free, locked, clearance = where(found > LOCKED, (trial, locked, found), (free, trial, clearance))
        return free
