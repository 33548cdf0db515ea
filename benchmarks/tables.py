"""A log of a million rows is loaded, and a result of a million rows saved, beside the bare library."""

import numpy as np
import polars as pl
from benchmarks.harness import FOLDER, best, show, target
from scipy.io import savemat

from tierod.model.variable import Variable
from tierod.tables.result import Result
from tierod.tables.result_files import save_result
from tierod.tables.signals import read_table

ROWS, SIGNALS = 1_000_000, 7


def against(label, ours, bare):
    ours, bare = best(ours, repeats=3), best(bare, repeats=3)
    show(label, ours)
    return target("  against the bare library", ours / bare, at_most=2)


def measure():
    print(f"Tables of {ROWS} rows and {SIGNALS} signals")
    time = np.arange(ROWS) / 1000
    table = np.column_stack([time, *(np.sin(time * number) for number in range(1, SIGNALS + 1))])
    result = Result("waves", [Variable(f"wave_{number}", "output", unit="m") for number in range(SIGNALS)], table)
    csv, parquet, mat = (FOLDER / f"waves.{suffix}" for suffix in ("csv", "parquet", "mat"))

    def frame():
        return pl.DataFrame(table, list(result))

    yield against("save CSV", lambda: save_result(result, csv), lambda: frame().write_csv(csv))
    yield against("save Parquet", lambda: save_result(result, parquet), lambda: frame().write_parquet(parquet))
    yield against("save MAT", lambda: save_result(result, mat), lambda: savemat(mat, dict(result)))

    def load(file):
        log = read_table(file)
        return [log.values(name) for name in log.columns]

    yield against("load Parquet", lambda: load(parquet), lambda: pl.read_parquet(parquet))
    yield against("load CSV", lambda: load(csv), lambda: pl.read_csv(csv))
    german = {"separator": ";", "decimal_comma": True}
    with csv.open("wb") as file:
        file.write(b"Test 1\r\n\r\n")
        frame().write_csv(file, line_terminator="\r\n", float_precision=6, **german)
    yield against(
        "load CSV with a title and decimal commas", lambda: load(csv), lambda: pl.read_csv(csv, skip_lines=2, **german)
    )
