"""tierod copy"""

from pathlib import Path

from tierod import files
from tierod.arguments import File
from tierod.command import command
from tierod.errors import InputError, unknown
from tierod.loading.catalogue import systems


@command
def copy(system: str, folder: File) -> Path:
    """Write a shipped system's files into a folder, to edit. Nothing is overwritten.

    Args:
        system: The system's name.
        folder: Where the files go.

    Returns:
        The SSD file.
    """
    if system not in systems():
        raise InputError(unknown("no system that ships is called", str(system), systems()))
    structure = systems()[system]
    found = (each for each in structure.parent.rglob("*") if each.is_file())
    files.write_new({Path(folder, each.relative_to(structure.parent)): each.read_bytes() for each in found})
    return Path(folder, structure.name)
