import numpy as np
import pytest

from support.driving import Driven


def test_it_steers_against_the_errors_of_place_and_course_like_a_damped_spring():
    fmu = Driven("PathFollower").start(x=50, y=0.4, yaw=0.03, sideslip=-0.01, speed=15, curvature_gain=0.1)
    acceleration = -(1.5**2) * 0.4 - 2 * 0.8 * 1.5 * 15 * np.sin(0.03 - 0.01)
    assert fmu.get("lateral_error", "steering") == pytest.approx([0.4, acceleration / 15**2 / 0.1])


def test_it_steers_for_a_bend_by_its_lead_time_ahead():
    # The path turns by atan(0.06) at x = 100, which the smoothing spreads over 3 m each way.
    path = {"path_x_3": 200, "path_y_3": 6, "speed": 20, "lead_time": 0.5, "curvature_gain": 0.1}
    fmu = Driven("PathFollower", points=3)
    assert fmu.start(x=86.9, **path)["steering"] == 0
    assert fmu.start(x=90, **path)["steering"] == pytest.approx(0.06 / 3 / (1 + 0.03**2) ** 1.5 / 0.1)
