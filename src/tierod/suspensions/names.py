"""What a vehicle calls the settings of one of its axles."""

from collections.abc import Mapping
from typing import Any

_OPTIONS = "form", "beam", "degree", "maps_bar", "spring_points", "damper_points", "damper_positions", "stop_points"


def of_axle(number: int, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        f"{name}_{number}" if name in _OPTIONS else f"suspension_{number}_{name}": value
        for name, value in settings.items()
    }
