"""Each figure on a signal whose answer is known."""

import numpy as np
import pytest
from scipy import signal

import tierod
from tierod.analysis import figures


def values(found):
    return [figure.value for figure in found.values()]


@pytest.mark.parametrize("way", [1, -1])
def test_step_response_of_a_second_order_system(way):
    t, zeta, omega = np.arange(0, 10, 1e-3), 0.4, 8
    after, damped = np.maximum(t - 1.0005, 0), omega * np.sqrt(1 - zeta**2)
    y = 1 - np.exp(-zeta * omega * after) * (np.cos(damped * after) + zeta * omega / damped * np.sin(damped * after))
    gain, rise, peak, overshoot = values(figures.step_response(t, way * 0.5 * (after > 0) + 0.1, way * 1.5 * y - 2))
    assert (gain, peak, overshoot) == pytest.approx(
        (3, np.pi / damped, 100 * np.exp(-np.pi * zeta * omega / damped)), rel=2e-3
    )
    assert np.interp(1.0005 + rise, t, y) == pytest.approx(0.9)


def test_a_lag_has_no_peak():
    t = np.sort(np.random.default_rng(0).uniform(0, 8, 20000))
    _, rise, peak, _ = values(figures.step_response(t, t > 1, 1 - np.exp(-np.maximum(t - 1, 0) / 0.3)))
    assert (rise, np.isnan(peak)) == (pytest.approx(0.3 * np.log(10), abs=2e-3), True)


def test_sweep_of_a_lag():
    t = np.arange(0, 35, 2e-3)
    steer = signal.chirp(t, 0.2, 30, 2, phi=-90) * (t < 30)
    found = figures.sweep(t, steer, signal.lsim(([2], [0.2, 1]), steer, t)[1], frequencies=[1])
    exact = 2 / (1 + 0.4j * np.pi)
    assert values(found) == pytest.approx([abs(exact), np.degrees(np.angle(exact))], rel=1e-3)


def test_a_sweeps_usual_frequencies():
    t = np.arange(0, 35, 0.02)
    steer = signal.chirp(t, 0.2, 30, 2, phi=-90) * (t < 30)
    assert list(figures.sweep(t, steer, steer))[::2] == ["gain_0.3Hz", "gain_0.5Hz", "gain_1Hz", "gain_1.5Hz"]


def test_a_weaves_stiffness_is_that_on_centre():
    angle = 0.3 * np.sin(np.linspace(0, 6 * np.pi, 3001))
    assisted = np.interp(angle, [-0.3, -0.031, 0.031, 0.3], [-2, -0.62, 0.62, 2])
    assert figures.weave(angle, assisted)["stiffness"].value == pytest.approx(20)


def test_steady_circle_at_rising_speed():
    speed = np.linspace(5, 20, 300)
    acceleration = speed**2 / 100
    found = figures.steady_circle(0.027 + 0.003 * acceleration, speed, acceleration, 0.015 - 0.005 * acceleration, 2.7)
    assert values(found) == pytest.approx([0.003, -0.005])


def test_weave_of_a_spring_with_friction():
    phase = np.linspace(0.5 * np.pi, 6.5 * np.pi, 3001)
    found = figures.weave(0.3 * np.sin(phase), 20 * 0.3 * np.sin(phase) + 0.8 * np.sign(np.cos(phase)))
    assert values(found) == pytest.approx([20, 0.8, 2 * 0.8 / 20])


@pytest.mark.parametrize(("error", "kept"), [(0, True), (0.4, False)])
def test_lane_change_clearance(error, kept):
    x = np.arange(-10, 130, 0.1)
    y = np.interp(x, [20, 40, 75, 90], [0, 3.6 + error, 3.6 + error, 0.1])
    # A body of 2 m has 0.225 m a side in the first lane, and the second spans 2.275 to 4.925 m.
    assert values(figures.double_lane_change(x, y, 0 * x, 2, [1, -1])) == [
        kept,
        pytest.approx(min(0.225, 0.325 - error)),
    ]
    assert not figures.double_lane_change(x[:900], y[:900], 0 * x[:900], 2, [1, -1])["lane_kept"].value


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(("x", "right", "left"), [(8, -1.225, 1.225), (57, 2.275, 4.925), (103, -1.225, 1.625)])
def test_each_lanes_edges(way, x, right, left):
    """For a body of 2 m the lanes are 2.45, 2.65 and 2.85 m wide."""
    along = np.arange(-10, 130, 0.1)
    middle = np.interp(along, [20, 40, 75, 90], [0, 3.6, 3.6, 0.2])
    for y in (right + 1.05, left - 1.05):
        path = np.where(np.abs(along - x) < 2, y, middle)
        assert figures.double_lane_change(along, way * path, 0 * along, 2, [0])["clearance"].value == pytest.approx(
            0.05
        )


@pytest.mark.parametrize(("x", "lane_is_here"), [(0, 1), (15, -1), (45, 1), (70, -1), (95, 1), (125, -1)])
def test_each_lanes_ends(x, lane_is_here):
    along = np.arange(-10, 130, 0.1)
    middle = np.interp(along, [20, 40, 75, 90], [0, 3.6, 3.6, 0.2])
    for side in (1, -1):
        swerve = middle + (np.abs(along - x - side * 0.5) < 0.2)
        assert figures.double_lane_change(along, swerve, 0 * along, 2, [0])["lane_kept"].value == (side != lane_is_here)


def test_braking():
    t = np.arange(0, 6, 1e-3)
    speed = np.clip(20 - 5 * (t - 1), 0, 20)
    slips = {"front": -1.0 * (t > 2), "rear": -1.0 * (speed < 1)}
    distance, duration, yaw, peak, locked = values(figures.braking(t, t > 1, speed, -0.1 * (speed > 0), slips))
    assert (distance, duration, yaw, peak) == pytest.approx((40, 3.98, -0.398, -0.1), rel=1e-3)
    assert locked == "front"


@pytest.mark.parametrize(
    "signals", [([0, 1, 2], [0, 1, 1], [0, 1]), ([0, 2, 1], [0, 1, 1], [0, 1, 1]), ([0, 1, 2], [0, 0, 0], [0, 1, 1])]
)
def test_signals_that_give_no_figures_are_refused(signals):
    with pytest.raises(tierod.InputError):
        figures.step_response(*signals)
