"""CSV as spreadsheets and loggers save it. The top of the file gives its layout, and polars reads the rest."""

import csv
import mmap
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, cast

import numpy as np
import polars as pl

from tierod.errors import InputError
from tierod.tables.cells import decimal_mark, is_clock, is_number, numbers
from tierod.tables.columns import Column, Rows
from tierod.tables.titles import split_title, unit_text
from tierod.units import is_known

MAX_BYTES = 4 * 2**30
MAX_TITLE_ROWS = 1000
MAX_HEADER_ROWS = 3  # Names, meanings and units.
SEPARATORS = "\t;|, "

_LABELS_OF_UNITS = ("unit", "units", "einheit", "einheiten", "单位")
_LINE = re.compile(rb"[^\r\n]*+(?:\r{0,2}\n|\r)|[^\r\n]+")
_BLANKS = re.compile(rb"(?m)^ +|(?<! )( ++)(?![\[(])")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    titles: Row
    units: Row
    first: int  # The first line of numbers, from 0.
    decimal: str


_catching = threading.Lock()  # Python's filters of warnings are the same for all threads.


def read_delimited(path: Path, is_key: Callable[[str], bool]) -> list[Column]:
    """`is_key` knows a name that the header should have, which tells it from the title rows above."""
    try:
        if not 0 < (size := path.stat().st_size) <= MAX_BYTES:
            raise InputError(f"{path} is " + (f"larger than the limit of {MAX_BYTES >> 30} GiB" if size else "empty"))
        # The file is mapped, since a copy would cost half as much as reading its numbers.
        with (
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
            _catching,
            warnings.catch_warnings(record=True, action="always") as complaints,
        ):
            columns = _read(data, path, is_key)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except pl.exceptions.PanicException as error:
        raise InputError(f"{path} is not sound CSV: look for a stray quotation mark") from error
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not sound CSV: {str(error).splitlines()[0][:200]}") from error
    if any("malformed" in str(complaint.message) for complaint in complaints):
        raise InputError(f"{path} is not sound CSV: a quotation mark is not closed")
    return columns


def _read(data: mmap.mmap, path: Path, is_key: Callable[[str], bool]) -> list[Column]:
    lines = [match[0] for match in islice(_LINE.finditer(data), MAX_TITLE_ROWS + 50)]
    if any(b"\0" in line for line in lines[:2]):
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
    layout = _layout(lines, is_key) or _layout(lines, bool)
    if not layout:
        raise InputError(f"{path} has no row of two or more names with rows of numbers below it")
    start, source, skip = sum(map(len, lines[: layout.first])), cast(Path | bytes, path.absolute()), layout.first
    if layout.separator == " " or any(line.endswith((b"\r", b"\r\r\n")) for line in lines):
        source, skip = _tidied(re.sub(rb"\r{0,2}\n|\r", b"\n", data[start:]), layout.separator), 0

    def has(text: str) -> bool:
        return data.find(text.encode(), start - 1) >= 0

    read = partial(
        pl.scan_csv,
        source,
        glob=False,
        skip_lines=skip,
        has_header=False,
        separator=_mark(layout.separator),
        # A mark within a cell, as in 17" rim, quotes nothing.
        quote_char='"' if has('"') and any(has(each + '"') for each in layout.separator + "\r\n") else None,
        decimal_comma=layout.decimal == "," != layout.separator,
        ignore_errors=True,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        encoding="utf8-lossy",
    )
    return _columns(read, layout, path, doubtful=layout.decimal == "," and has("."))


def _cells(line: bytes, separator: str) -> Row:
    text = _tidied(line, separator).decode("utf-8-sig", "replace").strip("\r\n")
    try:
        cells = [each.strip() for each in next(csv.reader([text], delimiter=_mark(separator), skipinitialspace=True))]
    except csv.Error:
        return []
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _tidied(text: bytes, separator: str) -> bytes:
    """Columns that blanks line up become columns between tabs."""
    return _BLANKS.sub(lambda match: b"\t" if match[1] else b"", text) if separator == " " else text


def _mark(separator: str) -> str:
    return "\t" if separator == " " else separator


def _layout(lines: Sequence[bytes], is_key: Callable[[str], bool]) -> Layout | None:
    for separator in (separator for separator in SEPARATORS if any(separator.encode() in line for line in lines)):
        rows = ((number, row) for number, line in enumerate(lines) if (row := _cells(line, separator)))
        if layout := _header(rows, separator, is_key):
            return layout
    return None


