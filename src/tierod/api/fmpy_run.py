"""A run in FMPy's own master."""

from pathlib import Path

import numpy as np

from tierod import files
from tierod.api.pack import packed
from tierod.errors import InputError
from tierod.master.clock import Grid
from tierod.master.network import Network
from tierod.master.result import Result, empty_table
from tierod.master.simulation import Simulation
from tierod.ssp.document import Times
from tierod.ssp.flatten import Port


def run_in_fmpy(network: Network, times: Times, folder: Path) -> Result:
    """FMPy's rows, labelled with the times that they belong to, after a first row from our initialisation."""
    from tierod.fmu.fmpy_master import simulate

    grid = Grid(times.start_time, times.step)
    count, short = grid.split(times.stop_time)
    if short:
        raise InputError(f"FMPy's master needs equal steps, but {times.stop_time:g} s is not a whole number of them")
    file = files.write(folder / "system.ssp", packed(network, times))
    with Simulation(network, times.step, times.start_time) as simulation:
        first = simulation.run(times.start_time)
    table = empty_table(1 + count, len(first))
    table[:], table[:, 0] = first.table, grid.times(count)
    if count:
        foreign = {name: member for name, member in network.members.items() if not member.built_in}
        values = {str(Port(name, key)): value for name, each in foreign.items() for key, value in each.starts.items()}
        rows = simulate(file, times.start_time, times.step, count, values)
        table[1:, 1:] = np.transpose([rows[str(each.link.source)] for each in network.signals.values()])
    return Result(network.name, list(first.variables.values())[1:], table)
