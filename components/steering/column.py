"""The numerical scheme for a shaft behind a compliant steering column."""

from dataclasses import dataclass

from tierod.model import clip, where


@dataclass(frozen=True)
class DrivenShaft:
    """inertia angle'' = stiffness twist + damping twist' + torque + friction, where twist = handwheel - angle."""

    inertia: float
    stiffness: float
    damping: float
    torque: float
    max_friction: float
    stops: tuple[float, float]

    def step(self, angle: float, speed: float, handwheel: float, turn: float, h: float) -> tuple[float, float, float]:
        """The angle and the speed after h, in which the handwheel turns steadily, and the mean resisting torque."""
        # Under a steady torque the twist is a linear oscillator. Its (2, 2) Pade step is of fourth order and stable.
        mobility = 1 / self.inertia
        stiffness, damping = self.stiffness * mobility, self.damping * mobility
        a = 1 - h * h / 12 * stiffness
        b = h / 2 + h * h / 12 * damping
        gain = h / (a * a + a * b * damping + b * b * stiffness)
        slip = turn / h - speed
        acceleration = stiffness * (handwheel - angle) + damping * slip + self.torque * mobility
        free_speed = speed + gain * (a * acceleration + b * stiffness * slip)

        # Friction gives what it takes to end at rest, if it can.
        holding = -free_speed * self.inertia / (gain * a)
        friction = clip(holding, -self.max_friction, self.max_friction)
        sticks = abs(holding) < self.max_friction
        end_speed = where(sticks, 0.0, free_speed + gain * a * friction * mobility)
        end = angle + turn - gain * ((a + b * damping) * slip - b * (acceleration + friction * mobility))
        end = where(sticks & (speed == 0), angle, end)

        low, high = self.stops
        stopped = (end < low) | (end > high)
        resistance = where(stopped & (speed == 0), holding, friction)
        return clip(end, low, high), where(stopped, 0.0, end_speed), resistance
