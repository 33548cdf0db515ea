"""How a value gets from a slot to an input. These routines are printed as C, and a plan's code calls them."""

from ctypes import Structure

from tierod.master.records import DISCARD, Shared, Table, Ticks, time_at
from tierod.toolchain.routines import Floats, Function, Int32s, record


@record
class History(Structure):
    """What a link remembers of its source."""

    value: float
    slope: float
    tick: float


def interpolate(past: History, value: float, clock: Ticks, start: Floats, slope: Floats) -> None:
    start[0] = past.value
    slope[0] = (value - past.value) * clock.per_tick
    past.value = value


def extrapolate(past: History, value: float, clock: Ticks, start: Floats, slope: Floats) -> None:
    """The slope of the step before limits the new one, so that a jump is not carried on into an overshoot."""
    newest = (value - past.value) * clock.per_last_tick
    start[0] = value
    slope[0] = min(max(newest, min(2 * past.slope, 0.0)), max(2 * past.slope, 0.0))
    past.value = value
    past.slope = newest


def span(first: float, last: float, period: int, clock: Ticks, start: Floats, slope: Floats) -> None:
    start[0] = first
    slope[0] = (last - first) * clock.per_tick / period


def resample(
    past: History, value: float, ahead: int, its_period: int, period: int, clock: Ticks, start: Floats, slope: Floats
) -> None:
    """The line through the last two values that this link has seen of a source with another period."""
    known = float((clock.count + ahead) // its_period * its_period)
    if known > past.tick:
        past.slope = (value - past.value) / (known - past.tick)
        past.tick = known
    start[0] = value + past.slope * (clock.count + 1 - period - known)
    slope[0] = past.slope * clock.per_tick
    past.value = value


def relabel(value: float, pairs: Floats, count: int) -> float:
    for pair in range(count):
        if pairs[2 * pair] == value:
            return float(pairs[2 * pair + 1])
    return value


def widen(integers: Int32s, count: int, slots: Floats) -> None:
    for place in range(count):
        slots[place] = integers[place]


def rows_before(table: Table, time: float) -> int:
    low = 0
    high = table.rows
    while low < high:
        middle = (low + high) // 2
        if table.times[middle] < time:
            low = middle + 1
        else:
            high = middle
    return low


def sample_side(table: Table, side: int, time: float, probe: float) -> None:
    """From the rows on either side of `probe`. The ends of the table hold."""
    after = rows_before(table, probe)
    row = max(after - 1, 0)
    following = min(after, table.rows - 1)
    share = 0.0
    if following > row:
        share = min(max((time - table.times[row]) / (table.times[following] - table.times[row]), 0.0), 1.0)
    for column in range(table.columns):
        value = table.values[row * table.columns + column]
        if column < table.continuous:
            value += (table.values[following * table.columns + column] - value) * share
        table.slots[2 * column + side] = value


def sample(table: Table, period: int, clock: Ticks) -> None:
    """Each column's value just before the end of a step, and just after its start."""
    start = time_at(clock, clock.count + 1 - period)
    end = time_at(clock, clock.count + 1)
    rounding = 1e-6 * (end - start) + 1e-15 * abs(end)
    sample_side(table, 0, end, end - rounding if end > start else start + 1e-12 + rounding)
    sample_side(table, 1, start, start + rounding if end > start else start + 1e-12 + rounding)


def fail(shared: Shared, call: Function, status: int) -> int:
    shared.failed_call = call
    return status


def stops(shared: Shared, status: int) -> int:
    """Whether a step has failed only since its FMU asks to stop. The tick then goes on, to give the last row."""
    if status != DISCARD or not shared.asks_to_stop():
        return 0
    shared.stopping = 1
    return 1
