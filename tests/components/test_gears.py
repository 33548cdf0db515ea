"""What all four gears promise, on random geometry."""

import re

import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from scipy.spatial.transform import Rotation

from support.driving import Driven

POINTS = {
    "RackPinion": ["left_tierod", "right_tierod"],
    "PitmanArm": ["pitman_tierod", "idler_tierod"],
    "PitmanArmShafts": ["pitman_tierod", "idler_tierod"],
    "RotaryArm": ["draglink"],
}
every_gear = pytest.mark.parametrize("gear", POINTS)


def flat(values):
    """Vectors as their three variables."""
    pairs = (
        zip((f"{name}_{axis}" for axis in "xyz"), value, strict=True) if np.ndim(value) else [(name, value)]
        for name, value in values.items()
    )
    return {name: value for each in pairs for name, value in each}


def vectors(outputs, name):
    return np.transpose([outputs[f"{name}_{axis}"] for axis in "xyz"])


def unit(vector):
    return vector / np.linalg.norm(vector, axis=-1, keepdims=True)


def random_body(rng, name):
    points = rng.normal(0, 0.1, (5, 3))
    tensor = np.sum(points**2) * np.eye(3) - points.T @ points
    return {
        f"{name}_mass": rng.uniform(1, 6),
        f"{name}_moments": tensor.diagonal(),
        f"{name}_products": tensor[[0, 0, 1], [1, 2, 2]],
    }


def random_linkage(rng):
    def near(*point, spread=0.02):
        return point + rng.normal(0, spread, 3)

    idler_axis, arm_axis = unit(near(0, 0, 1, spread=0.15)), unit(near(0, 0, 1, spread=0.15))
    idler_pivot = near(0, -0.3, 0)
    return {
        "pivot": near(0, 0.25, 0),
        "pivot_axis": unit(near(0, 0, 1, spread=0.15)),
        "universal_joint": near(0.14, 0.25, 0),
        "universal_arm_axis": arm_axis,
        "universal_link_axis": unit(np.cross(near(0, 1, 0, spread=0.2), arm_axis)),
        "idler_pivot": idler_pivot,
        "idler_axis": idler_axis,
        "idler_joint": idler_pivot + np.cross(near(0, 0.17, 0), idler_axis),
        "arm_centre": near(0.07, 0.25, 0),
        "link_centre": near(0.14, 0, 0),
        "pitman_side": near(0.2, 0.45, 0.1),
        "idler_side": near(0.2, -0.45, -0.1),
        **random_body(rng, "arm"),
        **random_body(rng, "link"),
    }


def link_rotations(design, angles, got):
    """The link's rotation from three of its points: the universal joint, turned with the arm, and the tie rods."""
    arm = Rotation.from_rotvec(np.outer(angles, design["pivot_axis"]))
    joint = design["pivot"] + arm.apply(design["universal_joint"] - design["pivot"])

    def frames(a, b):
        return np.stack([a, b, np.cross(a, b)], axis=-1)

    now = frames(vectors(got, "pitman_tierod") - joint, vectors(got, "idler_tierod") - joint)
    return (
        arm,
        joint,
        now
        @ np.linalg.inv(frames(*(design[side] - design["universal_joint"] for side in ("pitman_side", "idler_side")))),
    )


def spin_energy(design, body, turns, step):
    (xy, xz, yz), spin = design[f"{body}_products"], (turns[:-2].inv() * turns[2:]).as_rotvec() / (2 * step)
    tensor = np.diag(design[f"{body}_moments"]) + np.array([[0, xy, xz], [xy, 0, yz], [xz, yz, 0]])
    return np.einsum("ki,ij,kj->k", spin, tensor, spin) / 2


def moving_energy(mass, path, step):
    return mass * np.sum(((path[2:] - path[:-2]) / (2 * step)) ** 2, axis=-1) / 2


def work(force, path):
    """Up to each row but the first and the last."""
    steps = (force[1:] + force[:-1]) / 2 * np.diff(path, axis=0)
    return np.cumsum(steps.reshape(len(steps), -1).sum(axis=1))[:-1]


