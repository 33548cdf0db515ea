"""Vehicle chassis subsystems as FMI 2.0 co-simulation FMUs. Each command is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import tierod.forks  # noqa: F401 (it must see every fork)

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tierod.api.bode import bode as bode
    from tierod.api.build import build as build
    from tierod.api.check import check as check
    from tierod.api.compare import compare as compare
    from tierod.api.compose import System as System
    from tierod.api.copy import copy as copy
    from tierod.api.fit import fit as fit
    from tierod.api.info import info as info
    from tierod.api.linearize import linearize as linearize
    from tierod.api.listing import list as list
    from tierod.api.pack import pack as pack
    from tierod.api.result import Result as Result
    from tierod.api.run import run as run
    from tierod.api.simulation import Simulation as Simulation
    from tierod.api.study import study as study
    from tierod.api.sweep import sweep as sweep
    from tierod.errors import InputError as InputError
    from tierod.errors import RunError as RunError
    from tierod.errors import TierodError as TierodError

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "bode": "api.bode",
    "build": "api.build",
    "check": "api.check",
    "compare": "api.compare",
    "copy": "api.copy",
    "fit": "api.fit",
    "info": "api.info",
    "linearize": "api.linearize",
    "list": "api.listing",
    "pack": "api.pack",
    "run": "api.run",
    "study": "api.study",
    "sweep": "api.sweep",
    "InputError": "errors",
    "Result": "api.result",
    "RunError": "errors",
    "Simulation": "api.simulation",
    "System": "api.compose",
    "TierodError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tierod' has no attribute '{name}'")
    return getattr(import_module(f"tierod.{_HOMES[name]}"), name)


def __dir__() -> Any:
    return sorted(_HOMES)
