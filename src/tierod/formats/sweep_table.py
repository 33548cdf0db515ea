"""The table of a sweep as a file."""

from pathlib import Path

from tierod.analysis.sweeps import Sweep
from tierod.forks import uses_polars
from tierod.formats.frames import save_columns


@uses_polars
def save_sweep(sweep: Sweep, path: Path) -> None:
    import polars as pl

    columns = {name: values.tolist() if values.dtype == object else values for name, values in sweep.items()}
    columns["error"] = pl.Series([each or None for each in sweep.errors], dtype=pl.String)
    save_columns(columns, path, {"name": sweep.name, "units": sweep.units})
