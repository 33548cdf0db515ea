"""Columns of numbers as a file holds them, before any is taken for the time or for an axis."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError
from tierod.tables.titles import split_title
from tierod.units import Unit, conversion, suits


@dataclass(frozen=True)
class Rows:
    """Says where in its file each row of numbers stands."""

    skipped: int = 0  # The lines above the first.
    lines: Sequence[int] | None = None  # Each row's line below those, if some lines are not rows.

    def __call__(self, row: int) -> str:
        return f"row {self.skipped + 1 + (row if self.lines is None else self.lines[row])}"


@dataclass(frozen=True)
class Column:
    """A cell that holds no number is NaN. That is a fault only once the column is used."""

    title: str
    values: Array
    unit: str = ""
    fault: str = ""  # What the first such cell holds, if it is not just empty.
    place: Callable[[int], str] = field(default=Rows(), repr=False)
    words: Any = field(default=None, repr=False, compare=False)  # The cells, if some of them are text.

    def where(self, row: int) -> str:
        return f"{self.place(row)}, column '{self.title}'"

    def check(self, owner: str) -> Array:
        """The values, all of which are finite."""
        if not (finite := np.isfinite(self.values)).all():
            row = int(finite.argmin())
            problem = "there is a gap" if np.isnan(self.values[row]) else "the value is infinite"
            raise InputError(f"{owner}, {self.where(row)}: {self.fault or problem}")
        return self.values


def by_name(columns: Sequence[Column], owner: str) -> dict[str, Column]:
    """Each column under its title less the unit. Those that only the brackets tell apart keep them."""
    parts = [split_title(column.title) for column in columns]
    counts, found = Counter(name for name, _ in parts), dict[str, Column]()
    for column, (name, unit) in zip(columns, parts, strict=True):
        # Beside a row of units, a title's brackets may hold anything.
        has_two = bool(column.unit and unit)
        is_said_twice = has_two and suits(Unit(unit), Unit(column.unit))
        if counts[name] > 1 or (has_two and not is_said_twice):
            name = column.title
        if name in found and not np.array_equal(found[name].values, column.values, equal_nan=True):
            column = replace(column, values=column.values * np.nan, fault="two columns have this name")
        if is_said_twice and not np.allclose(conversion(Unit(unit), Unit(column.unit)), (1, 0)):
            fault = f"the title says {unit}, but the unit below it is {column.unit}"
            column = replace(column, values=column.values * np.nan, fault=fault)
        found[name] = replace(column, unit=column.unit or unit)
    if not found or not len(columns[0].values):
        raise InputError(f"{owner} has no rows of numbers")
    return found


def from_array(title: str, array: Any, unit: str = "") -> Column:
    """A column of a data frame, or any sequence. Dates count in seconds from the first."""
    if hasattr(type(array), "magnitude"):  # A pint Quantity, whose unit NumPy would drop.
        array, unit = array.magnitude, str(array.units)
    if np.ma.is_masked(array):
        column = from_array(title, np.ma.getdata(array), unit)
        return column if column.fault else replace(column, values=np.where(array.mask, np.nan, column.values))
    values = np.asarray(array)
    if values.dtype.kind in "mM" and values.size:
        return Column(title, (values - values[0] if values.dtype.kind == "M" else values) / np.timedelta64(1, "s"), "s")
    try:
        if values.ndim == 1 and values.dtype.kind != "c":
            return Column(title, values.astype(float, copy=False), unit)
    except (TypeError, ValueError):
        pass
    return Column(
        title, np.full(len(values) if values.ndim else 1, np.nan), unit, "it does not hold plain numbers", words=values
    )
