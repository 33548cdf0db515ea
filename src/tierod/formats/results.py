"""Result files."""

from pathlib import Path

from tierod.files import replacing
from tierod.master.result import Result

SUFFIXES = (".csv",)


def save_result(result: Result, path: Path) -> None:
    """Every number is written with the digits that give it back exactly."""
    import polars as pl

    columns = [
        pl.Series(_as_text(name), result[name]).cast(pl.Float64 if variable.type == "Real" else pl.Int64)
        for name, variable in result.variables.items()
    ]
    with replacing(path) as scratch, scratch.open("wb") as file:
        pl.DataFrame(columns).write_csv(file)


def _as_text(name: str) -> str:
    """Keeps a spreadsheet from taking a supplier's variable name for a formula."""
    return "'" + name if name.lstrip().startswith(("=", "+", "-", "@")) else name
