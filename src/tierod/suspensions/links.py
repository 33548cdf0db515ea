"""How a gear moves the steering link, by the gear's own equations."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tierod.arrays import Array
from tierod.components.steering.pitman_gear import PitmanGear
from tierod.components.steering.rack_pinion import RackPinion
from tierod.components.steering.rotary_arm import RotaryArm
from tierod.model import Vector, sin
from tierod.model.instant import Instant
from tierod.model.model import Model, start_values
from tierod.suspensions.axle import Mass
from tierod.suspensions.mechanism import CHASSIS, Mark, rotation_about


class LinkPose(NamedTuple):
    """A point p of the link moves to rotation @ p + shift."""

    travel: float  # The gear's link_travel.
    rotation: Array
    shift: Array


Link = Callable[[float], LinkPose]  # Of the steering command, from -1 to 1.
STILL = LinkPose(0.0, np.eye(3), np.zeros(3))


def sliding(direction: Array, stroke: float) -> Link:
    along = direction / np.linalg.norm(direction)
    return lambda steering: LinkPose(steering * abs(stroke), np.eye(3), steering * stroke * along)


def link_of(model: Model) -> tuple[Link, list[Mass]]:
    """A gear's link, and its moving parts as masses on the chassis."""
    gear = Instant(0.0, start_values(model.parameters), {}, None)[model.root]

    def mass(value: float, centre: Vector, moments: Any = (0, 0, 0)) -> Mass:
        assert isinstance(gear, RackPinion | RotaryArm | PitmanGear)
        point = _array(gear.point(centre))
        return Mass(float(value), point, _array(moments), (Mark(CHASSIS, point),))

    if isinstance(gear, RackPinion):
        return sliding(_array(gear.axes[1]), float(gear.stroke)), [mass(gear.rack_mass, Vector(0, gear.rack_offset, 0))]
    if isinstance(gear, RotaryArm):
        return _swinging(gear), [mass(gear.arm_mass, (gear.pivot + gear.tip) / 2, gear.arm_moments)]
    assert isinstance(gear, PitmanGear)
    arm = mass(gear.arm_mass, gear.arm_centre, gear.arm_moments)
    return _on_idler(gear), [arm, mass(gear.link_mass, gear.link_centre, gear.link_moments)]


def _swinging(gear: RotaryArm) -> Link:
    def pose(steering: float) -> LinkPose:
        angle, pivot = float(-steering * gear.max_angle), _array(gear.point(gear.pivot))
        rotation = rotation_about(_array(gear.axis), angle)
        return LinkPose(float(-gear.radius * sin(angle)), rotation, pivot - rotation @ pivot)

    return pose


def _on_idler(gear: PitmanGear) -> Link:
    def pose(steering: float) -> LinkPose:
        angle, linkage = -steering * gear.full_angle, gear.linkage
        moved = linkage.pose(angle)
        rotation = np.transpose([_array(axis) for axis in moved.frame]) @ [_array(row) for row in linkage.coordinates]
        shift = _array(linkage.pivot + moved.arm) - rotation @ _array(linkage.joint)
        return LinkPose(float(gear.travel(linkage.motion(angle))), rotation, shift)

    return pose


def _array(vector: Any) -> Array:
    return np.array([float(part) for part in vector])
