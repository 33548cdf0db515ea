import numpy as np
import pytest

import tierod
from support.driving import Driven


@pytest.mark.parametrize("travel", [-0.08, -0.01, 0.03, 0.087])
@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_ackermann_condition(travel, share):
    fmu = Driven("WheelAngles").start(link_travel=travel, ackermann=share, track=1.5, wheelbase=3, cubic=0.2)
    left, steer, right = 1 / np.tan(fmu.get("steer_left", "steer", "steer_right"))
    assert (right - left, (left + right) / 2) == pytest.approx((share * 1.5 / 3, steer))


@pytest.mark.parametrize("options", [{"quadratic": 0.1, "cubic": 0.2}, {"map": "table", "table_left_7": 0.3}])
def test_gain_is_the_slope_of_the_wheels(options):
    fmu = Driven("WheelAngles", **options)
    before, after = (fmu.start(link_travel=0.03 + d).get("steer_left", "steer_right").mean() for d in (-1e-6, 1e-6))
    assert fmu.start(link_travel=0.03)["steer_gain"] == pytest.approx((after - before) / 2e-6, rel=1e-8)


def test_table_is_interpolated_and_held_at_its_ends():
    table = {
        "table_travel": (-0.1, 0, 0.02, 0.1),
        "table_left": (-0.4, 0, 0.1, 0.7),
        "table_right": (-0.6, 0, 0.1, 0.4),
    }
    fmu, travel = Driven("WheelAngles", map="table", points=4, **table).start(), np.linspace(-0.15, 0.15, 31)
    got = fmu.run(1e-3, link_travel=travel)
    for side in ("left", "right"):
        assert got[f"steer_{side}"] == pytest.approx(np.interp(travel, table["table_travel"], table[f"table_{side}"]))


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"cubic": 1.5}, "turn back"), ({"map": "table", "table_travel_2": 1}, "table_travel_3 .* above table_travel_2")],
)
def test_refuses_a_map_that_folds(settings, words):
    with pytest.raises(tierod.InputError, match=words):
        tierod.build("WheelAngles", set=settings)


@pytest.mark.parametrize("share", [0.5, -1])
def test_the_polynomial(share):
    fmu = Driven("WheelAngles").start(full_travel=0.1, max_steer=0.6, quadratic=0.1, cubic=0.2, link_travel=0.1 * share)
    assert fmu["steer"] == pytest.approx(0.6 * (0.8 * share + 0.1 * share**2 + 0.2 * share**3))
    assert fmu["steering_arm"] == pytest.approx(0.1 / 0.6)
