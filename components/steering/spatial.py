"""The geometry of rigid bodies that the gears share."""

from dataclasses import dataclass

from tierod.model import Vector, cos, sin, sqrt


def turned(vector: Vector, axis: Vector, angle: float) -> Vector:
    """Right-handed about a unit axis."""
    along = axis * (axis @ vector)
    return along + (vector - along) * cos(angle) + axis.cross(vector) * sin(angle)


def meet(a: Vector, along_a: float, b: Vector, along_b: float, square: float, side: float) -> tuple[Vector, float]:
    """The vector w with the given w @ a, w @ b and w @ w, on the side of a x b that has the sign `side`.

    Also gives (w @ a x b) squared, which reaches zero where the two solutions merge and a linkage locks.
    """
    aa, ab, bb = a @ a, a @ b, b @ b
    gram = aa * bb - ab * ab
    x, y = along_a * bb - along_b * ab, along_b * aa - along_a * ab
    clearance = square * gram - x * along_a - y * along_b
    return (a * x + b * y + a.cross(b) * (side * sqrt(clearance))) / gram, clearance


@dataclass(frozen=True)
class Body:
    """A mass, its centre, and its inertia tensor about that centre in the three given axes."""

    mass: float
    centre: Vector
    moments: Vector
    products: Vector  # The tensor's xy, xz and yz entries.
    axes: tuple[Vector, Vector, Vector]

    def inertia(self, a: Vector, b: Vector) -> float:
        """a @ J @ b"""
        a, b = (Vector(*(vector @ axis for axis in self.axes)) for vector in (a, b))
        (xx, yy, zz), (xy, xz, yz) = self.moments, self.products
        return a @ Vector(Vector(xx, xy, xz) @ b, Vector(xy, yy, yz) @ b, Vector(xz, yz, zz) @ b)

    def inertia_about(self, point: Vector, axis: Vector) -> float:
        lever = axis.cross(self.centre - point)
        return self.inertia(axis, axis) + self.mass * (lever @ lever)
