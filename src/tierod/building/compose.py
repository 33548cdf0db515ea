"""tierod.System"""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli_w

from tierod import files
from tierod.arguments import File, Names
from tierod.building.pack import pack
from tierod.errors import InputError, unknown
from tierod.files import workspace
from tierod.fmu.archive import Fmu
from tierod.loading.catalogue import components
from tierod.loading.design import Design
from tierod.loading.loader import fmu_path
from tierod.loading.settings import is_data_file, is_tyre_file, settle
from tierod.loading.sources import Source, Target, find_source, identifier
from tierod.loading.steering_angles import may_be_steering_angle
from tierod.model.model import Model
from tierod.model.variable import Variable
from tierod.network.handwheel import is_share
from tierod.network.wiring import join
from tierod.ssp import document
from tierod.ssp.document import Binding, Component, Connection, Connector, Experiment, Linear, Location, Structure
from tierod.ssp.route import Hop, same_dimension
from tierod.ssp.variables import connector_of, parameters_of
from tierod.ssp.wires import Port, StartValue, Wire
from tierod.ssp.write import system_files
from tierod.units import Unit
from tierod.values import Quantity, as_quantity


@dataclass(frozen=True)
class _Part:
    given: Target
    source: Source | Location
    variables: Mapping[str, Variable]
    units: Mapping[str, Unit | None]
    options: Mapping[str, Any]
    step: float | None
    values: dict[str, float | str] = field(default_factory=dict)
    angles: dict[str, Quantity] = field(default_factory=dict)  # Of steering, whose lock may be connected later.


