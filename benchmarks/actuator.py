"""The native actuator from compiled code, beside the same class on Python's floats."""

from benchmarks.harness import best, show, target
from benchmarks.parts import WAVE, step_cost

from tierod.loading.catalogue import components
from tierod.model.model import Model
from tierod.model.stepper import Stepper


def measure():
    print("A step of 1 ms of SteerByWireActuator, with its current loop at 20 kHz")
    signals = {"travel_demand": 0.02 * WAVE, "link_force": -3000 * WAVE}
    native = step_cost("SteerByWireActuator", {}, signals, steps=20_000)
    stepper = Stepper(Model(components()["SteerByWireActuator"], starts={"travel_demand": 0.01}))
    stepper.initialise()
    python = best(lambda: stepper.step(stepper.time, 1e-3), repeats=5)
    show("native", native)
    show("Python", python)
    yield target("Python over native", python / native, at_least=80)
