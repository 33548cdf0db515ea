"""tierod bode"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

import numpy as np

from tierod import files
from tierod.analysis.frequency_response import Curve, FrequencyResponse, Point, ratio_unit
from tierod.arguments import File, Files, Names, Settings, listed
from tierod.errors import InputError, warn
from tierod.files import workspace
from tierod.formats.linear import RESPONSE_SUFFIXES, save_response
from tierod.loading.design import AnyTarget
from tierod.loading.recipe import Recipe
from tierod.loading.replacement import Replace, replacements
from tierod.loading.settings import given
from tierod.loading.targets import Loader
from tierod.progress import progress
from tierod.studies.sine_rig import rig
from tierod.studies.stepped_sine import SteppedSine

Frequencies = float | str | Iterable[float | str] | None

MAX_FREQUENCIES = 10_000
LOWEST, HIGHEST, IN_A_DECADE = 0.1, 100.0, 6


def bode(
    target: AnyTarget,
    *,
    input: str | None = None,
    response: Names = None,
    amplitude: float | str | None = None,
    frequency: Frequencies = None,
    at: float | None = None,
    step: float | None = None,
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
    replace: Replace = None,
    map: File | None = None,
    output: File | None = None,
    report: File | None = None,
) -> FrequencyResponse:
    """Gain, phase and bandwidth by stepped sine. A `frequency` is a number of Hz, or "LOW:HIGH:COUNT"."""
    files.check_destination(output, *RESPONSE_SUFFIXES)
    files.check_destination(report, ".html")
    frequencies, notes = _frequencies(frequency), list[str]()
    with workspace() as folder:
        loader = Loader(folder, Recipe(backend=backend))
        network = loader.load(target, given(set, parameters), replacements(replace, map))
        sine = rig(network, input, listed(response), amplitude, at, step, notes)
        curves = _measure(sine, frequencies)
    if dead := [name for name, curve in curves.items() if not curve.gain.any()]:
        sentence = f"No response at the sine's frequency from {', '.join(dead)}"
        if response or len(dead) == len(curves):
            _warn(notes, f"{sentence}: if friction or play holds it, raise the amplitude.")
        else:
            notes.append(f"{sentence}.")
            curves = {name: curve for name, curve in curves.items() if name not in dead}
    for name, curve in curves.items():
        if not curve.settled.all():
            where = ", ".join(f"{each:.3g}" for each in curve.frequency[~curve.settled])
            _warn(notes, f"{name} did not settle at {where} Hz.")
    unit = sine.network.stimulus.variables[sine.column].unit
    found = FrequencyResponse(network.name, sine.column, sine.amplitude, unit, curves, notes)
    if output:
        save_response(found, Path(output))
    if report:
        from tierod.report.linear_pages import response_page

        response_page(found, {name: str(value) for name, value in (set or {}).items()}).save(Path(report))
    return found


def _warn(notes: list[str], sentence: str) -> None:
    notes.append(sentence)
    warn(sentence.removesuffix("."))


def _frequencies(given: Frequencies) -> list[float]:
    found: list[float] = []
    for each in (
        () if given is None else given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    ):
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


def _measure(sine: SteppedSine, frequencies: Sequence[float]) -> dict[str, Curve]:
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
                gains = np.maximum(gains, np.abs(points[frequency].ratio))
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
