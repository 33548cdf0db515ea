"""What made a run."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from tierod import __version__
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.units import Unit


def provenance(network: Network, method: Method) -> dict[str, Any]:
    """As JSON holds it."""
    members = network.members.items()
    # Only the file's name is kept, whichever slashes its path has.
    file_names = {fmu: PureWindowsPath(fmu.name).name for fmu in {each.fmu for _, each in members}}
    fmus = {name: {"file": file_names[each.fmu], "sha256": each.fmu.sha256} for name, each in members}
    stimulus = network.stimulus
    steerings = {name: unit for name in network.signals if (unit := network.steering_unit(name))}
    return {
        "tierod": __version__,
        "fmus": fmus,
        "parameters": {network.label(port): value for port, value in network.starts.items()},
        "inputs": {
            name: hashlib.sha256(np.array([stimulus.time, column], "<f8").tobytes()).hexdigest()
            for name, column in stimulus.columns.items()
        },
        "full_lock": {name: unit.full_angle for name, unit in steerings.items()},
        "method": asdict(method),
    }


def signal_unit(name: str, unit: str, origin: Mapping[str, Any]) -> Unit:
    """Of a result's signal. The provenance tells what angle a steering of 1 was."""
    return Unit(unit or "1", full_angle=origin.get("full_lock", {}).get(name))
