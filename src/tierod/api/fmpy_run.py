"""A run in FMPy's own master."""

from dataclasses import replace

import numpy as np

from tierod import files
from tierod.errors import InputError
from tierod.fmu.fmpy_master import simulate
from tierod.loading.adapters import adapted
from tierod.loading.package import packed
from tierod.loading.targets import Loader
from tierod.master.clock import Clock
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.records import time_at
from tierod.master.result import Result
from tierod.master.simulation import Simulation
from tierod.ssp.document import Times

MAX_VALUES = 2**28  # FMPy keeps its rows as Python objects.


def run_in_fmpy(network: Network, method: Method, stop_time: float, loader: Loader) -> Result:
    """FMPy's rows, labelled with the times that they belong to, after a first row from our initialisation."""
    replace(method, master="jacobi").ticks(network)  # Refuses a step that is too long for held inputs.
    clock = Clock(method.start_time, method.step)
    count, short = clock.ticks_to(stop_time)
    if short:
        raise InputError(f"FMPy's master needs equal steps, but {stop_time:g} s is not a whole number of them")
    if count * len(network.signals) > MAX_VALUES:
        raise InputError(f"{count} steps pass the limit of {MAX_VALUES} values for FMPy's master")
    for name in network.recorded or ():
        source = network.signals[name].link.source
        if not source.element or network.variable(source).causality != "output":
            raise InputError(f"FMPy's master records only outputs, and '{name}' is none")
    times = Times(method.start_time, stop_time, method.step)
    file = files.write(loader.folder / "system.ssp", packed(adapted(replace(network, inlets={}), loader), times))
    with Simulation(network, method, stop_time) as simulation:
        table = np.repeat(simulation.run(method.start_time).table, 1 + count, axis=0)
    table[:, 0] = [time_at(clock, row) for row in range(1 + count)]
    if count:
        values = {str(port): value for port, value in network.starts.items() if not network.is_built_in(port)}
        rows = simulate(file, method.start_time, method.step, count, values)
        for column, signal in enumerate(network.signals.values(), 1):
            table[1:, column] = np.vectorize(signal.link.carry, [float])(rows[str(signal.link.source)])
    return simulation.result(table)
