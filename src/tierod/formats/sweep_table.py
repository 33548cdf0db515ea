"""The table of a sweep as a file."""

import json
from pathlib import Path

from tierod import files
from tierod.analysis.sweeps import Sweep
from tierod.formats.results import as_text

SUFFIXES = (".csv", ".parquet")


def save_sweep(sweep: Sweep, path: Path) -> None:
    """Every number is kept exactly, and a figure that a run did not give is empty."""
    import polars as pl

    frame = pl.DataFrame(
        [
            pl.Series(name, values.tolist() if values.dtype == object else values, nan_to_null=True)
            for name, values in sweep.items()
        ]
    ).with_columns(pl.col("error").replace("", None))
    with files.replacing(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".parquet":
            frame.write_parquet(file, metadata={"tierod": json.dumps({"name": sweep.name, "units": sweep.units})})
        else:
            frame.with_columns(pl.col(pl.String).map_elements(as_text, pl.String)).rename(as_text).write_csv(file)
