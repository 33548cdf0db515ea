"""What the commands print."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tierod.report import page as report


def show_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Nothing is cut: the last column wraps on a terminal, and a pipe gets whole lines. An empty table is left out."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from tierod.text import shown

    table = Table(*(Column(Text(header)) for header in (title, *headers)), box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*(Text(shown(value)) for value in row))
    if table.row_count:
        console = Console(width=None if sys.stdout.isatty() else 10_000)
        with console.capture() as captured:
            console.print(table)
        print(*(line.rstrip() for line in captured.get().splitlines()), "", sep="\n")


def show_tables(*tables: "report.Table") -> None:
    for table in tables:
        show_table(table.headers[0], table.headers[1:], table.rows)


def show_files(keywords: Mapping[str, Any]) -> None:
    """Those that the command has written."""
    for path in filter(None, map(keywords.get, ("output", "report"))):
        print(path)
