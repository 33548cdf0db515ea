"""Chrono's templates of independent suspensions. Each declares one side."""

from tierod.suspensions.axle import Side
from tierod.suspensions.entries import Section
from tierod.suspensions.mechanism import CHASSIS, Mark, Y


def double_wishbone(side: Side, file: Section) -> None:
    upright = _steered_upright(side, file)
    _wishbone(side, file["Upper Control Arm"], upright)
    side.holds_bar = _wishbone(side, file["Lower Control Arm"], upright)
    side.spring_and_damper(side.holds_bar, "Arm")


def macpherson_strut(side: Side, file: Section) -> None:
    upright = _steered_upright(side, file)
    side.holds_bar = _wishbone(side, file["Control Arm"], upright)
    side.spring_and_damper(upright, "Upright")
    top, foot = side.spring
    side.axle.mechanism.slider(top, upright, top.point - foot.point)
    side.weigh(file["Strut"], Mark(CHASSIS, (top.point + foot.point) / 2))


def multi_link(side: Side, file: Section) -> None:
    upright, lateral, trailing = _steered_upright(side, file), file["Lateral"], file["Trailing Link"]
    _wishbone(side, file["Upper Arm"], upright)
    side.rod(lateral, side.mark(CHASSIS, lateral, "Chassis"), side.mark(upright, lateral, "Upright"))
    side.holds_bar = link = side.body(trailing)
    # Chrono fixes the axis that its file names after the chassis in the link, and the other one in the chassis.
    in_link, in_chassis = (trailing.vector(f"Universal Joint Axis {end}") * side.mirror for end in ("Chassis", "Link"))
    side.axle.mechanism.universal(link, CHASSIS, side.point(trailing, "Location Chassis"), in_link, in_chassis)
    side.axle.mechanism.ball(link, upright, side.point(trailing, "Location Upright"))
    side.spring_and_damper(link, "Link")


def semi_trailing_arm(side: Side, file: Section) -> None:
    side.holds_bar = arm = side.hinged(file["Trailing Arm"], CHASSIS, "Chassis Inner", "Chassis Outer")
    side.carry_wheel(arm)
    side.spring_and_damper(arm, "Arm")


def three_link(side: Side, file: Section) -> None:
    side.holds_bar = arm = side.body(file["Trailing Arm"])
    side.axle.mechanism.ball(CHASSIS, arm, side.point(file["Trailing Arm"], "Location Chassis"))
    for link in (file["Upper Link"], file["Lower Link"]):
        side.rod(link, side.mark(CHASSIS, link, "Chassis"), side.mark(arm, link, "Arm"))
    side.carry_wheel(arm)
    side.spring_and_damper(arm, "Arm")


def _steered_upright(side: Side, file: Section) -> int:
    upright, tie_rod = side.body(file["Upright"]), file["Tierod"]
    side.carry_wheel(upright)
    side.rod(tie_rod, side.mark(side.axle.link, tie_rod, "Chassis"), side.mark(upright, tie_rod, "Upright"))
    side.axle.pulled_along = Y
    return upright


def _wishbone(side: Side, part: Section, upright: int) -> int:
    arm = side.hinged(part, CHASSIS, "Chassis Front", "Chassis Back")
    side.axle.mechanism.ball(arm, upright, side.point(part, "Location Upright"))
    return arm
