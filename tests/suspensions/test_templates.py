"""Each of Chrono's templates, with hardpoints for which its motion has a closed form."""

import json
from pathlib import Path

import numpy as np
import pytest
from tierod.components.vehicle.kinematics_rig import KinematicsRig

import tierod
from support.axles import swept
from tierod.model.instant import Instant
from tierod.model.model import Model, start_values

TRAVEL = np.linspace(-0.095, 0.095, 9)
STILL = 0 * TRAVEL
HALF_TRACK = 0.8


def part(centre=(0, 0.5, 0), **locations):
    places = {f"Location {name.replace('_', ' ').title()}": point for name, point in locations.items()}
    return {"Mass": 5, "COM": centre, "Inertia": [0.1, 0.1, 0.1], **places}


def suspension(template, end, foot, top=None, **parts):
    ends = {"Location Chassis": top or [foot[0], foot[1], foot[2] + 0.4], f"Location {end}": foot}
    content = {
        "Type": "Suspension",
        "Template": template,
        "Spindle": part((0, HALF_TRACK, 0)),
        "Spring": ends | {"Spring Coefficient": 6e4, "Free Length": 0.43},
        "Shock": ends | {"Damping Coefficient": 3000},
        **{name.replace("_", " "): value for name, value in parts.items()},
    }
    Path("axle.json").write_text(json.dumps(content))
    return "axle.json"


def agrees(result, **expected):
    for name, values in expected.items():
        assert result[name] == pytest.approx(values, abs=1e-4), name


def arc(length, rise=TRAVEL):
    """How far the end of a level arm falls short as it rises."""
    return length - np.sqrt(length**2 - rise**2)


def wishbone(z):
    return part(chassis_front=[0.2, 0.4, z], chassis_back=[-0.2, 0.4, z], upright=[0, 0.8, z])


TIE_ROD = {"Location Chassis": [-0.15, 0.4, 0], "Location Upright": [-0.15, 0.8, 0]}


def test_equal_wishbones_keep_the_wheel_upright_and_steer_as_a_slider_crank():
    arms = {"Upper_Control_Arm": wishbone(0.15), "Lower_Control_Arm": wishbone(-0.15)}
    file = suspension("DoubleWishbone", "Arm", [0, 0.6, -0.15], Upright=part(), Tierod=TIE_ROD, **arms)
    steer = np.linspace(0.5, -0.4, 9)
    # The rack moves to the right, so that the tie rod reaches the steering arm.
    link = 0.15 * np.sin(steer) + arc(0.4) - 0.4 + np.sqrt(0.4**2 - TRAVEL**2 - (0.15 - 0.15 * np.cos(steer)) ** 2)
    result = swept(file, TRAVEL, link=link)
    spring = 0.4 - np.hypot(0.4 - TRAVEL / 2, arc(0.4) / 2)
    agrees(result, steer_1=steer, y_1=-arc(0.4), y_2=arc(0.4), inclination_1=STILL, windup_1=STILL, spring_1=spring)


def test_a_multi_link_whose_lower_links_meet_is_a_wishbone():
    axes = {"Universal Joint Axis Link": [0, 0, 1], "Universal Joint Axis Chassis": [0.8, 0.6, 0]}
    links = {
        "Lateral": part(chassis=[0, 0.4, -0.15], upright=[0, 0.8, -0.15]),
        "Trailing_Link": part(chassis=[0.3, 0.4, -0.15], upright=[0, 0.8, -0.15]) | axes,
    }
    foot = [0.15, 0.6, -0.15]
    file = suspension("MultiLink", "Link", foot, Upright=part(), Tierod=TIE_ROD, Upper_Arm=wishbone(0.15), **links)
    spring = 0.4 - np.hypot(0.4 - TRAVEL / 2, arc(0.4) / 2)
    agrees(swept(file, TRAVEL, steered=False), y_1=-arc(0.4), steer_1=STILL, inclination_2=STILL, spring_2=spring)


