"""The equations of motion of a rigid body that carries moving point masses, by Kane's method."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tierod.model import Vector

from ..vectors import X, Y, Z

AXES = X, Y, Z


class PointMass(NamedTuple):
    mass: float
    position: Vector  # From the body's centre of mass.
    paths: Mapping[int, Vector]  # Its velocity on the body for a unit speed of each joint that moves it.


def accelerations(
    mass: float, inertia: Sequence[Vector], points: Sequence[PointMass], loads: Sequence[float]
) -> tuple[Sequence[float], Vector, Vector]:
    """Of the joints, and the body's linear and angular one. The loads are in the same order.

    The mass matrix is the body's own, plus m J'J for each point with the partial velocities J.
    """
    size = len(loads)
    linear, angular = size - 6, size - 3
    matrix = [[0.0] * (row + 1) for row in range(size)]
    for row, moments in enumerate(inertia):
        matrix[linear + row][linear + row] = mass
        matrix[angular + row][angular:] = list(moments)[: row + 1]
    for point in points:
        partials = {**point.paths, **dict(enumerate([*AXES, *(axis.cross(point.position) for axis in AXES)], linear))}
        for row, first in partials.items():
            for column, second in partials.items():
                if column <= row:
                    matrix[row][column] += (first * point.mass) @ second
    solution = solve_symmetric(matrix, loads)
    return solution[:linear], Vector(*solution[linear:angular]), Vector(*solution[angular:])


def solve_symmetric(lower: Sequence[Sequence[float]], right: Sequence[float]) -> list[float]:
    """For a positive definite matrix, given by its lower triangle, so no pivot is searched for.

    Entries that are plain zeros cost nothing in the FMU. They stay zeros when the joints come first.
    """
    rows, values = [list(row) for row in lower], list(right)
    size = len(values)
    for pivot in range(size):
        inverse = 1 / rows[pivot][pivot]
        column = {row: rows[row][pivot] for row in range(pivot + 1, size)}
        for row, entry in column.items():
            rows[row][pivot] = factor = entry * inverse
            values[row] -= factor * values[pivot]
            for other in range(pivot + 1, row + 1):
                rows[row][other] -= factor * column[other]
        values[pivot] *= inverse
    for pivot in reversed(range(size)):
        values[pivot] -= sum(rows[row][pivot] * values[row] for row in reversed(range(pivot + 1, size)))
    return values
