"""A spatial vehicle's defaults: a mid-size car of 1.6 t on two axles, and on more a truck with 5.3 t on each."""

from collections.abc import Callable
from typing import Any

from ..tyres.magic_formula import MagicFormula
from .chassis import GRAVITY
from .suspension import damper_curve, spring_curve, stop_curve

CAR_MASS, CAR_POSITIONS = 1400.0, (1.15, -1.65)
TRUCK_AXLE_MASS = 4600.0


def sprung_mass(vehicle: Any) -> float:
    return CAR_MASS if vehicle.axles == 2 else TRUCK_AXLE_MASS * float(vehicle.axles)


def axle_positions(vehicle: Any) -> list[float]:
    count = vehicle.axles
    return [*CAR_POSITIONS] if count == 2 else [count - 1.0 - 2 * axle for axle in range(count)]


def inertia(car: float, truck: float, growth: int) -> Callable[[Any], float]:
    """`truck` is for three axles."""
    return lambda vehicle: car if vehicle.axles == 2 else round(truck * (vehicle.axles / 3) ** growth)


def _by_axle(front: Any, rear: Any, truck: Any) -> Callable[[Any, int], Any]:
    return lambda vehicle, axle: (front, rear)[axle] if vehicle.axles == 2 else truck


def _spring(vehicle: Any, axle: int) -> list[float]:
    """It carries the body at the design position."""
    front, rear = CAR_POSITIONS
    mass = _by_axle(CAR_MASS * rear / (rear - front), CAR_MASS * front / (front - rear), TRUCK_AXLE_MASS)(vehicle, axle)
    return spring_curve(vehicle.spring_points[axle], mass * GRAVITY / 2, _by_axle(28e3, 25e3, 260e3)(vehicle, axle))


def _damper(vehicle: Any, axle: int) -> list[float]:
    return damper_curve(vehicle.damper_points[axle], *_by_axle((1700, 3000), (1400, 2500), (12e3, 20e3))(vehicle, axle))


def _stop(vehicle: Any, axle: int) -> list[float]:
    return stop_curve(vehicle.stop_points[axle], 0.08, _by_axle(3e5, 3e5, 3e6)(vehicle, axle))


SUSPENSION: dict[str, Any] = {
    "track": _by_axle(1.58, 1.58, 2.0),
    "radius": _by_axle(0.315, 0.32, 0.49),
    "toe": _by_axle(0.001, 0.002, 0.0),
    "camber": _by_axle(-0.009, -0.02, 0.0),
    "bump_steer": _by_axle(-0.13, 0.03, 0.0),
    "roll_centre_height": _by_axle(0.07, 0.12, 0.45),
    "caster_gain": _by_axle(0.15, -0.3, 0.0),
    "unsprung_mass": _by_axle(34, 30, 310),
    "wheel_inertia": _by_axle(0.4, 0.4, 4.0),
    "steer_inertia": _by_axle(0.3, 0.3, 4.0),
    "spring_force": _spring,
    "damper_force": _damper,
    "stop_force": _stop,
    "anti_roll_stiffness": _by_axle(20e3, 7e3, 80e3),
    "lateral_compliance": _by_axle(-2.5e-6, 2e-7, 0.0),
    "aligning_compliance": _by_axle(1.2e-4, 2e-5, 0.0),
}


def _tyre(name: str, truck: float) -> Callable[[Any, int], Any]:
    return lambda vehicle, axle: getattr(MagicFormula, name).default if vehicle.axles == 2 else truck


TYRE: dict[str, Any] = {
    name: _tyre(name, truck)
    for name, truck in {
        "radius": 0.52, "width": 0.315, "vertical_stiffness": 9e5, "vertical_damping": 1000, "mass": 55, "inertia": 11,
        "diametral_inertia": 6, "nominal_load": 30e3, "longitudinal_stiffness": 9e5, "lateral_stiffness": 4e5,
        "PDX1": 0.85, "PDY1": 0.75, "PKX1": 12, "PKY1": -10, "PKY2": 2.5,
    }.items()
}  # fmt: skip
