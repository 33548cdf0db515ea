"""Small FMUs that do in a package what other masters skip: conversions, and start values of inputs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tierod.errors import InputError
from tierod.loading.sources import Source, identifier
from tierod.loading.targets import Loader
from tierod.master.network import Link, Network
from tierod.model import Component, input, output, where
from tierod.model.variable import Variable
from tierod.ssp.wires import Port
from tierod.units import parse


def adapted(network: Network, loader: Loader) -> Network:
    """The same system with plain links only. Each adapter stands just after its source, or just before its target."""
    groups: dict[tuple[str, str], list[Link]] = defaultdict(list)
    outputs = {name: each for name, each in network.outputs.items() if not each.alias}
    for link in (*network.links, *(each.link for each in outputs.values())):
        if link.converts:
            groups[link.source.element, link.target.element].append(link)
    for name, member in network.members.items():
        for port in (Port(name, key) for key in member.starts if not member.built_in):
            variable = network.variable(port)
            if variable.causality == "input" and variable.type != "String" and port not in network.sources:
                groups["", name].append(Link(Port("", ""), port, 0, float(member.starts[port.name])))

    members, places = dict(network.members), {name: float(row) for row, name in enumerate(network.members)}
    links = [link for link in network.links if not link.converts]
    for (source, target), group in groups.items():
        name = identifier(f"{source or 'constants'}_to_{target or 'outputs'}", "Adapter")
        while name in members:
            name += "_"
        ends = [network.variable(each.target) if target else outputs[each.target.name].variable for each in group]
        members[name] = loader.member(Source(_adapter(name, network, group, ends), name), [], name)[0]
        places[name] = places[source] + 0.25 if source else places[target] - 0.25
        for number, link in enumerate(group, 1):
            links += [Link(link.source, Port(name, f"in_{number}"))] if source else []
            onward = Link(Port(name, f"out_{number}"), link.target)
            if target:
                links.append(onward)
            else:
                outputs[link.target.name] = replace(outputs[link.target.name], link=onward)
    ordered = {name: members[name] for name in sorted(members, key=places.__getitem__)}
    return replace(network, members=ordered, links=links, outputs=outputs)


def _adapter(name: str, network: Network, links: Sequence[Link], ends: Sequence[Variable]) -> type[Component]:
    body: dict[str, Any] = {"__doc__": "Converts signals between the FMUs of a system."}
    for number, (link, end) in enumerate(zip(links, ends, strict=True), 1):
        kind = end.cast
        if link.source.element:
            unit = _known(network.variable(link.source).unit)
            body[f"in_{number}"] = input(kind(0), unit, f"From {link.source}", type=kind)
        body[f"out_{number}"] = output(_known(end.unit), f"To {link.target}", type=kind)(
            _equation(link, f"in_{number}")
        )
    return type(name, (Component,), body)


def _known(unit: str) -> str:
    """A supplier's own units have no place in our FMUs."""
    try:
        return unit if unit and parse(unit) else ""
    except InputError:
        return ""


def _equation(link: Link, attribute: str) -> Callable[[Any], Any]:
    def convert(adapter: Any) -> Any:
        if not link.source.element:
            return link.offset
        given = getattr(adapter, attribute)
        value = given * link.factor + link.offset
        for old, new in link.relabelling:
            value = where(given == old, new, value)
        return value

    return convert
