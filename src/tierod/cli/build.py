from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tierod
from tierod.cli import options


def build(
    sources: Annotated[
        list[str], Argument(metavar="SOURCE...", help="A component's name, a Chrono .json file or your own .py file.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where the FMUs go.")] = Path("fmus"),
    platform: options.Platform = None,
    backend: options.Backend = "native",
    set: options.Set = None,
    parameters: options.Parameters = None,
) -> None:
    """Build each source into an FMU."""
    settings = options.settings(set)
    built = tierod.build(
        *sources, output=output, platform=platform, backend=backend, set=settings, parameters=parameters
    )
    print(*built, sep="\n")
