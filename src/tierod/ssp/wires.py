"""What a flat system is made of: ports, the wires between them, and start values on their way to them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tierod.ssp.route import Route
from tierod.units import Unit


class Port(NamedTuple):
    element: str  # Its dotted path, which is empty for the outermost system.
    name: str

    def __str__(self) -> str:
        return f"{self.element}.{self.name}" if self.element else self.name


@dataclass(frozen=True)
class StartValue:
    name: str
    value: Any
    origin: str = ""
    required: bool = True  # The standard lets a binding name what does not exist, but a user's setting may not.
    route: Route = ()
    unit: Unit | None = None  # Its connector's, for a variable that has none.
    scope: str = ""  # The element whose binding it is.
    wires: int = 0  # How many connections it has come through.
    echo: bool = False  # A further reading of a dotted name, which need not name anything.


@dataclass(frozen=True)
class Wire:
    source: Port
    target: Port
    route: Route
    origin: str
