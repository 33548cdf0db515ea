"""A phase keeps its whole turns, however few frequencies are asked for."""

import numpy as np
import pytest

import tierod
from tierod.model import Component, input, state

TIME_CONSTANT = 0.02


class SixLags(Component):
    u = input(0.0, "1", "Input")
    x = state(0.0, "1", "Lag {}", size=6, output=True)

    def rates(self):
        return {"x": [(before - x) / TIME_CONSTANT for before, x in zip([self.u, *self.x], self.x, strict=False)]}


@pytest.mark.parametrize("frequencies", [[0.5, 14], [14], [1, 40]])
def test_the_phase_of_six_lags(frequencies):
    curve = tierod.bode(SixLags, response="x_6", frequency=frequencies)["x_6"]
    assert curve.frequency.tolist() == frequencies
    assert curve.phase == pytest.approx(-6 * np.arctan(2 * np.pi * curve.frequency * TIME_CONSTANT), abs=0.01)
