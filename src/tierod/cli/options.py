"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tierod.errors import InputError

Target = Annotated[
    str, Argument(metavar="TARGET", help="A component or system by name, or a .json, .py, .fmu, .ssp or .ssd file.")
]
Set = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME=VALUE", help="An option or parameter, with a unit if wanted: manoeuvre.speed=70km/h."
    ),
]
Parameters = Annotated[
    list[Path] | None, Option("--parameters", metavar="FILE.ssv", help="Values from a file; --set beats them.")
]
Platform = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="win64, linux64, darwin64, aarch64-darwin and aarch64-linux by default; or host, or win32.",
    ),
]
Backend = Annotated[
    str, Option(metavar="native|python", help="Compile the model, or run it in Python through PythonFMU.")
]


def settings(pairs: list[str] | None) -> dict[str, str]:
    found = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not '{pair}'")
        found[name.strip()] = value
    return found
