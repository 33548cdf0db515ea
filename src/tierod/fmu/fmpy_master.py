"""FMPy's own master, `simulate_ssp`."""

import io
import threading
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any

from fmpy.ssp.simulation import simulate_ssp
from fmpy.ssp.ssd import Parameter, ParameterSet

from tierod.errors import RunError
from tierod.isolation.parent import isolated


def simulate(file: Path, start: float, step: float, count: int, values: Mapping[str, float | str]) -> Any:
    """A structured array with the connectors' values at the end of each of `count` steps.

    FMPy ignores the package's parameter bindings, so values that are not built into the FMUs are given here.
    """
    if threading.current_thread() is not threading.main_thread():  # FMPy changes the folder that all threads work in.
        return isolated(simulate, file, start, step, count, values)
    parameters = ParameterSet(parameters=[Parameter(name=name, value=value) for name, value in values.items()])
    printed = io.StringIO()
    try:
        with chdir("."), redirect_stdout(printed):
            # It adds up its steps until they pass the stop time, so that goes half a step early.
            return simulate_ssp(str(file), start, start + (count - 0.5) * step, step, parameters)
    except Exception as error:
        raise RunError(f"FMPy's master failed: {' '.join(f'{error} {printed.getvalue()[-500:]}'.split())}") from error
