from typing import Any

import click

import tierod
from tierod.cli import options


@click.command(epilog="SYSTEM is a system's name, or its .ssd file or folder.")
@click.argument("system")
@options.output("FILE.ssp", "By default, the system's name in fmus.")
@options.platform
@options.settings
@options.replacement
def pack(**keywords: Any) -> None:
    """Pack a system and its FMUs into one SSP file."""
    print(tierod.pack(**keywords))
