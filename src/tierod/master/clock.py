"""Time from a count of steps, so that it never drifts."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor, isfinite, ulp

import numpy as np
from numpy.typing import NDArray

from tierod.errors import InputError

MAX_STEPS = 10**12


@dataclass(frozen=True)
class Grid:
    """The times origin + k * step. A step of 0.001 counts as 1/1000, which makes each time the nearest float."""

    origin: float
    step: float

    def __post_init__(self) -> None:
        if not isfinite(self.origin):
            raise InputError(f"the start time is {self.origin:g} s, but must be finite")
        if not (isfinite(self.step) and self.step >= 1e-12):
            raise InputError(f"the step is {self.step:g} s, but must be finite and at least 1e-12 s")

    def clock(self, last_step: float) -> NDArray[np.float64]:
        """As the loop takes it."""
        ratio = Fraction(self.step).limit_denominator(10**9)
        numerator, denominator = ratio.as_integer_ratio() if float(ratio) == self.step else (self.step, 1)
        return np.array([self.origin, numerator, denominator, self.step, last_step], np.float64)

    def times(self, count: int) -> NDArray[np.float64]:
        origin, numerator, denominator = self.clock(self.step)[:3]
        times: NDArray[np.float64] = origin + np.arange(count + 1) * numerator / denominator
        return times

    def split(self, time: float, now: float | None = None) -> tuple[int, bool]:
        """How many whole steps lead from the origin to a stop time, and whether a shorter one must follow."""
        now, steps = self.origin if now is None else now, (time - self.origin) / self.step
        if not (isfinite(time) and time >= now - 1e-9 * self.step):
            raise InputError(f"the stop time is {time:g} s, but must be finite and not before {now:g} s")
        if steps > MAX_STEPS:
            raise InputError(f"a run to {time:g} s passes the limit of {MAX_STEPS:.0e} steps")
        rounding = 1e-6 + 4 * ulp(max(abs(time), abs(self.origin))) / self.step
        whole = floor(steps + rounding)
        return whole, steps - whole > rounding
