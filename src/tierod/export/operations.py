"""A traced routine as a plain list of operations."""

from typing import NamedTuple

import casadi as ca

from tierod.export.symbol import OP_CHOICE, OP_SIDE
from tierod.export.trace import Routine


class Operation(NamedTuple):
    """Its operands are the numbers of earlier operations. A choice has three: the condition and the two sides."""

    code: int
    operands: tuple[int, ...] = ()
    datum: float = 0  # A constant's value, or the place in the array that is read.


def read_operations(routine: Routine) -> tuple[list[Operation], dict[int, int]]:
    """The operations in order, and the number of the one whose value goes to each place."""
    function = routine.function
    operations: list[Operation] = []
    results: dict[int, int] = {}
    numbers: dict[int, int] = {}  # By CasADi's register.
    conditions: dict[int, int] = {}  # Of the registers that hold a side.
    for k in range(function.n_instructions()):
        code, sources = function.instruction_id(k), function.instruction_input(k)
        target = function.instruction_output(k)[-1]
        if code == ca.OP_OUTPUT:
            results[routine.targets[target]] = numbers[sources[0]]
            continue
        if code == OP_SIDE:
            conditions[target], numbers[target] = numbers[sources[0]], numbers[sources[1]]
            continue
        if code == ca.OP_INPUT:
            operation = Operation(code, datum=sources[1])
        elif code == ca.OP_CONST:
            operation = Operation(code, datum=function.instruction_constant(k))
        else:
            operation = Operation(code, tuple(numbers[source] for source in sources))
        if code == OP_CHOICE:
            # One side may depend on parameters alone. It is then read from the array, without its condition.
            condition = next(conditions[source] for source in sources if source in conditions)
            operation = Operation(code, (condition, *operation.operands))
        numbers[target] = len(operations)
        operations.append(operation)
    return operations, results
