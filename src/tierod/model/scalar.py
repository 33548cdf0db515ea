"""Numbers that are more than floats: dual numbers and traced symbols share these operators."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from tierod.errors import ModelError


def apply(operation: str, *operands: Any) -> Any:
    """Run an operation on whichever kind of number the operands are.

    Names are NumPy's, but for "pick", whose first operand is an index into the others.
    """
    if operation == "where" and not isinstance(operands[0], Scalar):
        return number(operands[1] if operands[0] else operands[2])
    if operation == "pick" and not isinstance(operands[0], Scalar):
        return number(operands[1 + int(operands[0])])
    if special := [operand for operand in operands if isinstance(operand, Scalar)]:
        return max(special, key=lambda operand: operand.rank).evaluate(operation, operands)
    return getattr(np, operation)(*operands)


def number(value: Any) -> Any:
    """Python's own numbers as NumPy's, which give infinity or NaN as C does instead of raising."""
    if type(value) is np.float64:
        return value
    if isinstance(value, bool):
        return np.bool_(value)
    if isinstance(value, int | float):
        return np.float64(value)
    if not isinstance(value, Scalar | np.number | np.bool_ | np.ndarray):
        raise ValueError(f"expected a number, not {value!r}")
    return value


def _operator(operation: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if not isinstance(other, Scalar | Real | np.bool_):
            return NotImplemented
        return apply(operation, other, self) if reflected else apply(operation, self, other)

    return method


def _operators(operation: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return _operator(operation), _operator(operation, reflected=True)


class Scalar:
    """A stand-in for a float. Equations are annotated with `float` and take any of these."""

    __slots__ = ()
    rank = 0  # Of several kinds in one operation, the highest evaluates it.

    def evaluate(self, operation: str, operands: tuple[Any, ...]) -> Any:
        raise NotImplementedError

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("subtract")
    __mul__, __rmul__ = _operators("multiply")
    __truediv__, __rtruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__ = _operators("floor_divide")
    __mod__, __rmod__ = _operators("remainder")
    __pow__, __rpow__ = _operators("power")
    __and__, __rand__ = _operators("logical_and")
    __or__, __ror__ = _operators("logical_or")
    __lt__, __gt__ = _operators("less")
    __le__, __ge__ = _operators("less_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")

    def __pos__(self) -> Any:
        return self

    def __neg__(self) -> Any:
        return apply("negative", self)

    def __abs__(self) -> Any:
        return apply("absolute", self)

    def __invert__(self) -> Any:
        return apply("logical_not", self)

    def __array_ufunc__(self, function: np.ufunc, method: str, *operands: Any) -> Any:
        """Makes `np.sin(x)` and `np.float64(2) * x` work, element by element."""
        arrays = [np.asarray(operand, dtype=object) for operand in operands]
        return np.frompyfunc(partial(apply, function.__name__), function.nin, 1)(*arrays)

    def __bool__(self) -> NoReturn:
        raise ModelError(
            "Python's if, while, and, or, not, min and max cannot decide on a value that changes as the FMU runs: "
            "write where(condition, a, b), &, |, ~, minimum or maximum, from tierod.model"
        )

    def __float__(self) -> NoReturn:
        raise ModelError(
            "a value that changes as the FMU runs cannot go into the math module, float() or another library: "
            "take sin, sqrt, exp and the like from tierod.model, or build with --backend python"
        )

    def __index__(self) -> NoReturn:
        raise ModelError(
            "a value that changes as the FMU runs cannot be an index, a count or be rounded by Python: "
            "take floor, where or interpolate from tierod.model, or declare it as an option"
        )

    __round__ = __index__
