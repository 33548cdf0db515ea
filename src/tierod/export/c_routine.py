"""One traced routine as a C function, which skips the side of a `where` that is not taken."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import casadi as ca

from tierod.export.symbol import OP_INDEXED
from tierod.export.trace import Routine

_LIBM = "sqrt exp expm1 log sin cos tan asin acos atan sinh cosh tanh floor ceil fabs"
_LIBM_OF_TWO = "pow atan2 hypot fmin fmax fmod"
_FORMATS = {
    ca.OP_ADD: "{} + {}", ca.OP_SUB: "{} - {}", ca.OP_MUL: "{} * {}", ca.OP_DIV: "{} / {}", ca.OP_NEG: "-{}",
    ca.OP_LT: "{} < {}", ca.OP_LE: "{} <= {}", ca.OP_EQ: "{} == {}", ca.OP_NE: "{} != {}",
    ca.OP_AND: "({} != 0) & ({} != 0)", ca.OP_OR: "({} != 0) | ({} != 0)", ca.OP_NOT: "{} == 0",
    ca.OP_IF_ELSE_ZERO: "{} != 0 ? {} : 0", ca.OP_SIGN: "{0} > 0 ? 1 : {0} < 0 ? -1 : {0}",
    OP_INDEXED: "(&{})[(int){}]",
    ca.OP_SQ: "{0} * {0}", ca.OP_TWICE: "2 * {}", ca.OP_INV: "1 / {}", ca.OP_CONSTPOW: "pow({}, {})",
    **{getattr(ca, f"OP_{name.upper()}"): name + "({})" for name in _LIBM.split()},
    **{getattr(ca, f"OP_{name.upper()}"): name + "({}, {})" for name in _LIBM_OF_TWO.split()},
}  # fmt: skip
_CHOICE = "{} != 0 ? {} : {}"

Guard = frozenset[tuple[int, bool]]  # Conditions, each with the outcome under which a value is needed.


@dataclass(frozen=True)
class _Operation:
    format: str
    operands: tuple[int, ...] = ()


def c_function(name: str, routine: Routine) -> str:
    operations, results = _read(routine)
    guards = _guards(operations, results)

    def spelled(value: int) -> str:
        return f"t{value}" if operations[value].operands else operations[value].format

    def statements() -> Iterator[str]:
        needed = [value for value, operation in operations.items() if value in guards and operation.operands]
        for guard, group in groupby(needed, guards.__getitem__):
            values = {
                value: operations[value].format.format(*map(spelled, operations[value].operands)) for value in group
            }
            if not guard:
                yield from (f"const double t{value} = {text};" for value, text in values.items())
                continue
            yield f"double {', '.join(f't{value} = 0' for value in values)};"
            tests = (f"{spelled(condition)} {'!=' if taken else '=='} 0" for condition, taken in sorted(guard))
            yield f"if ({' && '.join(tests)}) {{"
            yield from (f"    t{value} = {text};" for value, text in values.items())
            yield "}"
        # Results are stored last, since they may overwrite what the others read.
        changed = {place: spelled(value) for place, value in results.items() if spelled(value) != f"v[{place}]"}
        yield from (f"const double r{place} = {text};" for place, text in changed.items() if text.startswith("v"))
        yield from (f"v[{place}] = {f'r{place}' if text.startswith('v') else text};" for place, text in changed.items())

    return "\n    ".join([f"static void {name}(double *v) {{", "(void)v;", *statements()]) + "\n}"


def c_number(value: float) -> str:
    text = repr(float(value)).replace("inf", "HUGE_VAL").replace("nan", "NAN")
    return f"({text})" if text.startswith("-") else text


def _read(routine: Routine) -> tuple[dict[int, _Operation], dict[int, int]]:
    """The operations by the value that each gives, in order, and the value that goes to each place."""
    function = routine.function
    operations: dict[int, _Operation] = {}
    results = {}
    for k in range(function.n_instructions()):
        code, operands, given = (
            function.instruction_id(k),
            function.instruction_input(k),
            function.instruction_output(k),
        )
        if code == ca.OP_OUTPUT:
            results[routine.targets[given[1]]] = operands[0]
        elif code == ca.OP_INPUT:
            operations[given[0]] = _Operation(f"v[{operands[1]}]")
        elif code == ca.OP_CONST:
            operations[given[0]] = _Operation(c_number(function.instruction_constant(k)))
        else:
            choice = _choice(operands, operations) if code == ca.OP_ADD else None
            operations[given[0]] = choice or _Operation(_FORMATS[code], tuple(operands))
    return operations, results


def _choice(terms: list[int], operations: dict[int, _Operation]) -> _Operation | None:
    """CasADi writes `where` as (c ? a : 0) + (!c ? b : 0), which no compiler may turn back into one choice."""
    halves = [operations[term] for term in terms]
    if all(half.format == _FORMATS[ca.OP_IF_ELSE_ZERO] for half in halves):
        for first, second in (halves, reversed(halves)):
            if operations[second.operands[0]] == _Operation(_FORMATS[ca.OP_NOT], first.operands[:1]):
                return _Operation(_CHOICE, (*first.operands, second.operands[1]))
    return None


def _guards(operations: dict[int, _Operation], results: dict[int, int]) -> dict[int, Guard]:
    """For each value that is used, the conditions that all its uses share and that are known before it."""
    guards: dict[int, Guard] = dict.fromkeys(results.values(), frozenset())
    position = {value: place for place, value in enumerate(operations)}
    for value, operation in reversed(operations.items()):
        if value not in guards:
            continue
        known = (
            each for each in guards[value] if position[each[0]] < position[value] or not operations[each[0]].operands
        )
        guards[value] = frozenset(known)
        for index, operand in enumerate(operation.operands):
            guard = guards[value]
            if index and operation.format in (_CHOICE, _FORMATS[ca.OP_IF_ELSE_ZERO]):
                guard |= {(operation.operands[0], index == 1)}
            guards[operand] = guards.get(operand, guard) & guard
    return guards
