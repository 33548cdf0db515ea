"""CSV as spreadsheets and loggers save it. The top of the file gives its layout, and polars reads the rest."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import polars as pl

from tierod import files
from tierod.errors import InputError
from tierod.formats.cells import decimal_mark, is_number, numbers
from tierod.formats.sheet import Column, split_title, unit_text

MAX_BYTES = 4 * 2**30
MAX_TITLE_ROWS = 1000
SEPARATORS = "\t;|, "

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
    width: int


def read_delimited(path: Path, is_key: Callable[[str], bool]) -> list[Column]:
    """`is_key` knows a name that the header should have, which tells it from the title rows above."""
    data = files.read(path, MAX_BYTES)
    lines = [match[0] for match in islice(_LINE.finditer(data), MAX_TITLE_ROWS + 50)]
    if any(b"\0" in line for line in lines[:2]):
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
    layout = _layout(lines, is_key) or _layout(lines, bool)
    if not layout:
        raise InputError(f"{path} has no row of two or more names with rows of numbers below it")
    body = memoryview(data)[sum(map(len, lines[: layout.first])) :]
    if layout.separator == " " or lines[layout.first].endswith((b"\r", b"\r\r\n")):
        body = memoryview(_tidied(re.sub(rb"\r{0,2}\n|\r", b"\n", body), layout.separator))
    try:
        with warnings.catch_warnings(record=True, action="always") as complaints:
            columns = _columns(body, layout, path)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not sound CSV: {str(error).splitlines()[0][:200]}") from error
    if any("malformed" in str(each.message) for each in complaints):
        raise InputError(f"{path} is not sound CSV: a quotation mark is not closed")
    return columns


def split_line(line: bytes, separator: str) -> Row:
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
    for separator in (each for each in SEPARATORS if any(each.encode() in line for line in lines)):
        rows = ((number, row) for number, line in enumerate(lines) if (row := split_line(line, separator)))
        if layout := _header(rows, separator, is_key):
            return layout
    return None


def _header(rows: Iterator[tuple[int, Row]], separator: str, is_key: Callable[[str], bool]) -> Layout | None:
    above: list[Row] = []
    for number, row in rows:
        filled = list(filter(None, row))
        numeric = is_number(filled[0]) or sum(map(is_number, filled)) > max(1, len(filled) / 2)
        # A map's header has the names of both axes in its corner, and then numbers.
        if not numeric or _names_units(row) or "\\" in row[0]:
            if len(row) > 1 or not row[0].startswith("#"):
                above.append([row[0].lstrip("#% "), *row[1:]])
            continue
        for depth, titles in enumerate(reversed(above[-3:])):
            if sum(map(bool, titles)) > 1 and any(is_key(split_title(title)[0]) for title in titles):
                sample = [row, *(each for _, each in islice(rows, 40))]
                decimal = decimal_mark((cell for each in sample for cell in each[:50]), separator)
                # Of a row of descriptions and a row of units, the units are the shorter.
                units = min(above[len(above) - depth :], key=lambda each: len("".join(each)), default=[])
                return Layout(separator, titles, units, number, decimal, len(titles))
        above.clear()
    return None


def _names_units(row: Row) -> bool:
    """As `s, 1, 1` does."""
    return not is_number(row[0]) and bool(row[0]) and all(cell == "1" for cell in row if is_number(cell))


def _columns(body: memoryview, layout: Layout, path: Path) -> list[Column]:
    # One column more than the header has catches the rows that are too long.
    keys, mark = [str(place) for place in range(layout.width + 1)], _mark(layout.separator)
    source = b"".join([mark.join(keys).encode(), b"\n", body])
    # A mark within a cell, as in 17" rim, quotes nothing.
    quoted = b'"' in source and (b'\n"' in source or f'{mark}"'.encode() in source)

    def read(kind: type[pl.DataType], chosen: list[str]) -> pl.DataFrame:
        return pl.read_csv(
            source,
            separator=mark,
            quote_char='"' if quoted else None,
            schema=dict.fromkeys(keys[:-1], kind) | {keys[-1]: pl.String},
            columns=chosen,
            decimal_comma=layout.decimal == "," != mark,
            ignore_errors=True,
            truncate_ragged_lines=True,
            encoding="utf8-lossy",
        )

    # Polars reads the plain columns. Only those where it finds no number, or might misread one, are read as text.
    frame = read(pl.Float64, keys)
    doubtful = layout.decimal == "," and b"." in source
    odd = [key for key in keys[:-1] if doubtful or frame[key].has_nulls()]
    if odd:
        frame = frame.with_columns(read(pl.String, odd))
    frame = frame.with_columns(pl.col(pl.String).str.strip_chars(' \t\r"\xa0').replace("", None))
    lines = None
    if keys[0] in odd:
        frame = _without_remarks(frame.with_row_index("line"), keys)
        lines = frame["line"].to_numpy()

    def place(row: int) -> str:
        return f"row {layout.first + 1 + (row if lines is None else lines[row])}"

    if len(long := frame[keys[-1]].is_not_null().arg_true()):
        hint = ": with decimal commas, separate the columns by semicolons" * (mark == ",")
        raise InputError(f"{path}, {place(long[0])}: there are more cells than the header's {layout.width}{hint}")
    columns = []
    for key, title, unit in zip_longest(keys[:-1], layout.titles, layout.units[: layout.width], fillvalue=""):
        cells, unit = frame[key], unit_text(unit)
        if key in odd and len(cells) and cells.str.ends_with("%").all() and cells[0]:
            cells, unit = cells.str.strip_chars_end("% \xa0"), "%"
        values, fault = numbers(cells, layout.decimal) if key in odd and len(cells) else (cells.to_numpy(), "")
        if title:
            columns.append(Column(re.sub(r"^'(?=\s*[-=+@])", "", title), np.asarray(values), unit, fault, place))
    return columns


def _without_remarks(frame: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Drops empty rows, comments, and the lines of text below the last number."""
    comment = pl.col(keys[0]).str.contains(r"^(#( |$)|#[^A-Z]|//)").fill_null(False)
    digits = pl.col(pl.String).str.contains(r"^[-+\u2212]?[.,]?\d").fill_null(False)
    numeric = pl.any_horizontal(digits, pl.col(pl.Float64).is_not_null())
    filled = pl.any_horizontal(pl.col(keys).is_not_null())
    return frame.filter(filled & ~comment & (pl.col("line") <= pl.col("line").filter(numeric).max()))
