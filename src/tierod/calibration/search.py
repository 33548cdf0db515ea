"""Finds the values that bring a model's signals closest to measured ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from tierod.arrays import Array

Model = Callable[[Array], Array]  # From values to a column for each signal. A run that fails gives NaN.

ROUNDS = 8
KNEE = 0.03  # The share of its size below which a value is searched in a straight line, and not by ratios.
STEPS = 1e-6, 0.02  # The least and the greatest difference, in the search's coordinates.
LEAPS = -2.4, -1.2, 1.2, 2.4  # Factors of about 3 and 10.
QUIETEST = 1e-7  # No signal counts as more exact than this share of its spread.


@dataclass(frozen=True)
class Solution:
    values: Array
    noise: Array  # Of each signal.
    residuals: Array  # By row and signal, over the noise.
    slopes: Array  # Of the residuals, by row, signal and value.
    settled: bool


def solve(model: Model, measured: Array, start: Array, low: Array, high: Array, guess: Array | None = None) -> Solution:
    """Least squares, with each signal weighted by the noise that the last round left in it.

    That makes it the most likely fit when each signal has noise of its own, whatever their units.
    `start` gives the values their sizes, and the search begins there unless there is a better `guess`.
    """
    from scipy.optimize import least_squares

    search = _Search(model, measured, start, low, high)
    place, settled = search.beginning(start if guess is None else guess), False
    for _ in range(ROUNDS):
        found = least_squares(
            search.residuals, place, search.slopes, search.bounds, ftol=1e-6, xtol=1e-7, gtol=1e-10, max_nfev=50
        )
        steady = search.reweigh(found.x)
        place = search.leap(found.x) if steady else found.x
        if settled := steady and place is found.x and found.status > 0:
            break
    per_value = search.slopes(place) / np.hypot(search.values(place), search.knee)
    residuals = search.residuals(place).reshape(measured.shape)
    return Solution(search.values(place), search.noise, residuals, per_value.reshape(*measured.shape, -1), settled)


def rms(columns: Array) -> Array:
    found: Array = np.sqrt(np.mean(columns**2, axis=0))
    return found


class _Search:
    """A place is the inverse hyperbolic sine of the values: a logarithm that can reach zero and pass it."""

    def __init__(self, model: Model, measured: Array, start: Array, low: Array, high: Array) -> None:
        self._model, self._measured, self._start, self._low, self._high = model, measured, start, low, high
        first = model(start)
        varies = np.ptp(measured, axis=0) > 0
        spread = np.where(varies, measured.std(axis=0), np.maximum(rms(first), rms(measured)))
        self._spread = self.noise = np.where(spread > 0, spread, 1.0)
        self.knee = KNEE * np.array([abs(value) or self._size(index, first) for index, value in enumerate(start)])
        # SciPy's first step is as long as the first place is far from zero, and it cannot start on a bound.
        self._shift = np.arcsinh(start / self.knee) - 1
        self.bounds = np.arcsinh(low / self.knee) - self._shift, np.arcsinh(high / self.knee) - self._shift
        self._steps, self._last = np.full(len(start), STEPS[1]), (start, first)

    def beginning(self, values: Array) -> Array:
        place = np.where(values == self._start, 1, np.arcsinh(values / self.knee) - self._shift)
        return self._inside(place) if np.isfinite(self.residuals(self._inside(place))).all() else place

    def values(self, place: Array) -> Array:
        values = np.clip(self.knee * np.sinh(np.clip(place + self._shift, -200, 200)), self._low, self._high)
        return np.where(place == 1, self._start, values)

    def residuals(self, place: Array) -> Array:
        values = self.values(place)
        if not np.array_equal(values, self._last[0]):
            self._last = values, self._model(values)
        # A run that is on its way to diverging must not overflow the sum of squares.
        return np.clip((self._last[1] - self._measured) / self.noise, -1e100, 1e100).ravel()

    def slopes(self, place: Array) -> Array:
        """Central differences, wide enough to see past the kinks of friction and backlash.

        Each narrows until it moves the signals by a fraction of what is left to explain.
        """
        centre = self.residuals(place)
        slopes = np.zeros((len(centre), len(place)))
        for index, step in enumerate(self._steps):
            ends = []
            for moved in (self._moved(place, index, -step), self._moved(place, index, step)):
                residuals = self.residuals(moved)
                ends.append((moved[index], residuals) if np.isfinite(residuals).all() else (place[index], centre))
            (left, below), (right, above) = ends
            change = above - below
            # What is lost in rounding is no effect.
            if (rms(change.reshape(self._measured.shape)) * self.noise > 1e-12 * self._spread).any():
                slopes[:, index] = change / (right - left)
                self._steps[index] = np.clip(0.2 * rms(centre) / rms(slopes[:, index]), *STEPS)
        return slopes

    def reweigh(self, place: Array) -> bool:
        """Take what is left in each signal as its noise, and say whether the weights stayed as they were."""
        left = rms(self.residuals(place).reshape(self._measured.shape)) * self.noise
        before, self.noise = self.noise, np.maximum(left, QUIETEST * self._spread)
        return bool(np.ptp(np.log(self.noise / before)) < 0.1)

    def leap(self, place: Array) -> Array:
        """A better place far along one axis, or the same. No slope leads off a plateau, such as a stuck rack's."""
        best, least = place, 0.99 * rms(self.residuals(place))
        for index in range(len(place)):
            for length in LEAPS:
                other = self._inside(self._moved(place, index, length))
                if (cost := rms(self.residuals(other))) < least:
                    best, least = other, cost
        return best

    def _moved(self, place: Array, index: int, length: float) -> Array:
        moved: Array = np.clip(place + length * (np.arange(len(place)) == index), *self.bounds)
        return moved

    def _inside(self, place: Array) -> Array:
        margin = np.minimum(0.01, (self.bounds[1] - self.bounds[0]) / 100)
        inside: Array = np.clip(place, self.bounds[0] + margin, self.bounds[1] - margin)
        return inside

    def _size(self, index: int, first: Array) -> float:
        """For a value that starts at zero: the least power of ten that moves the signals by much."""
        wanted = max(0.1 * float(rms(((first - self._measured) / self._spread).ravel())), 1e-3)
        room, size = max(self._high[index], self._low[index], key=abs), 1.0
        for power in range(-12, 10):
            values = self._start.copy()
            values[index] = np.copysign(min(10.0**power, abs(room) / 2), room)
            change = rms(((self._model(values) - first) / self._spread).ravel())
            size = abs(values[index]) if change > 0 else size
            if change > wanted or size == abs(room) / 2 or (np.isnan(change) and power >= 0):
                break
        return size


