"""Orders a routine's operations into nested branches, so that each runs only where its value is needed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from tierod.export.operations import Operation
from tierod.export.symbol import OP_CHOICE

MAX_NESTING = 12  # Compilers limit it. What lies deeper is computed on both sides of the inner conditions.

Outcome = tuple[int, bool]  # A condition's number, and whether it holds.
Guard = tuple[Outcome, ...]  # The branches that lead to a statement, outermost first.


class Assignment(NamedTuple):
    """One operation. A choice has one for each side, with that side as its only operand."""

    target: int
    operands: tuple[int, ...]
    guard: Guard


class Branch(NamedTuple):
    condition: int
    if_true: "Block"
    if_false: "Block"

    def targets(self) -> Iterator[int]:
        for statement in self.if_true + self.if_false:
            yield from statement.targets() if isinstance(statement, Branch) else [statement.target]


Block = list[Assignment | Branch]


def schedule(operations: list[Operation], results: Iterable[int]) -> Block:
    return _Scheduler(list(_assignments(operations, results))).block(())


def _assignments(operations: list[Operation], results: Iterable[int]) -> Iterator[Assignment]:
    """From last to first, each guarded by the outcomes that all its uses share and that are known before it."""
    shared: dict[int, set[Outcome]] = {number: set() for number in results}

    def use(value: int, guard: Guard) -> None:
        shared.setdefault(value, set(guard)).intersection_update(guard)

    for number in reversed(range(len(operations))):
        operation = operations[number]
        if number not in shared or not operation.operands:
            continue
        known = sorted(outcome for outcome in shared.pop(number) if outcome[0] < number)
        guard = tuple(known[:MAX_NESTING])
        use(operation.operands[0], guard)  # A choice needs its condition on both sides.
        for assignment in _lower(number, operation, guard):
            yield assignment
            for operand in assignment.operands:
                use(operand, assignment.guard)


def _lower(number: int, operation: Operation, guard: Guard) -> list[Assignment]:
    if operation.code != OP_CHOICE:
        return [Assignment(number, operation.operands, guard)]
    condition, if_true, if_false = operation.operands
    sides = {(condition, True): if_true, (condition, False): if_false}
    if decided := sides.keys() & guard:
        return [Assignment(number, (sides[decided.pop()],), guard)]
    return [Assignment(number, (side,), tuple(sorted((*guard, outcome)))) for outcome, side in sides.items()]


class _Scheduler:
    """Works backwards from the results, so that a value is computed late and holds its register briefly.

    An assignment is ready when all that read its value are placed. A branch takes all that are ready for it, so the
    choices on one condition mostly share one test.
    """

    def __init__(self, assignments: list[Assignment]) -> None:
        self._assignments = assignments
        self._writers: dict[int, list[int]] = defaultdict(list)  # Indices of assignments, by target.
        self._unplaced_readers: dict[int, int] = defaultdict(int)
        self._ready: dict[Guard, list[int]] = defaultdict(list)  # A heap of indices for each guard.
        self._ready_inside: dict[Guard, list[int]] = defaultdict(list)  # The same for the branches within it.
        self._placed: set[int] = set()
        for index, assignment in enumerate(assignments):
            self._writers[assignment.target].append(index)
            for value in _reads(assignment):
                self._unplaced_readers[value] += 1
        for target in self._writers:
            if not self._unplaced_readers[target]:
                self._release(target)

    def block(self, guard: Guard) -> Block:
        backwards: Block = []
        ready, inside = self._ready[guard], self._ready_inside[guard]
        while ready or inside:
            if ready:
                backwards.append(self._place(heappop(ready)))
            elif (index := heappop(inside)) not in self._placed:
                condition, _ = self._assignments[index].guard[len(guard)]
                sides = [self.block((*guard, (condition, holds))) for holds in (True, False)]
                backwards.append(Branch(condition, *sides))
        return backwards[::-1]

    def _place(self, index: int) -> Assignment:
        self._placed.add(index)
        for value in _reads(self._assignments[index]):
            self._unplaced_readers[value] -= 1
            if not self._unplaced_readers[value]:
                self._release(value)
        return self._assignments[index]

    def _release(self, target: int) -> None:
        for index in self._writers.get(target, ()):
            guard = self._assignments[index].guard
            heappush(self._ready[guard], index)
            for depth in range(len(guard)):
                heappush(self._ready_inside[guard[:depth]], index)


def _reads(assignment: Assignment) -> list[int]:
    return [*assignment.operands, *(condition for condition, _ in assignment.guard)]
