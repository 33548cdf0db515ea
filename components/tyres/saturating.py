"""A tyre as a damped spring between the rim and the road, which rolling relaxes and sliding limits."""

from dataclasses import dataclass, replace
from typing import Self

from tierod.model import exponential_step, maximum, sqrt, where

from .patch import Pair

SLIDING = 1.5  # The spring's force over the grip, at which the whole patch slides.


def saturation(demand: float, grip: float) -> float:
    """The share of a linear tyre's force that is left: all of it up to half the grip, then bending to meet the grip."""
    bent = where(demand < SLIDING * grip, demand - (demand - grip / 2) ** 2 / (2 * grip), grip)
    return where(demand <= grip / 2, 1.0, bent / demand)


@dataclass(frozen=True)
class SaturatingPatch:
    """In steady rolling at small slip, force = slip stiffness * slip velocity / rolling speed."""

    stiffness: float
    damping: Pair
    slip_stiffness: Pair
    grip: float
    rolling_speed: float
    slip_velocity: Pair  # Of the road, relative to the rim where they meet.
    carcass: Pair  # Its deflection.

    aligning_moment = 0.0

    def with_carcass(self, carcass: Pair) -> Self:
        return replace(self, carcass=carcass)

    @property
    def relaxation(self) -> list[float]:
        return [abs(self.rolling_speed) * (self.stiffness / maximum(each, 1.0)) for each in self.slip_stiffness]

    @property
    def carcass_rate(self) -> list[float]:
        parts = zip(self.carcass, self.slip_velocity, self.relaxation, strict=True)
        return [velocity - rate * z for z, velocity, rate in parts]

    @property
    def force(self) -> Pair:
        """Both directions share the grip."""
        parts = zip(self.carcass, self.carcass_rate, self.damping, strict=True)
        x, y = (self.stiffness * z + damping * rate for z, rate, damping in parts)
        share = saturation(sqrt(x * x + y * y), self.grip)
        return x * share, y * share

    def advanced(self, h: float) -> Pair:
        """The deflection after h, from z' = slip velocity - relaxation * z."""
        parts = zip(self.carcass, self.slip_velocity, self.relaxation, strict=True)
        x, y = (exponential_step(z, velocity * h, rate * h) for z, velocity, rate in parts)
        size, limit = sqrt(x * x + y * y), SLIDING * self.grip / self.stiffness
        share = where(size > limit, limit / size, 1.0)
        return x * share, y * share
