from typing import Any

import click

import tierod
from tierod.cli import options


@click.command(epilog="SOURCE is a component's name, a Chrono .json file or your own .py file.")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@options.output("DIR", "Where the FMUs go; by default, fmus.", "fmus")
@options.platform
@options.backend
@options.settings
def build(sources: tuple[str, ...], **keywords: Any) -> None:
    """Build each source into an FMU."""
    print(*tierod.build(*sources, **keywords), sep="\n")
