"""What users stored with an earlier release opens whole, and runs as it did then."""

import csv
from pathlib import Path

import numpy as np
import pytest

import tierod
from support import DATA

STORED = Path(__file__).with_name("released") / "0.1.0"
PACKAGE = DATA.parent / "released" / "0.1.0" / "car.ssp"  # It holds binaries, so it is not in the repository.


def columns(name):
    """Read with none of tierod's code."""
    with (STORED / name).open(newline="") as file:
        titles, *rows = csv.reader(file)
    return {title: [float(cell or "nan") for cell in cells] for title, *cells in zip(titles, *rows, strict=True)}


def assert_gives(stored, target, **keywords):
    result = tierod.run(target, interval=0.1, **keywords)
    for name, expected in columns(stored).items():
        assert result[name] == pytest.approx(expected, rel=1e-9, abs=1e-9), name


@pytest.mark.parametrize("name", ["result.csv", "result.mat", "result.parquet"])
def test_a_result_has_every_number(name):
    result = tierod.Result.load(STORED / name)
    assert {signal: result[signal].tolist() for signal in result} == columns("result.csv")


@pytest.mark.parametrize("name", ["result.mat", "result.parquet"])
def test_a_result_has_its_units_figures_and_provenance(name):
    result = tierod.Result.load(STORED / name)
    assert result.units == {"time": "s", "yaw_rate": "rad/s", "handwheel_torque": "N.m"}
    assert len(result.figures) == 8
    assert result.figures["yaw_rate_peak_time"] == (0.476, "s")
    made = result.provenance
    assert (made["tierod"], made["manoeuvre"], made["method"]["step"]) == ("0.1.0", "step_steer", 0.001)
    assert made["fmus"]["gear"]["file"] == "PitmanArmShafts.fmu"
    assert made["parameters"]["wheels.full_travel"] == 0.0645


@pytest.mark.parametrize(("name", "settings"), [("car", {"vehicle.damped_speed": 1e30}), ("truck", {})])
def test_a_copied_system_runs_as_it_did(name, settings, caplog):
    assert_gives(f"{name}.csv", STORED / name, set=settings)
    assert not caplog.records


def test_a_copied_car_differs_only_by_the_lag_of_its_side_force(caplog):
    result, stored = tierod.run(STORED / "car", interval=0.1), columns("car.csv")
    assert result["yaw_rate"] == pytest.approx(stored["yaw_rate"], abs=0.02 * max(stored["yaw_rate"]))
    assert result["vehicle.speed"] == pytest.approx(stored["vehicle.speed"], abs=1e-3)
    assert not caplog.records


def test_a_parameter_file_gives_what_it_gave(caplog):
    assert_gives("sbw.csv", "steer_by_wire_car", parameters=STORED / "sbw.ssv")
    assert not caplog.records


def test_a_package_runs_as_it_did():
    if not PACKAGE.exists():
        pytest.skip("the package of release 0.1.0, in ../shared/released, is absent")
    try:
        assert_gives("package.csv", PACKAGE)
    except tierod.InputError as error:
        if "has no binary for this machine" not in str(error):
            raise
        pytest.skip("the package of release 0.1.0 has binaries for another machine")


def test_a_sweep_gives_its_table_again():
    # In that release the axle's load did not follow the mass.
    fixed = {"load.axle_load": 12500}
    tierod.sweep("rack_pinion_car", vary={"vehicle.mass": [2000, 2500, 3000]}, set=fixed, workers=1, output="again.csv")
    stored, again = columns("sweep.csv"), columns(Path("again.csv").absolute())
    assert list(again) == list(stored)
    assert np.array([*again.values()]) == pytest.approx(np.array([*stored.values()]), rel=1e-4, nan_ok=True)
