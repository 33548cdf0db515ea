"""Five-second runs of steer_by_wire_car in a sweep, from the call to the table's file.

`python -m benchmarks.sweep RUNS` tries another number of runs.
"""

import sys

from benchmarks.harness import FOLDER, best, show, simulate_ssp_step, target

import tierod

SYSTEM, STOP_TIME, STEP = "steer_by_wire_car", 5, 1e-3
VARY = {"manoeuvre.speed": "60km/h:120km/h", "vehicle.mass": "+-20%", "vehicle.cornering_stiffness_2": "+-20%"}


def measure(runs=1000):
    print(f"A sweep of {runs} runs of {SYSTEM}")
    package = tierod.pack(SYSTEM, output=FOLDER / f"{SYSTEM}.ssp", platform="host")
    tables = {}

    def sweep(workers, runs):
        table = FOLDER / f"sweep_{workers}.csv"
        found = tierod.sweep(package, vary=VARY, runs=runs, stop_time=STOP_TIME, workers=workers, output=table)
        assert not found.failed.any()
        tables[workers] = table.read_bytes()
        return found

    # Bare stepping is the compiled loop alone, recording nothing, for a sample of the same values.
    sample, stepping = sweep(1, 25), []
    with tierod.Simulation(package) as simulation:
        for row in range(25):
            values = {name: sample[name][row] for name in VARY}
            stepping.append(best(lambda: simulation.advance(STOP_TIME), lambda: simulation.reset(values), 3))  # noqa: B023
    bare = runs * sum(stepping) / len(stepping)
    one, two = (best(lambda workers=workers: sweep(workers, runs), repeats=1) for workers in (1, 2))
    fmpy = runs * STOP_TIME / STEP * simulate_ssp_step(package, STEP)
    show("bare stepping", bare)
    show("one worker", one)
    show("two workers", two)
    show("simulate_ssp's steps alone, scaled up from 2000", fmpy)
    yield target("one worker over bare stepping", one / bare, at_most=1.2)
    yield target("one worker over two", one / two, at_least=1.8)
    yield target("simulate_ssp over two workers", fmpy / two, at_least=40)
    same = tables[1] == tables[2]
    print(f"  the tables of one worker and of two are {'the same' if same else 'DIFFERENT'}")
    yield same


if __name__ == "__main__":
    sys.exit(not all(list(measure(*map(int, sys.argv[1:])))))
