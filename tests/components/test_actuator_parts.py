"""Each part of the actuator alone, in open loop or around a plain plant."""

import numpy as np
import pytest
from tierod.components.actuator.current_controller import CurrentController
from tierod.components.actuator.pmsm import Pmsm

from support.driving import Driven
from tierod.model import Component, expose, part

MACHINE = ("pole_pairs", "resistance", "inductance_d", "inductance_q", "magnet_flux")
SALIENT = {"resistance": 0.08, "inductance_d": 2.8e-4, "inductance_q": 4.8e-4, "magnet_flux": 0.022}
RADIUS = 0.01 / (6 * np.pi)


class Drive(Component):
    """The controller on a motor that a dynamometer holds at its speed."""

    loop = part(CurrentController, **{name: f"motor.{name}" for name in (*MACHINE, "current_d", "current_q", "speed")})
    motor = part(Pmsm, inertia=1e12, voltage_d="loop.voltage_d", voltage_q="loop.voltage_q")
    current_d, current_q, torque = expose("motor.current_d"), expose("motor.current_q"), expose("motor.torque")
    voltage_d, voltage_q = expose("loop.voltage_d"), expose("loop.voltage_q")


def test_the_motors_power_in_is_work_losses_and_stored_energy():
    fmu = Driven("Pmsm").start(voltage_d=-3, voltage_q=12, load_torque=0.5, **SALIENT)
    got = {
        name: np.concatenate([[first], values])
        for first, (name, values) in zip(fmu.get(), fmu.run(2e-5, 2000).items(), strict=True)
    }
    stored = 0.75 * (2.8e-4 * got["current_d"] ** 2 + 4.8e-4 * got["current_q"] ** 2) + 1.5e-4 * got["speed"] ** 2 / 2
    net = np.trapezoid(got["electrical_power"] - got["loss_power"], dx=2e-5)
    assert net == pytest.approx(stored[-1] + 0.5 * got["angle"][-1], rel=1e-5)


@pytest.mark.parametrize(("bandwidth", "speed", "machine"), [(500, 0, {}), (200, 100, {}), (1000, 30, SALIENT)])
def test_the_current_loop_has_the_bandwidth_that_is_set(bandwidth, speed, machine):
    def gain(frequency):
        fmu = Driven(Drive).start(
            loop_bandwidth=bandwidth, motor_initial_speed=speed, **{f"motor_{k}": v for k, v in machine.items()}
        )
        phase = 2 * np.pi * frequency * np.arange(600) * 5e-5
        torque = fmu.run(5e-5, loop_torque_demand=0.05 * np.sin(phase))["torque"]
        return np.hypot(*np.linalg.lstsq(np.transpose([np.sin(phase), np.cos(phase)])[200:], torque[200:])[0]) / 0.05

    assert gain(0.9 * bandwidth) > 0.5**0.5 > gain(1.1 * bandwidth)


def test_the_axes_are_decoupled():
    got = Driven(Drive).start(motor_initial_speed=120).run(5e-5, 200, loop_torque_demand=2.1)
    assert got["current_q"][-1] == pytest.approx(50, rel=1e-3)
    assert np.abs(got["current_d"]).max() < 0.5


@pytest.mark.parametrize("speed", [0, 150, -230, 280])
def test_limits_hold_and_nothing_winds_up(speed):
    fmu = Driven(Drive).start(motor_initial_speed=speed).step(0.05)
    got = fmu.run(5e-5, loop_torque_demand=np.repeat([100, -100, 100, 0.2], 600))
    assert np.hypot(got["voltage_d"], got["voltage_q"]).max() <= 12 / 3**0.5 + 1e-12
    assert np.hypot(got["current_d"], got["current_q"]).max() < 140 * 1.02
    assert got["torque"][-500:] == pytest.approx(0.2, abs=0.1)


def test_field_weakening_gives_torque_above_the_base_speed():
    def torque(weakening):
        return (
            Driven(Drive)
            .start(motor_initial_speed=280, loop_torque_demand=1, loop_max_weakening=weakening)
            .step(0.1)["torque"]
        )

    assert torque(0) < 0
    assert torque(80) == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize(("drive", "radius"), [("ball_screw", RADIUS), ("planetary", 8.49e-3 / 16)])
