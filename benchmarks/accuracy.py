"""The masters' coupling error on steer_by_wire_car, against the same system assembled as one FMU."""

from functools import cache

import numpy as np
from benchmarks.harness import FOLDER, best, target

import tierod

SYSTEM, STOP, ROWS = "steer_by_wire_car", 4, 0.02
SINE = {"manoeuvre.shape": "sine", "manoeuvre.start_time": 0}


@cache
def reference():
    (file,) = tierod.build(SYSTEM, output=FOLDER, platform="host", set=SINE)
    with tierod.Simulation(file, step=5e-5) as whole:
        names = [name for name in tierod.run(SYSTEM, stop_time=0) if "." in name]
        rows = []
        for _ in range(round(STOP / ROWS)):
            whole.advance(ROWS)
            rows.append([whole.get(name.replace(".", "_")) for name in names])
    return {name: signal for name, signal in zip(names, np.transpose(rows), strict=True) if np.ptp(signal) > 0}


def trial(**method):
    """Each signal's rms error over its peak, and the time that the run takes."""
    with tierod.Simulation(SYSTEM, set=SINE, **method) as simulation:
        result = simulation.run(STOP, interval=ROWS)
        seconds = best(lambda: simulation.run(STOP, interval=ROWS), simulation.reset, repeats=9)
    misses = {name: (result[name][1:] - true) / np.abs(true).max() for name, true in reference().items()}
    return {name: np.sqrt(np.mean(miss**2)) for name, miss in misses.items()}, seconds


def measure():
    print(f"Coupling error on {SYSTEM} with a sine at 1 ms")
    ours, jacobi = trial()[0], trial(master="jacobi")[0]
    gains = {name: jacobi[name] / max(ours[name], 1e-16) for name in ours if jacobi[name] > 1e-9}
    worst = min(gains, key=gains.get)
    print(f"  yaw rate: {ours['vehicle.yaw_rate']:.1e} of its peak, and {jacobi['vehicle.yaw_rate']:.1e} with jacobi")
    yield target("jacobi's error over the default's, in yaw rate", gains["vehicle.yaw_rate"], at_least=100)
    yield target(f"at least, in {worst}", gains[worst], at_least=10)
