import numpy as np
import pytest
from tierod.components.vehicle.handling import Steering, Vehicle

from support.driving import Driven

TRUCK = Vehicle(16000, (1.9, -0.1, -2.1), (370e3,) * 3, 50000)
MODES, LAWS = {"FWS": 1, "1-2AS": 2, "1-3AS": 3, "AWS": 4}, {"fixed": 1, "zero_sideslip": 2, "table": 3}
CHECK_VALUES = [
    ("fixed", "FWS", 0, 0, -0.7772, 4.0362),
    ("fixed", "1-2AS", 0.5, 0, -0.6105, 4.0362),
    ("fixed", "1-3AS", 0, -1, -2.2210, 8.0724),
    ("fixed", "AWS", 0, -1, -2.2210, 8.0724),
    ("zero_sideslip", "1-2AS", 2.3315, 0, 0, 4.0362),
    ("zero_sideslip", "1-3AS", 0, 0.5383, 0, 1.8636),
    ("zero_sideslip", "AWS", 0.6895, 0.3791, 0, 2.5062),
]


def named(**arrays):
    return {f"{name}_{i}": value for name, values in arrays.items() for i, value in enumerate(values, 1)}


def steer_of(fmu, axles):
    return fmu.get(*(f"steer_{i}" for i in range(1, axles + 1)))


def random_vehicle(rng, axles):
    positions = np.sort(rng.uniform(-3.5, 2.5, axles))[::-1] + np.linspace(1, -1, axles)
    positions[0], positions[-1] = max(positions[0], 1), min(positions[-1], -1.5)
    mass = axles * rng.uniform(1e3, 6e3)
    return Vehicle(mass, positions, mass / axles * rng.uniform(50, 120, axles), mass * rng.uniform(2, 6))


@pytest.mark.parametrize(("law", "mode", "k2", "k3", "sideslip", "yaw_rate"), CHECK_VALUES)
def test_check_values_from_the_analysis_and_from_the_fmus(law, mode, k2, k3, sideslip, yaw_rate):
    speed, steering, expected = (
        70 / 3.6,
        Steering.of(mode, 3),
        pytest.approx([k2, k3, sideslip, yaw_rate], rel=1e-3, abs=1e-9),
    )
    ratios = TRUCK.ackermann_ratios(steering) if law == "fixed" else TRUCK.zero_sideslip_ratios(steering, speed)
    assert [*ratios[1:], *TRUCK.steady_gains(speed, ratios)] == expected
    steer = steer_of(
        Driven("AxleSteering").start(law=LAWS[law], mode=MODES[mode], speed=speed).step(1, front_steer=0.01), 3
    )
    vehicle = Driven("LateralDynamics").start(speed=speed, **named(steer=steer)).step(30)
    assert [*steer[1:] / 0.01, *vehicle.get("sideslip", "yaw_rate") / 0.01] == expected


@pytest.mark.parametrize("axles", [2, 3, 5, 8])
def test_the_law_leaves_no_steady_sideslip(axles):
    rng, checked = np.random.default_rng(axles), 0
    law, body = Driven("AxleSteering", axles=axles), Driven("LateralDynamics", axles=axles)
    for _ in range(25):
        vehicle, speed = random_vehicle(rng, axles), rng.uniform(5, 100) / 3.6
        data = {
            "mass": vehicle.mass,
            "speed": speed,
            **named(axle_position=vehicle.positions, cornering_stiffness=vehicle.stiffnesses),
        }
        roles = named(role=[2, *rng.integers(1, 4, axles - 2), 3], link_ratio=[1, *rng.uniform(0, 1, axles - 1)])
        law.start(front_steer=0.02, mode=rng.choice([3, 4]), **data, **roles).step(0.1)
        slowest = -max(each.real for each in vehicle.eigenvalues(speed))
        if slowest > 0.5 and not law["limited"]:
            body.start(yaw_inertia=vehicle.yaw_inertia, **data, **named(steer=steer_of(law, axles))).step(25 / slowest)
            assert abs(body["sideslip"]) < 1e-6 * 0.02
            checked += 1
    assert checked > 10


