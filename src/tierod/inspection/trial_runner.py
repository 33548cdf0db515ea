"""Runs a trial in a child process, and measures how far its rows are from those expected."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tierod.arrays import Array
from tierod.fmu.archive import Fmu
from tierod.inspection.trials import Script
from tierod.isolation.parent import Lost, isolated

Trial = Callable[[Fmu, Script], Array]


@dataclass(frozen=True)
class TrialRunner:
    fmu: Fmu
    time_limit: float

    def run(self, trial: Trial, script: Script) -> Array:
        place = deque(["at the start"], maxlen=1)
        listeners = {"on_message": place.append, "on_warning": lambda message: None}
        try:
            return isolated(trial, self.fmu, script, time_limit=self.time_limit, **listeners)
        except Lost as error:
            raise Lost(f"{place[0]}, the FMU", error.what) from error


@dataclass(frozen=True)
class Gap:
    """The worst difference between two runs."""

    share: float  # Of the signal's peak.
    text: str

    @classmethod
    def between(cls, got: Array, expected: Array, script: Script, least_peak: float = 1e-6) -> "Gap":
        """Over the rows of `got`, which may be fewer. A least peak keeps noise about zero from counting."""
        if not got.size:
            return cls(0.0, "")
        peaks = np.where(np.isfinite(expected), np.abs(expected), 0).max(axis=0, initial=least_peak)
        expected = expected[: len(got)]
        with np.errstate(invalid="ignore", over="ignore"):
            shares = np.nan_to_num(np.abs(got - expected) / peaks, nan=np.inf, posinf=np.inf)
        shares[(got == expected) | (np.isnan(got) & np.isnan(expected))] = 0
        row, column = np.unravel_index(shares.argmax(), shares.shape)
        values = f"{got[row, column]:.9g} instead of {expected[row, column]:.9g}"
        return cls(float(shares[row, column]), f"{script.outputs[column]} is {values} at {script.times[row]:g} s")
