"""The Magic Formula's forces and aligning moment at one slip.

After Pacejka, Tire and Vehicle Dynamics, 3rd edition, section 4.3.2, whose equations the comments number.
"""

from dataclasses import dataclass
from functools import cached_property

from tierod.model import atan, clip, cos, exp, maximum, minimum, pi, sign, sin, sqrt, where

from .coefficients import Coefficients, Version
from .model import Pair, Slip

HEAVIEST = 3.0  # The coefficients follow the load up to this many nominal loads above the nominal one.
LEAST_SHARE = 0.1  # What is left of a peak or a stiffness where its polynomial would turn it round.


def angle(x: float, shape: float, curvature: float) -> float:
    """The argument of the formula's sine or cosine."""
    return shape * atan(where(curvature == 0, x, x - curvature * (x - atan(x))))


def cos_atan(x: float) -> float:
    return 1 / sqrt(1 + x * x)


def sin_atan(shape: float, x: float) -> float:
    """sin(shape atan(x)), which is cheap for the usual shape of 2."""
    return where(shape == 2, 2 * x / (1 + x * x), sin(shape * atan(x)))


def varied(change: float) -> float:
    return maximum(1 + change, LEAST_SHARE)


@dataclass(frozen=True)
class Curve:
    """The force in pure slip: D sin(C atan(B x - E (B x - atan(B x)))) + SV, where x = slip + SH."""

    x: float
    stiffness: float  # B C D
    shape: float
    peak: float
    curvature: float
    horizontal_shift: float
    vertical_shift: float

    @cached_property
    def sine(self) -> float:
        slope = self.stiffness / (self.shape * self.peak)
        curvature = minimum(self.curvature, 1)  # More would turn a sliding tyre's force round.
        return self.peak * sin(angle(slope * self.x, self.shape, curvature))

    @property
    def force(self) -> float:
        return self.sine + self.vertical_shift

    def on_ellipse(self, other_slip: float, other: "Curve") -> float:
        """The force in combined slip. As the patch comes to slide, the two forces share their friction ellipse."""
        without_slip = self.stiffness * self.horizontal_shift + self.vertical_shift
        secant = where(abs(self.x) > 1e-9, self.sine / self.x, self.stiffness)
        sliding = minimum(abs(other_slip * other.stiffness / (3 * other.peak)), 1)  # Its share, in the brush model.
        return without_slip + (self.force - without_slip) * cos_atan(secant * other_slip * sliding / other.peak)


def weight(slip: float, shift: float, slope: float, shape: float, curvature: float) -> float:
    """The share of a force that slip in the other direction leaves (4.E51, 4.E59). It never turns the force round."""

    def hill(x: float) -> float:
        plain = (shape == 1) & (curvature == 0)
        return where(plain, cos_atan(slope * x), cos(angle(slope * x, shape, curvature)))

    return maximum(hill(slip + shift), 0) / where(shift == 0, 1.0, maximum(hill(shift), LEAST_SHARE))