def test_a_strut_points_at_its_top_mount():
    tie_rod = {"Location Chassis": [-0.15, 0.4, 0], "Location Upright": [-0.15, 0.8, 0]}
    parts = {"Upright": part(), "Strut": part(), "Control_Arm": wishbone(0), "Tierod": tie_rod}
    result = swept(suspension("MacPhersonStrut", "Upright", [0, 0.8, 0], [0, 0.8, 0.6], **parts), TRAVEL, steered=False)
    lean, length = -np.arctan2(arc(0.4), 0.6 - TRAVEL), np.hypot(arc(0.4), 0.6 - TRAVEL)
    agrees(result, inclination_1=lean, inclination_2=-lean, y_1=-arc(0.4), steer_1=STILL, damper_1=0.6 - length)


@pytest.mark.parametrize(
    ("template", "parts"),
    [
        ("SemiTrailingArm", {"Trailing_Arm": part(chassis_inner=[0.5, 0.3, 0], chassis_outer=[0.5, 0.7, 0])}),
        (
            "ThreeLinkIRS",
            {
                "Trailing_Arm": part(chassis=[0.5, 0.7, 0]),
                "Upper_Link": part(chassis=[0.5, 0.2, 0], arm=[0, 0.7, 0.1]),
                "Lower_Link": part(chassis=[0.5, 0.3, 0], arm=[0, 0.7, -0.1]),
            },
        ),
    ],
)
def test_an_arm_that_swings_about_y(template, parts):
    result = swept(suspension(template, "Arm", [0, 0.6, 0], **parts), TRAVEL, STILL)
    agrees(result, x_1=arc(0.5), windup_1=np.arcsin(TRAVEL / 0.5), y_1=STILL, steer_1=STILL, x_2=STILL)


def test_toe_and_camber_are_those_of_the_file():
    parts = {"Trailing_Arm": part(chassis_inner=[0.5, 0.3, 0], chassis_outer=[0.5, 0.7, 0])}
    parts |= {"Toe Angle (deg)": 0.3, "Camber Angle (deg)": -1.5}
    result = swept(suspension("SemiTrailingArm", "Arm", [0, 0.6, 0], **parts), [0, 0])
    toe, camber = np.radians([0.3, -1.5])
    agrees(result, steer_1=-toe, steer_2=toe, inclination_1=-camber, inclination_2=camber)


TUBE = {"Axle_Tube": part((0, 0, 0))}


def test_a_leaf_spring_axle_rolls_and_slides_along_its_own_z():
    right = np.roll(TRAVEL, 3)
    roll = np.arcsin((TRAVEL - right) / (2 * HALF_TRACK))
    result = swept(suspension("LeafspringAxle", "Axle", [0, 0.5, 0], **TUBE), TRAVEL, right)
    y = HALF_TRACK * (np.cos(roll) - 1) - (TRAVEL + right) / 2 * np.tan(roll)
    agrees(result, inclination_1=roll, inclination_2=roll, y_1=y, x_1=STILL, steer_2=STILL)


THREE_LINKS = {
    "Triangular_Link": part(chassis=[0.8, 0.4, 0.2], axle=[0, 0, 0.2]),
    "Longitudinal_Link": part(chassis=[0.8, 0.5, -0.1], axle=[0, 0.5, -0.1]),
}


def test_equal_links_carry_a_beam_on_an_arc():
    result = swept(suspension("SolidThreeLinkAxle", "Axle", [0, 0.5, 0], **TUBE, **THREE_LINKS), TRAVEL)
    agrees(result, x_1=arc(0.8), x_2=arc(0.8), windup_1=STILL, y_1=STILL)


def knuckle(**more):
    return part(lower=[0, 0.7, -0.1], upper=[0, 0.7, 0.1], **more)


