"""The spatial vehicle beside Chrono's multibody HMMWV, whose files it needs from ../shared.

Chrono is not run. Its best is 0.14 s for each simulated second on a machine where a step of a chain with 18 links took
98 us in `simulate_ssp`, and is scaled by what that step takes here.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from time import perf_counter

import numpy as np
from benchmarks.chain import chain
from benchmarks.harness import FOLDER, best, show, simulate_ssp_step, target
from benchmarks.real_time import step_times

import tierod
from tierod.toolchain.cache import folder

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "chrono-vehicle" / "hmmwv"
HMMWV, TYRE = DATA / "vehicle" / "HMMWV_Vehicle.json", DATA / "tire" / "HMMWV_Pac02Tire.json"
TIME = np.arange(1001) / 100
SLALOM = {"time": TIME, "steering": 0.1 * np.sin(4.4 * TIME), "braking": 0.05 * (TIME > 5)}


def command_time(*words, cache):
    """Of a short run in a new process."""
    command = [sys.executable, "-m", "tierod", "run", *words, "--stop-time", "1", "-o", FOLDER / "vehicle.csv"]
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"TIEROD_CACHE": str(cache)})
    return perf_counter() - start


def starting():
    cache = FOLDER / "vehicle-cache"
    shutil.copytree(folder() / "zig", cache / "zig")
    hmmwv = HMMWV, "--set", f"vehicle.tyre={TYRE}"
    first = command_time(*hmmwv, cache=cache)
    show("a run of 1 s that builds everything first", first)
    yield target("over 15 s", first / 15, at_most=1)
    in_turn = [[command_time(*words, cache=cache) for words in (hmmwv, ["braking_car"])] for _ in range(6)]
    ours, planar = np.min(in_turn, axis=0)
    show("the same from the cache", ours)
    show("braking_car from the cache", planar)
    yield target("the HMMWV over braking_car", ours / planar, at_most=1.5)


def show_steps(label, vehicle, **settings):
    seconds = step_times(vehicle, **settings)
    show(f"{label}, mean step", seconds.mean())
    show(f"{label}, slowest step", seconds.max())


def measure():
    print("A step of SpatialVehicle, with one reading of the clock")
    for axles in (2, 4, 8):
        show_steps(f"{axles} axles", "SpatialVehicle", axles=axles, initial_speed=20)
    if not HMMWV.exists():
        print(f"The HMMWV is skipped, since {HMMWV} is missing")
        return
    print("The HMMWV with its gear and four brakes, every output recorded")
    chrono = 140e-6 * simulate_ssp_step(chain(19)) / 98e-6
    settings = {"vehicle.tyre": str(TYRE), "speed": 20}
    with tierod.Simulation(HMMWV, set=settings, input=SLALOM) as simulation:
        ours = best(simulation.run, simulation.reset, repeats=20) / 10_000
    show(f"a step of 1 ms ({1e-3 / ours:.0f} times real time)", ours)
    show("Chrono, scaled", chrono)
    yield target("Chrono over tierod", chrono / ours, at_least=25)
    package = tierod.pack(HMMWV, set=settings, output=FOLDER / "hmmwv.ssp", platform="host")
    with zipfile.ZipFile(package) as archive:
        show_steps("its vehicle", archive.extract("resources/SpatialVehicle.fmu", FOLDER))
    yield from starting()
