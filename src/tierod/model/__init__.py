"""Everything that a component's file needs."""

from math import pi

from tierod.model.component import Component, Rate, Requirement, States, Tick, require
from tierod.model.declarations import calculated, expose, input, option, output, parameter, part, sampled, state
from tierod.model.derivative import Derivative
from tierod.model.dual import differentiate
from tierod.model.functions import (
    acos,
    asin,
    atan,
    atan2,
    ceil,
    clip,
    cos,
    cosh,
    exp,
    expm1,
    floor,
    flush_to_zero,
    hypot,
    log,
    maximum,
    minimum,
    nonzero,
    sign,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
    where,
)
from tierod.model.integrators import DORMAND_PRINCE, MIDPOINT, RK4, SDIRK2, exponential_step, implicit_step, solve
from tierod.model.shapes import Vector, combine
from tierod.model.tables import interpolate, interpolate_2d

__all__ = [
    "DORMAND_PRINCE", "MIDPOINT", "RK4", "SDIRK2", "Component", "Derivative", "Rate", "Requirement", "States", "Tick",
    "Vector", "acos", "asin", "atan", "atan2", "calculated", "ceil", "clip", "combine", "cos", "cosh", "differentiate",
    "exp", "expm1", "exponential_step", "expose", "floor", "flush_to_zero", "hypot", "implicit_step", "input",
    "interpolate", "interpolate_2d", "log", "maximum", "minimum", "nonzero", "option", "output", "parameter", "part",
    "pi", "require", "sampled", "sign", "sin", "sinh", "solve", "sqrt", "state", "tan", "tanh", "where",
]  # fmt: skip
