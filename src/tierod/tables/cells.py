"""Numbers as spreadsheets and loggers spell them."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from tierod.arrays import Array
from tierod.tables.times import from_first_row

# Either a fraction or a number in the thousands.
_UNCLEAR = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_GROUPED = {
    ",": r"^[-+]?[1-9]\d{0,2}((,\d{3})+\.\d*|(,\d{3}){2,})$",
    ".": r"^[-+]?[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})$",
}
_SPACED = r"^[-+]?[1-9]\d{0,2}([\s'\u2019]\d{3})+([.,]\d*)?$"
_CLOCK = r"^(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)$"
_DATE = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d"
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,:'\s]*([eE][-+]?\d+)?\s*%?|(?i:true|false|nan|-?inf)|" + _DATE + ".*")


def is_number(cell: str) -> bool:
    return len(cell) < 100 and bool(_NUMBER.fullmatch(cell))


def is_clock(cell: str) -> bool:
    """Whether it is a date or a time of day, which `numbers` gives in seconds."""
    return bool(re.match(f"{_DATE}|{_CLOCK}", cell.replace(",", ".")))


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The mark that most of these cells show. Where none tells, a semicolon between them speaks for the comma."""
    marked = [cell for cell in cells if is_number(cell) and re.search("[.,]", cell)]
    marks = [re.findall("[.,]", cell)[-1] for cell in marked if not re.match(_UNCLEAR, cell)]
    if marks:
        return max(".,", key=marks.count)
    return "," if separator == ";" and marked else "."


def numbers(cells: pl.Series, decimal: str) -> tuple[Array, str]:
    """The cells' values, and what is wrong with the first that has none."""
    text, other = cells.str.replace("\N{MINUS SIGN}", "-", literal=True), "," if decimal == "." else "."
    # The top of a file may be all zeros, so a column's own fractions count for more.
    fractions = text.filter(text.str.contains(r"^[-+]?\d*[.,]\d+$") & ~text.str.contains(_UNCLEAR))
    if len(fractions) and fractions.str.contains(other, literal=True).all():
        other = decimal
    if text.head(1).str.contains(_DATE).any():
        values, unclear = _seconds_from_first(text), pl.repeat(False, len(text), eager=True)
    else:
        text = _where(text.str.contains(_SPACED), text.str.replace_all(r"[\s'\u2019]", ""), text)
        unclear = text.str.contains(_UNCLEAR) & text.str.contains(other, literal=True)
        if (grouped := text.str.contains(_GROUPED[other])).any():
            text = _where(grouped | unclear, text.str.replace_all(other, "", literal=True), text)
            unclear = unclear & False
        text = text.str.replace(",", ".", literal=True).str.replace("(?i)^true$", "1").str.replace("(?i)^false$", "0")
        values = text.cast(pl.Float64, strict=False).set(unclear.fill_null(False), None)
        if text.head(1).str.contains(_CLOCK).any():
            hours, minutes, seconds = text.str.extract_groups(_CLOCK).struct.unnest().cast(pl.Float64)
            of_day = (3600 * hours.fill_null(0) + 60 * minutes + seconds).to_numpy()
            values = pl.Series(from_first_row(of_day), nan_to_null=True)
    found = values.to_numpy()
    row = int(np.isfinite(found).argmin())
    if np.isfinite(found[row]) or not cells[row] or values[row] is not None:
        return found, ""
    cell = cells[row][:40]
    if unclear[row]:
        return found, f"'{cell}' may be a fraction or be in the thousands: save the file without thousands separators"
    return found, f"'{cell}' is not a number"


def _where(condition: pl.Series, chosen: pl.Series, otherwise: pl.Series) -> pl.Series:
    return chosen.zip_with(condition.fill_null(False), otherwise)


def _seconds_from_first(text: pl.Series) -> pl.Series:
    zoned = text.head(1).str.contains(r"(Z|[-+]\d\d:?\d\d)$").any()
    dates = text.str.replace(" ", "T").str.replace(",", ".")
    moments = dates.str.to_datetime(
        "%Y-%m-%dT%H:%M:%S%.f" + ("%#z" if zoned else ""), time_unit="us", strict=False
    ).cast(pl.Int64)
    return pl.Series((moments - (moments[0] or 0)).to_numpy() / 1e6, nan_to_null=True)
