"""The frequencies at which a response is measured: those asked for, or else those that its curves need."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import cast

import numpy as np

from tierod.analysis.frequency_response import Curve, Point, ratio_unit
from tierod.errors import InputError
from tierod.progress import progress
from tierod.studies.stepped_sine import SteppedSine

Frequencies = float | str | Iterable[float | str] | None
MAX_FREQUENCIES = 10_000
LOWEST, HIGHEST, IN_A_DECADE = 0.1, 100.0, 6


def read_frequencies(given: Frequencies) -> list[float]:
    found: list[float] = []
    several = isinstance(given, Iterable) and not isinstance(given, str)
    for each in () if given is None else cast(Iterable[object], given if several else [given]):
        try:
            low, high, count = words if len(words := str(each).split(":")) > 1 else (words[0], words[0], "1")
            ends, points = (float(low), float(high)), int(count)
        except ValueError:
            raise InputError(f"a frequency is a number of Hz or LOW:HIGH:COUNT, not '{each}'") from None
        if not all(0 < end < inf for end in ends):
            raise InputError(f"the frequency '{each}' must be positive and finite")
        if not len({*ends}) <= points <= MAX_FREQUENCIES - len(found):
            raise InputError(
                f"'{each}' must count both its ends, and there may be {MAX_FREQUENCIES} frequencies in all"
            )
        found += np.geomspace(*ends, points).tolist()
    return sorted({float(f"{each:.12g}") for each in found})


def measure(sine: SteppedSine, frequencies: Sequence[float]) -> dict[str, Curve]:
    """Without frequencies, it takes the usual ones, and then more where the curves need them."""
    highest = HIGHEST if sine.may_shorten else min(HIGHEST, 0.1 / sine.step)
    lowest = min(LOWEST, highest / 100)
    usual = np.geomspace(lowest, highest, 1 + round(IN_A_DECADE * np.log10(highest / lowest))).tolist()
    waiting, points = list(frequencies or usual), dict[float, Point]()
    units = {name: each.variable.unit for name, each in replace(sine.network, recorded=sine.responses).signals.items()}
    per = sine.network.stimulus.variables[sine.column].unit
    for frequency in waiting:
        sine.plan(frequency)  # What cannot be measured is refused before the work is done.
    gains = np.zeros(len(sine.responses))
    with progress(f"Measuring {sine.network.name}") as show:
        while waiting:
            for done, frequency in enumerate(waiting, 1):
                points[frequency] = sine.measure(frequency, gains)
                gains = np.maximum(gains, np.abs(points[frequency].ratio) * points[frequency].settled)
                show(len(points) / (len(points) + len(waiting) - done))
            measured = np.array(sorted(points))
            ratio, distortion, settled = (np.array(each).T for each in zip(*(points[f] for f in measured), strict=True))
            curves = {
                name: Curve(measured, ratio[i], ratio_unit(units[name], per), distortion[i], settled[i])
                for i, name in enumerate(sine.responses)
            }
            gaps = sorted({gap for curve in curves.values() for gap in curve.gaps()})
            fast = all(np.isnan(curve.bandwidth) for curve in curves.values()) and measured[-1] <= HIGHEST
            if fast and sine.may_shorten and sine.network.lone:
                gaps += np.geomspace(HIGHEST, 10 * HIGHEST, IN_A_DECADE + 1)[1:].tolist()
            waiting = [] if frequencies or len(points) > 3 * len(usual) else gaps
    return curves
