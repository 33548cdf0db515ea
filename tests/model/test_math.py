import math

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from support.driving import Driven
from tierod import model
from tierod.model import Component, Vector, differentiate, input, interpolate_2d, output, parameter, solve

UNARY = "sin cos tan asin acos atan sinh cosh tanh exp expm1 log sqrt floor ceil"
PAIRS = [(getattr(model, name), getattr(math, name)) for name in UNARY.split()] + [
    (lambda x: model.atan2(x * x, 1 - 3 * x), lambda x: math.atan2(x * x, 1 - 3 * x)),
    (lambda x: model.hypot(x, 2 * x * x), lambda x: math.hypot(x, 2 * x * x)),
    (
        lambda x: model.minimum(x, 1 - x, 0.45) + model.maximum(x**3, 0.1),
        lambda x: min(x, 1 - x, 0.45) + max(x**3, 0.1),
    ),
    (lambda x: model.clip(3 * x * x, 0.2, 0.9), lambda x: min(max(3 * x * x, 0.2), 0.9)),
    (lambda x: model.where((x > 0.5) & ~(x >= 0.8) | (x < 0), x * x, -x), lambda x: x * x if 0.5 < x < 0.8 else -x),
    (lambda x: model.where(x > 0, x, model.sqrt(-x)), lambda x: x),
    (lambda x: np.sin(x) * np.float64(2) + np.array([1.0, 2.0]) @ np.array([x, x]), lambda x: 2 * math.sin(x) + 3 * x),
    (lambda x: model.sign(x - 0.5) * x, lambda x: math.copysign(x, x - 0.5)),
    (lambda x: (x * Vector(1, 2, 2)).cross(Vector(0, 0, x)).length, lambda x: 5**0.5 * x * x),
    (lambda x: differentiate(lambda y: x * y**3, x)[1], lambda x: 3 * x**3),
    *(
        (same, same)
        for same in (lambda x: x**x + 2**x + x**2.5, lambda x: abs(0.5 - x) / (1 + x), lambda x: -x % 0.4 + x // 0.4)
    ),
]


class Everything(Component):
    x = input(0.5, "1", "Argument")

    @output("1", "Value, slope and curvature", size=(len(PAIRS), 3))
    def y(self):
        return [differentiate(function, self.x) for function, _ in PAIRS]

    @output("1", "Loses x to rounding")
    def rounded(self):
        return (self.x + 1e17) - 1e17


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("x", [0.13, 0.37, 0.62, 0.91])
def test_values_and_derivatives_on_floats_and_traced(x):
    h = 1e-4
    expected = [[f(x), (f(x + h) - f(x - h)) / (2 * h), (f(x + h) - 2 * f(x) + f(x - h)) / h**2] for _, f in PAIRS]
    on_floats = np.array([differentiate(function, np.float64(x)) for function, _ in PAIRS], float)
    assert on_floats == pytest.approx(np.array(expected), rel=1e-5, abs=1e-6)
    assert Driven(Everything).start(x=x).get()[:-1] == pytest.approx(on_floats.ravel(), rel=1e-13)


def test_tracing_keeps_the_rounding_of_python():
    assert Driven(Everything).start(x=0.5)["rounded"] == 0


class Map(Component):
    rows = parameter((0, 1, 4), "1", "Rows", increasing=True)
    columns = parameter((-1, 0, 2, 3), "1", "Columns", increasing=True)
    values = parameter(np.random.default_rng(1).normal(size=(3, 4)), "1", "Entry")
    x = input(0, "1", "Along the rows")
    y = input(0, "1", "Along the columns")

    @output("1", "Value")
    def z(self):
        return interpolate_2d(self.x, self.y, self.rows, self.columns, self.values)


def test_grid_is_bilinear_and_its_entries_are_tunable():
    fmu, points = Driven(Map).start(), np.random.default_rng(2).uniform(-2, 5, (50, 2))
    values = Map.values.default.copy()
    values[1, 2] = 7
    grid = RegularGridInterpolator((Map.rows.default, Map.columns.default), values)
    got = fmu.set(values_2_3=7).run(1e-3, x=points[:, 0], y=points[:, 1])["z"]
    assert got == pytest.approx(grid(points.clip([0, -1], [4, 3])))


@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (2, 8), (4, 4), (3, 6), (7, 7)])
def test_small_and_large_grids_are_bilinear(shape):
    rng = np.random.default_rng(3)
    rows, columns = (np.cumsum(rng.uniform(0.1, 1, count)) for count in shape)
    values, points = rng.normal(size=shape), rng.uniform(0, 5, (50, 2))
    inside = points.clip([rows[0], columns[0]], [rows[-1], columns[-1]])
    got = [interpolate_2d(x, y, rows, columns, values) for x, y in points]
    assert got == pytest.approx(RegularGridInterpolator((rows, columns), values)(inside))


@pytest.mark.parametrize("rate", [0, 1e-14, 0.3, 500])
def test_an_exponential_step_is_exact(rate):
    exact = 2 + 3 if rate < 1e-9 else 3 / rate + (2 - 3 / rate) * math.exp(-rate)
    assert model.exponential_step(2.0, 3.0, rate) == pytest.approx(exact, rel=1e-13)


def test_a_decay_ends_at_zero_and_nothing_divided_by_nothing_is_zero():
    assert [model.flush_to_zero(value) for value in (-1e-200, 1e-200, 1e-50)] == [0, 0, 1e-50]
    assert math.isnan(model.flush_to_zero(math.nan))
    assert (0 / model.nonzero(0), model.nonzero(1e-50)) == (0, 1e-50)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_solve_agrees_with_lapack(size):
    rng = np.random.default_rng(size)
    matrix, right = rng.normal(size=(size, size)) * (1 - np.eye(size) * (size > 1)), rng.normal(size=size)
    assert solve(matrix, right) == pytest.approx(np.linalg.solve(matrix, right))
