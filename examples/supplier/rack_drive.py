"""Stands in for a supplier's actuator: other names, millimetres, positive to the right, and an enable input."""

from tierod.components.actuator.steer_by_wire_actuator import SteerByWireActuator

from tierod.model import MIDPOINT, Component, input, output, part, where


class RackDrive(Component):
    """A steer-by-wire rack drive."""

    integrator = MIDPOINT

    Enable = input(False, "", "The motor gives no torque until this is true")
    RackPosCmd = input(0.0, "mm", "Rack position wanted, positive right")
    TieRodForce = input(0.0, "kN", "Load on the rack, positive right")

    drive = part(
        SteerByWireActuator,
        travel_demand=lambda self: -self.RackPosCmd / 1000,
        link_force=lambda self: -self.TieRodForce * 1000,
        torque_loss=lambda self: where(self.Enable, 0.0, 1.0),
        temperature=293.15,
        supply_voltage=12.0,
        sensor_offset=0.0,
        sensor_stuck=False,
    )

    @output("mm", "Rack position, positive right")
    def RackPos(self):
        return -1000 * self.drive.link_travel

    @output("mm/s", "Rack speed, positive right")
    def RackVel(self):
        return -1000 * self.drive.link_speed

    @output("kN", "Estimate of the load on the rack, positive right")
    def RackForceEst(self):
        return -self.drive.estimated_link_force / 1000