@pytest.mark.parametrize("seed", range(10))
def test_joints_stay_closed(seed):
    design = random_linkage(np.random.default_rng(seed))
    got = Driven("PitmanArm").start(**flat(design)).run(1e-3, steering=np.linspace(-1, 1, 21))
    arm, joint, link = link_rotations(design, got["arm_angle"], got)
    assert link @ link.transpose(0, 2, 1) == pytest.approx(np.broadcast_to(np.eye(3), link.shape), abs=1e-12)
    idler = joint + link @ (design["idler_joint"] - design["universal_joint"]) - design["idler_pivot"]
    assert np.linalg.norm(idler, axis=1) == pytest.approx(np.linalg.norm(design["idler_joint"] - design["idler_pivot"]))
    assert idler @ design["idler_axis"] == pytest.approx(0, abs=1e-12)
    crossing = np.sum(arm.apply(design["universal_arm_axis"]) * (link @ design["universal_link_axis"]), axis=1)
    assert crossing == pytest.approx(0, abs=1e-12)
    assert link[10] == pytest.approx(np.eye(3), abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("column", [None, "rigid", "compliant"])
def test_work_in_is_work_out_plus_stored_energy(column, seed):
    rng, step = np.random.default_rng(seed), 2e-4
    design, time = random_linkage(rng), np.arange(1, 1001) * step
    swell = np.sin(np.pi * time / 0.35) ** 4
    loads = {
        name: np.outer(swell * np.cos(30 * time), rng.normal(0, 100, 3)) for name in ("pitman_force", "idler_force")
    }
    inputs = {
        "steering": 0.7 * swell,
        "link_force": 150 * swell,
        **flat({name: each.T for name, each in loads.items()}),
    }
    shafts = {
        "rigid": column == "rigid",
        "column_damping": 0,
        "shaft_inertia": 1e-3,
        "gear_ratio": 12,
        "handwheel_lock": 6,
    }
    assist = {"assist_torque": -2 * swell} if column else {}
    fmu = Driven("PitmanArmShafts" if column else "PitmanArm").start(
        input_smoothing=0, **flat(design), **(shafts if column else {})
    )
    got = fmu.run(step, **inputs, **assist)

    arm, joint, link = link_rotations(design, got["arm_angle"], got)
    stored = spin_energy(design, "arm", arm, step) + spin_energy(design, "link", Rotation.from_matrix(link), step)
    stored += moving_energy(design["arm_mass"], arm.apply(design["arm_centre"] - design["pivot"]), step)
    stored += moving_energy(
        design["link_mass"], joint + link @ (design["link_centre"] - design["universal_joint"]), step
    )
    done = work(got["handwheel_torque"], fmu["handwheel_lock"] * inputs["steering"]) + work(
        inputs["link_force"], got["link_travel"]
    )
    done += sum(work(loads[f"{side}_force"], vectors(got, f"{side}_tierod")) for side in ("pitman", "idler"))
    if column:
        angles = np.transpose([got[f"{shaft}_angle"] for shaft in ("handwheel_shaft", "input_shaft", "arm")])
        stored += moving_energy(1e-3, angles, step) + 114.59 * (angles[1:-1, 0] - angles[1:-1, 1]) ** 2 / 2
        done += work(assist["assist_torque"], got["input_shaft_angle"])
    assert done == pytest.approx(stored, abs=1e-3 * stored.max())


@pytest.mark.parametrize("seed", range(4))
def test_rotary_arm_conserves_energy(seed):
    rng, step = np.random.default_rng(seed), 2e-4
    design = {"pivot": rng.normal(size=3), "pivot_axis": unit(rng.normal(size=3)), **random_body(rng, "arm")}
    tip, swell = design["pivot"] + rng.normal(0, 0.2, 3), np.sin(np.pi * np.arange(1, 1001) * step / 0.35) ** 4
    load = np.outer(swell, rng.normal(0, 30, 3))
    fmu = Driven("RotaryArm").start(input_smoothing=0, **flat({**design, "tip": tip}))
    got = fmu.run(step, steering=swell, link_force=20 * swell, **flat({"draglink_force": load.T}))
    arm = Rotation.from_rotvec(np.outer(got["arm_angle"], design["pivot_axis"]))
    path = vectors(got, "draglink")
    assert path == pytest.approx(design["pivot"] + arm.apply(tip - design["pivot"]))
    stored = spin_energy(design, "arm", arm, step) + moving_energy(design["arm_mass"], path / 2, step)
    done = work(got["drive_torque"], got["arm_angle"]) + work(load, path) + work(20 * swell, got["link_travel"])
    assert done == pytest.approx(stored, abs=1e-3 * stored.max())


@every_gear
def test_fits_the_same_place_by_command_or_by_angle(gear):
    by_command, by_angle = Driven(gear).start(), Driven(gear, command="angle").start()
    steering = np.minimum(np.arange(1500) * 1e-3, 1.2)
    got = by_command.run(1e-3, steering=steering, link_force=-500)
    other = by_angle.run(1e-3, handwheel_angle=steering * by_angle["handwheel_lock"], link_force=-500)
    assert all(other[name] == pytest.approx(got[name], abs=1e-6) for name in got)
    assert 0 < got["link_travel"][900] < got["link_travel"][-1]
    assert got["link_speed"][900] == pytest.approx(np.gradient(got["link_travel"], 1e-3)[900], rel=1e-2)
    assert 1 < got["handwheel_torque"][-1] < 5


@every_gear
def test_mounting_moves_points_and_loads_with_the_gear(gear):
    position, angles, load = np.array([1.2, -0.1, 0.3]), np.array([0.2, -0.5, 1.0]), np.array([30.0, 200, -80])
    turn, steering = Rotation.from_euler("xyz", angles), np.sin(np.arange(100) / 100) ** 2
    force = {"RackPinion": None, "RotaryArm": "draglink_force"}.get(gear, "pitman_force")
    plain = Driven(gear).start(**flat({force: load} if force else {})).run(1e-3, steering=steering)
    mounting = {"mount_position": position, "mount_rotation": angles, **({force: turn.apply(load)} if force else {})}
    mounted = Driven(gear).start(**flat(mounting)).run(1e-3, steering=steering)
    for point in POINTS[gear]:
        assert vectors(mounted, point) == pytest.approx(position + turn.apply(vectors(plain, point)))
    for name in ("link_travel", "handwheel_torque"):
        assert mounted[name] == pytest.approx(plain[name])


@pytest.mark.parametrize(("in_vehicle_frame", "moment"), [(False, 0.2), (True, 0.3)])
def test_inertia_may_be_given_in_the_vehicles_axes(in_vehicle_frame, moment):
    settings = {"arm_moments": (0.15, 0.2, 0.3), "arm_mass": 0, "mount_rotation": (np.pi / 2, 0, 0), "max_angle": 1}
    fmu = Driven("RotaryArm").start(input_smoothing=0, vehicle_frame_inertia=in_vehicle_frame, **flat(settings))
    assert fmu.run(1e-3, steering=(np.arange(1, 9) * 1e-3) ** 2 / 2)["drive_torque"][-1] == pytest.approx(-moment)


@every_gear
@pytest.mark.parametrize("step", [1e-4, 1e-3, 0.01])
def test_jumps_give_reactions_that_the_smoothing_bounds(gear, step):
    steering = np.repeat([1, -1, 1, 0, 0.1, 0.2, 0.3, 5, -5], round(0.06 / step))
    fmu = Driven(gear).start(**({"handwheel_lock": 26 * 0.87} if gear == "PitmanArmShafts" else {}))
    got = fmu.run(step, steering=steering)
    assert np.isfinite(list(got.values())).all()
    # A flip through two lags of 10 ms peaks at 2 / 0.01^2. These bound the inertia that the handwheel feels.
    inertia = 0.1 if gear == "PitmanArmShafts" else 1e-3
    assert np.abs(got["handwheel_torque"]).max() < inertia * fmu["handwheel_lock"] * 2 / 0.01**2


@pytest.mark.parametrize("gear", ["PitmanArm", "PitmanArmShafts"])
def test_a_linkage_that_comes_apart_is_refused_with_the_angle(gear):
    # A short idler and the link line up when the universal joint is 0.574 + 0.05 m from the idler's pivot.
    pivot = np.array([0.079, -0.325])
    angles = np.radians(np.arange(0, 30, 1e-3))
    distance = np.hypot(0.129 * np.cos(angles) - pivot[0], 0.249 - 0.129 * np.sin(angles) - pivot[1])
    expected = -np.degrees(angles[np.argmax(distance < 0.574 - 0.05)])
    fmu = Driven(gear)
    with pytest.raises(FMICallException, match="fmi2ExitInitializationMode"):
        fmu.start(idler_pivot_x=pivot[0])
    assert float(re.search(r"arm angle of (\S+) deg", fmu.log[0])[1]) == pytest.approx(expected, abs=0.1)


def test_the_column_rings_at_its_natural_frequency_however_stiff():
    for stiffness in (100, 1e6):
        settings = {"column_stiffness": stiffness, "column_damping": 0, "shaft_inertia": 0.05, "gear_ratio": 1e4}
        fmu = Driven("PitmanArmShafts").start(assist_torque=1, **settings)
        time = np.arange(1, 21) * 1e-3
        expected = np.cos(np.sqrt(stiffness / 0.05) * time) - 1
        assert fmu.run(1e-3, 20)["column_torque"] == pytest.approx(expected, abs=0.01)


def test_gear_friction_holds_exactly_and_then_slides():
    fmu = Driven("PitmanArmShafts").start(gear_friction=2, assist_torque=1.9)
    assert list(fmu.step(10).get("input_shaft_angle", "friction_torque")) == [0, pytest.approx(-1.9)]
    got = fmu.run(1e-3, assist_torque=0, steering=-np.arange(3000) * 1e-4)
    assert got["column_torque"][-1] == pytest.approx(2, rel=0.01)


def test_the_gear_multiplies_the_torque_and_the_assist_relieves_the_driver():
    fmu = Driven("PitmanArmShafts").start(link_force=-2000, assist_torque=-6).step(5)
    lever = 0.129 * np.cos(fmu["arm_angle"])
    assert fmu.get("arm_torque", "handwheel_torque") == pytest.approx([-2000 * lever, 2000 * lever / 26 - 6])