@pytest.mark.parametrize(
    ("force", "speed", "ratio"), [(4e3, 50, 1 / 0.88), (4e3, -50, 0.88), (-4e3, -50, 1 / 0.88), (-4e3, 50, 0.88)]
)
def test_the_reducer_loses_power_in_both_directions(drive, radius, force, speed, ratio):
    travel = -force / 2e7 - np.sign(force) * 2.5e-5
    fmu = Driven("Reducer", drive=drive).start(link_travel=travel, motor_speed=speed, link_speed=speed * radius)
    assert fmu.get("drive_force", "load_torque") == pytest.approx([force, force * radius * ratio])
    assert fmu["loss_power"] == pytest.approx(abs(force * radius * speed * (ratio - 1)))


def test_efficiency_comes_from_the_table():
    fmu = Driven("Reducer").start(link_travel=-2500 / 2e7, backlash=0, temperature=263.15)
    assert fmu["efficiency"] == pytest.approx((0.78 + 0.88) / 2)


def test_the_mesh_is_free_in_its_gap_and_never_pulls():
    rng = np.random.default_rng(0)
    travel = rng.uniform(-5e-5, 5e-5, 300)
    got = (
        Driven("Reducer")
        .start()
        .run(1e-3, link_travel=travel, link_speed=rng.normal(0, 0.1, 300), motor_speed=rng.normal(0, 3, 300))
    )
    assert not got["drive_force"][np.abs(travel) < 2.5e-5].any()
    assert (got["drive_force"] * travel <= 0).all()
    assert (got["loss_power"] >= 0).all()


def test_the_rack_sticks_slides_and_stops():
    fmu = Driven("Rack").start(friction_share=0.1, link_force=-1000, drive_force=1349)
    assert fmu.step(100)["link_travel"] == 0
    assert fmu.step(0.2, drive_force=1500)["link_speed"] == pytest.approx(
        0.1 * (1 - np.exp(-0.2 * 1500 / 126)), rel=1e-4
    )
    assert list(fmu.step(2).get("link_travel", "link_speed")) == [0.075, 0]
    assert fmu.step(0.01, drive_force=0)["link_speed"] < 0


def test_the_position_controller_gives_the_product_of_its_gains():
    fmu = Driven("PositionController").start(travel_demand=1e-4).step(1e-4)
    speed = 2 * np.pi * 7 * 1e-4 / RADIUS
    assert fmu.get("speed_demand", "torque_demand") == pytest.approx([speed, speed * 2 * np.pi * 40 * 1.855e-4])


def test_the_observer_finds_the_load_on_an_accelerating_motor():
    fmu = Driven("LoadObserver").start(inertia=1e-3, motor_torque=3).slope(motor_speed=1000)
    assert fmu.step(0.5)["load_torque"] == pytest.approx(2)


@pytest.mark.parametrize(("speed", "ratio"), [(0, 11.25), (-7.5, 12.75), (60, 20.25)])
def test_the_ratio_follows_the_speed(speed, ratio):
    fmu = Driven("VariableRatio", command="angle").start(speed=speed, handwheel_angle=1, steering_arm=0.14)
    assert fmu["travel_demand"] == pytest.approx(0.14 / ratio)


def test_feedback_resists_centres_damps_and_is_limited():
    fmu = Driven("HandwheelFeedback", command="angle").start(link_force=-100, handwheel_angle=2)
    assert fmu["handwheel_torque"] == pytest.approx(0.25, rel=1e-3)
    assert fmu.step(1, speed=10, link_force=-1e6)["handwheel_torque"] == pytest.approx(5 + 1)
    assert fmu.slope(handwheel_angle=2).step(1)["damping_torque"] == pytest.approx(0.6)
    assert fmu.set(damping=50).step(0.1)["handwheel_torque"] == 10


@pytest.mark.parametrize("speed", [1, -1])
def test_the_active_return_builds_up_with_speed_in_both_directions(speed):
    fmu = Driven("HandwheelFeedback", command="angle").start(handwheel_angle=0.1, speed=speed)
    assert fmu["return_torque"] == pytest.approx(np.tanh(0.1 / 0.2) / 2)
