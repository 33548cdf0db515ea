"""The Magic Formula against closed forms, and against MFeval where other projects' files are at hand."""

import json

import numpy as np
import pytest

from support import DATA, needs_data
from support.driving import Driven
from support.tyres import SMALL, parameters, rig

FORCES = "force_x", "force_y", "aligning_moment"


def formula(x, stiffness, shape, peak, curvature):
    bx = stiffness / (shape * peak) * x
    return peak * np.sin(shape * np.arctan(bx - curvature * (bx - np.arctan(bx))))


def cornering_stiffness(load):
    return 20 * 4000 * np.sin(2 * np.arctan(load / 8000))


@pytest.mark.parametrize("load", [1500, 4000, 7000])
def test_pure_slip_is_the_formula(load):
    tyre, dfz = rig(SMALL), load / 4000 - 1
    for x in (-0.9, -0.1, 0.01, 0.3):
        expected = formula(x, 20 * load, 1.65, (1.2 - 0.15 * dfz) * load, 0.3)
        assert tyre(normal_force=load, slip=x)["force_x"] == pytest.approx(expected)
        sine = formula(np.tan(x), -cornering_stiffness(load), 1.4, (1.05 - 0.2 * dfz) * load, -0.5)
        expected = sine + load * (0.02 - 0.4 * np.sin(0.1))
        assert tyre(normal_force=load, slip_angle=x, inclination=0.1)["force_y"] == pytest.approx(expected)


def test_beyond_the_measured_inclination_the_force_holds():
    tyre = rig(SMALL, PVY1=0, normal_force=4000)
    assert tyre(inclination=-1)["force_y"] == pytest.approx(0.4 * 4000 * np.sin(0.2))


def test_the_moments_have_their_levers():
    fmu = rig(SMALL, PVY1=0, QSX3=0.05)(normal_force=4000, slip_angle=1e-4)
    assert fmu["aligning_moment"] == pytest.approx(-0.1 * 0.32 * fmu["force_y"], rel=1e-5)
    assert fmu["overturning_moment"] == pytest.approx(0.32 * 4000 * 0.05 * fmu["force_y"] / 5000)
    assert fmu["rolling_moment"] == pytest.approx(-0.012 * 0.32 * 4000)


def test_version_6_has_its_own_camber_stiffness_and_feels_the_pressure():
    tyre = rig(version=2, PKY6=-1.1, PPX1=-0.5, PPX3=0.2, pressure=3e5, nominal_pressure=2.5e5)
    assert tyre(inclination=1e-4)["force_y"] == pytest.approx(-1.1 * 4500 * 1e-4, rel=1e-4)
    assert tyre(slip=1e-5)["force_x"] == pytest.approx(24 * 4500 * 0.9 * 1e-5, rel=1e-4)
    peak = max(tyre(slip=slip)["force_x"] for slip in np.linspace(0.1, 0.2, 21))
    assert peak == pytest.approx(1.15 * 1.04 * 4500, rel=1e-3)


def test_road_friction_scales_the_peak_and_not_the_stiffness():
    tyre = rig()
    assert tyre(slip_angle=1e-5, friction=0.3)["force_y"] == pytest.approx(tyre(slip_angle=1e-5)["force_y"], rel=1e-5)
    peak = max(tyre(slip_angle=-angle, friction=0.3)["force_y"] for angle in np.linspace(0.02, 0.1, 41))
    assert peak == pytest.approx(0.3 * 4500, rel=1e-3)


@pytest.mark.parametrize("kmh", [1, 30, 130, -30])
@pytest.mark.parametrize(
    ("slip", "force", "length"),
    [("slip_angle", "force_y", 2 * 0.32 * 0.8 * np.sin(2 * np.arctan(0.5))), ("slip", "force_x", 1.5 * 0.32 * 0.8)],
)
def test_a_force_reaches_63_percent_after_one_relaxation_length(kmh, slip, force, length):
    tyre, speed = rig(SMALL, PVY1=0, normal_force=4000, speed=kmh / 3.6), abs(kmh) / 3.6
    steady = tyre(**{slip: 0.005})[force]
    fmu = tyre().set(**{slip: 0.005})
    assert fmu[force] == 0
    assert fmu.step(length / speed)[force] == pytest.approx((1 - 1 / np.e) * steady, rel=1e-6)


