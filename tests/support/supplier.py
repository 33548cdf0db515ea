"""Our actuator as a supplier might deliver it: other names, millimetres, kilonewtons, and positive to the right."""

from tierod.components.actuator.steer_by_wire_actuator import SteerByWireActuator

from tierod.model import Component, input, output, part, where


class TheirActuator(Component):
    integrator = SteerByWireActuator.integrator
    PosCmd = input(0.0, "mm", "Demand")
    Load = input(0.0, "kN", "Load")
    Enable = input(False, "", "Without it, the rack stays centred")
    core = part(
        SteerByWireActuator,
        travel_demand=lambda self: where(self.Enable, -self.PosCmd / 1000, 0.0),
        link_force=lambda self: -1000 * self.Load,
    )

    @output("mm", "Travel")
    def Pos(self):
        return -1000 * self.core.link_travel

    @output("mm/s", "Speed")
    def Vel(self):
        return -1000 * self.core.link_speed

    @output("kN", "Estimated load")
    def LoadEst(self):
        return -self.core.estimated_link_force / 1000
