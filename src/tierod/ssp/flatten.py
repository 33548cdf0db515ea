"""A hierarchy of systems as plain components, start values and links."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tierod.errors import InputError, unknown
from tierod.ssp.document import FMU_TYPE, Binding, Component, Connection, Connector, Element, System
from tierod.ssp.route import Hop, Route

_INWARD = ("input", "parameter", "structuralParameter")


class Port(NamedTuple):
    element: str  # Its dotted path, which is empty for the outermost system.
    name: str

    def __str__(self) -> str:
        return f"{self.element}.{self.name}" if self.element else self.name


@dataclass(frozen=True)
class Start:
    name: str
    value: Any
    origin: str = ""
    required: bool = True  # The standard lets a binding name what does not exist, but a user's setting may not.
    route: Route = ()


@dataclass(frozen=True)
class Wire:
    source: Port
    target: Port
    route: Route
    origin: str


class FlatSystem:
    """Of two start values for one variable, the later wins."""

    def __init__(self, system: System) -> None:
        self.components: dict[str, Component] = {}
        self.starts: dict[str, list[Start]] = defaultdict(list)
        self.unused: list[Start] = []
        self._systems: dict[str, System] = {}
        self._feeds: dict[Port, Wire] = {}
        self._fed: dict[Port, list[Wire]] = defaultdict(list)
        self._collect(system, "")
        self.outputs = {name: each for name, each in system.connectors.items() if each.kind not in _INWARD}
        self.wires = [wire for port in list(self._fed) if port.element in self.components for wire in self._from(port)]
        inlets = (Port("", name) for name, each in system.connectors.items() if each.kind in _INWARD)
        self.inlets = [wire for port in inlets for wire in self._from(port) if wire.target.element]
        self._bind_all(system, "")

    def bind(self, start: Start, scope: str = "") -> None:
        """Give a start value to what its name means, seen from the element at `scope`."""
        whole = str(Port(scope, start.name))
        cuts = [len(scope)] if scope in self.components else [i for i, letter in enumerate(whole) if letter == "."]
        for port in [*(Port(whole[:cut], whole[cut + 1 :]) for cut in reversed(cuts)), Port("", whole)]:
            if port.element in self.components:
                self.starts[port.element].append(replace(start, name=port.name))
                return
            if port.element in self._systems and port.name in self._systems[port.element].connectors:
                self._bind_connector(port, start)
                return
        self.unused.append(replace(start, name=whole))

    def check_settings(self, settable: Mapping[str, Iterable[str]]) -> None:
        """Refuse what a user has set in vain, given the variables of each component that can be set."""
        fed = {wire.target: wire.source for wire in self.wires}
        for port in (
            Port(name, start.name) for name, starts in self.starts.items() for start in starts if start.required
        ):
            if port in fed:
                raise InputError(f"'{port}' is connected to {fed[port]}, so it cannot be set")
        for start in (each for each in self.unused if each.required):
            known = [
                *(wire.source.name for wire in self.inlets),
                *(f"{owner}.{name}" for owner, names in settable.items() for name in names),
            ]
            problem = unknown("the system has no parameter or input", start.name, known)
            raise InputError(f"{start.origin}: {problem}" if start.origin else problem)

    def _bind_connector(self, port: Port, start: Start) -> None:
        wires = [wire for wire in self._from(port) if wire.target.element in self.components]
        if start.required and (not wires or port in self._feeds):
            raise InputError(f"'{port}' is not a free input or parameter of the system, so it cannot be set")
        arrival = Hop(target_unit=self._systems[port.element].connectors[port.name].unit)
        for wire in wires:
            route = [*(start.route or [arrival]), *wire.route] if arrival.target_unit else [*start.route, *wire.route]
            route = route if any(hop != Hop() for hop in route) else []
            self.starts[wire.target.element].append(replace(start, name=wire.target.name, route=route))

    def _collect(self, system: System, path: str) -> None:
        self._systems[path] = system
        for element in system.elements.values():
            inner = str(Port(path, element.name))
            if not element.name or inner in self.components or inner in self._systems:
                raise InputError(f"{element.origin}: the name '{inner}' is empty or ambiguous")
            if isinstance(element, System):
                self._collect(element, inner)
            elif isinstance(element, Component) and element.type == FMU_TYPE and element.source:
                self.components[inner] = element
            else:
                kind = f"of type {element.type}" if isinstance(element, Component) else "a signal dictionary"
                raise InputError(f"{element.origin}: '{inner}' is {kind}, but only FMUs with a source can be run")
        for connection in system.connections:
            wire = _directed(connection, system, path)
            if self._feeds.setdefault(wire.target, wire) is not wire:
                raise InputError(
                    f"{wire.origin}: '{wire.target}' already has a source ({self._feeds[wire.target].origin})"
                )
            self._fed[wire.source].append(wire)

    def _from(self, source: Port) -> Iterator[Wire]:
        """Wires from a port, through the borders of systems, to components and to the outermost outputs."""
        pending = [Wire(source, source, (), "")]
        while pending:
            so_far = pending.pop()
            for wire in self._fed.get(so_far.target, ()):
                whole = Wire(source, wire.target, [*so_far.route, *wire.route], wire.origin)
                if wire.target.element in self.components or not wire.target.element:
                    yield whole
                elif wire.target != source:
                    pending.append(whole)

    def _bind_all(self, element: Element, path: str) -> None:
        """Inner bindings first, so that outer ones win."""
        for child in element.elements.values() if isinstance(element, System) else ():
            self._bind_all(child, str(Port(path, child.name)))
        for binding in element.bindings:
            for start in _starts(binding):
                self.bind(start, path)


def _starts(binding: Binding) -> Iterator[Start]:
    named = {binding.prefix + parameter.name: parameter for parameter in binding.parameters}
    if binding.mapping is None:
        yield from (Start(name, each.value, each.origin, required=False) for name, each in named.items())
    for entry in binding.mapping or ():
        if each := named.get(entry.source):
            route = [Hop(converts_units=entry.converts_units, transformation=entry.transformation)]
            yield Start(entry.target, each.value, each.origin, required=False, route=route)


def _directed(connection: Connection, system: System, path: str) -> Wire:
    """Owner and kind give the direction: a system's own input is a source inside it, as an element's output is."""

    def end(owner: str | None, name: str) -> tuple[bool, Port, Connector]:
        if owner is not None and owner not in system.elements:
            raise InputError(f"{connection.origin}: {unknown('there is no element', owner, system.elements)}")
        connectors = (system if owner is None else system.elements[owner]).connectors
        if name not in connectors:
            problem = unknown(f"'{owner or system.name}' has no connector", name, connectors)
            raise InputError(f"{connection.origin}: {problem}")
        is_source = (connectors[name].kind in _INWARD) == (owner is None)
        return is_source, Port(path if owner is None else str(Port(path, owner)), name), connectors[name]

    first = end(connection.start_element, connection.start_connector)
    second = end(connection.end_element, connection.end_connector)
    if first[0] == second[0]:
        both = "sources" if first[0] else "destinations"
        raise InputError(f"{connection.origin}: '{first[1]}' and '{second[1]}' are both {both}")
    (_, source, out), (_, target, into) = (first, second) if first[0] else (second, first)
    hop = Hop(out.unit, into.unit, connection.converts_units, connection.transformation)
    return Wire(source, target, [hop], connection.origin)
