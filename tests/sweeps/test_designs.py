"""Designs and sensitivity, against closed forms."""

from itertools import product

import numpy as np
import pytest

from tierod.model.variable import Range
from tierod.sweeps.designs import Levels, Normal, Span, grid, sample
from tierod.sweeps.sensitivity import main_effects
from tierod.sweeps.table import Row, Rows, Sweep


def test_a_grid_has_every_combination_and_round_values():
    found = grid({"a": Span(-0.1, 0.4).levels(6), "b": Span(1, 1000, True).levels(4), "c": Levels(["x", "y"])})
    expected = product([-0.1, 0, 0.1, 0.2, 0.3, 0.4], [1, 10, 100, 1000], "xy")
    assert list(zip(*found.values(), strict=True)) == list(expected)


@pytest.mark.parametrize("seed", range(5))
def test_a_latin_hypercube_draws_every_slice_once(seed):
    runs = 12 * (seed + 1)
    found = sample({"a": Span(2, 5), "b": Span(1, 1e4, True), "c": Levels([1, 2, 3])}, runs, seed, True)
    for shares in ((found["a"] - 2) / 3, np.log10(found["b"]) / 4):
        assert sorted((shares * runs).astype(int)) == list(range(runs))
    assert np.bincount(found["c"].astype(int)).tolist() == [0, *[runs // 3] * 3]


def test_monte_carlo_follows_its_seed_and_more_runs_extend_fewer():
    def draw(runs, seed):
        return sample({"a": Span(0, 1), "b": Span(0, 1)}, runs, seed, False)["b"].tolist()

    assert draw(20, 1)[:10] == draw(10, 1) != draw(10, 2)


def test_a_normal_distribution_stays_in_the_variables_range():
    found = sample({"free": Normal(3, 2, Range()), "half": Normal(0, 1, Range(0))}, 4000, 0, True)
    assert (found["free"].mean(), found["free"].std()) == pytest.approx((3, 2), abs=0.005)
    assert found["half"].min() > 0
    assert found["half"].mean() == pytest.approx(np.sqrt(2 / np.pi), abs=0.002)


def test_sensitivity_gives_sobols_indices_of_the_ishigami_function():
    x = sample(dict.fromkeys("abc", Span(-np.pi, np.pi)), 4000, 0, True)
    y = np.sin(x["a"]) * (1 + 0.1 * x["c"] ** 4) + 7 * np.sin(x["b"]) ** 2
    y[::50] = np.nan
    shares = main_effects(x, y)
    assert list(shares) == ["b", "a", "c"]
    assert shares == pytest.approx({"a": 0.3139, "b": 0.4424, "c": 0}, abs=0.03)


def test_sensitivity_is_exact_on_a_grid():
    x = grid({"a": Levels([-1.0, 0, 1]), "b": Levels(["off", "on"])})
    sign = np.where(x["b"] == "on", 1, -1)
    # The three terms have variances of 2, 1 and 2/3.
    y = 3 * x["a"] ** 2 + sign + sign * x["a"]
    assert main_effects(x, y) == pytest.approx({"a": 6 / 11, "b": 3 / 11})
    assert main_effects(x, np.full(6, 0.1)) == {}


def test_a_small_sample_ranks_linear_effects_and_too_small_a_one_gives_no_ranking():
    x = sample(dict.fromkeys("abcd", Span(0, 1)), 10, 0, True)
    shares = main_effects(x, 3 * x["c"] + x["a"])
    assert [shares[name] for name in "cabd"] == pytest.approx([0.9, 0.1, 0, 0], abs=0.02)
    assert main_effects({name: each[:4] for name, each in x.items()}, x["a"][:4]) == {}


def test_columns_do_not_depend_on_the_order_of_the_rows_and_never_hide_each_other():
    given = [Row(1, {}, "why"), Row(2, {"a": (1.0, ""), "b": (True, "")}), Row(3, {"c": ("x", ""), "a": (2.0, "")})]
    for order in (given, given[::-1]):
        rows = Rows(3)
        for row in order:
            rows.add(row)
        found = Sweep("", {"error": np.arange(3)}, {"error": ""}, rows)
        assert list(found) == ["run", "error_", "a", "b", "c", "error"]
        assert (found["b"].tolist(), found["error"].tolist()) == ([None, True, None], ["why", "", ""])
