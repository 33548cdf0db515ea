"""Chrono's templates of beam axles."""

from tierod.suspensions.axle import Axle
from tierod.suspensions.entries import Section
from tierod.suspensions.mechanism import CHASSIS, Mark, X, Y, Z

_TRIANGLE = "Location Axle", "Location Chassis"


def leaf_spring(axle: Axle, file: Section) -> None:
    tube = _guided_tube(axle, file)
    for side in axle.sides:
        side.carry_wheel(tube)


def toe_bar_leaf_spring(axle: Axle, file: Section) -> None:
    left, right = _knuckles(axle, file, _guided_tube(axle, file))
    _toe_bar(axle, file, left, right)
    arm = axle.sides[0].mark(left, file["Knuckle"], "Draglink")
    _drag_link(axle, file, "Chassis", arm if arm.point[1] >= axle.location[1] else Mark(right, arm.point))


def solid_three_link(axle: Axle, file: Section) -> None:
    tube = _tube_on_three_links(axle, file)
    for side in axle.sides:
        side.carry_wheel(tube)


def bellcrank_three_link(axle: Axle, file: Section) -> None:
    tube, left, part = _tube_on_three_links(axle, file), axle.sides[0], file["Bellcrank"]
    pivot = left.point(part, "Location Axle")
    crank = left.body(part, pivot)
    axle.mechanism.hinge(tube, crank, pivot, Z)
    for side, knuckle in zip(axle.sides, _knuckles(axle, file, tube), strict=True):
        side.rod(file["Tierod"], side.mark(crank, part, "Tierod"), side.mark(knuckle, file["Knuckle"], "Tierod"))
    _drag_link(axle, file, "Steering", left.mark(crank, file["Draglink"], "Bellcrank"))


def solid_axle(axle: Axle, file: Section) -> None:
    tube, (left, right), part = _tube(axle, file), axle.sides, file["Bell Crank"]
    for side, name in [(side, name) for side in (left, right) for name in ("Upper Link", "Lower Link")]:
        side.rod(file[name], side.mark(CHASSIS, file[name], "Chassis"), side.mark(tube, file[name], "Axle"))
    track_bar = file["Trackbar"]
    left.rod(track_bar, left.mark(CHASSIS, track_bar, "Chassis"), left.mark(tube, track_bar, "Axle"))
    ends = _toe_bar(axle, file, *_knuckles(axle, file, tube))
    pivot = left.point(part, "Location Axle")
    crank = left.body(part, pivot)
    axle.mechanism.hinge(tube, crank, pivot, Z)
    axle.mechanism.keep((left.mark(crank, part, "Tierod"), ends[0]), ends)  # A pin in a slot across the toe bar.
    _drag_link(axle, file, "Chassis", left.mark(crank, file["Draglink"], "Bell Crank"))


def _tube(axle: Axle, file: Section) -> int:
    axle.is_beam = True
    tube = axle.sides[0].body(file["Axle Tube"])
    for side in axle.sides:
        side.spring_and_damper(tube, "Axle")
    return tube


def _guided_tube(axle: Axle, file: Section) -> int:
    """In place of leaves, a guide lets the tube roll, and slide along its own z axis."""
    tube, centre = _tube(axle, file), axle.sides[0].point(file["Axle Tube"], "COM")
    axle.mechanism.slider(Mark(CHASSIS, centre), tube, Z)
    axle.mechanism.parallel(CHASSIS, tube, centre, X)
    return tube


def _tube_on_three_links(axle: Axle, file: Section) -> int:
    tube, triangle, link = _tube(axle, file), file["Triangular Link"], file["Longitudinal Link"]
    left, right = axle.sides
    tip, base = ((left.point(triangle, key) + right.point(triangle, key)) / 2 for key in _TRIANGLE)
    apex = Mark(tube, tip)
    left.weigh(triangle, apex, Mark(CHASSIS, base))
    for side in axle.sides:
        axle.mechanism.rod(Mark(CHASSIS, base + side.sign * Y / 2), apex)  # Two such rods hinge about y.
        side.rod(link, side.mark(CHASSIS, link, "Chassis"), side.mark(tube, link, "Axle"))
    return tube


def _knuckles(axle: Axle, file: Section, tube: int) -> list[int]:
    for side in axle.sides:
        side.carry_wheel(side.hinged(file["Knuckle"], tube, "Lower", "Upper"))
    return [side.wheel.body for side in axle.sides]


def _toe_bar(axle: Axle, file: Section, left: int, right: int) -> tuple[Mark, Mark]:
    part = file["Tierod"]
    ends = axle.sides[0].mark(left, part, "Knuckle"), axle.sides[1].mark(right, part, "Knuckle")
    axle.sides[0].rod(part, *ends)
    return ends


def _drag_link(axle: Axle, file: Section, start: str, end: Mark) -> None:
    at_gear = axle.sides[0].mark(axle.link, file["Draglink"], start)
    axle.sides[0].rod(file["Draglink"], at_gear, end)
    axle.pulled_along = at_gear.point - end.point
