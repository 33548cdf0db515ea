"""The Magic Formula as a part of a vehicle."""

from collections.abc import Iterator

from tierod.model import Requirement, atan, clip, cos, maximum, require, sin, where

from .coefficients import Coefficients, Version
from .forces import Forces
from .model import Slip, Steady


class MagicFormula(Coefficients):
    """Pacejka's tyre, in the versions 5.2, 6.1 and 6.2."""

    def steady(self, slip: Slip) -> Steady:
        forces = Forces(self, slip)
        return Steady(
            force=(forces.force_x, forces.force_y),
            peak=(abs(forces.longitudinal.peak), abs(forces.lateral.peak)),
            slip_stiffness=(forces.longitudinal.stiffness, -forces.lateral.stiffness),
            carcass_stiffness=forces.carcass_stiffness,
            aligning_moment=forces.aligning_moment,
            trail=forces.trail,
        )

    def overturning(self, load: float, side_force: float, inclination: float) -> float:
        """4.E69, and the three terms that .tir files add to it."""
        gamma = clip(inclination, -self.most_inclination, self.most_inclination)
        fz, fy = load * (1 / self.nominal_load), side_force * (1 / self.nominal_load)
        camber = self.QSX2 * (1 + self.PPMX1 * (self.pressure / self.nominal_pressure - 1)) + self.QSX12 * abs(gamma)
        mixed = cos(self.QSX5 * atan((self.QSX6 * fz) ** 2)) * sin(self.QSX7 * gamma + self.QSX8 * atan(self.QSX9 * fy))
        lever = (
            self.QSX1 * self.LVMX
            - camber * gamma
            + self.QSX3 * fy
            + where(self.QSX4 == 0, 0.0, self.QSX4 * mixed)
            + where(self.QSX10 == 0, 0.0, self.QSX10 * atan(self.QSX11 * fz) * gamma)
        )
        return self.radius * self.LMX * (load * lever + side_force * (self.QSX13 + self.QSX14 * abs(gamma)))

    def rolling_resistance(self, load: float, force: float, speed: float, inclination: float) -> float:
        """4.E70."""
        gamma = clip(inclination, -self.most_inclination, self.most_inclination)
        fz, pace = load * (1 / self.nominal_load), speed * (1 / self.nominal_speed)
        share = self.QSY1 + self.QSY2 / self.nominal_load * force + self.QSY3 * pace + self.QSY4 * (pace**2) ** 2
        share += (self.QSY5 + self.QSY6 * fz) * gamma**2
        nominal = self.radius * self.nominal_load * self.LMY * (self.pressure / self.nominal_pressure) ** self.QSY8
        exponent = self.QSY7 + where(self.version == Version.mf_52, 1.0, 0.0)
        return maximum(nominal * share * where(exponent == 1, fz, fz**exponent), 0)

    def requirements(self) -> Iterator[Requirement]:
        for name in ("PCX1", "PDX1", "PCY1", "PDY1", "PKY2"):
            value = getattr(self, name)
            yield require(value != 0, f"{name} is {{}}, so the tyre would have no grip", value)
        yield require(
            self.PKY1 * self.PKY2 < 0,
            "PKY1 is {}, but in ISO axes its sign must be opposite to that of PKY2",
            self.PKY1,
        )