def _header(rows: Iterator[tuple[int, Row]], separator: str, is_key: Callable[[str], bool]) -> Layout | None:
    above: list[Row] = []
    header, keys = 0, list[int]()  # Which of the rows above has the names, and where the known ones stand in it.
    data: list[tuple[int, Row]] = []
    for number, row in rows:
        if _is_numeric(row):
            if keys:
                data += [(number, row), *islice(rows, 40)]
                break
            above.clear()
        elif keys and is_key is not bool and all(is_number("".join(row[key : key + 1])) for key in keys):
            data.append((number, row))  # It has a time, however many words stand beside that.
        elif len(row) > 1 or not row[0].startswith("#"):
            titles = [row[0].lstrip("#% "), *row[1:]]
            named = [place for place, title in enumerate(titles) if is_key(split_title(title)[0])]
            if named and sum(map(bool, titles)) > 1 and not (keys and _is_all_units(titles)):
                header, keys, data = len(above), named, []
            if not data:
                above.append(titles)
                keys = keys if len(above) - header <= MAX_HEADER_ROWS else []
    if not data:
        return None
    decimal = decimal_mark((cell for _, row in data for cell in row[:50]), separator)
    return Layout(separator, above[header], _units(above, header), data[0][0], decimal)


def _is_numeric(row: Row) -> bool:
    filled = list(filter(None, row))
    numeric = is_number(filled[0]) or sum(map(is_number, filled)) > max(1, len(filled) / 2)
    # A map's header has the names of both axes in its corner, and then numbers.
    return numeric and not _names_units(row) and "\\" not in row[0]


def _units(above: list[Row], header: int) -> Row:
    """Of the rows below the names, the one with most units, or the shorter. Or else a row of units above them."""

    def rank(row: Row) -> tuple[int, int]:
        return -sum(is_known(unit_text(cell)) for cell in row), len("".join(row))

    nearby = above[:header][1 - MAX_HEADER_ROWS :]
    over = [row for row in nearby if _is_all_units(row) and len(row) <= len(above[header])]
    return min(above[header + 1 :] or over, key=rank, default=[])


def _is_all_units(row: Row) -> bool:
    has_label = row[0].lower().rstrip(":") in _LABELS_OF_UNITS
    units = list(filter(None, map(unit_text, row[has_label:])))
    return len(row) > 1 and bool(units) and all(map(is_known, units))


def _names_units(row: Row) -> bool:
    """As `s, 1, 1` does."""
    return not is_number(row[0]) and bool(row[0]) and all(cell == "1" for cell in row if is_number(cell))


def _columns(read: Callable[..., pl.LazyFrame], layout: Layout, path: Path, doubtful: bool) -> list[Column]:
    """Polars reads the plain columns. Those where it finds no number, or all if it is `doubtful`, are read as text."""
    # One column more than the header has catches the rows that are too long.
    keys = [str(place) for place in range(len(layout.titles) + 1)]
    frame = read(schema=dict.fromkeys(keys[:-1], pl.Float64) | {keys[-1]: pl.String}).collect()
    if odd := [key for key in keys[:-1] if doubtful or frame[key].has_nulls()]:
        frame = frame.with_columns(read(schema=dict.fromkeys(keys, pl.String)).select(odd).collect())
    frame = frame.with_columns(pl.col(pl.String).str.strip_chars(' \t\r"\xa0').replace("", None))
    lines: Any = None
    if keys[0] in odd:
        frame = _without_remarks(frame.with_row_index("line"), keys)
        lines = frame["line"].to_numpy()
    place = Rows(layout.first, lines)
    if len(long := frame[keys[-1]].is_not_null().arg_true()):
        hint = ": with decimal commas, separate the columns by semicolons" if layout.separator == "," else ""
        raise InputError(f"{path}, {place(long[0])}: there are more cells than the header's {len(layout.titles)}{hint}")
    columns = []
    for key, title, unit in zip_longest(keys[:-1], layout.titles, layout.units[: len(layout.titles)], fillvalue=""):
        cells, unit = frame[key], unit_text(unit)
        if key in odd and len(cells) and cells.str.ends_with("%").all() and cells[0]:
            cells, unit = cells.str.strip_chars_end("% \xa0"), "%"
        if key in odd and len(cells) and is_clock(cells[0] or "") and ":" not in unit + split_title(title)[1]:
            unit = "s"
        values, fault = numbers(cells, layout.decimal) if key in odd and len(cells) else (cells.to_numpy(), "")
        if title:
            name = re.sub(r"^'(?=\s*[-=+@])", "", title)
            columns.append(Column(name, np.asarray(values), unit, fault, place, cells if fault else None))
    return columns


def _without_remarks(frame: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Drops empty rows, comments, and the lines of text below the last number."""
    comment = pl.col(keys[0]).str.contains(r"^(#( |$)|#[^A-Z]|//)").fill_null(False)
    # A spreadsheet's #REF! stands for a number too.
    digits = pl.col(pl.String).str.contains(r"^([-+\u2212]?[.,]?\d|#[A-Z])").fill_null(False)
    numeric = pl.any_horizontal(digits, pl.col(pl.Float64).is_not_null())
    filled = pl.any_horizontal(pl.col(keys).is_not_null())
    return frame.filter(filled & ~comment & (pl.col("line") <= pl.col("line").filter(numeric).max()))
