"""A system that is ready to run: FMUs, their start values, and links that each have one conversion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tierod.errors import InputError, unknown
from tierod.fmu.archive import Fmu
from tierod.fmu.description import Description
from tierod.model.variable import Variable
from tierod.ssp.document import Experiment
from tierod.ssp.flatten import Port
from tierod.values import coerce


@dataclass(frozen=True)
class Member:
    fmu: Fmu
    starts: Mapping[str, float | str]
    built_in: bool = False  # Whether the FMU has these start values already.


@dataclass(frozen=True)
class Link:
    source: Port
    target: Port
    factor: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Signal:
    """A column of the result."""

    link: Link
    variable: Variable


@dataclass(frozen=True)
class Network:
    name: str
    description: str
    members: Mapping[str, Member]
    links: Sequence[Link]
    outputs: Mapping[str, Signal]  # The system's own.
    experiment: Experiment
    lone: bool = False  # A single FMU, whose variables go by their plain names.

    def described(self, member: str) -> Description:
        return self.members[member].fmu.description

    def variable(self, port: Port) -> Variable:
        return self.described(port.element).variables[port.name]

    def label(self, port: Port) -> str:
        return port.name if self.lone and port.name != "time" else str(port)

    def port(self, name: str) -> Port:
        if name not in self.ports:
            raise InputError(unknown(f"{self.name} has no variable", name, [*self.signals, *self.ports]))
        return self.ports[name]

    def setting(self, name: str, value: Any) -> tuple[Port, float | str]:
        """A user's name and value as the variable and what it takes."""
        port = self.port(name)
        variable = self.variable(port)
        if port in self.sources or variable.start is None:
            source = f"connected to {self.sources[port]}" if port in self.sources else "computed"
            raise InputError(f"'{name}' is {source}, so it cannot be set")
        return port, coerce(value, variable, self.described(port.element).unit_of(port.name), name)

    def with_starts(self, values: Mapping[str, Any]) -> "Network":
        members = dict(self.members)
        for port, value in (self.setting(name, value) for name, value in values.items()):
            member = members[port.element]
            members[port.element] = replace(member, starts={**member.starts, port.name: value}, built_in=False)
        return replace(self, members=members)

    @cached_property
    def sources(self) -> dict[Port, Port]:
        return {link.target: link.source for link in self.links}

    @cached_property
    def ports(self) -> dict[str, Port]:
        """Every variable, by the name that users give it."""
        every = (Port(member, name) for member in self.members for name in self.described(member).variables)
        return {self.label(port): port for port in every}

    @cached_property
    def signals(self) -> dict[str, Signal]:
        """The system's outputs, then every numeric output of every member."""
        signals = dict(self.outputs)
        for member in self.members:
            for name, variable in self.described(member).variables.items():
                if variable.causality == "output" and variable.type != "String":
                    label = self.label(port := Port(member, name))
                    signals.setdefault(label, Signal(Link(port, Port("", label)), replace(variable, name=label)))
        return signals
