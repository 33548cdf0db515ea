"""Rigid bodies and joints, and the solver that places them for many wheel travels at once.

Every joint is a few conditions of one kind: the dot product of two vectors keeps its design value. Each vector runs
between two marks, and a mark is a point that is fixed in a body.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tierod.arrays import Array

CHASSIS, LINK = 0, 1  # The two bodies whose places are given. The steering link is moved by its gear.
X, Y, Z = np.eye(3)

MAX_ITERATIONS = 12
CONVERGED = 1e-6  # m or rad, in Newton's last step; the error that is left is about its square.
LONGEST_STEP = 0.7  # m or rad; a longer one may land on the linkage's mirror image.
ROD_WEIGHT = 0.01  # Where rods work against each other, they give way and the other joints do not.


class Mark(NamedTuple):
    body: int
    point: Array  # In the chassis' axes, as designed.

    def toward(self, direction: Array) -> "Span":
        return Mark(self.body, self.point + direction / (np.linalg.norm(direction) or 1)), self


Span = tuple[Mark, Mark]  # The vector to the first from the second.


@dataclass(frozen=True)
class Poses:
    """Each body's rotation, and the shift of its centre, in each of several positions of a mechanism."""

    rotations: Array  # Position, body, 3, 3.
    shifts: Array  # Position, body, 3.

    def __getitem__(self, positions: list[int]) -> "Poses":
        return Poses(self.rotations[positions], self.shifts[positions])

    @property
    def assembled(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.shifts).all(axis=(1, 2)))

    @staticmethod
    def joined(parts: Sequence["Poses"]) -> "Poses":
        return Poses(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("rotations", "shifts")))


class Mechanism:
    def __init__(self) -> None:
        self.centres = [np.zeros(3), np.zeros(3)]
        self.conditions: list[tuple[Span, Span]] = []

    def body(self, centre: Array) -> int:
        self.centres.append(centre)
        return len(self.centres) - 1

    def keep(self, first: Span, second: Span) -> None:
        self.conditions.append((first, second))

    def rod(self, first: Mark, second: Mark) -> None:
        """A link with a ball joint at each end."""
        self.keep((first, second), (first, second))

    def ball(self, first: int, second: int, at: Array) -> None:
        for axis in (X, Y, Z):
            self.keep((Mark(first, at), Mark(second, at)), Mark(CHASSIS, at).toward(axis))

    def hinge(self, first: int, second: int, at: Array, axis: Array) -> None:
        self.ball(first, second, at)
        self.parallel(first, second, at, axis)

    def universal(self, first: int, second: int, at: Array, first_axis: Array, second_axis: Array) -> None:
        self.ball(first, second, at)
        self.keep(Mark(first, at).toward(first_axis), Mark(second, at).toward(second_axis))

    def parallel(self, first: int, second: int, at: Array, axis: Array) -> None:
        """The bodies turn against each other only about the axis."""
        for normal in _normals(axis):
            self.keep(Mark(first, at).toward(axis), Mark(second, at).toward(normal))

    def slider(self, mark: Mark, guide: int, axis: Array) -> None:
        """The mark stays on a line that is fixed in the guide."""
        for normal in _normals(axis):
            self.keep((mark, Mark(guide, mark.point)), Mark(guide, mark.point).toward(normal))


