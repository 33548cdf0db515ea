"""Every command that runs a system takes the options of the master."""

import inspect

import numpy as np
import pytest

import tierod
from support import probes
from support.foreign import foreign_fmu
from support.systems import component, ssd, wire
from tierod.cli import commands

OPTIONS = {"start_time", "step", "master", "tolerance", "fmu_tolerance", "iterate", "component_step"}


@pytest.mark.parametrize("name", ["run", "sweep", "fit", "bode"])
def test_in_python_and_on_the_command_line(name):
    assert inspect.signature(getattr(tierod, name)).parameters.keys() >= OPTIONS
    assert {option.name for option in commands.commands[name].params} >= OPTIONS


def chain():
    return ssd([component("a", "Gain"), component("b", "Gain")], [wire("a.y", "b.u")])


@pytest.mark.parametrize(
    ("keywords", "delay"),
    [({}, 0), ({"master": "jacobi"}, 1e-3), ({"iterate": True}, 0), ({"component_step": {"a": 5e-4}}, 0)],
)
def test_bode_shows_the_delay_of_a_link_and_none_of_its_own(keywords, delay):
    found = tierod.bode(chain(), input="a.u", response=["a.y", "b.y"], frequency=10, step=1e-3, **keywords)
    assert found["a.y"].ratio == pytest.approx([2], rel=1e-3)
    assert found["b.y"].ratio == pytest.approx([4 * np.exp(-2j * np.pi * 10 * delay)], rel=1e-3)


def test_bode_under_jacobi_has_no_half_step_error():
    found = tierod.bode(probes.Integrator, input="u", response="x", frequency=10, step=2e-3, master="jacobi")
    assert found["x"].ratio == pytest.approx([1 / (2j * np.pi * 10)], rel=2e-3)


def test_a_fit_runs_with_the_master_that_made_its_log():
    time = np.linspace(0, 0.2, 21)
    inputs = {"time": time, "a.u": np.sin(40 * time)}
    log = tierod.run(chain(), input=inputs, master="jacobi", step=0.01, set={"b.gain": 3}, record=["a.u", "b.y"])
    log = {**inputs, "b.y": log["b.y"]}
    found = tierod.fit(chain(), input=log, free="b.gain", step=0.01, between_rows="linear", master="jacobi")
    assert found.values["b.gain"] == pytest.approx(3)
    assert tierod.fit(chain(), input=log, free="b.gain", step=0.01, between_rows="linear").values["b.gain"] < 2.5


def test_a_fit_starts_when_it_is_told_to():
    log = {"time": np.linspace(0, 1, 11), "state.x": 3 * np.linspace(1, 2, 11)}
    assert tierod.fit(foreign_fmu("f.fmu"), input=log, free="u", start_time=-1).values["u"] == pytest.approx(3)
