"""Each term of the planar vehicle's equations, against a closed form."""

import numpy as np
import pytest

from support.driving import Driven

G, MASS, TRACK, HEIGHT = 9.80665, 2420, 1.819, 0.65
ROLLING_MASS = MASS + 4 * 1.2 / 0.3**2
WHEELS = ["1_left", "1_right", "2_left", "2_right"]


def car(steer=0.0, **values):
    return Driven("PlanarVehicle", axles=2).start(steer_1_left=steer, steer_1_right=steer, **values)


def each_wheel(name, value):
    return {f"{name}_{wheel}": value for wheel in WHEELS}


@pytest.mark.parametrize("speed", [30, -10])
def test_air_drag_slows_it_in_both_directions(speed):
    expected = speed / (1 + 0.8 * abs(speed) * 10 / ROLLING_MASS)
    assert car(initial_speed=speed, drag=0.8).step(10)["speed"] == pytest.approx(expected, rel=1e-4)


def test_across_a_slope_the_lower_wheels_carry_more():
    fmu, slope = car(0.1, initial_speed=2, hold_speed=True, slope=0.2), 0.2
    while fmu["yaw"] < np.pi / 2:
        fmu.step(0.1)
    # The road now rises to the right, so the tyres push that way, less what the turn needs.
    push = MASS * (G * np.sin(slope) - 2 * fmu["yaw_rate"])
    left, right = fmu.get(*each_wheel("normal_force", 0)).reshape(2, 2).sum(axis=0)
    assert left + right == pytest.approx(MASS * G * np.cos(slope))
    assert (left - right) * TRACK / 2 == pytest.approx(push * HEIGHT, rel=2e-3)


def test_on_ice_it_spins_along_a_straight_line():
    fmu = car(0.08, initial_speed=20).step(1)
    got = fmu.run(0.5, 6, **each_wheel("friction", 0))
    assert got["yaw"][-1] - got["yaw"][0] > 0.5
    assert np.diff([got["x"], got["y"]], 2) == pytest.approx(0, abs=1e-5)


def test_the_inner_wheel_covers_less_ground():
    rear = {"braked_2_left": True, "braked_2_right": True, "wheel_speed_2_left": 30, "wheel_speed_2_right": 30}
    fmu = car(0.1, initial_speed=9, hold_speed=True, **rear).step(2)
    ground = 9 + np.array([-1, 1]) * fmu["yaw_rate"] * TRACK / 2
    assert fmu["yaw_rate"] > 0.1
    assert fmu.get("slip_2_left", "slip_2_right") == pytest.approx(9 / ground - 1)


def test_the_steered_wheels_side_force_slows_it():
    fmu = car(0.1, initial_speed=12, wheel_inertia=0.3).step(2)
    assert fmu["longitudinal_acceleration"] == pytest.approx(-fmu["axle_force_1"] * np.sin(0.1) / MASS, rel=0.01)


@pytest.mark.parametrize("speed", [2, -2])
def test_sideslip_is_that_of_rolling_in_both_directions(speed):
    fmu = car(0.05, initial_speed=speed, hold_speed=True, mass=500, yaw_inertia=1200).step(3)
    assert fmu["sideslip"] == pytest.approx(np.arctan(np.tan(0.05) * 1.778 / 3.378), rel=0.01)


def test_load_moves_with_the_transfer_time():
    fmu = car(initial_speed=30, transfer_time=0.5, **each_wheel("braked", True)).step(0.5)
    moved = 2 * fmu["normal_force_1_left"] - MASS * G * 1.778 / 3.378
    assert moved == pytest.approx(0.9 * MASS * G * HEIGHT / 3.378 * (1 - 1 / np.e), rel=5e-3)


@pytest.mark.parametrize(("linear", "force"), [(0.4, 0.4), (1, 0.875), (1.4, 0.995), (3, 1)])
def test_a_tyre_is_linear_to_half_its_grip_and_meets_it_at_one_and_a_half(linear, force):
    grip = 0.9 * MASS * G * 1.778 / 3.378 / 2
    rolling = 20 / (1 - linear * grip / 1e5)  # The slip is taken over the rolling speed.
    fmu = car(initial_speed=20, hold_speed=True, height=0, braked_1_left=True, braked_1_right=True)
    fmu.step(1, wheel_speed_1_left=rolling / 0.3, wheel_speed_1_right=rolling / 0.3)
    assert fmu["axle_torque_1_left"] == pytest.approx(-0.3 * force * grip)
