"""The last row of a run that an FMU has asked to stop."""

from collections.abc import Collection

import numpy as np

from tierod.arrays import Array
from tierod.master.memory import Memory


def last_row(memory: Memory, stoppers: Collection[str], row_before: Array, time: float) -> Array:
    """The other members have finished the step in which it stopped, so their signals are taken back to `time`."""
    share = (time - row_before[0]) / (memory.shared.stopped_at - row_before[0])
    row = [time]
    for before, (name, place) in zip(row_before[1:], memory.recorded.items(), strict=True):
        signal, after = memory.network.signals[name], memory.slots[place]
        if signal.link.source.element in stoppers or share == 1:
            row.append(after)
        elif signal.variable.variability == "continuous":
            row.append(before + (after - before) * share)
        else:
            row.append(after if share > 0.5 else before)
    return np.array(row)
