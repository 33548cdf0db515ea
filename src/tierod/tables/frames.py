"""Small tables as CSV or Parquet files."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tierod import files
from tierod.forks import uses_polars

SUFFIXES = (".csv", ".parquet")


@uses_polars
def save_columns(columns: Mapping[str, Any], path: Path, about: Mapping[str, Any]) -> None:
    """Every number is kept exactly, and NaN is an empty cell. Parquet keeps `about` as JSON, under `tierod`."""
    import polars as pl

    frame = pl.DataFrame(dict(columns), nan_to_null=True)
    content = io.BytesIO()
    if path.suffix.lower() == ".parquet":
        frame.write_parquet(content, metadata={"tierod": json.dumps(about)})
    else:
        frame = frame.with_columns(pl.col(pl.String).map_elements(as_text, pl.String))
        frame.rename(as_text).write_csv(content)
    files.write(path, content.getvalue())


def as_text(name: str) -> str:
    """Keeps a spreadsheet from taking a supplier's variable name for a formula."""
    return "'" + name if name.lstrip().startswith(("=", "+", "-", "@")) else name
