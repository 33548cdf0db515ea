"""Which entry of each Chrono template gives which parameter of the component with the same name."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, pi
from typing import Any

DEGREE = pi / 180


@dataclass(frozen=True)
class Entry:
    spellings: Mapping[str, float]  # Each place where it may stand, and the factor that makes it SI.
    parameter: str = ""  # None for what only Chrono's drawing or its chassis needs.
    kind: type = float
    required: bool = True
    absent: Any = None  # What a missing entry means, if not the component's default.
    most_radians: float = inf


def number(place: str, parameter: str) -> Entry:
    return Entry({place: 1}, parameter)


def unused(*places: str) -> list[Entry]:
    return [Entry({place: 1}, required=False) for place in places]


_HEADER = unused("Name", "Type", "Template")

TEMPLATES: dict[str, list[Entry]] = {
    "RackPinion": [
        *_HEADER,
        number("Steering Link/Mass", "rack_mass"),
        *unused("Steering Link/COM", "Steering Link/Inertia", "Steering Link/Radius", "Steering Link/Length"),
        number("Pinion/Radius", "pinion_radius"),
        # Chrono 7 gave this angle in radians.
        Entry({"Pinion/Maximum Angle (deg)": DEGREE, "Pinion/Maximum Angle": 1}, "max_angle", most_radians=4 * pi),
    ],
}
