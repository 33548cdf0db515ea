from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tierod
from tierod.cli import options


def pack(
    system: Annotated[str, Argument(metavar="SYSTEM", help="A system's name, or its .ssd file or folder.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.ssp", help="By default, the system's name in fmus/.")
    ] = None,
    platform: options.Platform = None,
    set: options.Set = None,
    parameters: options.Parameters = None,
) -> None:
    """Pack a system and its FMUs into one SSP file."""
    print(tierod.pack(system, output=output, platform=platform, set=options.settings(set), parameters=parameters))
