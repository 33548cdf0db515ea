from .brake import Brake


class BrakeSimple(Brake):
    """Friction brake, after Chrono's template: its capacity follows the command at once."""

    @property
    def capacity(self) -> float:
        return self.braking * self.max_torque