@pytest.mark.parametrize("mode", MODES)
def test_every_wheel_rolls_about_one_centre_under_the_fixed_law(mode):
    fmu = Driven("AxleSteering").start(law=1, mode=MODES[mode], front_steer=0.5)
    distance = {"FWS": 3, "1-2AS": 4, "1-3AS": 2, "AWS": 2}[mode]
    for axle in [1] if mode == "FWS" else [1, 2, 3]:
        for side, offset in (("left", -1), ("right", 1)):
            expected = np.arctan((distance - 2 * (axle - 1)) / (distance / np.tan(0.5) + offset))
            assert fmu[f"wheel_angle_{axle}_{side}"] == pytest.approx(expected)
    outer = fmu["wheel_angle_1_right"]
    assert TRUCK.ideal_radius(Steering.of(mode, 3), outer, 0.1) == pytest.approx(
        np.hypot(distance / np.tan(0.5) + 1, distance) + 0.1
    )


def test_a_car_steers_its_rear_by_the_table():
    fmu = Driven("AxleSteering", axles=2)
    assert [fmu.start(law=3, front_steer=angle)["steer_2"] for angle in (0.1, -0.4)] == pytest.approx(
        [0.1 * 0.15, -0.4 * -0.3]
    )


def test_it_passes_its_pole_gently():
    # With the second axle ahead of the centre of mass, g2 = S2 - (S1 + m u^2) l2 vanishes near 17 m/s.
    fmu = Driven("AxleSteering").start(mode=2, axle_position_2=0.6, front_steer=0.01, speed=5)
    got = fmu.run(1e-3, speed=np.linspace(5, 30, 2000))
    assert got["limited"].any()
    assert got["steer_2"].min() < 0 < got["steer_2"].max()
    assert np.abs(got["steer_2"]).max() <= 5 * 0.01
    assert np.abs(np.diff(got["steer_2"])).max() < 5e-4


def test_a_new_mode_takes_over_gradually():
    fmu = Driven("AxleSteering").start(law=1, mode=1, front_steer=0.1, speed=20)
    assert fmu.set(mode=4).run(0.5, 5)["steer_3"] == pytest.approx([-0.025, -0.05, -0.075, -0.1, -0.1])


def test_angle_and_rate_are_limited():
    got = Driven("AxleSteering").start(law=1, max_angle_3=0.3, max_rate=0.5).run(0.1, 8, front_steer=0.5)
    assert got["steer_3"] == pytest.approx(-np.minimum(0.05 * np.arange(1, 9), 0.3))
    assert got["steer_1"] == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(5))
def test_eigenvalues_and_critical_speed_are_those_of_the_matrix(seed):
    vehicle = random_vehicle(np.random.default_rng(seed), 2 + seed)

    def eigenvalues(speed):
        lever = np.array([np.ones(2 + seed), vehicle.positions])
        matrix = -(lever * vehicle.stiffnesses) @ lever.T / [[vehicle.mass], [vehicle.yaw_inertia]] / speed
        return np.sort_complex(np.linalg.eigvals(matrix - [[0, speed], [0, 0]]))

    assert np.sort_complex(vehicle.eigenvalues(25)) == pytest.approx(eigenvalues(25))
    if np.isfinite(vehicle.critical_speed()):
        assert eigenvalues(vehicle.critical_speed())[-1] == pytest.approx(0, abs=1e-9)
    else:
        assert eigenvalues(300)[-1].real < 0


def test_two_axles_give_the_textbook_values():
    car = Vehicle(1500, (1.1, -1.6), (9e4, 1e5))
    assert car.wheelbase([1, 0]) == pytest.approx(2.7)
    assert car.understeer_gradient([1, 0]) == pytest.approx(1500 / 2.7 * (1.6 / 9e4 - 1.1 / 1e5))
    assert car.turning_centre(0, [0.1, 0]) == pytest.approx((-1.6, 27))


def test_an_actuator_travels_by_the_angle_times_the_steering_arm():
    fmu = Driven("AxleSteering").start(law=LAWS["fixed"], front_steer=0.1, steering_arm=0.2, max_angle_3=0.4)
    assert fmu.get("travel_demand_3", "full_travel_3") == pytest.approx([-0.02, 0.08])
