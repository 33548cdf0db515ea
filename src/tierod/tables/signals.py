"""Signals over time, from a log, a result file or a data frame."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError, unknown
from tierod.files import note_input
from tierod.forks import uses_polars
from tierod.tables.columns import Column, by_name, from_array
from tierod.tables.result import Result
from tierod.tables.sampling import check_sampling
from tierod.tables.times import in_seconds, increasing, is_time, time_column
from tierod.tables.titles import plain, split_title
from tierod.text import some


@dataclass(frozen=True)
class SignalTable:
    """A cell with no number is NaN in `columns`, and an error in `values`, which is for the columns that are used."""

    name: str
    signals: Mapping[str, Column]
    clocks: Mapping[str, Array]  # Each signal's time. Only in MDF do they differ.
    about: Mapping[str, Any] = field(default_factory=dict)  # What tierod noted in a result file.
    bare_clock: str = ""  # The title of the time, if it states no unit and is taken to be in seconds.

    @cached_property
    def time(self) -> Array:
        first, *others = {id(clock): clock for clock in self.clocks.values()}.values()
        same = all(np.array_equal(first, other) for other in others)
        return first if same else np.unique(np.concatenate([first, *others]))

    @cached_property
    def columns(self) -> dict[str, Array]:
        return {name: self._on_time(name, hold=False) for name in self.signals}

    @property
    def units(self) -> dict[str, str]:
        return {name: signal.unit for name, signal in self.signals.items()}

    def values(self, name: str, hold: bool = False) -> Array:
        """A column with no gap. With `hold`, one that has a clock of its own is not interpolated."""
        self.signals[name].check(self.name)
        check_sampling(self.clocks[name], self.signals[name], self.name)
        return self._on_time(name, hold)

    def only(self, names: Iterable[str]) -> "SignalTable":
        chosen = {name: self.signals[name] for name in names}
        return replace(self, signals=chosen, clocks={name: self.clocks[name] for name in chosen})

    def find(self, name: str) -> str:
        return _find(name, self.signals, self.name)

    def with_signs_and_units(self, words: Iterable[str]) -> "SignalTable":
        """Each word that gives a column a sign or a unit, as `-Angle [deg]` does, becomes that column's name."""
        asked = {word: _asked(word, self.signals, self.name) for word in words}
        changed = {word: each for word, each in asked.items() if each[1] is not self.signals[each[0]]}
        gone = {key for key, _ in changed.values()} - {key for word, (key, _) in asked.items() if word not in changed}
        signals = {key: signal for key, signal in self.signals.items() if key not in gone}
        signals |= {word: column for word, (_, column) in changed.items()}
        clocks = {name: self.clocks[changed[name][0] if name in changed else name] for name in signals}
        return replace(self, signals=signals, clocks=clocks) if changed else self

    def _on_time(self, name: str, hold: bool) -> Array:
        clock, values = self.clocks[name], self.signals[name].values
        if clock is self.time or np.array_equal(clock, self.time):
            return values
        if hold:
            return values[np.maximum(np.searchsorted(clock, self.time, "right") - 1, 0)]
        return np.asarray(np.interp(self.time, clock, values))


def read_table(path: str | PathLike[str], time: str | None = None) -> SignalTable:
    """CSV, Parquet, MAT or MDF. `time` names the time's column, if it has an unusual name."""
    note_input(Path(path))
    return _table_in(Path(path), time)


@uses_polars
def _table_in(path: Path, time: str | None) -> SignalTable:
    if path.suffix.lower() in (".mf4", ".mdf"):
        from tierod.tables.mdf import read_mdf

        with _reading(path):
            channels = read_mdf(path)
        if not channels:
            raise InputError(f"{path} has no samples")
        clocks = {id(clock): clock for clock, _ in channels}
        times = {key: _seconds("time", clock, str(path))[0] for key, clock in clocks.items()}
        signals = {each.title: each for _, each in channels}
        return SignalTable(str(path), signals, {each.title: times[id(clock)] for clock, each in channels})
    named = time and plain(split_title(time)[0])
    columns, about = read_columns(path, lambda name: plain(name) == named if time else is_time(name))
    return _timed(str(path), columns, time, about)


