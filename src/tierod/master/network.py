"""A system that is ready to run: FMUs, their start values, and links that each have one conversion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tierod.fmu.archive import Fmu
from tierod.fmu.description import Description
from tierod.model.variable import Variable
from tierod.ssp.document import Experiment
from tierod.ssp.flatten import Port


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
