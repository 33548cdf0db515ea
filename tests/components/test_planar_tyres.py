"""PlanarVehicle's tyres: how they relax, and a Magic Formula in their place."""

import numpy as np
import pytest

import tierod
from support.driving import Driven
from support.importers import CONVENTIONS, run_as
from support.tyres import SMALL, parameters

G, MASS = 9.80665, 1600
RADIUS = 0.32 - MASS * G / 4 / 2e5 / 3
STOP = {"manoeuvre.amplitude": 0, "manoeuvre.brake_time": 0, "manoeuvre.brake_rise_time": 0, "vehicle.tyre": SMALL}


def car(**values):
    """Each wheel carries the same load."""
    body = {"mass": MASS, "yaw_inertia": 2600, "axle_position_1": 1.4, "axle_position_2": -1.4, "height": 0}
    tyres = parameters(SMALL, "tyre_1_") | parameters(SMALL, "tyre_2_")
    return Driven("PlanarVehicle", axles=2, tyres="magic_formula").start(**body | tyres | values)


def steered(angle):
    return {"steer_1_left": angle, "steer_1_right": angle}


@pytest.mark.parametrize("kmh", [30, 130])
@pytest.mark.parametrize("measured", [False, True])
def test_the_side_force_starts_from_zero_and_reaches_63_percent_after_one_relaxation_length(kmh, measured):
    held = {"initial_speed": kmh / 3.6, "hold_speed": True, "yaw_inertia": 1e12}
    if measured:
        # The body is too heavy to move, and its rear axle carries it.
        mass, load = 1e9, 4000
        front = {"mass": mass, "axle_position_2": -1.4 * 2 * load / (mass * G - 2 * load), "tyre_2_LMUY": 1e-9}
        fmu = car(**held, **front, tyre_1_PVY1=0, rolling_resistance_scale=0)
        stiffness, length = 2 * 20 * 4000 * 0.8, 2 * 0.32 * 0.8 * 0.8
    else:
        fmu = Driven("PlanarVehicle", axles=2).start(**held, mass=1e9)
        stiffness, length = 130e3, 0.3 * 65e3 / 1e5
    assert fmu.set(**steered(1e-3))["axle_force_1"] == 0
    assert fmu.step(length / (kmh / 3.6))["axle_force_1"] == pytest.approx((1 - 1 / np.e) * stiffness * 1e-3, rel=2e-3)


def test_the_right_tyres_are_mirrored_so_it_runs_straight():
    fmu = car(initial_speed=20, tyre_1_PHY1=0.01, tyre_1_QDZ6=0.01).step(3)
    assert fmu.get("y", "yaw") == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("speed", [20, -8])
def test_the_yaw_gain_is_that_of_the_tyres_stiffness_and_trail(speed):
    load = MASS * G / 4
    stiffness, trail = 2 * 20 * 4000 * np.sin(2 * np.arctan(load / 8000)), 0.1 * 0.32 * load / 4000 * np.sign(speed)
    understeer = MASS / 2.8 * 2 * trail / stiffness
    fmu = car(initial_speed=speed, hold_speed=True, rolling_resistance_scale=0, **steered(1e-3)).step(4)
    assert fmu["cornering_stiffness_1"] == pytest.approx(stiffness, rel=1e-3)
    assert fmu["yaw_rate"] == pytest.approx(1e-3 * speed / (2.8 + understeer * speed * abs(speed)), rel=3e-3)


@pytest.mark.parametrize("speed", [2, -2])
def test_rolling_resistance_brings_it_to_rest(speed):
    fmu = car(initial_speed=speed, rolling_resistance_scale=2)
    slowing = 2 * 0.012 * 0.32 / RADIUS * G * MASS / (MASS + 4 * 1.2 / RADIUS**2)
    assert fmu.step(4)["speed"] == pytest.approx(speed - np.sign(speed) * 4 * slowing, rel=2e-3)
    assert abs(fmu.step(20)["speed"]) < 1e-6


def test_an_axles_friction_scale_limits_the_drive():
    torque, fmu = np.linspace(0, 850, 300), car(initial_speed=10, friction_scale_2=0.5, rolling_resistance_scale=0)
    got = fmu.run(0.01, drive_torque_2_left=torque, drive_torque_2_right=torque)
    peak = 0.5 * (1.2 - 0.15 * (MASS * G / 16000 - 1)) * G / 2
    assert 0.98 * peak < got["longitudinal_acceleration"].max() < peak


@pytest.mark.parametrize("relaxation", [0, 1])
def test_it_stays_parked_on_a_slope(relaxation):
    slope = {"speed": 0, "vehicle.slope": 0.25, "manoeuvre.brake_command": 0.5, "vehicle.relaxation_scale": relaxation}
    x = tierod.run("braking_car", set=STOP | slope, stop_time=20)["vehicle.x"]
    assert abs(x[-1]) < 0.02
    assert x[-1] == pytest.approx(x[12_000], abs=1e-6)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_it_brakes_to_rest_under_other_importers_habits(convention):
    gentle = {"speed": 6, "manoeuvre.brake_command": 0.3, "vehicle.rolling_resistance_scale": 0}
    got = run_as(convention, "braking_car", 6, set=STOP | gentle | {"vehicle.relaxation_scale": 0})
    slowing = 0.3 * 7000 / RADIUS / (1550 + 4 * 1.2 / RADIUS**2)
    assert got["longitudinal_acceleration"][300:1200] == pytest.approx(-slowing, rel=0.01)
    assert abs(got["vehicle.speed"][-1]) < 1e-4
