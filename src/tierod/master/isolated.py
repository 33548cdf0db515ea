"""A run in a child process, whose rows and whereabouts the parent can read after a crash or a hang."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from tierod.errors import RunError
from tierod.isolation.child import send
from tierod.isolation.parent import Lost, isolated
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.recording import Recording, copied
from tierod.master.result import Failed, Interrupted, Result
from tierod.master.simulation import Simulation
from tierod.master.trail import Trail


def run_isolated(
    network: Network,
    method: Method,
    stop_time: float,
    interval: float | None,
    progress: Callable[[float], None],
    time_limit: float,
    workspace: Path,
) -> Result:
    """`time_limit` is how long the child may go without getting on."""
    folder = Path(tempfile.mkdtemp(dir=workspace))
    trail = Trail.start(folder, method.start_time)

    def so_far(count: int | None = None) -> Result:
        variables = [each.variable for each in network.signals.values()]
        rows = np.memmap(folder / "rows", np.float64, "r").reshape(-1, len(variables) + 1)
        if count is None:  # Rows that were never filled hold zeros.
            unfilled = np.flatnonzero((np.diff(rows[:, 0]) <= 0) | (rows[1:, 0] > trail.time))
            count = 1 + int(unfilled[0]) if len(unfilled) else len(rows)
        return Result(network.name, variables, copied(rows[:count]))

    try:
        arguments = network, method, stop_time, interval, folder / "rows", trail
        count, failure = isolated(_run, *arguments, time_limit=time_limit, on_message=progress)
    except Lost as error:
        count, failure = None, trail.blame(list(network.members), error)
        if not (folder / "rows").exists():
            raise RunError(failure) from error
    except KeyboardInterrupt:
        if not (folder / "rows").exists():
            raise
        raise Interrupted(f"stopped at {trail.time:.10g} s", so_far()) from None
    if failure:
        raise Failed(failure, so_far(count))
    return so_far(count)


def _run(
    network: Network, method: Method, stop_time: float, interval: float | None, rows: Path, trail: Trail
) -> tuple[int, str]:
    with Simulation(network, method, stop_time, trail.mapped()) as simulation:
        try:
            return len(simulation.run(stop_time, send, interval, partial(Recording, shared=rows)).time), ""
        except Failed as error:
            return len(error.result.time), str(error)
