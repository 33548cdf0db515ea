"""A second try for a fit that leaves more than noise."""

from collections.abc import Mapping

import numpy as np

from tierod.analysis.fitting import Model, Solution, solve
from tierod.arrays import Array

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
