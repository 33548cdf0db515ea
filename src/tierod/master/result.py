"""The signals of a run."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tierod.arrays import Array
from tierod.errors import Portable, RunError, unknown
from tierod.master.recording import block_rows, blocks
from tierod.model.variable import Variable

if TYPE_CHECKING:
    import polars as pl

TIME = Variable("time", "independent", unit="s", description="Time")


class Figure(NamedTuple):
    value: Any  # A number, which is NaN where the signals do not give one; or a truth, or text.
    unit: str = ""


class Result(Mapping[str, Array]):
    """NumPy arrays by name, starting with `time`. The first row is the state after initialisation."""

    def __init__(self, name: str, variables: Sequence[Variable], table: Array) -> None:
        self.name, self.table = name, table
        self.variables = {variable.name: variable for variable in (TIME, *variables)}
        self.figures: dict[str, Figure] = {}  # Those of the manoeuvre, if one was run.
        self.provenance: dict[str, Any] = {}  # The FMUs' checksums, the parameters and the method that made it.
        self._columns = {name: column for column, name in enumerate(self.variables)}

    def __getitem__(self, name: str) -> Array:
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
    def time(self) -> Array:
        return self["time"]

    @property
    def units(self) -> dict[str, str]:
        return {name: variable.unit for name, variable in self.variables.items()}

    @property
    def block_rows(self) -> int:
        return block_rows(len(self))

    @property
    def schema(self) -> "pl.Schema":
        import polars as pl

        return pl.Schema(
            {name: pl.Float64 if each.type == "Real" else pl.Int64 for name, each in self.variables.items()}
        )

    def blocks(self) -> Iterator[Array]:
        """The table in pieces of a few megabytes, each with a row for each signal."""
        return (np.ascontiguousarray(block.T) for block in blocks(self.table))

    def frames(self) -> "Iterator[pl.DataFrame]":
        """The same pieces as data frames."""
        import polars as pl

        return (pl.DataFrame(dict(zip(self, block, strict=True))).cast(self.schema) for block in self.blocks())

    def extremes(self) -> dict[str, tuple[float, float]]:
        """Each signal's least and greatest value."""
        ends = np.array([(block.min(axis=1), block.max(axis=1)) for block in self.blocks()])
        return dict(zip(self, zip(ends[:, 0].min(axis=0), ends[:, 1].max(axis=0), strict=True), strict=True))

    def to_frame(self) -> "pl.DataFrame":
        """A polars data frame."""
        import polars as pl

        return pl.concat(self.frames())

    def to_pandas(self) -> Any:
        """A pandas data frame, with the units in its `attrs`."""
        frame = import_module("pandas").DataFrame(
            {
                name: self[name].astype(float if each.type == "Real" else np.int64)
                for name, each in self.variables.items()
            }
        )
        frame.attrs["units"] = self.units
        return frame


class Failed(RunError):
    """An FMU ended the run. `result` has the rows up to then."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result


class Interrupted(Portable, KeyboardInterrupt):
    """Ctrl-C ended the run. `result` has the rows up to then."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result
