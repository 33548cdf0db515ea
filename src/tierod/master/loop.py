"""The compiled loop. It calls FMI functions by address, and knows no algorithm."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

SET_REAL, SET_INTEGER, STEP, GET_REAL, GET_INTEGER = range(5)
HOLD, INTERPOLATE, EXTRAPOLATE = range(3)
WARNING = 1

# One call. `references`, `values`, `orders` and `slopes` are addresses; `first` is a transfer or a slot.
OPERATION = np.dtype(
    [(name, np.uint64) for name in ("kind", "function", "instance", "references", "count", "values", "first")]
    + [(name, np.uint64) for name in ("slope_function", "slope_count", "orders", "slopes")]
)
# One link's way from a slot to a slot, and its memory of the last step.
TRANSFER = np.dtype(
    [(name, np.uint64) for name in ("coupling", "source", "target", "slope")]
    + [(name, np.float64) for name in ("factor", "offset", "last", "last_slope")]
)


@intrinsic  # type: ignore[untyped-decorator]
def _call(context: Any, function: Any, arguments: Any) -> Any:
    """Calls a C function that returns an int. Pointers and sizes pass as 64-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = [builder.extract_value(values[1], i) for i in range(len(arguments))]
        prototype = ir.FunctionType(ir.IntType(32), [value.type for value in given])
        return builder.call(builder.inttoptr(values[0], prototype.as_pointer()), given)

    return types.int32(function, arguments), generate


@njit(inline="always", error_model="numpy")  # type: ignore[untyped-decorator]
def _transfer(link: Any, slots: Any, per_step: float, per_last_step: float) -> None:
    value = slots[link.source] * link.factor + link.offset
    if link.coupling == INTERPOLATE:
        slots[link.target], slots[link.slope] = link.last, (value - link.last) * per_step
    elif link.coupling == EXTRAPOLATE:
        slope, bound = (value - link.last) * per_last_step, 2 * link.last_slope
        link.last_slope = slope
        # The step before limits the slope, so that a jump is not carried on into an overshoot.
        slots[link.target], slots[link.slope] = value, min(max(slope, min(bound, 0.0)), max(bound, 0.0))
    else:
        slots[link.target] = value
    link.last = value


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def run(
    operations: Any, transfers: Any, slots: Any, integers: Any, columns: Any, clock: Any, first: int, rows: Any
) -> tuple[int, int, int]:
    """Takes one step for each of `rows`, and fills the row with the time and the columns at its end.

    Step k starts at origin + k * numerator / denominator. Returns the steps done, and the operation and the status
    that ended them early, if any did.
    """
    origin, numerator, denominator, step, last_step = clock[0], clock[1], clock[2], clock[3], clock[4]
    per_step, per_last_step = 1 / step, 1 / last_step
    time = origin + first * numerator / denominator
    for row in range(len(rows)):
        for index in range(len(operations)):
            op = operations[index]
            if op.kind == STEP:
                status = _call(op.function, (op.instance, time, step, np.int32(1)))
            elif op.kind == GET_REAL:
                status = _call(op.function, (op.instance, op.references, op.count, op.values))
            elif op.kind == SET_REAL:
                for i in range(op.first, op.first + op.count):
                    _transfer(transfers[i], slots, per_step, per_last_step)
                status = _call(op.function, (op.instance, op.references, op.count, op.values))
                if op.slope_count and status <= WARNING:
                    arguments = (op.instance, op.references, op.slope_count, op.orders, op.slopes)
                    status = _call(op.slope_function, arguments)
            elif op.kind == SET_INTEGER:
                for i in range(op.count):
                    integers[i] = slots[transfers[op.first + i].source]
                status = _call(op.function, (op.instance, op.references, op.count, op.values))
            else:
                status = _call(op.function, (op.instance, op.references, op.count, op.values))
                for i in range(op.count):
                    slots[op.first + i] = integers[i]
            if status > WARNING:
                return row, index, status
        time = origin + (first + row + 1) * numerator / denominator
        per_last_step = per_step
        rows[row, 0] = time
        for column in range(len(columns)):
            rows[row, column + 1] = slots[columns[column]]
    return len(rows), -1, 0
