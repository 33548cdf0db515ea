"""The loop over ticks and rows. These routines are printed as C, so there is no Python in a step."""

from ctypes import Structure

from tierod.master.records import DIVERGED, STOPPED, UNSTABLE, Code, Run, Shared, Ticks, advance, time_at
from tierod.toolchain.routines import Floats, record

SWINGS = 30  # Steps in a row in which a signal turns round, and moves further than in the one before.
RUNAWAY = 1000.0  # The factor by which its change may grow at a steady rate of over STEADY_RATE in each step.
STEADY_RATE = 1.005


@record
class Lag(Structure):
    """A signal on an algebraic loop that lags by a step. In each step, its error is multiplied by the loop's gain."""

    slot: int
    value: float
    change: float
    gain: float
    swings: int
    growth: float


def count_diverged(shared: Shared) -> int:
    count = 0
    for place in range(shared.watched_runs):
        watched: Run = shared.watched[place]
        for slot in range(watched.count):
            value = shared.slots[watched.first + slot]
            count += value - value != 0
    return count


def take_tick(code: Code, shared: Shared, clock: Ticks) -> int:
    shared.last_call[1] = clock.time
    status = int(code.tick(code.words, shared, clock))
    if status:
        return status
    if count_diverged(shared):
        return DIVERGED
    if shared.stopping:
        shared.stopped_at = time_at(clock, clock.count + 1)
        return STOPPED
    return 0


def runs_away(lag: Lag, value: float) -> int:
    change = value - lag.value
    if abs(change) <= 1e-9 * abs(value):
        return 0
    gain = change / lag.change if lag.change != 0 else 0.0
    is_steady = gain > STEADY_RATE and abs(gain - lag.gain) < 1e-3 * (gain - 1)
    lag.swings = lag.swings + 1 if gain < -1 else 0
    lag.growth = lag.growth * gain if is_steady else 1.0
    lag.value = value
    lag.change = change
    lag.gain = gain
    return lag.swings > SWINGS or lag.growth > RUNAWAY


def copy(source: Floats, count: int, target: Floats) -> None:
    for place in range(count):
        target[place] = source[place]


def record_row(shared: Shared, time: float, rows: Floats, row: int) -> None:
    column = row * (shared.column_count + 1) + 1
    rows[column - 1] = time
    for place in range(shared.recorded_runs):
        recorded: Run = shared.recorded[place]
        copy(shared.slots + recorded.first, recorded.count, rows + column)
        column += recorded.count


def run(
    code: Code, lags: list[Lag], lag_count: int, shared: Shared, clock: Ticks, every: int, count: int, rows: Floats
) -> int:
    """Takes `every` ticks for each of `count` rows, and records those if it is given room. Returns a status."""
    for row in range(count):
        for _ in range(every):
            status = take_tick(code, shared, clock)
            if status:
                return status
            for place in range(lag_count):
                lag: Lag = lags[place]
                if runs_away(lag, shared.slots[lag.slot]):
                    return UNSTABLE
            advance(clock)
        if rows:
            record_row(shared, clock.time, rows, row)
    return 0
