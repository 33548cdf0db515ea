"""A run in a child process, whose rows and whereabouts the parent can read after a crash or a hang."""

import logging
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from tierod.errors import RunError
from tierod.isolation import Crashed, TimedOut, isolated, send
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.recording import Recording, copied
from tierod.master.result import Failed, Interrupted, Result
from tierod.master.simulation import Simulation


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
    trail = np.memmap(folder / "trail", np.float64, "w+", shape=2)
    trail[:] = 0, method.start_time

    def heed(message: float | str) -> None:
        if isinstance(message, str):
            logging.getLogger("tierod").warning("%s", message)
        else:
            progress(message)

    def so_far(count: int | None = None) -> Result:
        variables = [each.variable for each in network.signals.values()]
        rows = np.memmap(folder / "rows", np.float64, "r").reshape(-1, len(variables) + 1)
        if count is None:  # Rows that were never filled hold zeros.
            unfilled = np.flatnonzero((np.diff(rows[:, 0]) <= 0) | (rows[1:, 0] > trail[1]))
            count = 1 + int(unfilled[0]) if len(unfilled) else len(rows)
        return Result(network.name, variables, copied(rows[:count]))

    try:
        arguments = network, method, stop_time, interval, folder
        count, failure = isolated(_run, *arguments, time_limit=time_limit, on_message=heed, name="\0")
    except (Crashed, TimedOut) as error:
        member = [*network.members, network.name][int(trail[0])]
        what = (
            f"hung for longer than the time limit of {time_limit:g} s"
            if isinstance(error, TimedOut)
            else str(error)[2:]
        )
        count, failure = None, f"{member}, at {trail[1]:.10g} s, {what}"
        if not (folder / "rows").exists():
            raise RunError(failure) from error
    except KeyboardInterrupt:
        if not (folder / "rows").exists():
            raise
        raise Interrupted(f"stopped at {trail[1]:.10g} s", so_far()) from None
    if failure:
        raise Failed(failure, so_far(count))
    return so_far(count)


class _Forward(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        send(record.getMessage())


def _run(network: Network, method: Method, stop_time: float, interval: float | None, folder: Path) -> tuple[int, str]:
    logging.getLogger("tierod").addHandler(_Forward(logging.WARNING))
    trail = np.asarray(np.memmap(folder / "trail", np.float64, "r+"))
    with Simulation(network, method, trail) as simulation:
        try:
            return len(simulation.run(stop_time, send, interval, partial(Recording, shared=folder / "rows")).time), ""
        except Failed as error:
            return len(error.result.time), str(error)
