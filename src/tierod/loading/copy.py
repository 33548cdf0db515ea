"""tierod copy"""

from pathlib import Path

from tierod import files
from tierod.arguments import File
from tierod.command import command
from tierod.errors import InputError, unknown
from tierod.loading.catalogue import systems
from tierod.loading.sources import is_vehicle_file
from tierod.ssp.document import DEFAULT_VARIANT


@command
def copy(system: File, folder: File) -> Path:
    """Write the files of a shipped system, or of a Chrono vehicle's, into a folder, to edit. Nothing is overwritten.

    Args:
        system: The system's name, or the vehicle's .json file.
        folder: Where the files go.

    Returns:
        The SSD file.
    """
    if is_vehicle_file(system):
        from tierod.loading.vehicle_system import VehicleSystem

        contents = VehicleSystem(Path(system)).files()
        files.write_new({Path(folder, name): content for name, content in contents.items()})
        return Path(folder, DEFAULT_VARIANT)
    if system not in systems():
        raise InputError(unknown("no system that ships is called", str(system), systems()))
    structure = systems()[str(system)]
    found = (each for each in structure.parent.rglob("*") if each.is_file())
    files.write_new({Path(folder, each.relative_to(structure.parent)): each.read_bytes() for each in found})
    return Path(folder, structure.name)
