import click

import tierod


@click.command()
@click.argument("system")
@click.argument("folder", metavar="DIR")
def copy(system: str, folder: str) -> None:
    """Copy a shipped system, or that of a Chrono vehicle file, into a folder, as files to edit."""
    print(tierod.copy(system, folder))
