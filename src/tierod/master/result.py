"""The signals of a run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tierod.errors import RunError, unknown
from tierod.model.variable import Variable

TIME = Variable("time", "independent", unit="s", description="Time")


class Figure(NamedTuple):
    value: Any  # A number, which is NaN where the signals do not give one; or a truth, or text.
    unit: str = ""


class Result(Mapping[str, NDArray[np.float64]]):
    """NumPy arrays by name, starting with `time`. The first row is the state after initialisation."""

    def __init__(self, name: str, variables: Sequence[Variable], table: NDArray[np.float64]) -> None:
        self.name, self.table = name, table
        self.variables = {variable.name: variable for variable in (TIME, *variables)}
        self.figures: dict[str, Figure] = {}  # Those of the manoeuvre, if one was run.
        self._columns = {name: column for column, name in enumerate(self.variables)}

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        if name not in self._columns:
            raise KeyError(unknown("the result has no signal", name, self._columns))
        return self.table[:, self._columns[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<Result of {self.name}: {len(self.table)} rows of {len(self) - 1} signals>"

    @property
    def time(self) -> NDArray[np.float64]:
        return self["time"]

    @property
    def units(self) -> dict[str, str]:
        return {name: variable.unit for name, variable in self.variables.items()}


class Failed(RunError):
    """An FMU ended the run. `result` has the rows up to then."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the run. `result` has the rows up to then."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result
