"""Which column of a table is its time, and that column in seconds."""

import re
from collections.abc import Mapping

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError
from tierod.formats.sheet import Column, plain
from tierod.text import some
from tierod.units import Unit, conversion

EPOCH = 1e8  # A clock that starts later, in seconds, tells the date.
_TIME = re.compile(r"(?:(?:elapsed|sim|simulation)_?)?(?:time(?:_?stamps?)?|t|zeit)(?:[_/](s|sec|ms|us|µs|ns))?")


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(plain(name)))


def time_column(columns: Mapping[str, Column], owner: str) -> str:
    if "time" in columns:
        return "time"
    first = next(iter(columns))
    found = [name for name in columns if plain(name) == "time"] or [name for name in columns if is_time(name)]
    found = found or [first] * (columns[first].unit in ("s", "ms"))
    if len(found) != 1:
        problem = "several columns that may be the time" if found else "no column called time"
        raise InputError(f"{owner} has {problem}: choose one of {some(found or columns)} with --column time=NAME")
    return found[0]


def in_seconds(name: str, clock: Column, owner: str) -> Array:
    values, named = clock.check(owner), _TIME.fullmatch(plain(name))
    unit = (clock.unit or (named and named[1]) or "").lower()
    if not unit and abs(values[0]) > 100 * 10**9:  # As seconds since 1970, that is thousands of years ahead.
        raise InputError(f"{owner}: '{clock.title}' cannot be in seconds: give its unit, as in '{clock.title} [ms]'")
    unit = unit or "s"
    try:
        factor = 1.0 if unit == "s" or ":" in unit else conversion(Unit(unit), Unit("s"))[0]
    except InputError as error:
        raise InputError(f"{owner}, column '{clock.title}': {error}") from error
    # A division gives 9 ms as the 0.009 that a file in seconds has.
    per_second = round(1 / factor) if factor < 1 else 1 / factor
    if abs(values[0]) * factor > EPOCH:
        return np.asarray(np.round((values - values[0]) / per_second, 6))
    return values if factor == 1 else values / per_second


def increasing(clock: Column, seconds: Array, owner: str) -> Array:
    if (back := seconds[1:] < seconds[:-1]).any():
        row = int(back.argmax()) + 1
        change = f"from {seconds[row - 1]:.10g} s to {seconds[row]:.10g} s"
        raise InputError(f"{owner}, {clock.where(row)}: the time runs backwards, {change}")
    return seconds
