"""Time from a count of ticks, so that it never drifts."""

from copy import copy
from fractions import Fraction
from math import floor, isfinite, ulp

import numpy as np

from tierod.errors import InputError

MAX_TICKS = 10**12


def check_step(step: float) -> None:
    if not (isfinite(step) and step >= 1e-12):
        raise InputError(f"the step is {step:g} s, but must be finite and at least 1e-12 s")


class Clock:
    """A tick of 0.001 s counts as 1/1000, which makes each time the nearest float."""

    def __init__(self, origin: float, tick: float, last_tick: float | None = None) -> None:
        if not isfinite(origin):
            raise InputError(f"the start time is {origin:g} s, but must be finite")
        ratio = Fraction(tick).limit_denominator(10**9)
        self._ratio = ratio.as_integer_ratio() if abs(float(ratio) - tick) <= 2 * ulp(tick) else (tick, 1)
        self.origin, self.tick, self.count, self.time = origin, tick, 0, float(origin)
        self.array = np.array([origin, *self._ratio, tick, last_tick or tick], float)  # As the loop takes it.

    def advance(self, ticks: int) -> None:
        self.count += ticks
        self.time, self.array[4] = self.origin + self.count * self._ratio[0] / self._ratio[1], self.tick

    def with_tick(self, tick: float, time: float | None = None) -> "Clock":
        return Clock(self.time if time is None else time, tick, self.array[4])

    def copy(self) -> "Clock":
        other = copy(self)
        other.array = self.array.copy()
        return other

    def ticks_to(self, time: float) -> tuple[int, bool]:
        """How many whole ticks lead to a stop time, and whether a shorter one must follow."""
        ticks = (time - self.origin) / self.tick
        rounding = 1e-6 + 4 * ulp(max(abs(time), abs(self.origin))) / self.tick
        if not (isfinite(time) and ticks >= self.count - rounding):
            raise InputError(f"the stop time is {time:g} s, but must be finite and not before {self.time:g} s")
        if ticks > MAX_TICKS:
            raise InputError(f"a run to {time:g} s passes the limit of {MAX_TICKS:.0e} steps")
        whole = floor(ticks + rounding)
        return whole - self.count, ticks - whole > rounding
