"""What every steering gear has in common, so that any of them fits the same place in a system."""

from abc import ABC, abstractmethod
from functools import cached_property

from tierod.model import Derivative, Vector, input, output, parameter, part

from ..driver.handwheel import Steered
from ..vectors import ZERO, X, Y, Z
from .spatial import turned


class Gear(Steered, ABC):
    """A mechanism driven by position from the handwheel. Its reaction is what the driver must supply.

    Hardpoints are in the gear's own frame, as in Chrono's files. Forces and points at the ports are in the chassis'.
    """

    input_smoothing: float = parameter(
        0.01, "s", "Time constant for differentiating the command; it delays no position, and 0 means none", minimum=0
    )
    mount_position: Vector = parameter(ZERO, "m", "Origin of the gear's frame on the chassis")
    mount_rotation: Vector = parameter(ZERO, "rad", "Rotation of the gear's frame about the chassis' x, then y, then z")
    steered_mass: float = parameter(0.0, "kg", "Inertia of the steered wheels, as a mass on link_travel", minimum=0)

    link_force: float = input(0.0, "N", "Load on the link, along link_travel", ramped=True)

    _rate = part(Derivative, signal=lambda self: self.position, smoothing=input_smoothing)
    _acceleration = part(Derivative, signal="_rate.rate", smoothing=input_smoothing)

    @property
    def rate(self) -> float:
        return self._rate.rate

    @property
    def acceleration(self) -> float:
        return self._acceleration.rate

    @cached_property
    def axes(self) -> tuple[Vector, Vector, Vector]:
        """The gear's axes on the chassis."""
        roll, pitch, yaw = self.mount_rotation
        x, y, z = (turned(turned(turned(axis, X, roll), Y, pitch), Z, yaw) for axis in (X, Y, Z))
        return x, y, z

    def direction(self, vector: Vector) -> Vector:
        """From the gear's frame to the chassis'."""
        x, y, z = self.axes
        return x * vector.x + y * vector.y + z * vector.z

    def point(self, point: Vector) -> Vector:
        return self.mount_position + self.direction(point)

    @property
    @abstractmethod
    def effort(self) -> float:
        """The work that the driver does for each unit of `position`."""

    @output("N.m", "Torque that the driver supplies, positive left")
    def handwheel_torque(self) -> float:
        return self.effort / self.handwheel_lock
