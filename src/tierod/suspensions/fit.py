"""Fits an axle's maps to samples of its motion."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.components.vehicle.kinematics import MOST_BEND, bent, powers

TOLERANCE = 7e-5  # m or rad, at the samples; this leaves room for 1e-4 between them.
BENDS = 0.0, 0.3, 0.5, 0.65, 0.77, 0.85, 0.9, MOST_BEND
HIGHEST_DEGREE = {1: 10, 2: 9, 3: 7}  # By the number of variables.
TRIAL_DEGREE = 4  # At which the bends are chosen.
STROKES = "spring", "damper", "bar"  # Their maps leave out the wheel's own travel.


@dataclass(frozen=True)
class Samples:
    """Of one wheel. `other` is there on a beam, and `link` if the axle is steered."""

    own: Array
    other: Array | None
    link: Array | None
    values: Mapping[str, Array]  # By the names of a Carrier's fields.

    @property
    def table(self) -> Array:
        return np.transpose([value - (self.own if name in STROKES else 0) for name, value in self.values.items()])


@dataclass(frozen=True)
class Maps:
    sides: Sequence[Samples]
    degree: int
    bends: tuple[float, ...]  # At both ends of the travel, then of the link's.
    coefficients: Sequence[Array] = ()  # By side, term and quantity.
    errors: Sequence[Array] = ()  # By side, sample and quantity.

    @property
    def error(self) -> float:
        return max(float(np.abs(errors).max()) for errors in self.errors)

    @property
    def settings(self) -> dict[str, Any]:
        """The options and parameters of Kinematics."""
        left, (travel_range, link_range) = self.sides[0], _ranges(self.sides)
        found = {"form": "maps", "degree": self.degree, "beam": left.other is not None}
        found |= {"maps_bar": "bar" in left.values, "travel_range": travel_range, "travel_bend": list(self.bends[:2])}
        if link_range:
            found |= {"link_range": link_range, "link_bend": list(self.bends[2:])}
        for column, name in enumerate(left.values):
            found[f"{name}_map"] = [side[:, column].tolist() for side in self.coefficients]
        return found


def fit_maps(sides: Sequence[Samples], *, noisy: bool = False) -> Maps:
    """Those of the lowest degree that holds the tolerance, or else the best. `noisy` samples are not followed further
    than they predict each other."""
    variables = 1 + (sides[0].other is not None) + (sides[0].link is not None)
    bends, best, least = _best_bends(sides), None, np.inf
    for degree in range(1, HIGHEST_DEGREE[variables] + 1):
        maps, surprise = _least_squares(sides, degree, bends)
        if not noisy and TOLERANCE < maps.error < 3 * TOLERANCE:
            maps = _levelled(maps)
        if maps.error <= TOLERANCE:
            return maps
        if best is None or not noisy or surprise < 0.9 * least:
            best, least = maps, surprise
    assert best
    return best


def _ranges(sides: Sequence[Samples]) -> tuple[list[float], list[float]]:
    def ends(columns: list[Array | None]) -> list[float]:
        given = [column for column in columns if column is not None]
        return [float(pick(np.concatenate(given))) for pick in (np.min, np.max)] if given else []

    travels = [column for side in sides for column in (side.own, side.other)]
    return ends(travels), ends([side.link for side in sides])


def _terms(sides: Sequence[Samples], degree: int, bends: Sequence[float]) -> Iterator[Array]:
    """For each side, the value of each term at each sample."""
    travel_range, link_range = _ranges(sides)
    for side in sides:
        given = (side.own, travel_range, bends[:2]), (side.other, travel_range, bends[:2])
        variables = [
            bent(np.interp(column, ends, (-1, 1)), *bend, root=np.sqrt)
            for column, ends, bend in (*given, (side.link, link_range, bends[2:]))
            if column is not None
        ]
        exponents = np.transpose(powers(len(variables), degree))
        factors = [
            np.vander(x, degree + 1, increasing=True)[:, row] for x, row in zip(variables, exponents, strict=True)
        ]
        yield np.prod(factors, axis=0)


def _least_squares(sides: Sequence[Samples], degree: int, bends: tuple[float, ...]) -> tuple[Maps, float]:
    """Also gives the mean squared error at a sample that is left out of the fit."""
    coefficients, errors, surprise = [], [], 0.0
    for side, terms in zip(sides, _terms(sides, degree, bends), strict=True):
        used, basis = _determined(terms, powers(1 + (side.other is not None) + (side.link is not None), degree))
        found, table = np.zeros((terms.shape[1], len(side.values))), side.table
        found[used] = np.linalg.solve(basis.T @ terms[:, used], basis.T @ table)
        coefficients.append(found)
        errors.append(terms @ found - table)
        freedom = np.maximum(1 - (basis**2).sum(axis=1), 1e-9)
        surprise += float(((errors[-1] / freedom[:, None]) ** 2).mean())
    return Maps(sides, degree, bends, coefficients, errors), surprise


def _determined(terms: Array, exponents: Sequence[tuple[int, ...]]) -> tuple[list[int], Array]:
    """The terms that the samples tell from all lower ones, and an orthonormal basis of them.

    A rig that sweeps travel and steering one after the other says nothing of their products, which so stay zero.
    """
    used: list[int] = []
    basis = np.empty(terms.shape[::-1])
    for index in sorted(range(len(exponents)), key=lambda index: (sum(exponents[index]), -max(exponents[index]))):
        rest, known = terms[:, index], basis[: len(used)]
        for _ in range(2):  # The second pass removes the rounding of the first.
            rest = rest - known @ rest @ known
        if np.linalg.norm(rest) > 1e-3 / 2 ** sum(exponents[index]) * np.linalg.norm(terms[:, index]):
            basis[len(used)] = rest / np.linalg.norm(rest)
            used.append(index)
    return used, basis[: len(used)].T


def _best_bends(sides: Sequence[Samples]) -> tuple[float, ...]:
    def squared_error(bends: list[float]) -> float:
        pairs = zip(_terms(sides, TRIAL_DEGREE, bends), tables, strict=True)
        return sum(float(((terms @ np.linalg.lstsq(terms, table)[0] - table) ** 2).sum()) for terms, table in pairs)

    tables, bends = [side.table for side in sides], [0.0] * (2 if sides[0].link is None else 4)
    least = squared_error(bends)
    for _, end, bend in product(range(2), range(len(bends)), BENDS):
        trial = [*bends[:end], bend, *bends[end + 1 :]]
        if least > TOLERANCE**2 and (error := squared_error(trial)) < 0.95 * least:
            bends, least = trial, error
    return tuple(bends)


def _levelled(maps: Maps) -> Maps:
    """Lawson's weights lower the largest error, which often saves a degree."""
    coefficients, errors = [side.copy() for side in maps.coefficients], [side.copy() for side in maps.errors]
    for side, terms in enumerate(_terms(maps.sides, maps.degree, maps.bends)):
        for column in np.flatnonzero(np.abs(errors[side]).max(axis=0) > TOLERANCE):
            error, weights = errors[side][:, column], np.ones(len(terms))
            for _ in range(4):
                weights *= np.sqrt(np.abs(error) + TOLERANCE / 10)
                change = np.linalg.lstsq(terms * weights[:, None], error * weights)[0]
                coefficients[side][:, column] -= change
                error -= terms @ change
    return Maps(maps.sides, maps.degree, maps.bends, coefficients, errors)
