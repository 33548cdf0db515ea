from tierod.model import Component, atan, clip, input, interpolate, maximum, option, output, parameter, sin


class PathFollower(Component):
    """A driver who steers along a path y(x): for the curve ahead, and against the errors of place and course."""

    points: int = option(2, "Rows of the path", minimum=2, maximum=2000)

    path_x: tuple[float, ...] = parameter(
        lambda self: [100.0 * i for i in range(self.points)],
        "m",
        "Position along the road",
        size=points,
        increasing=True,
    )
    path_y: tuple[float, ...] = parameter(0.0, "m", "Position of the path, left of the road's middle", size=points)
    smoothing: float = parameter(3.0, "m", "Distance over which the path's slope and curvature are taken", above=0)
    curvature_gain: float = parameter(0.12, "1/m", "The vehicle's steady curvature for each unit of steering", above=0)
    lead_time: float = parameter(
        0.15, "s", "How long the vehicle takes to answer, and so how early to steer", minimum=0
    )
    correction: float = parameter(1.5, "rad/s", "Natural frequency at which errors are corrected", above=0)

    x: float = input(0.0, "m", "Ground position of the vehicle")
    y: float = input(0.0, "m", "Ground position of the vehicle")
    yaw: float = input(0.0, "rad", "Heading of the vehicle")
    sideslip: float = input(0.0, "rad", "Sideslip of the vehicle")
    speed: float = input(0.0, "m/s", "Forward speed of the vehicle")

    def path(self, x: float) -> tuple[float, float, float]:
        """Its place, its direction and its curvature."""
        reach = self.smoothing
        before, here, after = (interpolate(x + offset, self.path_x, self.path_y) for offset in (-reach, 0, reach))
        slope = (after - before) / (2 * reach)
        return here, atan(slope), (after - 2 * here + before) / reach**2 / (1 + slope**2) ** 1.5

    @output("m", "How far the vehicle is to the left of the path")
    def lateral_error(self) -> float:
        return self.y - self.path(self.x)[0]

    @output("1", "Steering command, positive left")
    def steering(self) -> float:
        per_metre = self.correction / maximum(abs(self.speed), 3)
        course_error = sin(self.yaw + self.sideslip - self.path(self.x)[1])
        ahead = self.path(self.x + self.speed * self.lead_time)[2]
        return clip(
            (ahead - per_metre**2 * self.lateral_error - 1.6 * per_metre * course_error) / self.curvature_gain, -1, 1
        )
