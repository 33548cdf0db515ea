"""A smoke run, and the checks that must reproduce it."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf, isfinite

import numpy as np

from tierod.arrays import Array
from tierod.errors import TierodError
from tierod.fmu.description import Description
from tierod.inspection import trials
from tierod.inspection.findings import Status, Verdict
from tierod.inspection.trial_runner import Gap, TrialRunner
from tierod.inspection.trials import Script
from tierod.isolation.parent import Lost
from tierod.model.variable import Variable

# Each check's trial, the capability that it needs, and the circumstance that its messages name.
_REPEATS = {
    "reset": (trials.after_reset, None, "after a reset"),
    "state restore": (trials.after_restore, "canGetAndSetFMUstate", "after a saved state is restored"),
    "serialisation": (trials.after_serialisation, "canSerializeFMUstate", "after a serialised state is restored"),
    "two instances": (trials.beside_another, None, "beside a second instance"),
    "odd steps": (trials.in_odd_steps, "canHandleVariableCommunicationStepSize", "with uneven steps"),
}
CHECKS = ("smoke run", *_REPEATS)

_MOST_STEPS, _FEWEST_STEPS = 100, 6
# Shares of a signal's peak. A solver that restarts may drift a little, and other steps give other errors.
_SAME, _DRIFT, _OTHER_STEPS = 1e-9, 1e-3, 0.1


def check_behaviour(runner: TrialRunner, declared: set[str]) -> Iterator[Verdict]:
    verdict, script, baseline = _smoke_run(runner)
    yield verdict
    for check, (_, capability, _) in _REPEATS.items():
        if capability and capability not in declared:
            yield Verdict(check, "skip", f"the FMU does not declare {capability}")
        elif check == "two instances" and runner.fmu.description.once_per_process:
            yield Verdict(check, "skip", "the FMU declares canBeInstantiatedOnlyOncePerProcess")
        elif baseline is None or script.steps < _FEWEST_STEPS:
            yield Verdict(check, "skip", "there is no smoke run to compare with")
        else:
            try:
                yield Verdict(check, *_repeat(check, runner, script, baseline))
            except TierodError as error:
                yield Verdict(check, "fail", str(error))


def _smoke_run(runner: TrialRunner) -> tuple[Verdict, Script, Array | None]:
    script, objection = _script(runner.fmu.description), ""
    held = replace(script, inputs=[], values=script.values[:, :0])
    try:
        try:
            rows = _finite(runner, script)
        except TierodError as error:
            if isinstance(error, Lost) or not script.inputs:
                raise
            # The inputs are made up, so the FMU may have a right to refuse them.
            script, rows, objection = held, _finite(runner, held), str(error)
    except TierodError as error:
        return Verdict("smoke run", "fail", str(error)), script, None
    ending = ", where the FMU ended the simulation" if len(rows) < len(script.times) else ""
    script = replace(script, times=script.times[: len(rows)])
    if objection:
        message = f"runs with its inputs at their start values, but not when they move a little: {objection}"
        return Verdict("smoke run", "warn", message), script, rows
    return Verdict("smoke run", "pass", f"{script.steps} steps to {script.times[-1]:g} s{ending}"), script, rows


def _finite(runner: TrialRunner, script: Script) -> Array:
    rows = runner.run(trials.plain, script)
    if len(faults := np.argwhere(~np.isfinite(rows))):
        row, column = faults[0]
        raise TierodError(f"{script.outputs[column]} is {rows[row, column]} at {script.times[row]:g} s")
    return rows


def _repeat(check: str, runner: TrialRunner, script: Script, baseline: Array) -> tuple[Status, str]:
    trial, _, circumstance = _REPEATS[check]
    rows = runner.run(trial, script)
    gap = Gap.between(rows, baseline, script)
    if gap.share <= _SAME:
        idle = "" if np.any(baseline != baseline[0]) else ", though none of them ever changes"
        return "pass", f"the outputs are the same {circumstance}{idle}"
    if check == "odd steps" and gap.share < inf:
        gap = Gap.between(rows, baseline, script, least_peak=1e-2)  # Above a solver's absolute tolerance.
        if gap.share <= _OTHER_STEPS:
            return "pass", f"the outputs are nearly the same {circumstance}"
        return "warn", f"{circumstance}, {gap.text}"
    if gap.share <= _DRIFT:
        return "warn", f"{circumstance}, {gap.text}"
    if gap.share < inf and (scatter := Gap.between(runner.run(trials.plain, script), baseline, script)).share > _DRIFT:
        return "warn", f"this cannot be judged, since even in a second plain run {scatter.text}"
    return "fail", f"{circumstance}, {gap.text}"


def _script(about: Description) -> Script:
    """The start of the default experiment. A faulty one is reported elsewhere, and is ignored here."""
    start = about.start_time if about.start_time and isfinite(about.start_time) else 0.0
    span = about.stop_time - start if about.stop_time is not None and about.stop_time > start else inf
    step = about.step if about.step and 0 < about.step < inf else min(1e-3, span / _MOST_STEPS)
    steps = max(round(min(span / step, _MOST_STEPS)), _FEWEST_STEPS)
    numeric = [variable for variable in about.variables.values() if variable.type != "String"]
    inputs = [each for each in numeric if each.causality == "input" and each.type == "Real"]
    outputs = [each.name for each in numeric if each.causality == "output"]
    outputs = outputs or [each.name for each in numeric if each.causality == "local"]
    # At rest, most models would pass every comparison. The first tenth still tries the start values.
    phase = np.clip(np.linspace(-0.1, 0.9, steps + 1), 0, None)
    values = np.empty((steps + 1, len(inputs)))
    for column, variable in enumerate(inputs):
        values[:, column] = _moved(variable, np.sin((3 + column % 5) * phase) ** 2)
    return Script(start + step * np.arange(steps + 1.0), [each.name for each in inputs], values, outputs)


def _moved(variable: Variable, shape: Array) -> Array:
    """Up to 1 % of the start value away from it, or 0.01 from zero, on the side where the range has more room."""
    start = float(variable.start or 0.0)
    above, below = variable.range.high - start, start - variable.range.low
    size = min(0.01 * (abs(start) or 1.0), max(above, below, 0.0) / 2)
    return start + (size if above >= below else -size) * shape
