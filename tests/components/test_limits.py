"""Beyond the linear range: tyres saturate, axles lift, and a vehicle that tips ends the run."""

import numpy as np
import pytest
from fmpy.fmi1 import FMICallException

import tierod
from support.driving import Driven

G = 9.80665


def saturating(**values):
    return Driven("LateralDynamics", axles=2, tyres="saturating").start(**values)


def wheels(name, axles, value):
    return {f"{name}_{axle}_{side}": value for axle in range(1, axles + 1) for side in ("left", "right")}


def last_before_failure(fmu, output, steps):
    """The output's last value, as the FMU takes steps of 5 ms with each of these inputs."""
    seen = []
    with pytest.raises(FMICallException):
        seen.extend(fmu.step(5e-3, **inputs)[output] for inputs in steps)
    return seen[-1]


@pytest.mark.parametrize("speed", [25, 0.3, 0, -4])
def test_below_half_the_grip_saturating_tyres_are_the_linear_ones(speed):
    steer = 0.025 * np.sin(np.linspace(0, 6, 300))
    linear = Driven("LateralDynamics", axles=2).start(speed=speed).run(0.01, steer_1=steer)
    limited = saturating(speed=speed).run(0.01, steer_1=steer)
    for name, expected in linear.items():
        assert limited[name] == pytest.approx(expected, rel=1e-12, abs=1e-15), name


def test_built_alone_it_is_linear_however_hard_it_corners():
    fmu = Driven("LateralDynamics", axles=2).start(speed=30, steer_1=0.3).step(10)
    understeer = 2420 / 3.378 * (1.778 / 130e3 - 1.6 / 150e3)
    assert fmu["lateral_acceleration"] == pytest.approx(900 * 0.3 / (3.378 + 900 * understeer))


@pytest.mark.parametrize("used", [0.6, 0.9])
def test_a_steady_circle_needs_the_slip_of_the_bent_tyre_curve(used):
    friction, speed, acceleration = 0.6, 15, used * 0.6 * G
    linear_force = 1.5 - np.sqrt(2 * (1 - used))  # Over the grip, from used = f - (f - 1/2)^2 / 2.
    slip_difference = linear_force * friction * 2420 * G / 3.378 * (1.778 / 130e3 - 1.6 / 150e3)
    fmu = saturating(speed=speed, friction=friction, steer_1=3.378 * acceleration / speed**2 + slip_difference)
    assert fmu.step(30)["lateral_acceleration"] == pytest.approx(acceleration, rel=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_no_axle_passes_its_grip_at_any_speed(seed):
    rng = np.random.default_rng(seed)
    friction = rng.uniform(0.1, 1)
    speed = np.concatenate([np.linspace(40, 0, 150), np.zeros(20), np.linspace(0, -5, 50)])
    got = saturating(speed=40, friction=friction).run(
        0.02, speed=speed, steer_1=np.repeat(rng.uniform(-0.6, 0.6, 11), 20)
    )
    for name, lever in (("axle_force_1", 1.778), ("axle_force_2", 1.6)):
        assert np.abs(got[name]).max() <= friction * 2420 * G * lever / 3.378 * (1 + 1e-12)
    assert np.abs(got["axle_force_1"]).max() == pytest.approx(friction * 2420 * G * 1.778 / 3.378)


@pytest.mark.parametrize(
    "system", ["rack_pinion_car", "pitman_truck", "steer_by_wire_car", "three_axle_truck", "four_axle_truck"]
)
def test_the_shipped_vehicles_corner_no_harder_than_the_road_allows(system):
    hard = {"manoeuvre.amplitude": 0.6, "manoeuvre.speed": "120km/h", "vehicle.friction": 0.7}
    peak = np.abs(tierod.run(system, set=hard, stop_time=4)["lateral_acceleration"]).max()
    assert 0.65 * G < peak <= 0.7 * G * (1 + 1e-12)


def test_a_tall_single_track_vehicle_rolls_over_at_its_static_limit():
    fmu = saturating(speed=20, height=1.5)
    last = last_before_failure(fmu, "lateral_acceleration", ({"steer_1": each} for each in np.linspace(0, -0.1, 1000)))
    assert last == pytest.approx(-G * 1.819 / 2 / 1.5, rel=5e-3)
    assert "rolls over sideways" in fmu.log[0]


@pytest.mark.parametrize(("axles", "track", "side"), [(2, 1.819, -1), (3, 2.0, 1), (5, 2.0, 1)])
def test_a_tall_vehicle_rolls_over_at_its_static_limit(axles, track, side):
    fmu = Driven("PlanarVehicle", axles=axles).start(height=1.8, initial_speed=25, hold_speed=True)
    steps = (wheels("steer", 1, side * each) for each in np.linspace(0, 0.2, 3000))
    assert last_before_failure(fmu, "lateral_acceleration", steps) == pytest.approx(side * G * track / 3.6, rel=0.02)
    assert "rolls over sideways" in fmu.log[0]


@pytest.mark.parametrize(("sense", "lever", "words"), [(-1, 1.9, "forwards"), (1, 2.1, "backwards")])
def test_it_tips_lengthwise_once_its_load_passes_the_last_axle(sense, lever, words):
    fmu = Driven("PlanarVehicle", axles=3).start(height=3, initial_speed=30, **wheels("friction", 3, 2))
    axle = 1 if sense < 0 else 3  # The one that stays on the road.
    steps = (
        {f"drive_torque_{axle}_{side}": sense * each for side in ("left", "right")}
        for each in np.linspace(2e4, 3.2e4, 600)
    )
    assert last_before_failure(fmu, "longitudinal_acceleration", steps) == pytest.approx(
        sense * G * lever / 3, rel=0.02
    )
    assert f"rolls over {words}" in fmu.log[0]


@pytest.mark.parametrize(("axles", "height", "lifted"), [(3, 0.5, 0), (3, 3, 1), (5, 6, 2), (5, 7, 3)])
def test_the_wheels_that_stay_down_carry_the_weight_and_its_moment(axles, height, lifted):
    """Parked on a slope, the weight acts downhill of the centre of mass by its height times the gradient."""
    slope, weight = -0.45, 16000 * axles / 3 * G
    fmu = Driven("PlanarVehicle", axles=axles).start(height=height, transfer_time=0.5, **wheels("braked", axles, True))
    for each in np.linspace(0, slope, 20):
        fmu.step(0.1, slope=each)
    loads = 2 * fmu.step(10).get(*(f"normal_force_{axle}_left" for axle in range(1, axles + 1)))
    positions = axles - 1.1 - 2 * np.arange(axles)
    assert (loads.sum(), loads @ positions) == pytest.approx(
        weight * np.array([np.cos(slope), -height * np.sin(slope)])
    )
    assert list(loads > 1e-6) == [True] * (axles - lifted) + [False] * lifted
    assert np.diff(loads[: axles - lifted], 2) == pytest.approx(0, abs=1e-3)  # Equal springs under a rigid body.