def as_table(source: Any, time: str | None = None) -> SignalTable:
    """A path, a table, a result, a data frame, a structured array or a mapping of arrays."""
    if isinstance(source, SignalTable):
        return source
    if isinstance(source, str | PathLike):
        return read_table(source, time)
    if isinstance(source, Result):
        columns = {name: Column(name, source[name], unit) for name, unit in source.units.items()}
        return _timed(f"the result of {source.name}", columns, time, {"provenance": source.provenance})
    return _timed("the input", columns_of(source, "the input"), time, {})


def read_columns(path: Path, is_key: Callable[[str], bool]) -> tuple[dict[str, Column], dict[str, Any]]:
    """A file's columns by name, and what tierod noted in it."""
    about: dict[str, Any] = {}
    if path.suffix.lower() in (".xlsx", ".xls", ".xlsm", ".ods"):
        raise InputError(f"{path} is a workbook: save its sheet as CSV")
    if path.suffix.lower() in (".parquet", ".pq", ".mat"):
        from tierod.tables.mat import read_mat
        from tierod.tables.parquet import read_parquet

        with _reading(path):
            columns, about = (read_mat if path.suffix.lower() == ".mat" else read_parquet)(path)
    else:
        from tierod.tables.csv import read_delimited
        from tierod.tables.vbox import with_units

        columns = read_delimited(path, is_key)
        columns = with_units(columns, path) if path.suffix.lower() == ".vbo" else columns
    # In tierod's own files, brackets are part of a name.
    return {column.title: column for column in columns} if about else by_name(columns, str(path)), about


def columns_of(source: Any, owner: str) -> dict[str, Column]:
    names = source if isinstance(source, Mapping) else getattr(source, "columns", None)
    names = getattr(getattr(source, "dtype", None), "names", None) if names is None else names
    if names is None:
        raise InputError(f"{owner} must be a file, a result, a data frame or a mapping, not {type(source).__name__}")
    arrays = {str(name): source[name] for name in names}
    # Pandas may keep the time as the index.
    if isinstance(index := getattr(getattr(source, "index", None), "name", None), str):
        arrays.setdefault(index, source.index)
    try:
        return by_name([from_array(name, array) for name, array in arrays.items()], owner)
    except ValueError as error:
        raise InputError(f"{owner} has a column that is not a row of numbers") from error


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from polars.exceptions import PanicException

    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        yield
    except InputError:
        raise
    except (Exception, PanicException) as error:  # A damaged file brings any kind out of these libraries.
        raise InputError(f"{path} is not a sound {path.suffix} file: {str(error)[:200]}") from error


def _find(name: str, columns: Mapping[str, Column], owner: str) -> str:
    if name in columns:
        return name
    found = [key for key, column in columns.items() if name == column.title] or [
        key for key, column in columns.items() if plain(name) in (plain(key), plain(column.title))
    ]
    if len(found) > 1:
        raise InputError(f"in {owner}, '{name}' may be any of the columns {some(found)}")
    if not found:
        raise InputError(unknown(f"{owner} has no column", name, columns))
    return found[0]


def _asked(word: str, columns: Mapping[str, Column], owner: str) -> tuple[str, Column]:
    with suppress(InputError):
        return (key := _find(word, columns, owner)), columns[key]
    name, unit = split_title(word.removeprefix("-"))
    column = columns[key := _find(name, columns, owner)]
    return key, replace(column, values=-column.values if word[:1] == "-" else column.values, unit=unit or column.unit)


def _timed(owner: str, columns: Mapping[str, Column], time: str | None, about: Mapping[str, Any]) -> SignalTable:
    key, clock = _asked(time or time_column(columns, owner), columns, owner)
    signals = {name: column for name, column in columns.items() if name != key}
    if not signals:
        raise InputError(f"{owner} has no column but the time")
    for each in signals.values():
        if len(each.values) != len(clock.values):
            raise InputError(f"{owner} has {len(clock.values)} times, but {len(each.values)} values of '{each.title}'")
    seconds, has_unit = _seconds(key, clock, owner)
    return SignalTable(owner, signals, dict.fromkeys(signals, seconds), about, "" if has_unit else key)


def _seconds(name: str, clock: Column, owner: str) -> tuple[Array, bool]:
    seconds, has_unit = in_seconds(name, clock, owner)
    return increasing(clock, seconds, owner), has_unit
