from tierod.model import Derivative, clip, input, output, parameter, part, pi, tanh

from ..driver.handwheel import Steered


class HandwheelFeedback(Steered):
    """The handwheel's own motor, which gives road feel from the rack force, damping and active return."""

    handwheel_lock: float = parameter(2 * pi, "rad", "Handwheel angle at full steering", above=0)
    feel_gain: float = parameter(2.5e-3, "m", "Torque for each newton of a small rack force", minimum=0)
    feel_limit: float = parameter(5.0, "N.m", "What road feel tends to under a large force", above=0)
    damping: float = parameter(0.3, "N.m.s/rad", "Damping of the handwheel", minimum=0)
    centring: float = parameter(1.0, "N.m", "Torque of the active return, away from the centre", minimum=0)
    centring_angle: float = parameter(0.2, "rad", "Handwheel angle over which the return builds up", above=0)
    centring_speed: float = parameter(2.0, "m/s", "Speed over which the return builds up; it is off at rest", above=0)
    max_torque: float = parameter(10.0, "N.m", "Limit of the motor", above=0)
    input_smoothing: float = parameter(0.01, "s", "Time constant for differentiating the command", minimum=0)

    link_force: float = input(0.0, "N", "Load on the rack along its travel, measured or estimated")
    speed: float = input(0.0, "m/s", "Forward speed of the vehicle")

    _rate = part(Derivative, signal=lambda self: self.position * self.handwheel_lock, smoothing=input_smoothing)

    @output("N.m", "From the rack force")
    def feel_torque(self) -> float:
        return self.feel_limit * tanh(-self.link_force * self.feel_gain / self.feel_limit)

    @output("N.m", "From damping")
    def damping_torque(self) -> float:
        return self.damping * self._rate.rate

    @output("N.m", "From the active return")
    def return_torque(self) -> float:
        angle = self.position * self.handwheel_lock
        return self.centring * tanh(angle / self.centring_angle) * clip(abs(self.speed) / self.centring_speed, 0, 1)

    @output("N.m", "Torque that the driver supplies against the motor, positive left")
    def handwheel_torque(self) -> float:
        return clip(self.feel_torque + self.damping_torque + self.return_torque, -self.max_torque, self.max_torque)
