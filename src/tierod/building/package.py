"""A network as the bytes of an SSP file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from tierod.fmu.archive import Fmu
from tierod.loading.sources import identifier
from tierod.network.links import Link
from tierod.network.network import Network
from tierod.ssp.document import (
    Binding,
    Component,
    Connection,
    Linear,
    Structure,
    System,
    Times,
)
from tierod.ssp.variables import connector_of, parameters_of
from tierod.ssp.wires import Port
from tierod.ssp.write import package
from tierod.units import Unit


def package_bytes(network: Network, times: Times) -> bytes:
    """For a network whose links convert nothing."""
    links = [*network.links, *(output.link for output in network.outputs.values())]
    links += [link for system_input in network.system_inputs.values() for link in system_input.links]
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
    # Each of the system's own connectors is like the variable that it leads to.
    ends = {name: ("input", system_input.links[0].target) for name, system_input in network.system_inputs.items()}
    ends |= {name: ("output", output.link.source) for name, output in network.outputs.items()}
    own = {
        name: connector_of(name, replace(network.variable(port), causality=kind), unit_of(*port))
        for name, (kind, port) in ends.items()
    }
    following = _following(network)
    starts: dict[str, dict[str, float | str]] = {name: {} for name in network.members}
    for port, value in network.starts.items():
        if port not in following:
            starts[port.element][port.name] = value
    values = [
        each
        for name in network.members
        for each in parameters_of(network.described(name).variables, partial(unit_of, name), starts[name], f"{name}.")
    ]
    name = identifier(network.name, "System")
    system = System(
        name=name,
        connectors=own,
        bindings=[Binding(values)],
        elements=elements,
        connections=[_connection(network, link) for link in links],
        followers=list(following.values()),
    )
    structure = Structure(name, system, replace(network.experiment, **asdict(times)), network.description)
    return package(structure, {source: fmu.content() for fmu, source in sources.items()})


def is_frozen(network: Network, follower: Link) -> bool:
    """Whether a package must bind its value, which stops it from following. An original's own does not count."""
    leader, target = follower.source, follower.target
    if target.element not in network.members:
        return False
    return bool(follower.relabelling) or leader.element not in network.members or not network.is_built_in(target)


def _following(network: Network) -> dict[Port, Connection]:
    found = {}
    for link in network.followers.links:
        if link.target.element in network.members and not is_frozen(network, link):
            scale = Linear(link.factor, link.offset) if link.converts else None
            found[link.target] = Connection(*link.source, *link.target, converts_units=False, transformation=scale)
    return found


def _connection(network: Network, link: Link) -> Connection:
    """Units that differ at the ends of a plain link are not to be converted."""
    source, target = link.source, link.target
    ends = (source if source.element else network.system_inputs[source.name].links[0].target), target
    units = [network.described(member).unit_of(name) for member, name in ends if member]
    return Connection(source.element or None, source.name, target.element or None, target.name, units[0] == units[-1])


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
