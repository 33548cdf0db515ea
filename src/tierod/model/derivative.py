"""The rate of a signal that the importer hands over one step at a time."""

from tierod.model.component import Component, Rate, States
from tierod.model.declarations import input, parameter, state
from tierod.model.functions import expm1, flush_to_zero, where


class Derivative(Component):
    """The rate of a signal, s / (1 + smoothing s). With no smoothing it is a second-order backward difference.

    It joins the ends of the importer's steps with straight lines, so a held input does not look like a staircase.
    """

    smoothing: float = parameter(0.0, "s", "Time constant", minimum=0)
    signal: float = input(0.0, "", "Signal")
    rate: float = state(0.0, "", "Rate of the signal", output=True)
    last_signal: float = state(signal, "", "Signal at the end of the last step")
    last_slope: float = state(0.0, "", "Mean rate over the last step")
    last_step: float = state(0.0, "s", "Length of the last step")

    def end_step(self, step: float) -> States:
        slope = (self.signal - self.last_signal) / step
        sharp = slope + (slope - self.last_slope) * step / (step + self.last_step)
        smooth = self.rate + (self.rate - slope) * expm1(-step / self.smoothing)
        rate = flush_to_zero(where(self.smoothing > 0, smooth, sharp))
        return {"rate": rate, "last_signal": self.signal, "last_slope": slope, "last_step": step}

    def equivalent(self, rate: Rate) -> States:
        lag = where(self.smoothing > 0, self.smoothing, 1e-6)  # A state-space model cannot hold a pure derivative.
        return {"rate": lag * rate(self.rate) + self.rate - rate(self.signal)}