class System(Design):
    """A system composed in Python. Any call that takes a system's file takes it too.

    Args:
        name: The system's name.
        description: What it is, for reports and packages.
        stop_time: Its own stop time in seconds (default: 1).
        step: Its own step in seconds (default: 1 ms, or the shortest that one of its components asks for).
    """

    def __init__(
        self, name: str, description: str = "", *, stop_time: float | None = None, step: float | None = None
    ) -> None:
        self.name, self.description, self._experiment = name, description, Experiment(0.0, stop_time, step)
        self._parts: dict[str, _Part] = {}
        self._feeds: dict[Port, Connection] = {}
        self._own: dict[str, Connector] = {}

    def add(self, name: str, source: Target, /, **settings: Any) -> None:
        """Add a component. Add them in the order in which the signals flow.

        Args:
            name: Its name in the system, without a dot.
            source: A component by name or class, or a .json, .tir, .py or .fmu file.
            settings: Its options and start values.
        """
        if name in self._parts or not name or "." in name:
            raise InputError(f"a component needs a name of its own, without a dot, and '{name}' is none")
        if path := fmu_path(source):
            with workspace() as folder:
                about = Fmu.unpack(path, str(path), folder).description
            units = {key: about.unit_of(key) for key in about.variables}
            self._parts[name] = _Part(
                source, Location(path.absolute(), str(path)), about.variables, units, {}, about.step
            )
        else:
            found = find_source(source)
            starts = [StartValue(*each) for each in settings.items()]
            model = found.model([start for start in starts if not may_be_steering_angle(start)], f"{name}.")[0]
            if tyres := {start.name: start.value for start in found.starts if is_tyre_file(start.value)}:
                # Its values go into the system, which then needs the file no more.
                source, found, settings = found.name, replace(found, starts=()), tyres | settings
            options = _chosen_options(found, model, settings)
            found = replace(found, starts=[*found.starts, *(StartValue(*each) for each in options.items())])
            units = {variable.name: Unit.named(variable.unit) for variable in model.variables}
            self._parts[name] = _Part(
                source, found, {variable.name: variable for variable in model.variables}, units, options, model.step
            )
        try:
            self._bind(name, {key: value for key, value in settings.items() if key not in self._parts[name].options})
        except InputError:
            del self._parts[name]
            raise

    def bind(self, name: str, value: Any) -> None:
        """Give a variable a start value.

        Args:
            name: "component.variable".
            value: With a unit if wanted.
        """
        self._bind(self._owner(name), {name.partition(".")[2]: value})

    def connect(self, source: str, target: str, *, factor: float = 1.0, offset: float = 0.0) -> None:
        """Feed an input from an output. Given two components, feed each free input from the output of the same name.

        Args:
            source: "component.output", or a component.
            target: "component.input", or a component.
            factor: Applies after the units are converted. Between dimensions, as from a command to a pressure, it takes
                the place of the conversion.
            offset: Is added last, in the target's unit.
        """
        if source in self._parts and target in self._parts:
            shared = [name for name in self._named(target, "input") if name in self._named(source, "output")]
            if not (free := [name for name in shared if (target, name) not in self._feeds]):
                raise InputError(f"{target} has no free input that is named like an output of {source}")
            for name in free:
                self.connect(f"{source}.{name}", f"{target}.{name}", factor=factor, offset=offset)
            return
        start, end = self._port(source, "output"), self._port(target, "input")
        scale = None if (factor, offset) == (1, 0) else Linear(factor, offset)
        converts = factor == 1 or same_dimension(self._typed(start)[1], self._typed(end)[1])
        wire = Wire(start, end, [Hop(converts_units=converts, transformation=scale)], "")
        try:
            join(wire, *self._typed(start), *self._typed(end))
        except InputError as error:
            raise InputError(f"connecting {source} to {target}: {error}") from error
        self._feed(end, Connection(*start, *end, converts, scale))

    def output(self, source: str, name: str = "") -> None:
        """Make a component's output one of the system's own.

        Args:
            source: "component.output".
            name: Its name as the system's (default: its own).
        """
        start = self._port(source, "output")
        self._feed(Port("", name or start.name), Connection(*start, None, name or start.name))
        self._own[name or start.name] = connector_of(name or start.name, *self._typed(start))

    def write(self, destination: File, *, platform: Names = None) -> Path:
        """Write the system, and return its .ssp or .ssd file.

        Args:
            destination: An .ssp file for a package of built FMUs, or else a folder for files to edit. None of those
                may exist yet.
            platform: The platforms that a package is built for (default: all the usual ones).
        """
        if Path(destination).suffix.lower() == ".ssp":
            return pack(self, output=destination, platform=platform)
        content, recipes = system_files(self.structure, "parameters.ssv"), {}
        for name, part in self._parts.items():
            if isinstance(part.source, Location):
                content[self._file(name)] = files.read(part.source.path, 2**32)
                continue
            text = part.source.component.__name__
            if components().get(text) is not part.source.component or str(part.given).lower().endswith(".json"):
                origin, text = _origin(part, identifier(name, "Part"))
                content[text.partition(":")[0]] = files.read(origin)
            recipes[Path(self._file(name)).stem] = {"source": text} | (
                {"options": part.options} if part.options else {}
            )
        content |= {"parts.toml": tomli_w.dumps(recipes).encode()} if recipes else {}
        files.write_new({Path(destination, name): data for name, data in content.items()})
        return Path(destination, next(iter(content)))

    @property
    def structure(self) -> Structure:
        elements, values = {}, list[document.Parameter]()
        for name, part in self._parts.items():
            ports = [*self._named(name, "input"), *self._named(name, "output")]
            connectors = {key: connector_of(key, part.variables[key], part.units[key]) for key in ports}
            elements[name] = Component(name=name, source=self._file(name), connectors=connectors, origin=self.name)
            values += parameters_of(part.variables, part.units.get, part.values, f"{name}.")
            values += [document.Parameter(f"{name}.{key}", angle, "Real") for key, angle in part.angles.items()]
        connections = [replace(feed, origin=self.name) for feed in self._feeds.values()]
        system = document.System(
            name=self.name, connectors=self._own, bindings=[Binding(values)], elements=elements, connections=connections
        )
        step = min([1e-3, *(part.step for part in self._parts.values() if part.step)])
        experiment = replace(self._experiment, step=step) if self._experiment.step is None else self._experiment
        return Structure(self.name, system, experiment, self.description)

    def source(self, name: str, component: Component) -> Source | Location:
        return self._parts[name].source

    def _bind(self, name: str, settings: Mapping[str, Any]) -> None:
        part, starts = self._parts[name], [StartValue(*each) for each in settings.items()]
        angles = {
            each.name: as_quantity(each.value, each.name)
            for each in filter(may_be_steering_angle, starts)
            if is_share(Port(name, each.name), lambda port: part.variables.get(port.name))
        }
        others = [start for start in starts if start.name not in angles]
        values = settle(others, part.variables, name, f"{name}.", part.units.get)[0]
        if port := min(self._feeds.keys() & {Port(name, key) for key in (*values, *angles)}, default=None):
            raise InputError(f"'{port}' is connected, so it cannot be set")
        for key in (*values, *angles):
            part.values.pop(key, None)
            part.angles.pop(key, None)
        part.values.update(values)
        part.angles.update(angles)

    def _feed(self, end: Port, connection: Connection) -> None:
        if (earlier := self._feeds.setdefault(end, connection)) != connection:
            raise InputError(f"'{end}' is already fed by {earlier.start_element}.{earlier.start_connector}")

    def _owner(self, name: str) -> str:
        if (owner := name.partition(".")[0]) not in self._parts:
            raise InputError(unknown(f"{self.name} has no component", owner, self._parts))
        return owner

    def _port(self, name: str, causality: str) -> Port:
        port = Port(self._owner(name), name.partition(".")[2])
        if port.name not in (known := self._named(port.element, causality)):
            raise InputError(unknown(f"{port.element} has no {causality}", port.name, known))
        return port

    def _named(self, part: str, causality: str) -> list[str]:
        return [name for name, variable in self._parts[part].variables.items() if variable.causality == causality]

    def _typed(self, port: Port) -> tuple[Variable, Unit | None]:
        part = self._parts[port.element]
        return part.variables[port.name], part.units[port.name]

    def _file(self, name: str) -> str:
        return f"resources/{identifier(name, 'Part')}.fmu"


def _chosen_options(source: Source, model: Model, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the settings name, and those that a table or a tyre file among them brings about."""
    usual = source.model()[0].options if any(map(is_data_file, settings.values())) else model.options
    return {key: value for key, value in model.options.items() if key in settings or value != usual[key]}


def _origin(part: _Part, stem: str) -> tuple[Path, str]:
    """The user's file that a part comes from, and how parts.toml names its copy."""
    assert isinstance(part.source, Source)
    if str(part.given).lower().endswith(".json"):
        return Path(str(part.given)), f"{stem}.json"
    component = part.source.component
    file = (
        getattr(inspect.getmodule(component), "__file__", None)
        if isinstance(part.given, type)
        else str(part.given).removesuffix(f":{component.__name__}")
    )
    if not file or component.__module__ == "__main__" or "<locals>" in component.__qualname__:
        raise InputError(f"{component.__name__} has no file of its own to copy: move it into one, or write an .ssp")
    return Path(file), f"{stem}.py:{component.__name__}"
