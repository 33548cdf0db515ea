"""Holds each delivery of the supplier's actuator to our own, in the car. Run it with pytest."""

from pathlib import Path

import pytest

import tierod

HERE = Path(__file__).parent
SIGNALS = ["yaw_rate", "handwheel_torque", "actuator.link_travel"]


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    # With a real delivery, this is just the path of its file.
    (fmu,) = tierod.build(HERE / "rack_drive.py", platform="host", output=tmp_path_factory.mktemp("delivery"))
    return {"replace": {"actuator": fmu}, "map": HERE / "map.toml"}


def test_the_lane_change_is_as_with_our_actuator(run_system, theirs):
    ours = run_system("steer_by_wire_car")
    run_system("steer_by_wire_car", **theirs).assert_matches(ours, signal=SIGNALS, tolerance="2%", time_tolerance="5ms")


def test_the_step_steer_is_as_with_the_last_delivery(run_system, theirs):
    result = run_system("steer_by_wire_car", manoeuvre="step_steer", interval=0.02, **theirs)
    result.assert_matches(signal=SIGNALS, tolerance="1%")
