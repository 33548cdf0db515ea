"""Numbers whose value is known, as equations see them in a Python FMU and in a linear model.

They act as Python's own, with two exceptions that they share with symbols: dividing by zero gives infinity or NaN as
in C, and `~` of a condition is its opposite.
"""

import operator
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from tierod.model.diagnosis import refuse_item_as_text


def known(value: Any) -> Any:
    """A number of Python's or NumPy's as ours. Anything else stays as it is."""
    if type(value) is float:
        return Real(value)
    if type(value) is bool:
        return _BOOLEANS[value]
    if issubclass(type(value), np.number | np.bool_):
        return known(value.item())
    return Whole(value) if issubclass(type(value), int) else value


def _plain(value: Any) -> Any:
    if type(value) is Real:
        return float(value)
    return value.plain if type(value) is Whole else value


def _operators(in_python: Callable[[Any, Any], Any], in_c: Any = None) -> tuple[Any, Any]:
    """An operator and its reflection. Where Python has no real result, `in_c` gives it."""

    def forward(left: Any, right: Any) -> Any:
        left, right = _plain(left), _plain(right)
        try:
            result = in_python(left, right)
        except (ZeroDivisionError, OverflowError):
            result = (in_c or in_python)(float(left), float(right))
        return known(result)

    return forward, lambda right, left: forward(left, right)


def _power(base: Any, exponent: Any) -> Any:
    result = base**exponent
    is_root_of_negative = type(result) is complex and complex not in (type(base), type(exponent))
    return np.nan if is_root_of_negative else result


def _equal(left: Any, right: Any) -> Any:
    refuse_item_as_text(type(left), right)
    return left == right


def _unequal(left: Any, right: Any) -> Any:
    refuse_item_as_text(type(left), right)
    return left != right


class Known:
    __slots__ = ()

    __add__, __radd__ = _operators(operator.add)
    __sub__, __rsub__ = _operators(operator.sub)
    __mul__, __rmul__ = _operators(operator.mul)
    __truediv__, __rtruediv__ = _operators(operator.truediv, np.divide)
    __floordiv__, __rfloordiv__ = _operators(operator.floordiv, np.floor_divide)
    __mod__, __rmod__ = _operators(operator.mod, np.remainder)
    __pow__, __rpow__ = _operators(_power, np.power)
    __and__, __rand__ = _operators(operator.and_)
    __or__, __ror__ = _operators(operator.or_)
    __xor__, __rxor__ = _operators(operator.xor)
    __lshift__, __rlshift__ = _operators(operator.lshift)
    __rshift__, __rrshift__ = _operators(operator.rshift)
    __lt__, __gt__ = _operators(operator.lt)
    __le__, __ge__ = _operators(operator.le)
    __eq__, __ne__ = _operators(_equal)[0], _operators(_unequal)[0]

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __pos__(self) -> Any:
        return known(+_plain(self))

    def __neg__(self) -> Any:
        return known(-_plain(self))

    def __abs__(self) -> Any:
        return known(abs(_plain(self)))

    def __invert__(self) -> Any:
        value = _plain(self)
        return known(not value if isinstance(value, bool) else ~value)

    def __hash__(self) -> int:
        return hash(_plain(self))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce_ex__(self, protocol: object) -> Any:
        return known, (_plain(self),)


def _direct(name: str) -> Any:
    """A shorter way for the operators that cannot fail, which most of a step's time goes into."""
    of_float, general = getattr(float, name), getattr(Known, name)

    def method(left: Any, right: Any) -> Any:
        result = of_float(left, right)
        if type(result) is float:
            return Real(result)
        return general(left, right) if result is NotImplemented else _BOOLEANS[result]

    return method


class Real(Known, float):
    """A float, so that any library takes it."""

    __slots__ = ()
    __class__ = float  # type: ignore[assignment]
    __add__, __sub__, __mul__ = map(_direct, ("__add__", "__sub__", "__mul__"))
    __radd__, __rsub__, __rmul__ = map(_direct, ("__radd__", "__rsub__", "__rmul__"))
    __lt__, __le__, __gt__, __ge__ = map(_direct, ("__lt__", "__le__", "__gt__", "__ge__"))

    def __neg__(self) -> Any:
        return Real(float.__neg__(self))


def _forwarded(function: Callable[..., Any]) -> Any:
    return lambda self, *arguments, **keywords: function(self.plain, *arguments, **keywords)


class Whole(Known):
    """An integer, a Boolean or an enumeration's item, for which it passes in `isinstance` and `match`."""

    __slots__ = ("plain",)

    def __init__(self, plain: int) -> None:
        self.plain = plain

    def __bool__(self) -> bool:
        return self.plain != 0

    __class__ = property(operator.attrgetter("plain.__class__"))
    __float__, __array__ = _forwarded(float), _forwarded(np.array)
    __index__ = __trunc__ = __floor__ = __ceil__ = _forwarded(int)
    __str__, __repr__, __format__, __round__ = _forwarded(str), _forwarded(repr), _forwarded(format), _forwarded(round)
    __getattr__ = _forwarded(getattr)


_BOOLEANS = Whole(False), Whole(True)
