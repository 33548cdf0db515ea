from itertools import pairwise

import numpy as np
import pytest

import tierod
from support import ROOT, probes
from support.driving import Driven
from tierod.model import SDIRK2, Component, expose, input, option, parameter, part, sqrt, state, tanh, where


@pytest.mark.parametrize("step", [1 / 60, 7e-4, 0.2, 1e-5])
@pytest.mark.parametrize("lag", [probes.Lag, probes.FixedLag])
def test_any_step_gives_the_exponential(lag, step):
    assert Driven(lag).start().run(step, 20)["x"] == pytest.approx(1 - np.exp(-np.arange(1, 21) * step / 0.1), abs=1e-9)


def test_the_default_integrator_copes_with_a_fast_pole():
    assert Driven(probes.Lag).start(tau=2e-6).step(4e-6)["x"] == pytest.approx(1 - np.exp(-2), abs=1e-7)
    assert Driven(probes.Lag).start(tau=2e-6).step(0.01)["x"] == pytest.approx(1, abs=1e-7)


def test_the_stiff_integrator_solves_robertsons_reaction():
    # The values at 40 s are those of Hairer and Wanner.
    assert Driven(probes.Robertson).start().step(40).get() == pytest.approx(
        [0.7158271, 9.185535e-6, 0.2841637], rel=1e-5
    )


def test_a_discontinuity_does_not_stall_the_step():
    assert Driven(probes.Skid).start(deceleration=10).run(0.05, 3)["speed"] == pytest.approx([0.5, 0, 0], abs=2e-6)


def test_a_slope_is_followed_until_the_input_is_set_again():
    fmu = Driven(probes.Integrator).start(u=1).slope(u=2)
    assert fmu.step(1).get("x", "seen") == pytest.approx([2, 3])
    assert fmu.step(1).get("x", "seen") == pytest.approx([6, 5])
    assert fmu.step(1, u=5).get("x", "seen") == pytest.approx([11, 5])


def test_a_bounded_input_saturates_after_extrapolation():
    fmu = Driven(probes.Integrator).start(u=200).slope(u=-100)
    assert fmu["seen"] == 100
    assert fmu.step(2).get("x", "seen") == pytest.approx([150, 0], abs=1e-6)


@pytest.mark.parametrize("step", [1e-3, 1 / 60, 7e-4, 0.2, 2e-5, 5e-5])
@pytest.mark.parametrize("start", [0, 1e5])
def test_sampled_logic_keeps_its_own_rate_under_jitter(step, start):
    fmu, count = Driven(probes.Counter).start(start), 300
    times = start + np.arange(count + 1) * step + np.random.default_rng(0).uniform(-1e-9, 1e-9, count + 1)
    for now, following in pairwise(times):
        fmu.slave.doStep(now, following - now)
    assert fmu["count"] == round(count * step / 5e-5)


def test_a_sample_sees_the_input_of_its_own_time():
    assert Driven(probes.Counter).start(period=0.3).slope(u=1).step(1)["held"] == pytest.approx(0.9)


def test_an_assembly_integrates_its_parts_together():
    fmu = Driven(probes.Oscillator).start(body_mass=2, spring_stiffness=2e7)
    assert fmu.step(0.01)["position"] == pytest.approx(np.cos(1e7**0.5 * 0.01), abs=1e-6)
    assert [name for name, each in fmu.variables.items() if each.causality == "input"] == []


def test_a_part_with_its_own_scheme_is_coupled_to_second_order():
    def error(step):
        fmu = Driven(probes.SteppedOscillator).start(spring_stiffness=900)
        return abs(fmu.run(step, round(0.25 / step))["position"][-1] - np.cos(30 * 0.25))

    for h in (1e-3, 5e-4):
        assert error(h) == pytest.approx(7.5 * (30 * h) ** 2 / 12 * np.sin(7.5), rel=0.02)  # The trapezoid's phase lag.


def test_the_example_settles_on_the_road():
    assert Driven(ROOT / "examples" / "quarter_car.py").start(road=0.05).step(20).get() == pytest.approx(
        [0.05, 0.05, 0], abs=1e-6
    )


class Drain(Component):
    integrator = SDIRK2
    level = state(0.0, "1", "Level, whose rate has an infinite slope at the start", output=True)

    def rates(self):
        return {"level": 1 - sqrt(self.level)}


class Saturating(Component):
    tau = parameter(1.0, "s", "Time constant; a build runs the default for a whole second")
    y = state(1.0, "1", "Falls to zero", output=True)

    def rates(self):
        return {"y": -tanh(self.y) / self.tau}


class Tank(Component):
    upside_down = option(True, "Whether it empties")
    level = state(0.5, "m", "Level", minimum=0, output=True)

    def rates(self):
        return {"level": where(~self.upside_down, 1, -1)}


class Doubler(probes.Counter):
    def sample(self):
        return {"count": self.count + 2}


class Ramp(probes.Integrator):
    u = input(0.0, "m/s", "Rate", ramped=True)


class Nested(Component):
    v = input(0.0, "m/s", "Rate")
    ramp = part(Ramp, u=v)
    inner = part(probes.Oscillator, body_mass=4.0, spring_stiffness=lambda self: 16.0)
    x = expose("ramp.x")
    position = expose("inner.position")


def test_an_infinite_slope_does_not_freeze_the_stiff_integrator():
    root = Driven(Drain).start().step(1)["level"] ** 0.5
    assert -2 * root - 2 * np.log(1 - root) == pytest.approx(1, abs=1e-4)


def test_what_is_faster_than_the_rough_step_is_still_followed():
    assert Driven(Saturating).start(tau=1e-8).step(1e-5)["y"] == pytest.approx(0, abs=1e-5)


def test_a_state_that_leaves_its_range_is_an_error():
    with pytest.raises(tierod.RunError, match=r"level is -0\.1, but must be at least 0 m"):
        tierod.run(Tank, step=0.2)


def test_an_override_keeps_its_period_and_a_slow_sample_its_time():
    counts = Driven(Doubler).start(period=10).run(0.004, 2501)["count"]
    assert list(counts[[0, 2499, 2500]]) == [2, 2, 4]


def test_wires_reach_into_nested_parts_and_keep_their_ramps():
    assert Driven(Nested).start().step(1, v=1).get() == pytest.approx([0.5, np.cos(2)])
