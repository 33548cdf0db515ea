"""The compiled loop. It calls FMI functions by address, and knows no algorithm."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from tierod.master.compiling import compiled
from tierod.master.plan import Coupling

NOTHING, SET_REAL, GET_INTEGER, SET_INTEGER, CONVERT, SAMPLE, SAVE, RESTORE, IN_PYTHON = range(9)
PARTS = 3  # Of an operation.
HOLD, INTERPOLATE, EXTRAPOLATE, RESAMPLE, SPAN = map(int, Coupling)
WARNING, DISCARD, DIVERGED, UNSETTLED = 1, 2, 100, 101  # The first two are FMI's.
ORIGIN, NUMERATOR, DENOMINATOR, TICK, LAST_TICK = range(5)  # The places in a clock.


def _record(whole: str, real: str = "") -> np.dtype[Any]:
    return np.dtype([(name, np.uint64) for name in whole.split()] + [(name, np.float64) for name in real.split()])


# Up to three parts for one member: what `kind` says, a step, and a read of real outputs. They are made in each tick
# that leaves `phase` when divided by `period`. `first` is a transfer or a slot.
OPERATION = _record(
    "kind period phase instance function references count values first slope_function slope_count orders slopes"
    " step read read_references read_count read_values",
    "member",
)
# One link's way from a slot to a slot, and its memory. `table` and `entries` are its stretch of the relabellings.
TRANSFER = _record("coupling source target slope table entries period ahead", "factor offset last last_slope last_tick")

_inlined = njit(inline="always", error_model="numpy")


@intrinsic  # type: ignore[untyped-decorator]
def _call(context: Any, function: Any, arguments: Any) -> Any:
    """Calls a C function that returns an int. Pointers and sizes pass as 64-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = [builder.extract_value(values[1], i) for i in range(len(arguments))]
        prototype = ir.FunctionType(ir.IntType(32), [value.type for value in given])
        return builder.call(builder.inttoptr(values[0], prototype.as_pointer()), given)

    return types.int32(function, arguments), generate


@_inlined  # type: ignore[untyped-decorator]
def _limited(slope: float, before: float) -> float:
    """The slope of the step before limits a new one, so that a jump is not carried on into an overshoot."""
    return min(max(slope, min(2 * before, 0.0)), max(2 * before, 0.0))


