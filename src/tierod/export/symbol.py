"""A number that records what is done to it, as a CasADi expression."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf, nan
from typing import Any

import casadi as ca

from tierod.model.diagnosis import refuse
from tierod.model.functions import floor, where
from tierod.model.rehearsal import KEPT
from tierod.model.scalar import Scalar, apply, kind_of, number

_CODES = {
    "add": ca.OP_ADD, "subtract": ca.OP_SUB, "multiply": ca.OP_MUL, "divide": ca.OP_DIV, "power": ca.OP_POW,
    "negative": ca.OP_NEG, "absolute": ca.OP_FABS, "sqrt": ca.OP_SQRT, "hypot": ca.OP_HYPOT,
    "exp": ca.OP_EXP, "expm1": ca.OP_EXPM1, "log": ca.OP_LOG,
    "sin": ca.OP_SIN, "cos": ca.OP_COS, "tan": ca.OP_TAN, "sinh": ca.OP_SINH, "cosh": ca.OP_COSH, "tanh": ca.OP_TANH,
    "arcsin": ca.OP_ASIN, "arccos": ca.OP_ACOS, "arctan": ca.OP_ATAN, "arctan2": ca.OP_ATAN2,
    "floor": ca.OP_FLOOR, "ceil": ca.OP_CEIL, "sign": ca.OP_SIGN,
    "fmin": ca.OP_FMIN, "fmax": ca.OP_FMAX, "fmod": ca.OP_FMOD,
    "less": ca.OP_LT, "less_equal": ca.OP_LE, "equal": ca.OP_EQ, "not_equal": ca.OP_NE,
    "logical_and": ca.OP_AND, "logical_or": ca.OP_OR, "logical_not": ca.OP_NOT,
}  # fmt: skip

# CasADi has no indexed read and no operation with three operands, so some that models cannot use stand in.
# A `where` is CHOICE(SIDE(condition, a), SIDE(condition, b)). A side has the value of its second operand.
OP_INDEXED, OP_CHOICE, OP_SIDE = ca.OP_COPYSIGN, ca.OP_REMAINDER, ca.OP_IF_ELSE_ZERO

PARAMETER = "parameters"  # The name of each symbol that stands for one.
_ARITHMETIC = {"add", "subtract", "multiply"}
_EXACT_INTEGERS = 2.0**53


def _remainder(a: Any, b: Any) -> Any:
    """Python's, which has the sign of the divisor. C's has that of the dividend."""
    rest = apply("fmod", a, b)
    rest = where((rest != 0) & ((rest < 0) != (b < 0)), rest + b, rest)
    if float in (kind_of(a), kind_of(b)):
        return rest
    # Python's integers have no limit, while a double has lost its last digits there. NaN stops the FMU.
    return where(abs(a) < _EXACT_INTEGERS, rest, nan)


def _floor_divide(a: Any, b: Any) -> Any:
    """Not floor(a / b), since 1 / 0.1 rounds up to 10 although 0.1 fits only 9 times."""
    return floor((a - _remainder(a, b)) / b + 0.5)


_COMPOSED: dict[str, Callable[..., Any]] = {
    "greater": lambda a, b: apply("less", b, a),
    "greater_equal": lambda a, b: apply("less_equal", b, a),
    "minimum": lambda a, b: where((a < b) | (a != a), a, b),  # Unlike fmin, it passes a NaN on.
    "maximum": lambda a, b: where((a > b) | (a != a), a, b),
    "floor_divide": _floor_divide,
    "remainder": _remainder,
}

# CasADi's options are global, so one thread traces at a time, and a process forks only between traces.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)

# Within a trace, equal expressions are one object. So what the equations work out twice is computed once.
_recorded: dict[tuple[int, int, int], Any] = {}  # By the code and the ids of the operands.
_constants: dict[str, Any] = {}


@contextmanager
def exact_arithmetic() -> Iterator[None]:
    """One trace. It keeps CasADi from rewriting (x + y) - y and the like, which would round differently from Python."""
    with _lock:
        before = ca.GlobalOptions.getSimplificationOnTheFly()
        ca.GlobalOptions.setSimplificationOnTheFly(False)
        try:
            yield
        finally:
            ca.GlobalOptions.setSimplificationOnTheFly(before)
            _recorded.clear()
            _constants.clear()


class Symbol(Scalar):
    """A parameter's symbol also knows its place in the FMU's array, and where to note that a table starts there."""

    __slots__ = ("expression", "kind", "place", "tables")

    def __init__(
        self, expression: Any, place: int = -2, tables: dict[int, int] | None = None, kind: Any = float
    ) -> None:
        self.expression, self.place, self.tables, self.kind = expression, place, tables, kind

    def as_kind(self, kind: Any) -> "Symbol":
        return Symbol(self.expression, self.place, self.tables, kind)

    def evaluate(self, operation: str, operands: tuple[Any, ...]) -> Any:
        if operation in _ARITHMETIC and self.kind is float and type(operands[0]) is type(operands[1]):
            return Symbol(_record(_CODES[operation], operands[0].expression, operands[1].expression))
        if operation == "pick":
            return _pick(operands[0], operands[1:])
        if (shortcut := _shortcut(operation, operands)) is not None:
            return shortcut
        if operation in _COMPOSED:
            return _COMPOSED[operation](*map(number, operands))
        arguments = [expression(operand) for operand in operands]
        if operation == "where":
            condition, *sides = arguments
            return Symbol(_record(OP_CHOICE, *(_record(OP_SIDE, condition, side) for side in sides)))
        if operation in ("add", "subtract") and all(kind_of(operand) is bool for operand in operands):
            refuse("conditions cannot be added or subtracted: write where(condition, 1, 0) for each")
        if operation not in _CODES:
            refuse(f"NumPy's {operation} cannot be traced: write it with the functions of tierod.model")
        return Symbol(_record(_CODES[operation], *arguments))


def expression(value: Any) -> Any:
    if isinstance(value, Symbol):
        return value.expression
    if isinstance(value, Scalar):
        refuse(KEPT)
    key = float(value).hex()  # It tells 0 from -0, and finds NaN.
    if key not in _constants:
        _constants[key] = ca.SX(float(value))
    return _constants[key]


def _record(code: int, left: Any, right: Any = None) -> Any:
    key = code, id(left), id(right)
    if key not in _recorded:
        result = ca.SX.unary(code, left) if right is None else ca.SX.binary(code, left, right)
        result.origin = code, left, right  # This keeps the operands alive, and so their ids unique.
        _recorded[key] = result
    return _recorded[key]


def avoid_division(value: Any) -> Any:
    """A quotient by parameters as a product with their reciprocal, which is derived once. Its last digit may differ."""
    if not isinstance(value, Symbol):
        return value
    code, dividend, divisor = getattr(value.expression, "origin", (None, None, None))
    if code != ca.OP_DIV or any(symbol.name() != PARAMETER for symbol in ca.symvar(divisor)):
        return value
    return Symbol(dividend) * (1 / Symbol(divisor))


def _pick(index: Any, values: tuple[Any, ...], first: int = 0) -> Any:
    """One read from the array if the values are parameters that lie side by side, and otherwise a tree of choices."""
    head = values[0]
    if len(values) == 1:
        return head
    places = [getattr(value, "place", -2) for value in values]
    if places == list(range(places[0], places[0] + len(values))):
        head.tables[head.place] = max(head.tables.get(head.place, 0), len(values))
        return Symbol(_record(OP_INDEXED, head.expression, expression(index - first)))
    half = len(values) // 2
    return where(index < first + half, _pick(index, values[:half], first), _pick(index, values[half:], first + half))


def _shortcut(operation: str, operands: tuple[Any, ...]) -> Any:
    """Drops the zeros and ones that dual numbers are full of, so that they cost nothing and add no dependency."""
    if len(operands) < 2:
        return None
    a, b = operands[-2:]
    if isinstance(a, Scalar) and isinstance(b, Scalar) and operation != "where":
        return None
    left, right = (None if isinstance(operand, Scalar) else float(operand) for operand in (a, b))
    match operation, left, right:
        case ("multiply", 0, _) | ("multiply", _, 0) | ("divide", 0, _):
            return number(0)
        case ("add" | "subtract", _, 0) | ("multiply" | "divide" | "power", _, 1):
            return a
        case "power", _, 0:
            return number(1)
        case "less", _, _ if left == inf or right == -inf:
            return number(False)
        case ("add", 0, _) | ("multiply", 1, _):
            return b
        case "where", _, _ if a is b or (left is not None and left == right):
            return number(a)
    return None
