import numpy as np
import pytest

import tierod
from tierod.analysis import figures

G = 9.80665


def circle(system, manoeuvre="steady_circle_to_limit", **settings):
    found = tierod.run(system, manoeuvre=manoeuvre, set=settings).figures
    return {name: figure.value for name, figure in found.items()}


def test_the_axle_with_less_grip_sets_the_limit():
    front, rear = (circle("braking_car", **{f"vehicle.friction_scale_{axle}": 0.6}) for axle in (1, 2))
    assert (front["limit"], rear["limit"]) == ("understeer", "oversteer")
    grip = 0.6 * 0.9 * G
    assert front["peak_lateral_acceleration"] == pytest.approx(grip, rel=0.04)
    # It turns unstable where the rear tyres' curve bends, which is from half their grip.
    assert grip / 2 < rear["peak_lateral_acceleration"] < grip


@pytest.mark.parametrize("system", ["braking_car", "rack_pinion_car"])
def test_a_tall_vehicle_gives_its_figures_up_to_the_roll_over(system):
    found = circle(system, **{"vehicle.height": 1.2, "vehicle.track": 1.5})
    assert found["limit"] == "roll-over"
    assert found["peak_lateral_acceleration"] == pytest.approx(G * 1.5 / 2.4, rel=0.01)


def test_going_past_the_limit_leaves_the_gradients_as_they_are():
    gentle, hard = circle("spatial_car", "steady_circle"), circle("spatial_car", **{"manoeuvre.rise_time": 60})
    assert (gentle["limit"], hard["limit"]) == ("not reached", "understeer")
    for name in ("understeer_gradient", "handwheel_understeer_gradient", "roll_gradient"):
        assert hard[name] == pytest.approx(gentle[name], rel=0.02)


def test_rigid_steering_has_the_wheels_understeer_at_the_handwheel():
    found = circle("rack_pinion_car", "steady_circle")
    assert found["steering_ratio"] == pytest.approx(780 / 30.23, rel=1e-3)
    assert found["handwheel_understeer_gradient"] == pytest.approx(found["understeer_gradient"], rel=1e-3)
    assert "roll_gradient" not in found


def test_a_log_gives_the_roll_gradient_and_the_understeer_at_the_handwheel():
    acceleration = np.linspace(0, 4, 400)
    steer = (2.7 / 400 + 0.002) * acceleration
    signals = {"roll": 0.01 * acceleration, "handwheel": 16 * (steer + 0.003 * acceleration), "steering_ratio": 16}
    found = figures.steady_circle(steer, 20 + 0 * steer, acceleration, 0 * steer, 2.7, **signals)
    assert (found["roll_gradient"].value, found["handwheel_understeer_gradient"].value) == pytest.approx((0.01, 0.005))


@pytest.mark.parametrize("manoeuvre", ["braking", "braking_in_turn", "split_friction_braking"])
def test_a_spatial_vehicle_starts_the_braking_tests_with_rolling_wheels(manoeuvre):
    result = tierod.run("spatial_car", manoeuvre=manoeuvre)
    assert np.abs(result["vehicle.slip_2_left"][:100]).max() < 0.005
    assert 20 < result.figures["distance"].value < 60
