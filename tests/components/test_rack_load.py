import numpy as np
import pytest

from support.driving import Driven


def test_aligning_force_is_force_times_trail_over_the_steering_arm():
    fmu = Driven("RackLoad").start(speed=20, axle_force=100, steer_gain=1 / 0.14)
    assert fmu["link_force"] == pytest.approx(-100 * (0.04 + 0.02) / 0.14, rel=1e-4)


def test_only_the_mechanical_trail_is_left_at_the_grip_limit():
    fmu = Driven("RackLoad").start(speed=20, axle_force=1e6, axle_load=1e4, grip=0.8, steer_gain=5)
    assert fmu["aligning_force"] == pytest.approx(-8000 * 0.02 * 5)


def test_parking_twists_then_slips_and_fades_with_rolling():
    fmu = Driven("RackLoad").start(axle_load=1e4, grip=1, patch_radius=0.07, slip_twist=0.05, steer_gain=5)
    assert fmu.step(0.1, steer=0.025)["parking_force"] == pytest.approx(-3500 / 2)
    assert fmu.step(1, steer=0.4)["parking_force"] == pytest.approx(-3500)
    assert fmu.step(100)["parking_force"] == pytest.approx(-3500)
    assert fmu.step(0.2, speed=-0.5)["parking_force"] == pytest.approx(-3500 / np.e)


def test_friction_dissipates_its_level_times_the_distance():
    fmu, travel = Driven("RackLoad").start(friction=200), 0.02 * np.sin(np.linspace(0, 4 * np.pi, 8001))
    force = fmu.run(1e-3, link_travel=travel)["friction_force"]
    assert -np.trapezoid(force[4000:], travel[4000:]) == pytest.approx(200 * (0.08 - 4 * 1e-4), rel=1e-4)


def test_the_terms_add_up():
    fmu = (
        Driven("RackLoad").start(damping=1000).step(0.01, link_travel=0.01, link_speed=0.1, steer=0.02, axle_force=500)
    )
    terms = fmu.get("aligning_force", "parking_force", "friction_force", "damping_force")
    assert (terms < 0).all()
    assert (fmu["damping_force"], fmu["link_force"]) == pytest.approx((-100, terms.sum()))


@pytest.mark.parametrize(("speed", "side"), [(5, 1), (-5, -1), (0, 0)])
def test_the_pneumatic_trail_changes_side_in_reverse_and_shrinks_with_the_square_of_the_force(speed, side):
    fmu = Driven("RackLoad").start(speed=speed, axle_force=4000, axle_load=1e4, grip=0.8, steer_gain=5)
    assert fmu["aligning_force"] == pytest.approx(-4000 * (0.02 + side * 0.04 * (1 - 0.5**2)) * 5)


def test_friction_grows_by_its_share_of_the_tyres_force():
    fmu = Driven("RackLoad").start(speed=20, axle_force=1000, pneumatic_trail=0, steer_gain=5, friction_share=0.1)
    assert fmu.step(0.1, link_travel=-0.01)["friction_force"] == pytest.approx(150 + 0.1 * 1000 * 0.02 * 5)


def test_a_road_with_no_grip_gives_no_force():
    fmu = Driven("RackLoad").start(speed=20, axle_force=1000, grip=0).step(0.1, steer=0.1)
    assert not fmu.get("aligning_force", "parking_force").any()