@pytest.mark.parametrize(
    ("template", "parts"),
    [
        (
            "ToeBarLeafspringAxle",
            {
                "Knuckle": knuckle(draglink=[0, -0.5, 0]),
                "Tierod": part(knuckle=[-0.2, 0.7, 0]),
                "Draglink": part(chassis=[1, -0.5, 0]),
            },
        ),
        (
            "SolidBellcrankThreeLinkAxle",
            {
                "Knuckle": knuckle(tierod=[-0.2, 0.7, 0]),
                "Bellcrank": part(axle=[0, 0, 0], tierod=[-0.2, 0, 0]),
                "Tierod": part(),
                "Draglink": part(steering=[1, 0.2, 0], bellcrank=[0, 0.2, 0]),
                **THREE_LINKS,
            },
        ),
        (
            "SolidAxle",
            {
                "Knuckle": knuckle(),
                "Bell_Crank": part(axle=[0, 0, 0], tierod=[-0.2, 0, 0]),
                "Tierod": part(knuckle=[-0.2, 0.7, 0]),
                "Draglink": part(chassis=[1, 0.2, 0], bell_crank=[0, 0.2, 0]),
                "Upper_Link": part(chassis=[0.8, 0.5, 0.2], axle=[0, 0.5, 0.2]),
                "Lower_Link": part(chassis=[0.8, 0.5, -0.1], axle=[0, 0.5, -0.1]),
                "Trackbar": part(chassis=[0, -0.5, 0], axle=[0, 0.5, 0]),
            },
        ),
    ],
)
def test_a_drag_link_turns_both_knuckles_of_a_parallelogram_alike(template, parts):
    steer = np.linspace(-0.55, 0.55, 9)
    link = 0.2 * np.sin(steer) + arc(1, 0.2 - 0.2 * np.cos(steer))
    result = swept(suspension(template, "Axle", [0, 0.5, 0], **TUBE, **parts), STILL, link=link)
    agrees(result, steer_1=steer, steer_2=steer, x_1=-0.1 * np.sin(steer), y_2=0.1 - 0.1 * np.cos(steer))


def test_a_beam_goes_on_rolling_beyond_the_range_of_its_maps():
    far = np.array([0.15, 0.2])
    result = swept(suspension("LeafspringAxle", "Axle", [0, 0.5, 0], **TUBE), far, -far)
    assert result["inclination_1"] == pytest.approx(np.arcsin(far / HALF_TRACK), rel=0.02)
    assert result["spring_1"] == pytest.approx(far * 0.5 / HALF_TRACK, rel=0.02)


@pytest.mark.parametrize("form", ["gradients", "maps"])
def test_the_slopes_are_those_of_the_values_within_the_range_and_beyond_it(form):
    """A vehicle's forces act through the slopes, so wrong ones would make or destroy energy."""
    random = np.random.default_rng(2)
    model = Model(KinematicsRig, {"form": form, "beam": True, "maps_bar": True, "degree": 6})
    drawn = {
        name: random.uniform(0, 0.1) for name in start_values(model.parameters) if "_map" in name or "bend" in name
    }
    axle = Instant(0.0, start_values(model.parameters) | drawn, {}, None)[model.root]
    for travels in random.uniform(-0.15, 0.15, (4, 3)):
        slopes = np.array(axle.placements(*travels), float)[:, 1:]
        for index, step in enumerate(1e-7 * np.eye(3)):
            after, before = (np.array(axle.placements(*at), float)[:, 0] for at in (travels + step, travels - step))
            assert slopes[:, index] == pytest.approx((after - before) / 2e-7, abs=1e-5)


def test_a_hinge_with_no_axis_is_refused():
    arm = part(chassis_inner=[0.5, 0.3, 0], chassis_outer=[0.5, 0.3, 0])
    with pytest.raises(tierod.InputError, match=r"axle\.json: these hardpoints do not guide the wheels"):
        tierod.info(suspension("SemiTrailingArm", "Arm", [0, 0.6, 0], Trailing_Arm=arm))