@dataclass(frozen=True)
class Forces:
    tyre: Coefficients
    slip: Slip

    @cached_property
    def nominal_load(self) -> float:
        return self.tyre.nominal_load * self.tyre.LFZO

    @cached_property
    def dfz(self) -> float:
        return minimum(self.slip.load * (1 / self.nominal_load) - 1, HEAVIEST)

    @cached_property
    def dpi(self) -> float:
        return self.tyre.pressure / self.tyre.nominal_pressure - 1

    @cached_property
    def inclination(self) -> float:
        return clip(self.slip.inclination, -self.tyre.most_inclination, self.tyre.most_inclination)

    @cached_property
    def gamma(self) -> float:
        return sin(self.inclination)

    @cached_property
    def friction(self) -> float:
        """It scales the peaks, and not the stiffnesses (4.E7)."""
        t, slip = self.tyre, self.slip
        sliding = slip.speed * sqrt(slip.longitudinal**2 + slip.lateral**2)
        return where(t.LMUV == 0, slip.friction, slip.friction / (1 + t.LMUV * sliding / t.nominal_speed))

    @cached_property
    def longitudinal(self) -> Curve:
        """4.E9 to 4.E18."""
        t, load, dfz, dpi = self.tyre, self.slip.load, self.dfz, self.dpi
        grip = load * t.LMUX * self.friction
        peak = t.PDX1 * varied(t.PPX3 * dpi + t.PPX4 * dpi**2) * varied(t.PDX2 / t.PDX1 * dfz)
        slope = t.PKX1 * t.LKX * varied(t.PPX1 * dpi + t.PPX2 * dpi**2) * varied(t.PKX2 / t.PKX1 * dfz)
        shift = (t.PHX1 + t.PHX2 * dfz) * t.LHX * self.slip.rolling
        x = self.slip.longitudinal + shift
        return Curve(
            x=x,
            stiffness=load * slope * exp(t.PKX3 * dfz),
            shape=t.PCX1 * t.LCX,
            peak=grip * peak * varied(-t.PDX3 * (t.LGAX * self.inclination) ** 2),
            curvature=(t.PEX1 + t.PEX2 * dfz + t.PEX3 * dfz**2) * (1 - t.PEX4 * sign(x)) * t.LEX,
            horizontal_shift=shift,
            vertical_shift=grip * (t.PVX1 + t.PVX2 * dfz) * t.LVX * self.slip.rolling,
        )

    @cached_property
    def lateral(self) -> Curve:
        return self._lateral(self.tyre.LGAY * self.gamma)

    def _lateral(self, gamma: float) -> Curve:
        """4.E19 to 4.E30."""
        t, load, dfz, dpi = self.tyre, self.slip.load, self.dfz, self.dpi
        grip = load * t.LMUY * self.friction
        peak = t.PDY1 * varied(t.PPY3 * dpi + t.PPY4 * dpi**2) * varied(t.PDY2 / t.PDY1 * dfz)
        best_load = self.nominal_load * t.PKY2 * varied(t.PPY2 * dpi) * varied(t.PKY5 / t.PKY2 * gamma**2)
        largest = t.PKY1 * t.LKY * self.nominal_load * varied(t.PPY1 * dpi) * varied(-t.PKY3 * abs(gamma))
        stiffness = -maximum(-largest * sin_atan(t.PKY4, load / best_load), LEAST_SHARE * load)
        camber_lift = grip * (t.PVY3 + t.PVY4 * dfz) * t.LKYC * gamma
        camber_thrust = load * (t.PKY6 + t.PKY7 * dfz) * ((1 + t.PPY5 * dpi) * t.LKYC) * gamma
        camber_shift = where(t.version == Version.mf_52, t.PHY3 * gamma, (camber_thrust - camber_lift) / stiffness)
        shift = ((t.PHY1 + t.PHY2 * dfz) * t.LHY + camber_shift) * self.slip.rolling
        x = self.slip.lateral + shift
        return Curve(
            x=x,
            stiffness=stiffness,
            shape=t.PCY1 * t.LCY,
            peak=grip * peak * varied(-t.PDY3 * gamma**2),
            curvature=(t.PEY1 + t.PEY2 * dfz) * (1 + t.PEY5 * gamma**2 - (t.PEY3 + t.PEY4 * gamma) * sign(x)) * t.LEY,
            horizontal_shift=shift,
            vertical_shift=(grip * (t.PVY1 + t.PVY2 * dfz) * t.LVY + camber_lift) * self.slip.rolling,
        )

    @cached_property
    def force_x(self) -> float:
        """4.E50 to 4.E57."""
        t, pure, alpha = self.tyre, self.longitudinal, self.slip.lateral
        slope = (t.RBX1 + t.RBX3 * self.gamma**2) * cos_atan(t.RBX2 * self.slip.longitudinal) * t.LXAL
        measured = pure.force * weight(alpha, t.RHX1, slope, t.RCX1, t.REX1 + t.REX2 * self.dfz)
        return where(t.RBX1 * t.RCX1 == 0, pure.on_ellipse(alpha, self.lateral), measured)

    @cached_property
    def _lateral_weight(self) -> float:
        """4.E59 to 4.E65."""
        t, dfz = self.tyre, self.dfz
        slope = (t.RBY1 + t.RBY4 * self.gamma**2) * cos_atan(t.RBY2 * (self.slip.lateral - t.RBY3)) * t.LYKA
        return weight(self.slip.longitudinal, t.RHY1 + t.RHY2 * dfz, slope, t.RCY1, t.REY1 + t.REY2 * dfz)

    def _combined(self, pure: Curve) -> float:
        on_ellipse = pure.on_ellipse(self.slip.longitudinal, self.longitudinal)
        return where(self.tyre.RBY1 * self.tyre.RCY1 == 0, on_ellipse, self._lateral_weight * pure.force)

    @cached_property
    def cornering_force(self) -> float:
        return self._combined(self.lateral)

    @cached_property
    def force_y(self) -> float:
        """4.E58, 4.E66 and 4.E67."""
        t, slip = self.tyre, self.slip
        size = (t.RVY1 + t.RVY2 * self.dfz + t.RVY3 * self.gamma) * cos_atan(t.RVY4 * slip.lateral) * t.LVYKA
        from_slip = self.lateral.peak * size * sin_atan(t.RVY5, t.RVY6 * slip.longitudinal) * slip.rolling
        return self.cornering_force + where(t.RVY6 == 0, 0.0, from_slip)

    def _with_slip(self, alpha: float) -> float:
        """The slip angle that uses as much grip as both slips do: 4.E77, in the form that .tir files are fitted to."""
        ratio = self.longitudinal.stiffness / self.lateral.stiffness
        tangent = alpha + alpha * alpha**2 / 3  # The series has no poles.
        return atan(sqrt(tangent**2 + (ratio * self.slip.longitudinal) ** 2))

    @cached_property
    def _steepness(self) -> float:
        """On a slippery road the moments fall off sooner."""
        return self.tyre.LKY / self.tyre.LMUY / self.friction

    @cached_property
    def trail(self) -> float:
        """4.E33 to 4.E44, with the inclination's terms as .tir files have them."""
        t, dfz, gamma = self.tyre, self.dfz, self.tyre.LGAZ * self.gamma
        x = self.slip.lateral + t.QHZ1 + t.QHZ2 * dfz + (t.QHZ3 + t.QHZ4 * dfz) * gamma
        slope = (t.QBZ1 + t.QBZ2 * dfz + t.QBZ3 * dfz**2) * (1 + t.QBZ4 * gamma + t.QBZ5 * abs(gamma)) * self._steepness
        skew = t.QEZ4 + t.QEZ5 * gamma
        one_sided = where(skew == 0, 0.0, skew * (2 / pi) * atan(slope * t.QCZ1 * x))
        curvature = (t.QEZ1 + t.QEZ2 * dfz + t.QEZ3 * dfz**2) * (1 + one_sided)
        length = t.radius / self.nominal_load * (1 - t.PPZ1 * self.dpi) * t.LTR * self.slip.load
        peak = length * (t.QDZ1 + t.QDZ2 * dfz) * (1 + t.QDZ3 * gamma + t.QDZ4 * gamma**2)
        return peak * cos(angle(slope * self._with_slip(x), t.QCZ1, curvature)) * cos_atan(self.slip.lateral)

    @cached_property
    def residual_moment(self) -> float:
        """4.E36 to 4.E38, 4.E45 and 4.E47."""
        t, dfz, gamma, pure = self.tyre, self.dfz, self.tyre.LGAZ * self.gamma, self.lateral
        camber = (t.QDZ8 + t.QDZ9 * dfz) * (1 + t.PPZ2 * self.dpi) + (t.QDZ10 + t.QDZ11 * dfz) * abs(gamma)
        size = (t.QDZ6 + t.QDZ7 * dfz) * t.LRES + camber * gamma * t.LKZC
        peak = t.radius * t.LMUY * self.friction * self.slip.load * size
        slope = t.QBZ9 * self._steepness + t.QBZ10 * pure.stiffness / pure.peak
        x = pure.x + pure.vertical_shift / pure.stiffness
        return peak * cos_atan(slope * self._with_slip(x)) * cos_atan(self.slip.lateral)

    @property
    def aligning_moment(self) -> float:
        """4.E71 to 4.E76. From 6.1 on, camber thrust has no trail."""
        t = self.tyre
        trailing = where(t.version == Version.mf_52, self.cornering_force, self._combined(self._lateral(0.0)))
        lever = t.SSZ1 + t.SSZ2 / self.nominal_load * self.force_y + (t.SSZ3 + t.SSZ4 * self.dfz) * self.gamma
        return -self.trail * trailing + self.residual_moment + t.radius * t.LS * lever * self.force_x

    @property
    def carcass_stiffness(self) -> Pair:
        """From the relaxation lengths of 5.2, or as 6.1 states it, or else from lengths that are usual."""
        t, dfz, load = self.tyre, self.dfz, self.slip.load
        length_x = t.PTX1 * t.LSGKP * t.radius / t.nominal_load * load * varied(t.PTX2 / t.PTX1 * dfz)
        length_y = t.PTY1 * t.LSGAL * t.radius * t.LFZO * sin_atan(2, load * (1 / (t.PTY2 * self.nominal_load)))
        from_length_x = self.longitudinal.stiffness / (length_x * exp(-t.PTX3 * dfz))
        from_length_y = self.lateral.stiffness / (length_y * varied(-t.PKY3 * abs(self.gamma)))
        stated_x = t.longitudinal_stiffness * varied(t.PCFX3 * self.dpi) * varied(t.PCFX1 * dfz + t.PCFX2 * dfz**2)
        stated_y = t.lateral_stiffness * varied(t.PCFY3 * self.dpi) * varied(t.PCFY1 * dfz + t.PCFY2 * dfz**2)
        usual_x = t.PKX1 * t.LKX * self.nominal_load / t.radius
        usual_y = abs(t.PKY1 * t.LKY * self.nominal_load * sin_atan(t.PKY4, 1 / t.PKY2)) / (1.5 * t.radius)
        return (
            where(t.PTX1 * t.LSGKP != 0, abs(from_length_x), where(t.longitudinal_stiffness > 0, stated_x, usual_x)),
            where(
                t.PTY1 * t.PTY2 * t.LSGAL != 0, abs(from_length_y), where(t.lateral_stiffness > 0, stated_y, usual_y)
            ),
        )