DECISIVE = 8.0  # How much likelier, as a logarithm, the log must be under a rival.
LAGS = 10
LEAST_BLOCKS = 30


def best_solution(
    models: Mapping[str, Model], measured: Array, start: Array, low: Array, high: Array
) -> tuple[str, Solution]:
    """The first model's solution, unless a rival is clearly better.

    Backlash rattles and friction chatters, which gives the sum of squares many small hollows. Averages over
    blocks of rows have none, so each model is fitted to those, and then to the rows from there.
    """
    chosen = next(iter(models))
    best, width = solve(models[chosen], measured, start, low, high), _width(measured)

    def averaged(model: Model) -> Model:
        return lambda values: _blocks(model(values), width)

    for name, model in models.items():
        if _explained(best, measured):
            break
        if np.isfinite(model(start)).all():
            guess = solve(averaged(model), _blocks(measured, width), start, low, high).values
            rival = solve(model, measured, start, low, high, guess)
            if len(measured) * np.log(best.noise / rival.noise).sum() > DECISIVE:
                chosen, best = name, rival
    return chosen, best


def _explained(solution: Solution, measured: Array) -> bool:
    """Whether each signal is met all but exactly, or what is left of it passes Box and Pierce's test for noise."""
    left = solution.residuals
    memory = sum(np.sum(left[lag:] * left[:-lag], axis=0) ** 2 for lag in range(1, LAGS + 1)) / len(left)
    return bool(((memory < 3 * LAGS) | (solution.noise < 1e-4 * measured.std(axis=0))).all())


def _width(measured: Array) -> int:
    """The most rows that can be averaged while a signal keeps its shape."""
    width = 1
    while (
        2 * width * LEAST_BLOCKS <= len(measured)
        and (_blocks(measured, 2 * width).var(axis=0) > 0.95 * measured.var(axis=0)).any()
    ):
        width *= 2
    return width


def _blocks(columns: Array, width: int) -> Array:
    means: Array = columns[len(columns) % width :].reshape(-1, width, columns.shape[1]).mean(axis=1)
    return means
