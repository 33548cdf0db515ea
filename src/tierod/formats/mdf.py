"""ASAM MDF files, through asammdf."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from tierod.errors import InputError
from tierod.formats.sheet import Column, from_array, unit_text


def read_mdf(path: Path) -> list[tuple[Column, Column]]:
    """Each channel with its own time. Where groups share a name, the later channels are `name#2` and so on."""
    try:
        from asammdf import MDF
    except ImportError as error:
        raise InputError(f"reading {path} needs asammdf: pip install 'tierod[mdf]'") from error

    found, seen = [], Counter[str]()
    with path.open("rb") as file, MDF(file) as log:
        for number, group in enumerate(log.groups):
            places = [place for place in range(len(group.channels)) if place != log.masters_db.get(number)]
            signals = log.select([(None, number, place) for place in places], ignore_value2text_conversions=True)
            clock = None
            for signal in (each for each in signals if len(each.timestamps)):
                clock = clock or from_array("time", signal.timestamps, "s")
                seen[signal.name] += 1
                name = signal.name + (f"#{seen[signal.name]}" if seen[signal.name] > 1 else "")
                column = from_array(name, signal.samples, unit_text(signal.unit))
                if signal.invalidation_bits is not None:
                    column = replace(column, values=np.where(signal.invalidation_bits, np.nan, column.values))
                found.append((clock, column))
    return found
