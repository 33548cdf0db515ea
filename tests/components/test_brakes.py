import numpy as np
import pytest

from support.driving import Driven
from support.importers import CONVENTIONS

both = pytest.mark.parametrize("brake", ["BrakeSimple", "BrakeShafts"])


@both
@pytest.mark.parametrize("step", [7e-4, 1 / 60, 0.5])
def test_stops_where_the_closed_form_says(brake, step):
    got = (
        Driven(brake)
        .start(initial_speed=-80, wheel_inertia=5, braking=0.5, axle_torque=-400)
        .run(step, round(1 / step))
    )
    angle = -5 * 80**2 / (2 * 1600)
    assert got["wheel_speed"][-1] == 0
    last = [
        got[name][-1]
        for name in ("wheel_angle", "dissipated_energy", "brake_torque", "reaction_torque", "torque_capacity")
    ]
    assert last == pytest.approx([angle, -2000 * angle, 400, -400, 2000])


@both
def test_a_held_wheel_moves_exactly_nothing_in_an_hour(brake):
    got = Driven(brake).start(braking=0.5).run(10, axle_torque=np.random.default_rng(0).uniform(-2000, 2000, 360))
    assert not np.any([got[name] for name in ("wheel_angle", "wheel_speed", "dissipated_energy")])


@both
@pytest.mark.parametrize("seed", range(5))
def test_never_adds_energy_and_accounts_for_all_of_it(brake, seed):
    rng = np.random.default_rng(seed)
    inertia, speed = rng.uniform(0.5, 20), rng.normal(0, 20)
    braking, torque = np.repeat(rng.uniform(-0.2, 1.2, 30), 20), np.repeat(rng.normal(0, 2000, 24), 25)
    lag = {"apply_lag": 0.03} if brake == "BrakeShafts" and seed % 2 else {}
    fmu = Driven(brake).start(wheel_inertia=inertia, initial_speed=speed, can_lock=seed > 2, **lag)
    got = fmu.run(2e-3, braking=braking, axle_torque=torque)
    assert (got["brake_torque"] * got["wheel_speed"] <= 0).all()
    assert (np.diff(got["dissipated_energy"]) >= 0).all()
    supplied = np.cumsum(torque * np.diff(got["wheel_angle"], prepend=0))
    assert supplied - inertia * (got["wheel_speed"] ** 2 - speed**2) / 2 == pytest.approx(
        got["dissipated_energy"], abs=1e-6
    )


def on_a_wheel(brake, convention, step, inertia, loads, braking=0.5, speed=20.0, **parameters):
    """The importer's wheel, and the brake torque on it."""
    fmu = Driven(brake, wheel="external").start(wheel_inertia=inertia, wheel_speed=speed, braking=braking, **parameters)
    speeds, torques = [speed] * 2, [fmu["brake_torque"]]
    for load in loads:
        speeds.append(speeds[-1] + step * (load + torques[-1]) / inertia)
        torques.append(
            fmu.step(step, wheel_speed=speeds[{"end": -1, "start": -2, "delayed": -3}[convention]])["brake_torque"]
        )
    return np.array(speeds[2:]), np.array(torques[1:]), fmu


@both
@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize(
    ("step", "inertia", "load"), [(1e-3, 7.4, 0), (1e-3, 1.2, 1500), (5e-3, 20, -1000), (2e-4, 0.5, 0)]
)
def test_an_importers_wheel_stops_and_is_held_without_chatter(brake, convention, step, inertia, load):
    speeds, torques, fmu = on_a_wheel(brake, convention, step, inertia, np.full(600, load))
    moving = speeds[np.abs(speeds) > 1e-3]
    assert np.count_nonzero(np.diff(np.sign(moving))) <= 1
    assert np.abs(speeds[-100:]).max() < 1e-6
    assert torques[-100:] == pytest.approx(-load, abs=0.01)
    assert np.abs(torques).max() <= 2000
    assert np.abs(np.diff(torques)).sum() < 1.5 * (2000 + abs(load))
    assert fmu["dissipated_energy"] > 0


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_an_importers_wheel_breaks_away_at_capacity_unless_it_is_locked(convention):
    loads = np.repeat([0, 5000], 300)
    speeds, torques, _ = on_a_wheel("BrakeSimple", convention, 1e-3, 7.4, loads, braking=1)
    assert (torques[-1], speeds[-1] - speeds[-2]) == pytest.approx((-4000, 1e-3 * 1000 / 7.4))
    speeds, torques, _ = on_a_wheel("BrakeSimple", convention, 1e-3, 7.4, loads, braking=1, can_lock=True)
    assert (torques[-1], speeds[-1]) == pytest.approx((-5000, 0), abs=0.01)


@both
def test_on_an_importers_wheel_the_heat_is_the_kinetic_energy(brake):
    _, _, fmu = on_a_wheel(brake, "start", 1e-3, 7.4, np.zeros(800), speed=80.0)
    assert fmu["dissipated_energy"] == pytest.approx(7.4 * 80**2 / 2, rel=0.02)


def test_apply_lag_is_of_first_order():
    got = Driven("BrakeShafts").start(apply_lag=0.05, initial_speed=100, wheel_inertia=10).run(0.01, 10, braking=1)
    time = np.arange(1, 11) * 0.01
    assert got["torque_capacity"] == pytest.approx(4000 * (1 - np.exp(-time / 0.05)))
    assert got["wheel_speed"] == pytest.approx(100 - 400 * (time - 0.05 * (1 - np.exp(-time / 0.05))))


@pytest.mark.parametrize("wheel", ["internal", "external"])
def test_the_disc_takes_the_heat_and_cools(wheel):
    inputs = {"initial_speed": 10, "axle_torque": 400} if wheel == "internal" else {"wheel_speed": 10}
    fmu = Driven("BrakeShafts", wheel=wheel).start(braking=0.1, heat_capacity=2000, cooling=20, **inputs)
    assert fmu.run(0.05, 2000)["disc_temperature"][-1] - 293.15 == pytest.approx(4000 / 20 * (1 - np.exp(-1)), rel=1e-3)


def test_a_hot_disc_fades():
    fmu = Driven("BrakeShafts").start(braking=1, initial_temperature=773.15, fade_factor_4=0.5)
    assert fmu["torque_capacity"] == pytest.approx(4000 * 0.75)
