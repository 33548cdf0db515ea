"""tierod pack"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tierod import files
from tierod.api.catalogue import systems
from tierod.api.recipe import Recipe
from tierod.api.settings import File, Files, Settings, given
from tierod.api.sources import identifier, system_path
from tierod.api.targets import Loader, workspace
from tierod.errors import InputError, unknown
from tierod.fmu.archive import Fmu
from tierod.fmu.description import Description
from tierod.master.network import Network
from tierod.ssp.document import (
    Binding,
    Component,
    Connection,
    Connector,
    Experiment,
    Parameter,
    Structure,
    System,
    Times,
)
from tierod.ssp.write import package
from tierod.values import Quantity


def pack(
    system: File,
    *,
    output: File | None = None,
    platform: str | Iterable[str] | None = None,
    set: Settings = None,
    parameters: Files = None,
) -> Path:
    """Write a system and its FMUs as one SSP file, by default in `fmus/`, and return the file."""
    if not system_path(system):
        raise InputError(unknown("there is no .ssd file, .ssp file or system", str(system), systems()))
    files.check_destination(output, ".ssp")
    with workspace() as folder:
        loader = Loader(folder, Recipe.for_delivery(platform), build_in=True)
        network = loader.load(system, given(set, parameters))
        content = packed(network, network.experiment.with_choices())
    if foreign := [name for name, member in network.members.items() if member.starts and not member.built_in]:
        message = "the start values of %s are only in the package's SSV file, which FMPy's simulate_ssp ignores"
        logging.getLogger("tierod").warning(message, ", ".join(foreign))
    return files.write(Path(output or Path("fmus", identifier(network.name, "System") + ".ssp")), content)


def packed(network: Network, times: Times) -> bytes:
    links = [*network.links, *(each.link for each in network.outputs.values())]
    for link in links:
        if (link.factor, link.offset) != (1, 0):
            raise InputError(
                f"the value from {link.source} to {link.target} is converted, which other masters would skip"
            )
    sources = _file_names([member.fmu for member in network.members.values()])
    fed = {link.target for link in links}
    elements = {}
    for name, member in network.members.items():
        about = member.fmu.description
        ports = [key for key, each in about.variables.items() if each.causality == "output" or (name, key) in fed]
        connectors = {port: _connector(about, port, port) for port in ports if about.variables[port].type != "String"}
        elements[name] = Component(name=name, source=sources[member.fmu], connectors=connectors)
    outputs = {
        name: _connector(network.described(each.link.source.element), each.link.source.name, name)
        for name, each in network.outputs.items()
    }
    values = [
        each
        for name, member in network.members.items()
        for each in parameters_of(member.fmu.description, member.starts, f"{name}.")
    ]
    connections = [Connection(*link.source, link.target.element or None, link.target.name) for link in links]
    name = identifier(network.name, "System")
    system = System(
        name=name, connectors=outputs, bindings=[Binding(values)], elements=elements, connections=connections
    )
    resources = {source: fmu.content() for fmu, source in sources.items()}
    return package(
        Structure(name, system, Experiment(times.start_time, times.stop_time, times.step), network.description),
        resources,
    )


def parameters_of(about: Description, values: Mapping[str, float | str], prefix: str) -> Iterator[Parameter]:
    for name, value in values.items():
        variable = about.variables[name]
        written: object = value
        if variable.items:
            written = next(item for item, number in variable.items.items() if number == value)
        elif variable.type == "Real":
            written = Quantity(float(value), about.unit_of(name))
        elif variable.type != "String":
            written = bool(value) if variable.type == "Boolean" else int(value)
        yield Parameter(prefix + name, written, variable.type, variable.description)


def _connector(about: Description, variable: str, name: str) -> Connector:
    kind = about.variables[variable].type
    unit = about.unit_of(variable) if kind == "Real" else None
    return Connector(name, about.variables[variable].causality, "Integer" if kind == "Enumeration" else kind, unit)


def _file_names(fmus: list[Fmu]) -> dict[Fmu, str]:
    names: dict[str, Fmu] = {}
    for fmu in dict.fromkeys(fmus):
        stem = identifier(fmu.description.identifier, "Part")
        names[stem if stem not in names else f"{stem}_{len(names) + 1}"] = fmu
    return {fmu: f"resources/{stem}.fmu" for stem, fmu in names.items()}
