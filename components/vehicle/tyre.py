"""A tyre as a damped spring between the rim and the road, which rolling relaxes and sliding limits."""

from dataclasses import dataclass

from tierod.model import exponential_step, maximum, sqrt, where

Pair = tuple[float, float]  # Along the wheel, and to its left.

SLIDING = 1.5  # The spring's force over the grip, at which the whole patch slides.


def saturation(demand: float, grip: float) -> float:
    """The share of a linear tyre's force that is left: all of it up to half the grip, then bending to meet the grip."""
    bent = where(demand < SLIDING * grip, demand - (demand - grip / 2) ** 2 / (2 * grip), grip)
    return where(demand <= grip / 2, 1.0, bent / demand)


@dataclass(frozen=True)
class Tyre:
    """In steady rolling at small slip, force = slip stiffness * slip velocity / rolling speed."""

    stiffness: float
    damping: float
    slip_stiffness: Pair
    grip: float
    rolling_speed: float
    slip_velocity: Pair  # Of the road, relative to the rim where they meet.
    deflection: Pair

    @property
    def relaxation(self) -> list[float]:
        return [abs(self.rolling_speed) * (self.stiffness / maximum(each, 1.0)) for each in self.slip_stiffness]

    @property
    def deflection_rate(self) -> list[float]:
        parts = zip(self.deflection, self.slip_velocity, self.relaxation, strict=True)
        return [velocity - rate * z for z, velocity, rate in parts]

    @property
    def force(self) -> Pair:
        """Both directions share the grip."""
        parts = zip(self.deflection, self.deflection_rate, strict=True)
        x, y = (self.stiffness * z + self.damping * rate for z, rate in parts)
        share = saturation(sqrt(x * x + y * y), self.grip)
        return x * share, y * share

    def deflected(self, start: Pair, h: float) -> Pair:
        """The deflection after h, from z' = slip velocity - relaxation * z."""
        parts = zip(start, self.slip_velocity, self.relaxation, strict=True)
        x, y = (exponential_step(z, velocity * h, rate * h) for z, velocity, rate in parts)
        size, limit = sqrt(x * x + y * y), SLIDING * self.grip / self.stiffness
        share = where(size > limit, limit / size, 1.0)
        return x * share, y * share
