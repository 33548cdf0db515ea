"""tierod pack"""

import dataclasses
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from tierod import files
from tierod.errors import InputError, unknown
from tierod.fmu.archive import Fmu
from tierod.loading.adapters import adapted
from tierod.loading.catalogue import systems
from tierod.loading.design import Design
from tierod.loading.recipe import Recipe
from tierod.loading.replacement import Replace, replacements
from tierod.loading.settings import File, Files, Names, Settings, given
from tierod.loading.sources import identifier, system_path
from tierod.loading.targets import Loader, workspace
from tierod.master.network import Link, Network
from tierod.model.variable import Variable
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
from tierod.ssp.flatten import Port
from tierod.ssp.write import package
from tierod.units import Unit
from tierod.values import Quantity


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
        logging.getLogger("tierod").warning("%s", shortfall)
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


def packed(network: Network, times: Times) -> bytes:
    """For a network whose links convert nothing."""
    links = [*network.links, *(each.link for each in network.outputs.values())]
    sources = _file_names([member.fmu for member in network.members.values()])
    fed = {port for link in links for port in (link.source, link.target)}
    elements, unit_of = {}, _units(network)
    for name, member in network.members.items():
        about = member.fmu.description
        ports = [key for key, each in about.variables.items() if each.causality == "output" or (name, key) in fed]
        connectors = {
            port: connector_of(port, about.variables[port], unit_of(name, port))
            for port in ports
            if about.variables[port].type != "String" or (name, port) in fed
        }
        elements[name] = Component(name=name, source=sources[member.fmu], connectors=connectors)
    outputs = {}
    for name, signal in network.outputs.items():
        variable = dataclasses.replace(network.variable(signal.link.source), causality="output")
        outputs[name] = connector_of(name, variable, unit_of(*signal.link.source))
    values = [
        each
        for name, member in network.members.items()
        for each in parameters_of(member.fmu.description.variables, partial(unit_of, name), member.starts, f"{name}.")
    ]
    connections = [_connection(network, link) for link in links]
    name = identifier(network.name, "System")
    system = System(
        name=name, connectors=outputs, bindings=[Binding(values)], elements=elements, connections=connections
    )
    resources = {source: fmu.content() for fmu, source in sources.items()}
    return package(
        Structure(
            name,
            system,
            Experiment(times.start_time, times.stop_time, times.step, network.experiment.longest_step),
            network.description,
        ),
        resources,
    )


def _connection(network: Network, link: Link) -> Connection:
    """Units that differ at the ends of a plain link are not to be converted."""
    units = [network.described(member).unit_of(name) for member, name in (link.source, link.target) if member]
    return Connection(*link.source, link.target.element or None, link.target.name, units[0] == units[-1])


def _units(network: Network) -> Callable[[str, str], Unit | None]:
    """A variable's unit, unless FMUs give its name several meanings, which one file cannot hold."""
    meanings = {(name, repr(unit)) for each in network.members for name, unit in network.described(each).units.items()}
    counts = Counter(name for name, _ in meanings)

    def unit_of(member: str, variable: str) -> Unit | None:
        unit = network.described(member).unit_of(variable)
        return None if unit and counts[unit.name] > 1 else unit

    return unit_of


def parameters_of(
    variables: Mapping[str, Variable],
    unit_of: Callable[[str], Unit | None],
    values: Mapping[str, float | str],
    prefix: str,
) -> Iterator[Parameter]:
    for name, value in values.items():
        variable = variables[name]
        written: object = value
        if variable.items:
            written = next(item for item, number in variable.items.items() if number == value)
        elif variable.type == "Real":
            written = Quantity(float(value), unit_of(name))
        elif variable.type != "String":
            written = bool(value) if variable.type == "Boolean" else int(value)
        yield Parameter(prefix + name, written, variable.type, variable.description)


def connector_of(name: str, variable: Variable, unit: Unit | None) -> Connector:
    kind = "Integer" if variable.type == "Enumeration" else variable.type
    return Connector(name, variable.causality, kind, unit if kind == "Real" else None)


def _file_names(fmus: list[Fmu]) -> dict[Fmu, str]:
    names: dict[str, Fmu] = {}
    for fmu in dict.fromkeys(fmus):
        stem = identifier(fmu.description.identifier, "Part")
        names[stem if stem not in names else f"{stem}_{len(names) + 1}"] = fmu
    return {fmu: f"resources/{stem}.fmu" for stem, fmu in names.items()}
