"""What the pytest fixture gives a test: runs whose results can be asserted."""

from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from tierod.arguments import Names
from tierod.errors import InputError, unknown
from tierod.model.variable import Variable
from tierod.report.run_page import run_page
from tierod.running.run import run
from tierod.tables.result import Failed, Result, signal_unit
from tierod.tables.signals import read_table
from tierod.testing.compare import Tolerances, chosen, compare
from tierod.testing.comparison import Comparison
from tierod.testing.page import compare_page
from tierod.text import shown, with_unit
from tierod.units import Unit
from tierod.values import coerce

Limit = float | str | None

# Has pytest show the line of the test, and not these.
__tracebackhide__ = True


@dataclass(repr=False)
class SystemRunner:
    """Serves one test. Its references are in `folder`, under `name`."""

    folder: Path
    name: str
    renew: bool = False
    renewed: list[Path] = field(default_factory=list)
    latest: Result | Comparison | None = None  # What a failure is most likely about.
    _references: int = 0

    def __call__(self, target: Any, **keywords: Any) -> "CheckedResult":
        """Takes what `tierod.run` takes; or a result that is at hand, such as that of a `Simulation`."""
        if isinstance(target, Result) and keywords:
            raise InputError(f"a result is not run again, so it takes no {', '.join(keywords)}")
        try:
            result = self.latest = target if isinstance(target, Result) else run(target, **keywords)
        except Failed as failure:
            self.latest = failure.result
            raise
        return CheckedResult(result, self)

    def next_reference(self) -> Path:
        self._references += 1
        number = f"+{self._references}" if self._references > 1 else ""
        return self.folder / f"{self.name}{number}.csv"

    def save_page(self, path: Path) -> bool:
        if isinstance(self.latest, Comparison):
            compare_page(self.latest).save(path)
        elif self.latest is not None:
            run_page(self.latest, f"The run of {self.name}, which failed.", {}).save(path)
        return self.latest is not None


class CheckedResult(Result):
    """Each assertion returns the result, so that they chain. A limit is a number, or text with a unit."""

    def __init__(self, result: Result, runner: SystemRunner) -> None:
        vars(self).update(vars(result))
        self._runner = runner

    def assert_figure(
        self, name: str, equals: Any = None, *, at_least: Limit = None, at_most: Limit = None
    ) -> "CheckedResult":
        """A figure of the manoeuvre. `equals` is a truth, a text or a `pytest.approx`."""
        if name not in self.figures:
            hint = "" if self.figures else ": only a run with a manoeuvre has figures"
            raise InputError(unknown(f"{self.name} has no figure", name, self.figures) + hint)
        value, unit = self.figures[name]
        found = f"{name} is {with_unit(value, unit) if isinstance(value, float) else shown(value)}"
        if equals is not None and not value == equals:  # noqa: SIM201 (`approx` defines the equality)
            self._fail(f"{found}, but should be {shown(equals)}")
        if equals is None or (at_least, at_most) != (None, None):
            if isinstance(value, str):
                raise InputError(f"{found}, which is text and has no limits")
            if broken := _broken(np.array([value], float), name, Unit(unit or "1"), at_least, at_most):
                self._fail(f"{found}, {broken[1]}")
        return self

    def assert_signal(
        self, name: str, *, at_least: Limit = None, at_most: Limit = None, after: Limit = None, before: Limit = None
    ) -> "CheckedResult":
        """A signal keeps within limits, over the whole run or the stated part of it."""
        start, stop = _limits("time", Unit("s"), after, before)
        rows = (start <= self.time) & (self.time <= stop)
        time, values, unit = self.time[rows], self[name][rows], self.variables[name].unit
        if not rows.any():
            self._fail(f"the run has no row from {start:g} to {stop:g} s: it ends at {self.time[-1]:g} s")
        if broken := _broken(values, name, signal_unit(name, unit, self.provenance), at_least, at_most):
            row, problem = broken
            self._fail(f"{name} is {with_unit(values[row], unit)} at {time[row]:.9g} s, {problem}")
        return self

    def assert_matches(
        self,
        reference: Any = None,
        *,
        tolerance: Tolerances = None,
        time_tolerance: Tolerances = None,
        signal: Names = None,
    ) -> "CheckedResult":
        """`tierod.compare` with this test's stored reference, or with one of your own, which is never renewed."""
        result: Result = self
        if reference is None:
            path, names = self._runner.next_reference(), chosen(signal, list(self)[1:], self.name)
            result, signal = self.only(names), signal and names
            if self._runner.renew:
                # What does not match itself, such as NaN, must not take the place of a good reference.
                self._holds(compare(result, result, tolerance=tolerance, time_tolerance=time_tolerance))
                result.save(path, units=True)
                self._runner.renewed.append(path)
            if not path.exists():
                self._fail(f"there is no reference {path}: run `pytest --tierod-renew` to store this run as one")
            reference = read_table(path)
            if new := [name for name in names if name not in reference.signals and signal]:
                self._fail(f"{path} does not have {', '.join(new)}: run `pytest --tierod-renew` to store it again")
        self._holds(compare(result, reference, tolerance=tolerance, time_tolerance=time_tolerance, signal=signal))
        return self

    def _holds(self, comparison: Comparison) -> None:
        if not comparison:
            self._fail(str(comparison), comparison)

    def _fail(self, message: str, about: Comparison | None = None) -> None:
        self._runner.latest = self if about is None else about
        raise AssertionError(message)


def _limits(name: str, unit: Unit, low: Limit, high: Limit) -> list[float]:
    variable, ends = Variable(f"the limit of {name}", "parameter"), ((low, -inf), (high, inf))
    return [none if given is None else float(coerce(given, variable, unit)) for given, none in ends]


def _broken(values: Any, name: str, unit: Unit, at_least: Limit, at_most: Limit) -> tuple[int, str] | None:
    """The row that is furthest past a limit, and by how much."""
    if at_least is None and at_most is None:
        raise InputError(f"there is nothing to assert about {name}: give at_least or at_most")
    low, high = _limits(name, unit, at_least, at_most)
    if not (finite := np.isfinite(values)).all():
        return int(finite.argmin()), "which is not a finite number"
    excess = np.maximum(low - values, values - high)
    if excess[row := int(excess.argmax())] <= 0:
        return None
    side, limit = ("above", high) if values[row] > high else ("below", low)
    return row, f"which is {with_unit(excess[row], unit.name, 3)} {side} the limit of {with_unit(limit, unit.name)}"
