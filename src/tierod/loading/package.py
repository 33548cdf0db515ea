"""A network as the bytes of an SSP file."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from functools import partial

from tierod.fmu.archive import Fmu
from tierod.loading.sources import identifier
from tierod.master.network import Link, Network
from tierod.ssp.document import (
    Binding,
    Component,
    Connection,
    Experiment,
    Structure,
    System,
    Times,
)
from tierod.ssp.variables import connector_of, parameters_of
from tierod.ssp.write import package
from tierod.units import Unit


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


def _file_names(fmus: list[Fmu]) -> dict[Fmu, str]:
    names: dict[str, Fmu] = {}
    for fmu in dict.fromkeys(fmus):
        stem = identifier(fmu.description.identifier, "Part")
        names[stem if stem not in names else f"{stem}_{len(names) + 1}"] = fmu
    return {fmu: f"resources/{stem}.fmu" for stem, fmu in names.items()}
