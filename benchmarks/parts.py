"""Each gear and brake from compiled code, beside Chrono.

Chrono is not run. Its times are from a machine where a step of the ten-FMU chain took 104 us in `simulate_ssp`, and
are scaled by what that step takes here.
"""

import ctypes

import numpy as np
from benchmarks.chain import chain
from benchmarks.harness import best, c_loops, show, simulate_ssp_step, table_of, target

import tierod

WAVE = np.sin(np.arange(2000) * (2 * np.pi / 2000))
GEAR = {"steering": 0.8 * WAVE, "link_force": 1000 * np.roll(WAVE, 300)}
BRAKE = {"braking": 0.3 + 0.3 * WAVE, "axle_torque": 1500 * np.roll(WAVE, 700)}
PARTS = [
    ("RackPinion", {}, GEAR, 13e-6),
    ("RotaryArm", {}, GEAR, 13e-6),
    ("PitmanArm", {}, GEAR, 28e-6),
    ("PitmanArmShafts", {}, GEAR, 33e-6),
    ("PitmanArmShafts", {"rigid": True}, GEAR, 33e-6),
    ("BrakeSimple", {}, BRAKE, 6e-6),
    ("BrakeShafts", {}, BRAKE, 6e-6),
]


def step_cost(name, settings, signals, steps=200_000):
    """Of setting these inputs, stepping 1 ms and getting every output."""
    with tierod.Simulation(name, set=settings) as simulation:
        (instance,) = simulation._instances.values()
        references = instance.description.references
        inputs, outputs = (
            np.uint32([references[each] for each in names]) for names in (signals, simulation.network.signals)
        )
        rows, values = np.column_stack(list(signals.values())), np.empty(len(outputs))

        def run():
            table = table_of(simulation)
            ports = inputs.ctypes, len(inputs), outputs.ctypes, len(outputs)
            assert not c_loops().drive(
                table.ctypes, *ports, rows.ctypes, *map(ctypes.c_long, (len(rows), steps)), values.ctypes
            )

        return best(run, simulation.reset) / steps


def measure():
    print("A step of 1 ms, called from C")
    scale = simulate_ssp_step(chain(10)) / 104e-6
    for name, settings, signals, chrono in PARTS:
        ours = step_cost(name, settings, signals)
        show(" ".join([name, *settings]), ours)
        yield target("Chrono, scaled, over tierod", chrono * scale / ours, at_least=50)
