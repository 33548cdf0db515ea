"""How well a fit determines its values."""

from dataclasses import dataclass

import numpy as np

from tierod.arrays import Array
from tierod.calibration.search import Solution

LEVEL = 0.95
NEIGHBOURS = 8  # The lines on each side over which the residuals' spectrum is averaged.
SINGULAR = 1e-3  # Effects that cancel to within this share are the same effect, as far as differences can tell.


@dataclass(frozen=True)
class Confidence:
    margins: Array  # Half of each interval; infinite for a value that the data leave open.
    correlation: Array
    inflation: Array  # How many times wider each interval is than if the other values were known.
    pull: Array  # How far each value would move by itself, were there no bounds.


def confidence(solution: Solution) -> Confidence:
    """Linearised about the solution. A value that has no effect has no correlation and no inflation."""
    from scipy.stats import t

    residuals, count = solution.residuals, len(solution.values)
    lengths = np.linalg.norm(solution.slopes.reshape(-1, count), axis=0)
    acts = lengths > 0
    lengths = np.where(acts, lengths, 1.0)
    slopes = solution.slopes / lengths
    flat = slopes.reshape(-1, count)
    strengths, directions = np.linalg.eigh(flat.T @ flat + np.diag(~acts))
    inverse = directions / np.maximum(strengths, (SINGULAR / 10) ** 2) @ directions.T
    spare = residuals.size - count
    variances = _variances(slopes @ inverse, residuals) * residuals.size / spare
    margins = t.ppf((1 + LEVEL) / 2, min(spare, 2 * NEIGHBOURS)) * np.sqrt(variances) / lengths
    undetermined = np.linalg.norm(directions[:, strengths < SINGULAR**2], axis=1) > 0.03
    inflation = np.sqrt(np.diag(inverse))
    return Confidence(
        np.where(acts & ~undetermined, margins, np.inf),
        inverse / np.outer(inflation, inflation),
        np.where(acts, inflation, 0.0),
        -flat.T @ residuals.ravel() / lengths,
    )


def _variances(influence: Array, residuals: Array) -> Array:
    """From the residuals' spectrum at the frequencies where each value is decided.

    So noise that is filtered, or shared between signals, counts for no more than it is worth. Summed as powers,
    the lines take the noise to be steady. Summed with their phases, they see where in time it is loud, but are
    less sure. The larger holds.
    """
    from scipy.fft import fft

    effects, noise = fft(influence, axis=0, norm="ortho").conj(), fft(residuals, axis=0, norm="ortho")
    reach = min(NEIGHBOURS, (len(noise) - 1) // 2)
    steady, unsteady = np.zeros((2, influence.shape[-1]))
    for shift in range(-reach, reach + 1):
        lines = np.einsum("fsv,fs->fv", effects, np.roll(noise, shift, axis=0))
        steady += (np.abs(lines) ** 2).sum(axis=0) / (2 * reach + 1)
        unsteady += np.abs(lines.sum(axis=0)) ** 2 / (2 * reach) if shift else 0  # Unshifted, it is the fit's gradient.
    larger: Array = np.maximum(steady, unsteady)
    return larger
