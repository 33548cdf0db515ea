"""Every shipped system at its own step, with every output recorded."""

from benchmarks.harness import FOLDER, best, show, simulate_ssp_step, target

import tierod

ROUNDS = 20_000


def controller_in_the_loop(package):
    car = tierod.Simulation(package)

    def drive():
        for _ in range(ROUNDS):
            car.set("actuator.travel_demand", 0.002 - 0.001 * car.get("yaw_rate"))
            car.advance()

    return drive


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
        yield target("simulate_ssp over tierod", fmpy / ours, at_least=70 if name == "steer_by_wire_car" else 25)
        if name == "steer_by_wire_car":
            ours = best(controller_in_the_loop(package), repeats=5) / ROUNDS
            show("set, advance and get from Python", ours)
            yield target("simulate_ssp over that round", fmpy / ours, at_least=5)
