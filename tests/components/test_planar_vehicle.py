import numpy as np
import pytest

import tierod
from support.driving import Driven
from support.importers import CONVENTIONS, run_as

G = 9.80665
WHEELS = ["1_left", "1_right", "2_left", "2_right"]
STRAIGHT = {"manoeuvre.amplitude": 0, "manoeuvre.brake_time": 0, "manoeuvre.brake_rise_time": 0}


@pytest.mark.parametrize(("axles", "speed"), [(2, 10), (2, 30), (3, 20), (5, 15)])
def test_agrees_with_the_linear_model_at_small_slip(axles, speed):
    time = np.arange(1, 2001) * 2e-3
    steer = 0.004 * np.sin(np.pi / 2 * np.minimum(time / 2, 1)) ** 2
    linear = Driven("LateralDynamics", axles=axles).start(speed=speed).run(2e-3, steer_1=steer)
    planar = (
        Driven("PlanarVehicle", axles=axles)
        .start(initial_speed=speed, relaxation_length=0.03)  # The linear model's tyres do not lag.
        .run(2e-3, steer_1_left=steer, steer_1_right=steer)
    )
    for name in ("yaw_rate", "lateral_acceleration", "sideslip", "axle_force_1", "y"):
        assert planar[name] == pytest.approx(linear[name], abs=0.01 * np.abs(linear[name]).max()), name


@pytest.mark.parametrize("speed", [10, 35])
@pytest.mark.parametrize("locked", [False, True])
def test_stopping_distance_is_that_of_the_closed_form_and_it_ends_at_rest(speed, locked):
    strong = {f"{axle}_{side}.max_torque": 2e4 for axle in ("front", "rear") for side in ("left", "right")}
    settings = {
        **STRAIGHT,
        "speed": speed,
        "manoeuvre.brake_command": 1 if locked else 0.3,
        **(strong if locked else {}),
    }
    result = tierod.run("braking_car", set=settings, stop_time=12)
    deceleration = 0.9 * G if locked else 0.3 * 7000 / 0.3 / (1550 + 4 * 1.2 / 0.3**2)
    assert result["vehicle.x"][-1] == pytest.approx(speed**2 / (2 * deceleration), rel=0.01)
    assert abs(result["vehicle.speed"][-1]) < 1e-9
    assert result["vehicle.speed"].min() > -1.5 * 0.9 * G * np.sqrt(
        1550 * 0.3 / 4e5
    )  # All that the tyres' springs hold.


def test_stays_parked_on_a_slope_and_rolls_when_released():
    settings = {**STRAIGHT, "speed": 0, "vehicle.slope": 0.25, "manoeuvre.brake_command": 0.5}
    x = tierod.run("braking_car", set=settings, stop_time=120, step=1e-3)["vehicle.x"]
    assert abs(x[-1]) < 0.005
    assert x[-1] == pytest.approx(x[10_000], abs=1e-9)
    rolled = tierod.run("braking_car", set={**settings, "manoeuvre.brake_command": 0}, stop_time=5)["vehicle.speed"]
    assert rolled[-1] == pytest.approx(-5 * G * np.sin(0.25) * 1550 / (1550 + 4 * 1.2 / 0.09), rel=1e-3)


@pytest.mark.parametrize(("low", "sense"), [("right", 1), ("left", -1)])
def test_yaws_towards_the_high_friction_side(low, sense):
    result = tierod.run("braking_car", set={**STRAIGHT, **{f"vehicle.friction_{axle}_{low}": 0.2 for axle in (1, 2)}})
    assert sense * result["vehicle.yaw"][-1] > 0.05


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_locked_wheels_come_to_rest_under_other_importers_habits(convention):
    got = run_as(convention, "braking_car", 4, set={**STRAIGHT, "speed": 12, "manoeuvre.brake_command": 1})
    assert abs(got["vehicle.speed"][-1]) < 1e-6
    assert np.sum(got["vehicle.speed"]) * 1e-3 == pytest.approx(12**2 / (2 * 0.9 * G), rel=0.03)


def test_drive_torque_accelerates_it_and_moves_load_to_the_rear():
    fmu = Driven("PlanarVehicle", axles=2).start(drive_torque_2_left=600, drive_torque_2_right=600).step(3)
    acceleration = 1200 / 0.3 / (2420 + 4 * 1.2 / 0.09)
    assert fmu["longitudinal_acceleration"] == pytest.approx(acceleration, rel=1e-3)
    assert 2 * fmu["normal_force_1_left"] == pytest.approx(2420 * (G * 1.778 - acceleration * 0.65) / 3.378, rel=1e-3)


def test_cornering_moves_load_outward_and_the_tyres_saturate():
    fmu = Driven("PlanarVehicle", axles=2).start(
        initial_speed=20, hold_speed=True, **{f"friction_{each}": 0.5 for each in WHEELS}
    )
    steer = np.linspace(0, 0.25, 200)
    got = fmu.run(0.05, steer_1_left=steer, steer_1_right=steer)
    assert 0.45 * G < got["lateral_acceleration"].max() <= 0.5 * G
    left, right = (got[f"normal_force_1_{side}"][-1] + got[f"normal_force_2_{side}"][-1] for side in ("left", "right"))
    assert (left + right, (right - left) * 1.819 / 2) == pytest.approx(
        (2420 * G, 2420 * got["lateral_acceleration"][-1] * 0.65), rel=1e-3
    )


def test_an_axle_may_have_no_brakes():
    fmu = (
        Driven("PlanarVehicle", axles=3)
        .start(initial_speed=10, braked_1_left=True, braked_1_right=True, height=0)
        .step(0.5)
    )
    assert fmu.get("slip_1_left", "slip_3_left") == pytest.approx([-1, 0], abs=0.01)
    assert fmu["axle_torque_1_left"] == pytest.approx(0.9 * fmu["normal_force_1_left"] * 0.5)
