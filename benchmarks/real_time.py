"""The mean and the slowest step of each FMU, from compiled code.

Each step counts with its shortest time in several like runs, which leaves the FMU's own work and not the system's.
"""

import ctypes

import numpy as np
from benchmarks.harness import c_loops, table_of

import tierod

STEPS = 5000
SWINGS = {"m": 0.02, "m/s": 0.1, "N": 3000, "N.m": 2, "rad": 0.1, "rad/s": 50, "V": 5, "A": 30, "1": 0.8}


def step_times(name, **settings):
    """With each real input swinging about its start value, at a frequency of its own."""
    with tierod.Simulation(name, set=settings) as simulation:
        (instance,) = simulation._instances.values()
        about, time = instance.description, np.arange(STEPS) / 1000
        inputs, outputs = (
            [each for each in about.variables.values() if (each.causality, each.type) == (causality, "Real")]
            for causality in ("input", "output")
        )
        rows = np.zeros((STEPS, len(inputs)))
        for column, each in enumerate(inputs):
            rows[:, column] = each.start + SWINGS.get(each.unit, 0) * np.sin((3 + column) * time)
        ports = [np.uint32([about.references[each.name] for each in group]) for group in (inputs, outputs)]
        values, seconds = np.empty(len(outputs)), np.full(STEPS, np.inf)
        for _ in range(9):
            simulation.reset()
            arguments = ports[0].ctypes, len(inputs), ports[1].ctypes, len(outputs), rows.ctypes, ctypes.c_long(STEPS)
            assert not c_loops().time_each(table_of(simulation).ctypes, *arguments, values.ctypes, seconds.ctypes)
        return seconds


def measure():
    print(f"{'A step of 1 ms, with one reading of the clock':<54} {'mean':>10} {'slowest':>10}")
    for name in sorted(tierod.list()["components"]):
        seconds = step_times(name)
        print(f"  {name:<52} {1e6 * seconds.mean():10.2f} {1e6 * seconds.max():10.2f} us")
    return []
