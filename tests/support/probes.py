"""Small components whose behaviour is known in closed form."""

from enum import IntEnum

from tierod.model import (
    RK4,
    SDIRK2,
    Component,
    expose,
    input,
    output,
    parameter,
    part,
    require,
    sampled,
    sign,
    sin,
    state,
    where,
)


class Gain(Component):
    gain = parameter(2.0, "1", "Gain", minimum=-10, maximum=10)
    offset = parameter(0.0, "m", "Offset")
    u = input(0.0, "m", "Input")

    @output("m", "Output")
    def y(self):
        return self.gain * self.u + self.offset


class Integrator(Component):
    first = parameter(0.0, "m", "Start", tunable=False)
    u = input(0.0, "m/s", "Rate", minimum=-100, maximum=100)
    x = state(first, "m", "Integral", output=True)

    @output("m/s", "The input as the equations see it")
    def seen(self):
        return self.u

    def rates(self):
        return {"x": self.u}


class Wave(Component):
    @output("m", "sin t")
    def y(self):
        return sin(self.time)

    @output("m", "A jump at 0.1 s")
    def jump(self):
        return where(self.time > 0.1005, 1.0, 0.0)


class Mass(Component):
    mass = parameter(1.0, "kg", "Mass", above=0)
    force = input(0.0, "N", "Force")
    position = state(1.0, "m", "Position", output=True)
    speed = state(0.0, "m/s", "Speed", output=True)

    def rates(self):
        return {"position": self.speed, "speed": self.force / self.mass}


class SteppedMass(Mass):
    """The same, by a scheme of its own."""

    def rates(self):
        return {}

    def advance(self, tick):
        speed = self.speed + tick.length * tick.at(0.5).force / self.mass
        return {"position": self.position + tick.length * (self.speed + speed) / 2, "speed": speed}


class Spring(Component):
    stiffness = parameter(1.0, "N/m", "Stiffness")
    stretch = input(0.0, "m", "Stretch")

    @output("N", "Force")
    def force(self):
        return -self.stiffness * self.stretch


class Oscillator(Component):
    body = part(Mass, force="spring.force")
    spring = part(Spring, stretch="body.position")
    position = expose("body.position")


class SteppedOscillator(Oscillator):
    body = part(SteppedMass, force="spring.force")


class Lag(Component):
    tau = parameter(0.1, "s", "Time constant", above=0)
    u = input(1.0, "m", "Input")
    x = state(0.0, "m", "Output", output=True)

    def rates(self):
        return {"x": (self.u - self.x) / self.tau}


class FixedLag(Lag):
    integrator = RK4


class Robertson(Component):
    """The classic stiff reaction."""

    integrator = SDIRK2
    max_step = 1.0
    y = state((1.0, 0.0, 0.0), "1", "Concentration", output=True)

    def rates(self):
        a, b, c = self.y
        return {"y": (-0.04 * a + 1e4 * b * c, 0.04 * a - 1e4 * b * c - 3e7 * b * b, 3e7 * b * b)}


class Skid(Component):
    deceleration = parameter(0.5, "m/s2", "With the default, the run that a build makes ends before the chatter")
    speed = state(1.0, "m/s", "Speed", output=True)

    def rates(self):
        return {"speed": -self.deceleration * sign(self.speed)}


class Explosion(Component):
    x = state(1.0, "1", "1 / (1 - t)", output=True)

    def rates(self):
        return {"x": self.x * self.x}


class Counter(Component):
    period = parameter(5e-5, "s", "Sample period")
    u = input(0.0, "m", "Input")
    count = state(0, "", "Samples so far", type=int, output=True)
    held = state(0.0, "m", "The input at the last sample", discrete=True, output=True)

    @sampled(period)
    def sample(self):
        return {"count": self.count + 1, "held": self.u}


class Colour(IntEnum):
    red = 1
    green = 2
    blue = 3


class Discrete(Component):
    colour = parameter(Colour.green, "", "A choice")
    enabled = parameter(True, "", "A switch")
    number = input(3, "", "A count", type=int)
    flag = input(False, "", "A truth")

    @output("", "The count, plus the colour if enabled", type=int)
    def total(self):
        return self.number + where(self.enabled, self.colour, 0)

    @output("", "Not the truth", type=bool)
    def opposite(self):
        return ~self.flag


class Fuse(Component):
    limit = parameter(1.0, "s", "When it blows")

    @output("s", "Time")
    def clock(self):
        return self.time

    def requirements(self):
        yield require(self.time <= self.limit, 'fuse #1 is 100% "blown" \\ ??/ */ at {} s, 保险丝', self.time)
