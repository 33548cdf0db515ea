"""Polynomials of an axle's travels, with their derivatives. Dual numbers would take ten times as long to trace."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from tierod.model import clip, differentiate, sqrt

from ..vectors import dot

OVERRUN = 0.05  # How far a polynomial is followed beyond its range, in halves of that range.
MOST_BEND = 0.94  # Below 1 / (1 + OVERRUN), so that no square root reaches zero.


class Sloped(NamedTuple):
    """A value, and its derivative by each of some variables."""

    value: float
    slopes: Sequence[float]


def powers(variables: int, degree: int) -> list[tuple[int, ...]]:
    """The exponents of each term of a polynomial, in the order of its coefficients."""
    return [term for term in product(range(degree + 1), repeat=variables) if sum(term) <= degree]


def following_degree(degree: int, beam: bool) -> int:
    """On a steered axle, most maps follow the steer angle. That holds the sharp bends, so they need fewer terms."""
    return min(degree, 5 if beam else 6)


def bent(share: Any, below: float, above: float, root: Any = sqrt) -> Any:
    """A variable that turns like a link which stands straight at -1 / `below` and at 1 / `above`.

    Near such a point a carrier moves as the square root of the travel, which no polynomial of the travel follows.
    """
    return 2 * share / (root(1 + below * share) + root(1 - above * share))


def scaled(travel: Sloped, ends: Sequence[float], bend: Sequence[float]) -> tuple[Sloped, Sloped]:
    """A variable from about -1 to 1 over the range, which levels off beyond it, and the excess that it leaves out."""
    low, high = ends

    def parts(length: float) -> tuple[float, float]:
        share = (length - (low + high) / 2) * (2 / (high - low))
        within = clip(share, -1, 1)
        beyond = share - within
        followed = OVERRUN * beyond / (OVERRUN + abs(beyond))
        return bent(within + followed, *bend), beyond - followed

    (variable, excess), (variable_slope, excess_slope), _ = differentiate(parts, travel.value)
    return chained(Sloped(variable, [variable_slope]), [travel]), chained(Sloped(excess, [excess_slope]), [travel])


def chained(outer: Sloped, variables: Sequence[Sloped]) -> Sloped:
    """The chain rule: `outer` has its slopes by the variables, and the result by what those depend on."""
    columns = zip(*(variable.slopes for variable in variables), strict=True)
    return Sloped(outer.value, [dot(outer.slopes, column) for column in columns])


def weighted_sum(weights: Sequence[float], terms: Sequence[Sloped]) -> Sloped:
    value = sum(weight * term.value for weight, term in zip(weights, terms, strict=True))
    return chained(Sloped(value, weights), terms)


def evaluate(coefficients: Sequence[float], degree: int, at: Sequence[Sloped], excess: Sequence[Sloped]) -> Sloped:
    """A polynomial that goes on with its linear terms, by the `excess` of its first variables."""
    terms = zip(powers(len(at), degree), coefficients, strict=True)
    linear = {term.index(1): coefficient for term, coefficient in terms if sum(term) == 1}
    within = chained(_horner(iter(coefficients), [variable.value for variable in at], degree), at)
    return weighted_sum([1, *(linear[index] for index in range(len(excess)))], [within, *excess])


def _horner(coefficients: Iterator[float], variables: Sequence[float], degree: int) -> Sloped:
    """A polynomial in the first variable, whose coefficients are polynomials in the others."""
    if not variables:
        return Sloped(next(coefficients), [])
    first, *others = variables
    *lower, (value, by_others) = (_horner(coefficients, others, degree - power) for power in range(degree + 1))
    by_first = 0.0
    for factor in reversed(lower):
        by_first = by_first * first + value
        by_others = [slope * first + added for slope, added in zip(by_others, factor.slopes, strict=True)]
        value = value * first + factor.value
    return Sloped(value, [by_first, *by_others])
