from tierod.model import Component, input, maximum, output, parameter, state


class QuarterCar(Component):
    """A body and a wheel on springs, over a road. Heights are measured from rest."""

    body_mass = parameter(400.0, "kg", "Sprung mass", above=0)
    wheel_mass = parameter(40.0, "kg", "Unsprung mass", above=0)
    stiffness = parameter(20e3, "N/m", "Spring rate", above=0)
    damping = parameter(1500.0, "N.s/m", "Damper rate", minimum=0)
    tyre_stiffness = parameter(200e3, "N/m", "Tyre rate", above=0)

    road = input(0.0, "m", "Height of the road")

    body = state(0.0, "m", "Height of the body", output=True)
    wheel = state(0.0, "m", "Height of the wheel", output=True)
    body_speed = state(0.0, "m/s", "Speed of the body")
    wheel_speed = state(0.0, "m/s", "Speed of the wheel")

    @output("N", "Tyre force above the static load; the tyre cannot pull")
    def tyre_force(self):
        weight = 9.81 * (self.body_mass + self.wheel_mass)
        return maximum(self.tyre_stiffness * (self.road - self.wheel), -weight)

    def rates(self):
        strut = self.stiffness * (self.wheel - self.body) + self.damping * (self.wheel_speed - self.body_speed)
        return {
            "body": self.body_speed,
            "wheel": self.wheel_speed,
            "body_speed": strut / self.body_mass,
            "wheel_speed": (self.tyre_force - strut) / self.wheel_mass,
        }
