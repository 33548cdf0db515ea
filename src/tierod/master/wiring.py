"""Joins a flattened system to the variables of its FMUs."""

from collections.abc import Mapping
from dataclasses import replace

from tierod.errors import InputError, unknown
from tierod.master.network import Link, Member, Network, Signal
from tierod.model.variable import Variable
from tierod.ssp.document import Experiment, Structure
from tierod.ssp.flatten import FlatSystem, Port, Wire
from tierod.ssp.route import linear


def connect(structure: Structure, flat: FlatSystem, members: Mapping[str, Member]) -> Network:
    links, outputs = [], {}
    for wire in flat.wires:
        try:
            link, source = _link(wire, members)
        except InputError as error:
            raise InputError(f"{wire.origin}: connecting {wire.source} to {wire.target}: {error}") from error
        if wire.target.element:
            links.append(link)
        else:
            connector = flat.outputs[wire.target.name]
            units = [unit for hop in wire.route for unit in (hop.source_unit, hop.target_unit) if unit]
            unit, description = units[-1].name if units else source.unit, connector.description or source.description
            outputs[connector.name] = Signal(
                link, replace(source, name=connector.name, unit=unit, description=description)
            )
    if "time" in outputs:
        raise InputError(f"{structure.system.origin}: a system's output cannot be called 'time'")
    given = structure.experiment
    steps = [step for member in members.values() if (step := member.fmu.description.step)]
    experiment = Experiment(given.start_time, given.stop_time, given.step or min(steps, default=None))
    ordered = {name: outputs[name] for name in flat.outputs if name in outputs}
    return Network(structure.name, structure.description, members, links, ordered, experiment)


def _link(wire: Wire, members: Mapping[str, Member]) -> tuple[Link, Variable]:
    def variable(port: Port, causality: str) -> Variable:
        variables = members[port.element].fmu.description.variables
        if port.name not in variables or variables[port.name].causality != causality:
            known = (name for name, each in variables.items() if each.causality == causality)
            raise InputError(unknown(f"{members[port.element].fmu.name} has no {causality}", port.name, known))
        return variables[port.name]

    source = variable(wire.source, "output")
    target = variable(wire.target, "input") if wire.target.element else source
    if source.type != target.type or source.type == "String":
        raise InputError(f"a {source.type} cannot feed a {target.type}")
    source_unit, target_unit = (
        members[port.element].fmu.description.unit_of(port.name) if port.element else None
        for port in (wire.source, wire.target)
    )
    conversion = linear(wire.route, source_unit, target_unit)
    if source.type != "Real" and (conversion.factor, conversion.offset) != (1, 0):
        raise InputError(f"a {source.type} cannot be scaled")
    return Link(wire.source, wire.target, conversion.factor, conversion.offset), source
