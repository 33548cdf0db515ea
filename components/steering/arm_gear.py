"""What the gears with a swinging arm have in common."""

from collections.abc import Iterator

from tierod.model import Requirement, Vector, minimum, nonzero, parameter, require, where

from ..vectors import ZERO, X, Y, Z
from .gear import Gear
from .spatial import Body


class ArmGear(Gear):
    """An arm that turns about any axis. Positive steering gives a negative angle, as in Chrono."""

    arm_mass: float = parameter(1.605, "kg", "Mass of the arm", minimum=0)
    arm_moments: Vector = parameter(
        Vector(0.00638, 0.00756, 0.0015), "kg.m2", "Moment of inertia of the arm", minimum=0
    )
    arm_products: Vector = parameter(ZERO, "kg.m2", "Entries xy, xz and yz of the arm's inertia tensor")
    vehicle_frame_inertia: bool = parameter(False, "", "Whether inertias are in the chassis' axes, not the gear's")
    pivot: Vector = parameter(Vector(0, 0.249, 0), "m", "Location of the arm's revolute joint")
    pivot_axis: Vector = parameter(Z, "1", "Direction of the arm's revolute joint")

    @property
    def axis(self) -> Vector:
        return self.direction(self.pivot_axis).unit

    def body(self, mass: float, centre: Vector, moments: Vector, products: Vector) -> Body:
        return Body(
            mass, self.point(centre), moments, products, where(self.vehicle_frame_inertia, (X, Y, Z), self.axes)
        )

    def arm_inertia(self, centre: Vector) -> float:
        """About the pivot."""
        arm = self.body(self.arm_mass, centre, self.arm_moments, self.arm_products)
        return arm.inertia_about(self.point(self.pivot), self.axis)

    def requirements(self) -> Iterator[Requirement]:
        yield has_length("pivot_axis", self.pivot_axis)
        yield is_inertia("arm", self.arm_moments, self.arm_products)


def has_length(name: str, vector: Vector) -> Requirement:
    return require(vector.length > 1e-9, f"the length of {name} is {{}}, but must not be zero", vector.length)


def is_inertia(body: str, moments: Vector, products: Vector) -> Requirement:
    """That no rotation has negative energy."""
    (xx, yy, zz), (xy, xz, yz) = moments, products
    determinant = xx * yy * zz + 2 * xy * xz * yz - xx * yz**2 - yy * xz**2 - zz * xy**2
    size = nonzero(xx + yy + zz)
    least = minimum(xx * yy - xy**2, xx * zz - xz**2, yy * zz - yz**2, determinant / size)
    message = f"{body}_products, of size {{}} kg.m2, are too large for {body}_moments"
    return require(least >= -1e-9 * size**2, message, products.length)
