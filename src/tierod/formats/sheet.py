"""Columns of numbers as a file holds them, before any is taken for the time or for an axis."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError
from tierod.units import Unit, conversion

_TITLE = re.compile(r"(.+?)(?:\s*/?\s*\[([^\[\]]*)]|\s*/?\s*\(((?:[^()]|\([^()]*\))*)\)|\s+(?:/|in)\s+(\S+))")
_NO_UNIT = ("-", "--", "\N{EN DASH}", "none", "n/a", "unitless", "dimensionless", "bool", "boolean")
_COMMON = "s ms m mm cm km m/s mm/s km/h mph m/s2 m/s^2 m/s² rad deg rad/s deg/s rpm N kN Nm N.m kNm V A K degC °C bar"
# To a logger, g is the acceleration and not the gram.
_SPELLINGS = {name.lower(): name for name in _COMMON.split()} | {"g": "g_0", "kph": "km/h", "c": "degC"}


@dataclass(frozen=True)
class Column:
    """A cell that holds no number is NaN. That is a fault only once the column is used."""

    title: str
    values: Array
    unit: str = ""
    fault: str = ""  # What the first such cell holds, if it is not just empty.
    place: Callable[[int], str] = field(default=lambda row: f"row {row + 1}", repr=False)

    def where(self, row: int) -> str:
        return f"{self.place(row)}, column '{self.title}'"

    def check(self, owner: str) -> Array:
        """The values, all of which are finite."""
        if not (finite := np.isfinite(self.values)).all():
            row = int(finite.argmin())
            problem = "there is a gap" if np.isnan(self.values[row]) else "the value is infinite"
            raise InputError(f"{owner}, {self.where(row)}: {self.fault or problem}")
        return self.values


def plain(name: str) -> str:
    """What is left of a name when letter case and the way of joining words do not count."""
    return re.sub(r"[\s_-]+", "_", name.strip()).casefold()


def unit_text(cell: str) -> str:
    text = cell.strip()
    if text[:1] + text[-1:] in ("[]", "()") and not re.search(r"^[^(]*\)", text[1:-1]):
        text = text[1:-1].strip()
    return "" if text.lower() in _NO_UNIT else text


def unit_meant(text: str, wanted: Unit | None) -> Unit:
    """A column's unit. The everyday ones may be in any letter case, where they suit the variable."""
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise InputError("a unit is not UTF-8 text: save the file as CSV UTF-8")
    if wanted and text != wanted.name and (common := _SPELLINGS.get(text.lower())):
        with suppress(InputError):
            conversion(Unit(common), wanted)
            return Unit(common)
    return Unit(text)


def split_title(title: str) -> tuple[str, str]:
    """The name and the unit in `speed [km/h]`, `speed (km/h)` or `speed / km/h`. `u[1]` and `der(x)` are names."""
    match = _TITLE.fullmatch(title) if len(title) < 500 else None
    if not match or re.search(r"(\S[\[(][\d, ]+[])]|\b(der|pre|previous)\(.*\))$", title):
        return title, ""
    return match[1], unit_text(match[2] or match[3] or match[4] or "")


def by_name(columns: Sequence[Column], owner: str) -> dict[str, Column]:
    """Each column under its title less the unit. Those that only the brackets tell apart keep them."""
    parts = [split_title(each.title) for each in columns]
    counts, found = Counter(name for name, _ in parts), dict[str, Column]()
    for column, (name, unit) in zip(columns, parts, strict=True):
        if counts[name] > 1 or (column.unit and unit and unit != column.unit):
            name = column.title
        if name in found and not np.array_equal(found[name].values, column.values, equal_nan=True):
            column = replace(column, values=column.values * np.nan, fault="two columns have this name")
        found[name] = replace(column, unit=column.unit or unit)
    if not found or not len(columns[0].values):
        raise InputError(f"{owner} has no rows of numbers")
    return found


def from_array(title: str, array: Any, unit: str = "") -> Column:
    """A column of a data frame, or any sequence. Dates count in seconds from the first."""
    values = np.asarray(array)
    if values.dtype.kind in "mM" and values.size:
        return Column(title, (values - values[0] if values.dtype.kind == "M" else values) / np.timedelta64(1, "s"), "s")
    try:
        if values.ndim == 1 and values.dtype.kind != "c":
            return Column(title, values.astype(float, copy=False), unit)
    except (TypeError, ValueError):
        pass
    return Column(title, np.full(len(values) if values.ndim else 1, np.nan), unit, "it does not hold plain numbers")
