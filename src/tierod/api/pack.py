"""tierod pack"""

from collections.abc import Iterator
from pathlib import Path

from tierod import files
from tierod.arguments import File, Files, Names, Settings
from tierod.errors import InputError, unknown, warn
from tierod.files import workspace
from tierod.loading.adapters import adapted
from tierod.loading.catalogue import systems
from tierod.loading.design import Design
from tierod.loading.package import packed
from tierod.loading.recipe import Recipe
from tierod.loading.replacement import Replace, replacements
from tierod.loading.settings import given
from tierod.loading.sources import identifier, system_path
from tierod.loading.targets import Loader
from tierod.master.network import Network
from tierod.ssp.wires import Port


def pack(
    system: File | Design,
    *,
    output: File | None = None,
    platform: Names = None,
    set: Settings = None,
    parameters: Files = None,
    replace: Replace = None,
    map: File | None = None,
) -> Path:
    """Write a system and its FMUs as one SSP file, by default in `fmus/`, and return the file."""
    if not (isinstance(system, Design) or system_path(system)):
        raise InputError(unknown("there is no .ssd file, .ssp file or system", str(system), systems()))
    files.check_destination(output, ".ssp")
    with workspace() as folder:
        loader = Loader(folder, Recipe.for_delivery(platform), build_in=True)
        network = adapted(loader.load(system, given(set, parameters), replacements(replace, map)), loader)
        content = packed(network, network.experiment.with_choices())
    for shortfall in _shortfalls(network):
        warn(shortfall)
    return files.write(Path(output or Path("fmus", identifier(network.name, "System") + ".ssp")), content)


def _shortfalls(network: Network) -> Iterator[str]:
    """What the package holds, but FMPy's master will not do."""
    foreign = (Port(name, key) for name, each in network.members.items() if not each.built_in for key in each.starts)
    if ignored := [str(port) for port in foreign if port not in network.sources]:
        yield f"the values of {', '.join(ignored)} are only in the SSV file, which FMPy's simulate_ssp ignores"
    for link in network.links:
        target = network.variable(link.target)
        if target.type == "String" or target.causality != "input":
            yield f"FMPy's simulate_ssp cannot carry the connection from {link.source} to {link.target}"
    if inputs := [name for name, inlet in network.inlets.items() if inlet.variable.causality == "input"]:
        yield f"the system's own inputs ({', '.join(inputs)}) are left out, and what they fed keeps its start value"
    step = network.experiment.with_choices().step
    for name in network.members:
        about = network.described(name)
        if not about.takes_any_step and about.step not in (None, step):
            yield f"{name} needs a step of {about.step:g} s, but other masters will give it the system's, {step:g} s"
