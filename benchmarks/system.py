"""Every shipped system at its own step, with every output recorded."""

from benchmarks.harness import FOLDER, best, show, simulate_ssp_step, target

import tierod


def measure():
    for name in tierod.list()["systems"]:
        print(f"A step of {name}")
        package = tierod.pack(name, output=FOLDER / f"{name}.ssp", platform="host")
        with tierod.Simulation(package) as simulation:
            step, stop_time = simulation.experiment.step, simulation.experiment.stop_time
            ours = best(simulation.run, simulation.reset, repeats=20) * step / stop_time
        fmpy = simulate_ssp_step(package, step)
        show(f"tierod ({step / ours:.0f} times real time)", ours)
        show("simulate_ssp", fmpy)
        yield target("simulate_ssp over tierod", fmpy / ours, at_least=25)
