"""Steps that may be taken again: to settle loops, and to keep the coupling error within a tolerance."""

from typing import Any

import numpy as np

from tierod.master.compiling import compiled
from tierod.master.loop import DENOMINATOR, DISCARD, LAST_TICK, NUMERATOR, ORIGIN, PARTS, TICK, UNSETTLED, run

HALVINGS = 14  # The shortest step is the longest over 2 to this power.
ITERATIONS = 60
# This many jumps below this share of its size mark a sampled signal, whose stairs no step is short enough to foresee.
STAIRS, STAIR = 8, 0.01

# A linked signal: its slot, that of the guess at it if it is iterated, and whether its error is a held input's.
SIGNAL = np.dtype(
    [
        ("slot", np.int64),
        ("guess", np.int64),
        ("held", np.int64),
        ("slope", float),
        ("scale", float),
        ("stair", float),
        ("stairs", np.int64),
    ]
)
TOLERANCE, SETTLING, INSISTS, LEVEL, LAST_STEP, FORCED = range(6)  # The places in `control`.


@compiled
def run_controlled(
    operations: Any,
    saving: Any,
    restoring: Any,
    transfers: Any,
    memory: Any,
    signals: Any,
    inverse: Any,
    control: Any,
    clock: Any,
    first: int,
    every: int,
    rows: Any,
) -> tuple[int, int, int]:
    """As `run`, but each tick is halved and doubled as the error asks. The iterated signals come first in `signals`.

    A failure in `saving` or `restoring` is returned as that of an operation past the end of `operations`.
    """
    slots, whole = memory[0], 1 << HALVINGS
    inner = clock.copy()
    for done in range(len(rows) * every):
        row, part = rows[done // every : done // every + 1], 0
        while part < whole:
            size = whole >> int(control[LEVEL])
            step = clock[TICK] * size / whole
            inner[ORIGIN] = clock[ORIGIN] + (first + done + part / whole) * clock[NUMERATOR] / clock[DENOMINATOR]
            inner[NUMERATOR], inner[DENOMINATOR], inner[TICK], inner[LAST_TICK] = step, 1.0, step, control[LAST_STEP]
            _, failed, status = run(saving, transfers, memory, inner, 0, 1, row)
            if status:
                return done, PARTS * len(operations) + failed, status
            before, history = slots.copy(), transfers.copy()
            failed, status = _settle(
                operations, restoring, transfers, memory, signals, inverse, control, inner, row, before, history
            )
            can_halve = control[TOLERANCE] > 0 and size > 1
            if status and not (can_halve and status in (DISCARD, UNSETTLED)):
                return done, failed, status
            error = _error(signals, slots, before, step) / control[TOLERANCE] if control[TOLERANCE] > 0 else 0.0
            if can_halve and (status or error > 1):
                failed, status = _go_back(restoring, transfers, memory, inner, row, before, history)
                if status:
                    return done, PARTS * len(operations) + failed, status
                control[LEVEL] += 1
                continue
            for signal in signals:
                surprise = _surprise(signal, slots, before, step)
                if error > 1 and not signal.held and control[TOLERANCE] < surprise < STAIR:
                    signal.stairs += 1
                    signal.stair = max(signal.stair, 2 * surprise) if signal.stairs > STAIRS else 0.0
                signal.slope = (slots[signal.slot] - before[signal.slot]) / step
                signal.scale = max(signal.scale, abs(slots[signal.slot]))
            part, control[LAST_STEP] = part + size, step
            control[FORCED] += error > 1
            # Twice the step has four times the error, and must start on its own grid.
            if error < 0.2 and control[LEVEL] > 0 and part % (2 * size) == 0:
                control[LEVEL] -= 1
        row[0, 0] = clock[ORIGIN] + (first + done + 1) * clock[NUMERATOR] / clock[DENOMINATOR]
    return len(rows) * every, -1, 0


@compiled
def _settle(
    operations: Any,
    restoring: Any,
    transfers: Any,
    memory: Any,
    signals: Any,
    inverse: Any,
    control: Any,
    clock: Any,
    row: Any,
    before: Any,
    history: Any,
) -> tuple[int, int]:
    """One step, repeated until the iterated signals end where they were guessed to, by Broyden's method.

    `inverse` is its estimate of the inverse Jacobian, which the next step starts from.
    """
    slots, count = memory[0], len(inverse)
    guess, change, miss, last_miss = np.empty(count), np.zeros(count), np.empty(count), np.zeros(count)
    for i in range(count):
        guess[i] = slots[signals[i].slot] + signals[i].slope * clock[TICK]
    for iteration in range(ITERATIONS + 2 * count):
        for i in range(count):
            slots[signals[i].guess] = guess[i]
        _, failed, status = run(operations, transfers, memory, clock, 0, 1, row)
        worst = 0.0
        for i in range(count):
            miss[i] = slots[signals[i].slot] - guess[i]
            worst = max(worst, abs(miss[i]) / max(signals[i].scale, abs(guess[i])))
        if status or worst <= control[SETTLING]:
            return failed, status
        if iteration:
            answer = _times(inverse, miss - last_miss)
            weight = change / signals["scale"][:count] ** 2
            overlap = (weight * answer).sum()
            if overlap != 0:
                inverse += np.outer(change - answer, _times(inverse.T, weight) / overlap)
        change, last_miss = -_times(inverse, miss), miss.copy()
        guess += change
        failed, status = _go_back(restoring, transfers, memory, clock, row, before, history)
        if status:
            return PARTS * len(operations) + failed, status
    inverse[:] = -np.eye(count)
    if control[INSISTS]:
        return -1, UNSETTLED
    for signal in signals[:count]:
        slots[signal.guess] = slots[signal.slot]
    return run(operations, transfers, memory, clock, 0, 1, row)[1:]  # type: ignore[no-any-return]


@compiled
def _go_back(
    restoring: Any, transfers: Any, memory: Any, clock: Any, row: Any, before: Any, history: Any
) -> tuple[int, int]:
    for i in range(len(before)):
        memory[0][i] = before[i]
    for i in range(len(history)):
        transfers[i] = history[i]
    _, failed, status = run(restoring, transfers, memory, clock, 0, 1, row)
    return failed, status


@compiled
def _surprise(signal: Any, slots: Any, before: Any, step: float) -> Any:
    """How far a signal has left the course that its receivers could foresee, over its size."""
    foreseen = before[signal.slot] + (0.0 if signal.held else signal.slope * step)
    return abs(slots[signal.slot] - foreseen) / max(signal.scale, abs(slots[signal.slot]))


@compiled
def _error(signals: Any, slots: Any, before: Any, step: float) -> float:
    worst = 0.0
    for signal in signals:
        worst = max(worst, _surprise(signal, slots, before, step) - signal.stair)
    return worst


@compiled
def _times(matrix: Any, vector: Any) -> Any:
    product = np.zeros(len(vector))
    for i in range(len(vector)):
        for j in range(len(vector)):
            product[i] += matrix[i, j] * vector[j]
    return product
