"""The two ways to give a steering command."""

from functools import cached_property

from tierod.model import Component, clip, input, option, parameter, pi

NORMALISED, ANGLE = {"command": "steering"}, {"command": "angle"}


class Steered(Component):
    """Anything that the handwheel drives."""

    command: str = option("steering", "The input that gives the steering", choices=("steering", "angle"))

    handwheel_lock: float = parameter(780 * pi / 180, "rad", "Handwheel angle at full steering", above=0)

    steering: float = input(
        0.0, "1", "Steering command, positive left", minimum=-1, maximum=1, ramped=True, when=NORMALISED
    )
    handwheel_angle: float = input(
        0.0, "rad", "Handwheel angle, positive left; it saturates at handwheel_lock", ramped=True, when=ANGLE
    )

    @cached_property
    def position(self) -> float:
        """The command as a share of full lock."""
        if self.command == "angle":
            return clip(self.handwheel_angle / self.handwheel_lock, -1, 1)
        return self.steering
