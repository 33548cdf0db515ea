import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from scipy.linalg import expm

from support.driving import Driven


def random_vehicle(rng, axles):
    position = np.sort(rng.uniform(-4, 3, axles))[::-1]
    position[0], position[-1] = 3.1, -4.1
    stiffness, mass = rng.uniform(1e5, 4e5, axles), rng.uniform(2e3, 6e3) * axles
    named = {f"axle_position_{i}": each for i, each in enumerate(position, 1)}
    named |= {f"cornering_stiffness_{i}": each for i, each in enumerate(stiffness, 1)}
    return position, stiffness, {"mass": mass, "yaw_inertia": mass * rng.uniform(3, 7), **named}


@pytest.mark.parametrize("axles", [2, 3, 5, 8])
@pytest.mark.parametrize(("speed", "step"), [(25, 0.2), (12, 1 / 60), (2, 7e-4), (0.3, 1e-3), (0.02, 0.01), (-4, 0.01)])
def test_follows_the_matrix_exponential(axles, speed, step):
    rng = np.random.default_rng(axles)
    position, stiffness, parameters = random_vehicle(rng, axles)
    steer = rng.uniform(-0.03, 0.03, axles)
    lever = np.array([np.ones(axles), position]) / [[parameters["mass"]], [parameters["yaw_inertia"]]]
    matrix = np.zeros((3, 3))
    matrix[:2] = lever * stiffness / abs(speed) @ np.column_stack([-np.ones(axles), -position, speed * steer])
    matrix[0, 1] -= speed
    exact = np.array([expm(matrix * step * k)[:2, 2] for k in range(1, 11)])

    fmu = Driven("LateralDynamics", axles=axles).start(speed=speed, **parameters)
    got = fmu.run(step, 10, **{f"steer_{i}": each for i, each in enumerate(steer, 1)})
    for name, expected in zip(("lateral_velocity", "yaw_rate"), exact.T, strict=True):
        assert got[name] == pytest.approx(expected, abs=1e-3 * np.abs(expected).max())


@pytest.mark.parametrize(
    ("ratios", "sideslip", "yaw_rate"),
    [((0, 0), -0.7772, 4.0362), ((0.5, 0), -0.6105, 4.0362), ((0, -1), -2.2210, 8.0724), ((0.6895, 0.3791), 0, 2.5062)],
)
def test_steady_gains_of_the_default_truck(ratios, sideslip, yaw_rate):
    fmu = Driven("LateralDynamics").start(
        speed=70 / 3.6, steer_1=0.01, steer_2=0.01 * ratios[0], steer_3=0.01 * ratios[1]
    )
    assert fmu.step(20).get("sideslip", "yaw_rate") / 0.01 == pytest.approx([sideslip, yaw_rate], abs=2e-4)


def test_at_rest_the_ratios_are_those_of_rolling_without_slip():
    fmu = Driven("LateralDynamics", axles=2).start(axle_position_1=1.0, axle_position_2=-1.5, steer_1=0.1).step(1)
    assert fmu.get("curvature", "sideslip") == pytest.approx([0.1 / 2.5, 0.1 * 1.5 / 2.5])
    assert not fmu.get("lateral_velocity", "yaw_rate", "lateral_acceleration", "x", "y", "yaw").any()


def test_passes_through_rest_into_reverse():
    fmu = Driven("LateralDynamics", axles=2).start(speed=1.0, steer_1=0.1).step(1)
    got = fmu.run(1e-3, speed=np.linspace(1, -1, 2001))
    assert got["curvature"] == pytest.approx(0.1 / 3.378, rel=0.02)
    assert np.abs(got["lateral_acceleration"]).max() < 0.3


def test_drives_round_a_circle():
    fmu = Driven("LateralDynamics", axles=2).start(speed=10, steer_1=0.1).step(10)
    start = fmu.get("x", "y")
    diameter = 2 * np.hypot(10, fmu["lateral_velocity"]) / fmu["yaw_rate"]
    assert np.linalg.norm(fmu.step(np.pi / fmu["yaw_rate"]).get("x", "y") - start) == pytest.approx(diameter)
    assert fmu.step(np.pi / fmu["yaw_rate"]).get("x", "y") == pytest.approx(start, abs=1e-6)


def test_refuses_axles_that_all_stand_in_one_place():
    fmu = Driven("LateralDynamics", axles=2)
    with pytest.raises(FMICallException):
        fmu.start(axle_position_1=1.0, axle_position_2=1.0)
    assert "must differ in axle_position" in fmu.log[0]


@pytest.mark.parametrize("speed", [5, -5])
def test_the_axles_hold_it_on_its_circle_in_both_directions(speed):
    fmu = Driven("LateralDynamics", axles=2).start(speed=speed, steer_1=0.1).step(5)
    forces = 2420 * speed * fmu["yaw_rate"] * np.array([1.778, 1.6]) / 3.378
    assert fmu.get("axle_force_1", "axle_force_2") == pytest.approx(forces)
    assert fmu.get("slip_angle_1", "slip_angle_2") == pytest.approx(forces / [130e3, 150e3])