@_inlined  # type: ignore[untyped-decorator]
def _transfer(link: Any, slots: Any, tick: int, period: int, per_tick: float, per_last_tick: float) -> None:
    value = slots[link.source] * link.factor + link.offset
    if link.coupling == HOLD:
        slots[link.target] = value
        return
    if link.coupling == INTERPOLATE:
        slots[link.target], slots[link.slope] = link.last, (value - link.last) * per_tick
    elif link.coupling == EXTRAPOLATE:
        slope = (value - link.last) * per_last_tick
        slots[link.target], slots[link.slope], link.last_slope = value, _limited(slope, link.last_slope), slope
    elif link.coupling == SPAN:
        start = slots[link.source + np.uint64(1)] * link.factor + link.offset
        slots[link.target], slots[link.slope] = start, (value - start) * per_tick / period
    else:
        # Between members of different periods: the line through the source's last two values that this link has seen.
        known = float((tick + np.int64(link.ahead)) // np.int64(link.period) * np.int64(link.period))
        if known > link.last_tick:
            link.last_slope, link.last_tick = (value - link.last) / (known - link.last_tick), known
        slots[link.target] = value + link.last_slope * (tick + 1 - period - known)
        slots[link.slope] = link.last_slope * per_tick
    link.last = value


@_inlined  # type: ignore[untyped-decorator]
def _relabelled(link: Any, slots: Any, relabellings: Any) -> Any:
    value = slots[link.source]
    for entry in range(link.table, link.table + link.entries):
        if relabellings[entry, 0] == value:
            return relabellings[entry, 1]
    return value * link.factor + link.offset


@compiled
def _sample(times: Any, columns: Any, continuous: int, slots: Any, first: int, start: float, end: float) -> None:
    """Each column's value just before the end, and beside it that just after the start. The ends of the table hold."""
    rounding = 1e-6 * (end - start) + 1e-15 * abs(end)
    for side, time, probe in ((0, end, end - rounding), (1, start, start + rounding)):
        after = np.searchsorted(times, probe if end > start else start + 1e-12 + rounding)
        row, following = max(int(after) - 1, 0), min(int(after), len(times) - 1)
        share = min(max((time - times[row]) / (times[following] - times[row]), 0.0), 1.0) if following > row else 0.0
        for column in range(columns.shape[1]):
            rise = (columns[following, column] - columns[row, column]) * share if column < continuous else 0.0
            slots[first + 2 * column + side] = columns[row, column] + rise


@compiled
def run(
    operations: Any, transfers: Any, memory: Any, clock: Any, first: int, every: int, rows: Any
) -> tuple[int, int, int]:
    """From tick `first`, fills each of `rows` with the time and the recorded columns after `every` further ticks.

    Returns the ticks done, and the part of an operation and the status that ended them early, if any did.
    """
    slots, integers, columns, watched, relabellings, times, inputs, trail = memory
    origin, numerator, denominator, length = clock[ORIGIN], clock[NUMERATOR], clock[DENOMINATOR], clock[TICK]
    per_tick, per_last_tick, tick = 1 / length, 1 / clock[LAST_TICK], first
    time = origin + tick * numerator / denominator
    for row in range(len(rows)):
        for _ in range(every):
            trail[1] = time
            for index in range(len(operations)):
                op = operations[index]
                period = np.int64(op.period)
                if period != 1 and tick % period != np.int64(op.phase):
                    continue
                trail[0] = op.member
                status: Any = np.int32(0)
                if op.kind == SET_REAL:
                    link, last = op.first, op.first + op.count
                    while link < last:  # Most calls have one or two values, which a range costs too much for.
                        _transfer(transfers[link], slots, tick, period, per_tick, per_last_tick)
                        link += np.uint64(1)
                    status = _call(op.function, (op.instance, op.references, op.count, op.values))
                    if op.slope_count and status <= WARNING:
                        arguments = (op.instance, op.references, op.slope_count, op.orders, op.slopes)
                        status = _call(op.slope_function, arguments)
                elif op.kind != NOTHING:
                    end = origin + (tick + 1) * numerator / denominator
                    start = origin + (tick + 1 - period) * numerator / denominator
                    status = _other(op, transfers, slots, integers, relabellings, times, inputs, start, end)
                if status > WARNING:
                    return tick - first, PARTS * index, status
                if op.step:
                    start, span = time, length
                    if period != 1:
                        start, span = origin + (tick + 1 - period) * numerator / denominator, length * period
                    status = _call(op.step, (op.instance, start, span, np.int32(0)))
                    if status > WARNING:
                        return tick - first, PARTS * index + 1, status
                if op.read:
                    status = _call(op.read, (op.instance, op.read_references, op.read_count, op.read_values))
                    if status > WARNING:
                        return tick - first, PARTS * index + 2, status
            total = 0.0
            for place in watched:
                total += slots[place]
            if total - total != 0:
                return tick - first, -1, DIVERGED
            tick += 1
            time, per_last_tick = origin + tick * numerator / denominator, per_tick
        rows[row, 0] = time
        for column in range(len(columns)):
            rows[row, column + 1] = slots[columns[column]]
    return tick - first, -1, 0


@compiled
def _other(
    op: Any,
    transfers: Any,
    slots: Any,
    integers: Any,
    relabellings: Any,
    times: Any,
    inputs: Any,
    start: float,
    end: float,
) -> Any:
    """The rarer operations, kept out of the way of the others."""
    status = np.int32(0)
    if op.kind == GET_INTEGER:
        status = _call(op.function, (op.instance, op.references, op.count, op.values))
        for i in range(op.count):
            slots[op.first + i] = integers[i]
    elif op.kind == SET_INTEGER:
        for i in range(op.count):
            integers[i] = _relabelled(transfers[op.first + i], slots, relabellings)
        status = _call(op.function, (op.instance, op.references, op.count, op.values))
    elif op.kind == CONVERT:
        for i in range(op.first, op.first + op.count):
            slots[transfers[i].target] = _relabelled(transfers[i], slots, relabellings)
    elif op.kind == SAMPLE:
        _sample(times, inputs, np.int64(op.count), slots, np.int64(op.first), start, end)
    elif op.kind == IN_PYTHON:
        status = _call(op.function, (op.instance,))
    elif op.kind == SAVE:
        status = _call(op.function, (op.instance, op.values))
    else:
        status = _call(op.function, (op.instance, slots.view(np.uint64)[op.first]))
    return status