def test_without_relaxation_it_answers_at_once():
    tyre = rig(relaxation_scale=0)
    steady = tyre(slip_angle=0.05).get()
    assert tyre().step(1e-4, slip_angle=0.05).get() == pytest.approx(steady)


def test_in_reverse_the_forces_still_oppose_the_sliding():
    tyre = rig(slip=-0.05, slip_angle=0.03)
    ahead, back = tyre(speed=10).get(*FORCES, "rolling_moment"), tyre(speed=-10).get(*FORCES, "rolling_moment")
    assert back == pytest.approx(ahead * [-1, -1, 1, -1])


def test_without_combined_terms_sliding_forces_share_a_friction_ellipse():
    tyre, rng = rig(SMALL, PVY1=0, normal_force=4000), np.random.default_rng(0)
    for slip, angle in rng.uniform(0.2, 0.8, (50, 2)) * rng.choice([-1, 1], (50, 2)):
        assert np.hypot(*tyre(slip=slip, slip_angle=angle).get("force_x", "force_y") / [4800, 4200]) <= 1
    along, across = tyre(slip=-1, slip_angle=0.1).get("force_x", "force_y")
    assert across / along == pytest.approx(np.tan(0.1), rel=0.5)


@pytest.mark.parametrize("file", [None, SMALL])
def test_any_input_gives_bounded_forces_that_take_energy(file):
    tyre, rng = rig(file, PVY1=0), np.random.default_rng(1)
    for _ in range(150):
        load, speed = rng.choice([-100, 0, 1e-3, 4e3, 1e5]), rng.choice([-30, -1e-3, 0, 0.5, 80])
        slip, angle, friction = rng.normal() ** 3, rng.uniform(-1.6, 1.6), rng.choice([0, 0.1, 1])
        fmu = tyre(normal_force=load, speed=speed, slip=slip, slip_angle=angle, friction=friction).step(0.002)
        along, across = fmu.get("force_x", "force_y") * (-1 if speed < 0 else 1)
        assert np.isfinite(fmu.get()).all()
        assert np.hypot(along, across) <= 1.6 * max(load, 0) * (friction + 1e-6)
        assert along * slip >= 0 >= across * angle


@needs_data
@pytest.mark.parametrize(
    ("load", "slip_stiffness", "peak", "at", "locked", "cornering", "length"),
    [(2000, 39754, 1.254, 0.170, 0.905, 41151, 0.29), (6000, 151418, 1.087, 0.137, 0.795, 83061, 0.58)],
)
def test_the_sedans_tyre(load, slip_stiffness, peak, at, locked, cornering, length):
    unshifted = dict.fromkeys(["LHX", "LVX", "LHY", "LVY"], 0)
    tyre = rig(DATA / "chrono-vehicle/sedan/tire/Sedan_Pac02Tire.tir", normal_force=load, speed=10, **unshifted)
    slips = np.linspace(0.12, 0.19, 71)
    grip = [-tyre(slip=-slip)["force_x"] / load for slip in slips]
    found = max(grip), slips[np.argmax(grip)], -tyre(slip=-1)["force_x"] / load
    assert found == pytest.approx((peak, at, locked), abs=1.1e-3)
    assert tyre(slip=1e-6)["force_x"] == pytest.approx(slip_stiffness * 1e-6, abs=1e-6)
    assert tyre(slip_angle=-1e-6)["force_y"] == pytest.approx(cornering * 1e-6, abs=1e-6)
    share = tyre().step(0.01, slip_angle=-1e-6)["force_y"] / (cornering * 1e-6)
    assert -0.1 / np.log(1 - share) == pytest.approx(length, abs=0.005)


@needs_data
@pytest.mark.parametrize("name", ["citybus", "mf52", "mf61", "truck_335_65r22", "uazbus"])
def test_agrees_with_mfeval(name):
    folder = DATA.parent / "cases" / f"tyre_{name}"
    case, fmu = json.loads((folder / "case.json").read_text()), Driven("Tyre")
    fmu.start(**parameters(folder / case["source"]), relaxation_scale=0)
    for row in np.genfromtxt(folder / "trace.csv", delimiter=",", names=True):
        fmu.step(1e-3, **{name: row[name] for name in case["inputs"]})
        for output, tolerance in case["tolerances"].items():
            assert abs(fmu[output] - row[output]) < tolerance / 10, (output, row)
