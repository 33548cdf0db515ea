"""One step of Newton's method towards the pose in which a spatial vehicle neither heaves, rolls nor pitches.

The accelerations are the whole model's, so the result is exact. The stiffness is that of a ride model, in which each
wheel stands between two vertical springs: a rough stiffness only takes more steps.
"""

from tierod.model import Vector, maximum, minimum, nonzero

from .point_masses import solve_symmetric
from .spatial_dynamics import Dynamics, total
from .spatial_motion import Pairs, Pose, plus
from .spatial_wheel import Wheel

LONGEST_MOVE = 0.03  # m
CAUTION = 0.8  # The share of each step that is taken, in case the true stiffness is the greater.
SOFTEST = 0.01  # The least wheel rate, as a share of the tyre's.
STIFFEST_SLIP = 40.0  # More than a tyre's slip stiffness over its load.


def better_pose(dynamics: Dynamics) -> Pose:
    vehicle, pose, acceleration = dynamics.vehicle, dynamics.motion.pose, dynamics.accelerations
    # These vectors hold heave, roll and pitch.
    body = Vector(acceleration.linear.z, acceleration.angular.x, acceleration.angular.y)
    unbalanced = Vector(vehicle.sprung_mass * body.x, vehicle.inertia[0].x * body.y, vehicle.inertia[1].y * body.z)
    corners = dynamics.each_wheel(lambda wheel: _Corner(wheel, body, acceleration.travel[wheel.axle][wheel.side]))
    every = [corner for axle in corners for corner in axle]

    unbalanced += total(corner.lever * corner.force_on_body for corner in every)
    stiffness = [
        total(corner.lever * (corner.ride_rate * [*corner.lever][row]) for corner in every) for row in range(3)
    ]
    move = Vector(*solve_symmetric([[*row] for row in stiffness], [*unbalanced]))
    travel = [[corner.travel(move) for corner in axle] for axle in corners]

    longest = maximum(*(abs(corner.lever @ move) + abs(corner.travel(move)) for corner in every))
    share = minimum(CAUTION, LONGEST_MOVE / nonzero(longest))
    heave, roll, pitch = move * share
    position, angles = pose.position + Vector(0, 0, heave), pose.angles + Vector(roll, pitch, 0)
    return Pose(position, angles, plus(pose.travel, travel, share))


def better_spin(dynamics: Dynamics) -> Pairs:
    """Towards that at which the road puts no torque on each wheel."""

    def change(wheel: Wheel) -> float:
        slip = (wheel.moment @ wheel.spin_axis) / nonzero(STIFFEST_SLIP * wheel.load * wheel.tyre.radius)
        return slip * abs(wheel.contact.speed) / wheel.tyre.radius

    return plus(dynamics.motion.speeds.spin, dynamics.each_wheel(change), 1.0)


def better_velocity(dynamics: Dynamics) -> Vector:
    """Towards that at which the unsteered axles bear no side force. If they point aside, the vehicle runs crabwise."""
    vehicle = dynamics.vehicle
    wheels = [wheel for wheel in dynamics.wheels if not vehicle.steered_by[wheel.axle]]
    stiffness = STIFFEST_SLIP * sum(wheel.load for wheel in wheels)
    slip = sum(wheel.road_force.y for wheel in wheels) / nonzero(stiffness)
    return dynamics.motion.speeds.linear + Vector(0, slip * abs(vehicle.initial_speed), 0)


class _Corner:
    def __init__(self, wheel: Wheel, body_acceleration: Vector, travel_acceleration: float) -> None:
        self.lever = Vector(1, wheel.centre.y, -wheel.centre.x)
        self.unbalanced = wheel.mass * (self.lever @ body_acceleration + travel_acceleration)
        self.tyre_rate = wheel.suspension.tyre_count * wheel.tyre.vertical_stiffness
        wheel_rate = wheel.suspension.wheel_rate(wheel.travel, wheel.carrier, wheel.slopes[:2])
        self.wheel_rate = maximum(wheel_rate, SOFTEST * self.tyre_rate)
        self.ride_rate = self.wheel_rate * self.tyre_rate / (self.wheel_rate + self.tyre_rate)
        self.force_on_body = self.unbalanced * self.wheel_rate / (self.wheel_rate + self.tyre_rate)

    def travel(self, body_move: Vector) -> float:
        return (self.unbalanced - self.tyre_rate * (self.lever @ body_move)) / (self.wheel_rate + self.tyre_rate)
