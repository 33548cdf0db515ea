"""From a Chrono suspension file to its axle."""

from collections.abc import Callable

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError
from tierod.suspensions import beams, independent
from tierod.suspensions.axle import Axle, Side
from tierod.suspensions.entries import Section
from tierod.suspensions.mechanism import CHASSIS, LINK

INDEPENDENT: dict[str, Callable[[Side, Section], None]] = {
    "DoubleWishbone": independent.double_wishbone,
    "MacPhersonStrut": independent.macpherson_strut,
    "MultiLink": independent.multi_link,
    "SemiTrailingArm": independent.semi_trailing_arm,
    "ThreeLinkIRS": independent.three_link,
}
BEAMS: dict[str, Callable[[Axle, Section], None]] = {
    "LeafspringAxle": beams.leaf_spring,
    "ToeBarLeafspringAxle": beams.toe_bar_leaf_spring,
    "SolidAxle": beams.solid_axle,
    "SolidThreeLinkAxle": beams.solid_three_link,
    "SolidBellcrankThreeLinkAxle": beams.bellcrank_three_link,
}
_SETTINGS = "Toe Angle (deg)", "Camber Angle (deg)", "Vehicle-Frame Inertia"


def declare_axle(file: Section, location: Array, has_gear: bool) -> Axle:
    template = file.text("Template")
    if template not in INDEPENDENT | BEAMS:
        known = ", ".join(INDEPENDENT | BEAMS)
        raise InputError(f"{file.place}: the suspension template {template} is not supported; these are: {known}")
    parts = [key for key, value in file.content.items() if isinstance(value, dict)]
    file.allow(*parts, *_SETTINGS)
    for part in parts:
        if bushings := [key for key in file[part].content if key.startswith("Bushing Data")]:
            raise InputError(f"{file[part].at(bushings[0])}: bushings are not supported, since all joints are rigid")
    axle = Axle(file, location, LINK if has_gear else CHASSIS)
    if template in BEAMS:
        BEAMS[template](axle, file)
    else:
        for side in axle.sides:
            INDEPENDENT[template](side, file)
    if np.subtract(*(side.wheel.point[1] for side in axle.sides)) <= 0:
        raise file["Spindle"].fault("COM", "that of the left wheel, whose y is above 0")
    return axle
