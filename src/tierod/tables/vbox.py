"""Racelogic's VBOX files. They are text, but say what their columns are in only above the table."""

from dataclasses import replace
from itertools import dropwhile, islice, takewhile
from pathlib import Path

from tierod.tables.columns import Column
from tierod.tables.csv import MAX_TITLE_ROWS
from tierod.tables.times import PACKED
from tierod.units import is_known


def with_units(columns: list[Column], path: Path) -> list[Column]:
    """The time is packed, and the section [header] has a line such as `velocity kmh` for each column."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = dropwhile(lambda line: line.strip().lower() != "[header]", islice(file, MAX_TITLE_ROWS))
        section = takewhile(lambda line: not line.startswith("["), islice(lines, 1, None))
        channels = [words for line in section if (words := line.split())]
    units = [words[-1] if len(words) > 1 and is_known(words[-1]) else "" for words in channels]
    if len(units) != len(columns):
        units = [""] * len(columns)
    return [
        replace(column, unit=PACKED if column.title.lower() == "time" else column.unit or unit)
        for column, unit in zip(columns, units, strict=True)
    ]
