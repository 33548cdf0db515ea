"""The unit vectors, and the dot product of lists."""

from collections.abc import Sequence

from tierod.model import Vector

X, Y, Z, ZERO = Vector(1, 0, 0), Vector(0, 1, 0), Vector(0, 0, 1), Vector(0, 0, 0)


def dot(first: Sequence[float], second: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(first, second, strict=True))
