"""The hardpoints, loads and ports that both Pitman gears share."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

from tierod.model import Requirement, Vector, calculated, floor, input, maximum, output, parameter, pi, require, where

from ..vectors import ZERO, X, Z
from .arm_gear import ArmGear, has_length, is_inertia
from .linkage import LOCKED, Linkage, Motion

OVERRUN = 1.0  # rad; how far past full steering the linkage is checked.


class PitmanGear(ArmGear):
    arm_centre: Vector = parameter(Vector(0.064, 0.249, 0), "m", "Centre of mass of the arm")
    link_mass: float = parameter(3.681, "kg", "Mass of the link", minimum=0)
    link_centre: Vector = parameter(Vector(0.129, 0, 0), "m", "Centre of mass of the link")
    link_moments: Vector = parameter(Vector(0.252, 0.00233, 0.254), "kg.m2", "Moment of inertia of the link", minimum=0)
    link_products: Vector = parameter(ZERO, "kg.m2", "Entries xy, xz and yz of the link's inertia tensor")
    universal_joint: Vector = parameter(Vector(0.129, 0.249, 0), "m", "Location of the joint of arm and link")
    universal_arm_axis: Vector = parameter(Z, "1", "The universal joint's axis in the arm")
    universal_link_axis: Vector = parameter(X, "1", "The universal joint's axis in the link")
    idler_pivot: Vector = parameter(Vector(0, -0.325, 0), "m", "Location of the idler on the chassis")
    idler_axis: Vector = parameter(Z, "1", "Direction about which the idler turns")
    idler_joint: Vector = parameter(Vector(0.129, -0.325, 0), "m", "Location of the idler on the link")
    pitman_side: Vector = parameter(Vector(0.195, 0.448, 0.035), "m", "Tie-rod point on the arm's side, as designed")
    idler_side: Vector = parameter(Vector(0.195, -0.448, 0.035), "m", "Tie-rod point on the idler's side, as designed")

    pitman_force: Vector = input(ZERO, "N", "Load on the arm's tie-rod point", ramped=True)
    idler_force: Vector = input(ZERO, "N", "Load on the idler's tie-rod point", ramped=True)

    @property
    @abstractmethod
    def full_angle(self) -> float:
        """The arm's angle at full steering."""

    @property
    @abstractmethod
    def angle_and_speed(self) -> tuple[float, float]:
        """Of the arm."""

    @cached_property
    def linkage(self) -> Linkage:
        return Linkage(
            pivot=self.point(self.pivot),
            pivot_axis=self.axis,
            joint=self.point(self.universal_joint),
            joint_arm_axis=self.direction(self.universal_arm_axis).unit,
            joint_link_axis=self.direction(self.universal_link_axis).unit,
            idler_pivot=self.point(self.idler_pivot),
            idler_axis=self.direction(self.idler_axis).unit,
            idler_joint=self.point(self.idler_joint),
            tierods=(self.point(self.pitman_side), self.point(self.idler_side)),
            link=self.body(self.link_mass, self.link_centre, self.link_moments, self.link_products),
        )

    @cached_property
    def motion(self) -> Motion:
        return self.linkage.motion(self.arm_angle)

    @cached_property
    def reach(self) -> list[float]:
        """How far the arm can turn in the negative and in the positive sense."""
        return [self.linkage.reach(side, self.full_angle + OVERRUN) for side in (-1, 1)]

    @cached_property
    def travel_direction(self) -> Vector:
        """The gear's y axis, pointing the way that steering left moves the link."""
        first, second = self.linkage.motion(0).tierod_rates
        return self.axes[1] * where((first + second) @ self.axes[1] > 0, -1.0, 1.0)

    def travel(self, motion: Motion) -> float:
        (pitman, idler), (first, second) = motion.tierods, self.linkage.motion(0).tierods
        return (pitman - first + (idler - second)) @ self.travel_direction / 2

    def travel_rate(self, motion: Motion) -> float:
        """Over the arm's angle."""
        first, second = motion.tierod_rates
        return (first + second) @ self.travel_direction / 2

    @calculated("m", "link_travel at full steering, to the side where it is longer")
    def full_travel(self) -> float:
        return maximum(*(abs(self.travel(self.linkage.motion(side * self.full_angle))) for side in (-1, 1)))

    def inertia(self, motion: Motion) -> float:
        """Of the arm, the link and the steered wheels, about the arm's axis."""
        return self.arm_inertia(self.arm_centre) + motion.inertia + self.steered_mass * self.travel_rate(motion) ** 2

    def load(self, motion: Motion, speed: float) -> float:
        """The torque on the arm from the tie rods, and from the link's curved path."""
        pitman, idler = motion.tierod_rates
        shared = self.travel_direction * (self.link_force / 2)
        return (
            (self.pitman_force + shared) @ pitman + (self.idler_force + shared) @ idler - motion.centripetal * speed**2
        )

    @output("rad", "Angle of the arm about its axis")
    def arm_angle(self) -> float:
        return self.angle_and_speed[0]

    @output("rad/s", "Rate of arm_angle")
    def arm_speed(self) -> float:
        return self.angle_and_speed[1]

    @output("m", "Tie-rod point on the arm's side", size=Vector)
    def pitman_tierod(self) -> Vector:
        return self.motion.tierods[0]

    @output("m", "Tie-rod point on the idler's side", size=Vector)
    def idler_tierod(self) -> Vector:
        return self.motion.tierods[1]

    @output("m", "Mean travel of the tie-rod points along the gear's y, positive when steering left")
    def link_travel(self) -> float:
        return self.travel(self.motion)

    @output("m/s", "Rate of link_travel")
    def link_speed(self) -> float:
        return self.travel_rate(self.motion) * self.arm_speed

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield is_inertia("link", self.link_moments, self.link_products)
        idler = self.idler_joint - self.idler_pivot
        yield has_length("universal_arm_axis", self.universal_arm_axis)
        yield has_length("universal_link_axis", self.universal_link_axis)
        yield has_length("idler_axis", self.idler_axis)
        yield has_length(
            "the arm, from the axis at pivot to universal_joint,",
            self.pivot_axis.cross(self.universal_joint - self.pivot),
        )
        yield has_length("the idler, from idler_pivot to idler_joint,", idler)
        yield has_length("the link, from universal_joint to idler_joint,", self.idler_joint - self.universal_joint)
        yield _square("universal_arm_axis and universal_link_axis", self.universal_arm_axis, self.universal_link_axis)
        yield _square("idler_axis and the line from idler_pivot to idler_joint", self.idler_axis, idler)
        locks = "the linkage locks or comes apart at an arm angle of {} deg, which is within its range"
        yield require(self.linkage.pose(0).clearance > LOCKED, locks, 0)
        for side, reach in zip((-1, 1), self.reach, strict=True):
            degrees = side * reach * 180 / pi
            to_one_decimal = floor(10 * degrees + 0.5) / 10
            yield require(reach >= self.full_angle, locks, to_one_decimal)


def _square(names: str, a: Vector, b: Vector) -> Requirement:
    """Directions that were typed to two digits pass."""
    cosine = a.unit @ b.unit
    return require(abs(cosine) < 0.015, f"{names} must be at right angles, but their cosine is {{}}", cosine)
