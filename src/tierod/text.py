"""Values as people read them, on the terminal and on pages."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def shown(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "-" if value != value else f"{value + 0:.6g}"
    return "" if value is None else str(value)


def printable(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def some(names: Iterable[object], most: int = 12) -> str:
    every = [str(name) for name in names]
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")


def with_unit(value: float, unit: str, digits: int = 6) -> str:
    return f"{value:.{digits}g} {unit if unit != '1' else ''}".strip()