class Solver:
    """Newton's method, with the heights of the two wheel centres given."""

    def __init__(self, mechanism: Mechanism, wheels: Sequence[Mark]) -> None:
        lifts = [((wheel, Mark(CHASSIS, wheel.point)), Mark(CHASSIS, wheel.point).toward(Z)) for wheel in wheels]
        conditions = [*mechanism.conditions, *lifts]
        self._centres = np.array(mechanism.centres)
        self._marks = [mark for condition in conditions for span in condition for mark in span]
        bodies = np.reshape([mark.body for mark in self._marks], (-1, 4))
        # For each condition and free body, which of the condition's four marks lie on that body.
        self._belongs = (bodies[:, None, :] == np.arange(LINK + 1, len(self._centres))[:, None]).astype(float)
        self._weights = np.array([ROD_WEIGHT if first[0] is second[0] else 1 for first, second in conditions])
        self._designed, jacobian = self._linearised(self.design)
        self._jacobian = jacobian[0]

    @cached_property
    def design(self) -> Poses:
        count = len(self._centres)
        return Poses(np.tile(np.eye(3), (1, count, 1, 1)), np.zeros((1, count, 3)))

    @property
    def is_determined(self) -> bool:
        """Whether the wheels' travels fix every body."""
        return bool(np.linalg.matrix_rank(self._jacobian, 1e-7) == self._jacobian.shape[1])

    @property
    def is_redundant(self) -> bool:
        """Whether there are more conditions than freedoms, so that some rods must stretch."""
        return bool(self._jacobian.shape[0] > self._jacobian.shape[1])

    def places(self, poses: Poses, marks: Sequence[Mark]) -> Array:
        """By position, mark and axis."""
        bodies = [mark.body for mark in marks]
        return np.asarray(self._centres[bodies] + poses.shifts[:, bodies] + self._levers(poses, marks))

    def solve(self, near: Poses, travels: Array, link_rotation: Array, link_shift: Array) -> Poses:
        """The poses for these travels, left and right. They are NaN where the joints cannot all hold."""
        rotations, shifts = near.rotations.copy(), near.shifts.copy()
        rotations[:, LINK], shifts[:, LINK] = link_rotation, link_shift
        wanted = np.tile(self._designed, (len(travels), 1))
        wanted[:, -2:] += travels
        moving = np.flatnonzero(near.assembled)
        for _ in range(MAX_ITERATIONS):
            if not len(moving):
                break
            products, jacobian = self._linearised(Poses(rotations[moving], shifts[moving]))
            step = self._step(jacobian, wanted[moving] - products).reshape(len(moving), -1, 6)
            shifts[moving, LINK + 1 :] += step[..., :3]
            rotations[moving, LINK + 1 :] = rotation_by(step[..., 3:]) @ rotations[moving, LINK + 1 :]
            length = np.abs(step).max(axis=(1, 2))
            shifts[moving[length > LONGEST_STEP]] = np.nan
            moving = moving[(length > CONVERGED) & (length <= LONGEST_STEP)]
        shifts[moving] = np.nan
        return Poses(rotations, shifts)

    def _levers(self, poses: Poses, marks: Sequence[Mark]) -> Array:
        bodies = [mark.body for mark in marks]
        designed = np.array([mark.point for mark in marks]) - self._centres[bodies]
        return np.asarray(np.einsum("pmij,mj->pmi", poses.rotations[:, bodies], designed))

    def _linearised(self, poses: Poses) -> tuple[Array, Array]:
        """Each condition's product, and its derivatives by each free body's shift and turn."""
        shape = len(poses.shifts), -1, 4, 3
        places, levers = self.places(poses, self._marks).reshape(shape), self._levers(poses, self._marks).reshape(shape)
        first, second = places[:, :, 0] - places[:, :, 1], places[:, :, 2] - places[:, :, 3]
        by_place = np.stack([second, -second, first, -first], axis=2)
        by_body = self._belongs @ np.concatenate([by_place, np.cross(levers, by_place)], axis=3)
        return (first * second).sum(axis=2), by_body.reshape(*first.shape[:2], -1)

    def _step(self, jacobian: Array, errors: Array) -> Array:
        errors = errors[..., None]
        if self.is_redundant:
            weighted = jacobian.transpose(0, 2, 1) * self._weights**2
            jacobian, errors = weighted @ jacobian, weighted @ errors
        return np.linalg.solve(jacobian, errors)


def rotation_by(turn: Array) -> Array:
    """Cayley's rotation matrices, which to first order turn by these vectors."""
    skew = np.cross(np.eye(3), turn[..., None, :] / 2)
    scale = 2 / (1 + (turn**2).sum(axis=-1) / 4)
    return np.asarray(np.eye(3) + scale[..., None, None] * (skew + skew @ skew))


def rotation_about(axis: Array, angle: float) -> Array:
    return rotation_by(axis * 2 * np.tan(angle / 2))


def _normals(axis: Array) -> list[Array]:
    normal = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    return [normal, np.cross(axis, normal)]
