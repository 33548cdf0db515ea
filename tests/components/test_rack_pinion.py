import numpy as np
import pytest

from support.driving import Driven


@pytest.mark.parametrize("radius", [0.1, -0.03])
def test_handwheel_torque_balances_the_link_force(radius):
    fmu = Driven("RackPinion").start(
        pinion_radius=radius, max_angle=0.5, handwheel_lock=10, link_force=-1000, steering=0.2
    )
    assert fmu["link_travel"] == pytest.approx(0.2 * 0.5 * abs(radius))
    assert fmu["handwheel_torque"] == pytest.approx(1000 * 0.5 * abs(radius) / 10)


def test_smoothing_is_a_lag_on_the_speed_and_none_on_the_position():
    times = np.arange(1, 101) * 1e-3
    got = Driven("RackPinion").start(max_angle=1, input_smoothing=0.02).run(1e-3, steering=times)
    assert got["link_travel"] == pytest.approx(0.1 * times)
    assert got["link_speed"] == pytest.approx(0.1 * (1 - np.exp(-times / 0.02)))


def test_reaction_is_right_on_uneven_steps():
    fmu, rng = Driven("RackPinion").start(input_smoothing=0, rack_mass=10, max_angle=1), np.random.default_rng(0)
    for step in rng.uniform(1e-4, 2e-3, 50):
        fmu.step(step, steering=3 * (fmu.time + step) ** 2)
    assert fmu["drive_force"] == pytest.approx(-10 * 6 * 0.1)


def test_both_tie_rod_points_move_with_the_rack_and_its_offset():
    fmu = Driven("RackPinion").start(rack_length=0.8, rack_offset=0.05, pinion_radius=0.02, max_angle=3, steering=0.5)
    assert fmu.get("left_tierod_y", "right_tierod_y") == pytest.approx([0.05 - 0.03 + 0.4, 0.05 - 0.03 - 0.4])
