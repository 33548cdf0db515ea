"""SpatialVehicle beside the runs of Chrono's multibody vehicles, from the same files."""

import json

import numpy as np
import pytest

import tierod
from support import DATA

RUNS = sorted(file for case in DATA.parent.glob("vehicles/*/case.json") for file in case.parent.glob("*.csv"))
CORNERING = {"yaw_rate": 0.05, "lateral_acceleration": 0.05, "sideslip": 0.1, "roll": 0.1}
BRAKING = {"speed": 0.03, "pitch": 0.1}
UNBALANCED = pytest.mark.xfail(
    reason="this reference steers against a yaw moment of 92 N.m that has no cause in its file"
)


def case(file):
    name = f"{file.parent.name}-{file.stem}"
    return pytest.param(file, id=name, marks=[UNBALANCED] if name == "macpherson-sine" else [])


@pytest.mark.parametrize("file", [case(file) for file in RUNS])
def test_a_run_agrees_with_chronos(file):
    files = json.loads(file.with_name("case.json").read_text())
    vehicle, tyre = ((file.parent / files[name]).resolve() for name in ("vehicle", "tyre"))
    theirs = np.genfromtxt(file, delimiter=",", names=True)
    settings = {"vehicle.tyre": str(tyre), "vehicle.relaxation_scale": 0, "vehicle.rolling_resistance_scale": 0}
    commands = {name: theirs[name] for name in ("time", "steering", "braking")}
    ours = tierod.run(vehicle, input=commands, set=settings | {"speed": theirs["speed"][0]})

    shifted = theirs["time"] + np.linspace(-0.02, 0.02, 41)[:, None]
    for name, share in (BRAKING if file.stem == "brake" else CORNERING).items():
        signal = ours[name if name in ours else f"vehicle.{name}"]
        error = np.abs(np.interp(shifted, ours.time, signal) - theirs[name]).min(axis=0).max()
        assert error <= share * np.abs(theirs[name] - theirs[name][0]).max(), name
