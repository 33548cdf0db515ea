"""System structure descriptions (SSD), loose or in a package."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from tierod.errors import InputError
from tierod.files import unzip
from tierod.ssp import read_values
from tierod.ssp.document import (
    FMU_TYPE,
    Binding,
    Component,
    Connection,
    Connector,
    DictionaryReference,
    Element,
    Experiment,
    Location,
    Structure,
    System,
)
from tierod.ssp.xml import Tag, locate
from tierod.units import Unit

DEFAULT_VARIANT = "SystemStructure.ssd"

Named = TypeVar("Named", Connector, Element)


def find_structure(path: Path, workspace: Path) -> Location:
    """The SSD file that a package, a folder or a file stands for. A package is unpacked into the workspace."""
    if path.suffix.lower() == ".ssd" and not path.is_dir():
        return Location(path, str(path))
    root = None if path.is_dir() else unzip(path, Path(tempfile.mkdtemp(dir=workspace)), str(path))
    file = (root or path) / DEFAULT_VARIANT
    if not file.is_file():
        raise InputError(f"{path} holds no {DEFAULT_VARIANT}")
    return Location(file, str(path / DEFAULT_VARIANT), root)


def read_structure(file: Location, bindings: bool = True) -> Structure:
    """Without `bindings`, no other file is opened."""
    root = Tag.root(file, "SystemStructureDescription")
    top = root.child("System")
    if top is None:
        raise root.error("there is no System")
    system = _Reader(read_values.units(root), bindings).system(top)
    return Structure(root.get("name") or system.name, system, _experiment(root, top), root.get("description"))


def _experiment(root: Tag, system: Tag) -> Experiment:
    times = root.child("DefaultExperiment")
    start, stop = (times.optional(name, float) if times else None for name in ("startTime", "stopTime"))
    # SSP has no place for a step. OMSimulator's annotation is the one that other tools write too.
    master = system.child("Annotations//FixedStepMaster") or (times and times.child("Annotations//FixedStepMaster"))
    return Experiment(start, stop, master.optional("stepSize", float) if master else None)


class _Reader:
    def __init__(self, units: Mapping[str, Unit], bindings: bool) -> None:
        self._units, self._reads_bindings = units, bindings

    def system(self, tag: Tag) -> System:
        elements = _by_name((child, self._element(child)) for child in tag.children("Elements/*"))
        connections = [self._connection(child) for child in tag.children("Connections/Connection")]
        return System(**self._common(tag), elements=elements, connections=connections)

    def _element(self, tag: Tag) -> Element:
        match tag.name:
            case "System":
                return self.system(tag)
            case "Component":
                return Component(**self._common(tag), source=tag.get("source"), type=tag.get("type") or FMU_TYPE)
            case "SignalDictionaryReference":
                return DictionaryReference(**self._common(tag), dictionary=tag["dictionary"])
        raise tag.error(f"a system cannot hold a {tag.name}")

    def _common(self, tag: Tag) -> dict[str, Any]:
        bindings = tag.children("ParameterBindings/ParameterBinding") if self._reads_bindings else ()
        return {
            "name": tag["name"],
            "description": tag.get("description"),
            "connectors": _by_name((child, self._connector(child)) for child in tag.children("Connectors/Connector")),
            "bindings": [self._binding(binding) for binding in bindings],
            "origin": tag.origin,
        }

    def _connector(self, tag: Tag) -> Connector:
        typed = next(
            (child for child in tag.children() if child.name not in ("ConnectorGeometry", "Annotations")), None
        )
        unit = read_values.unit(typed, self._units) if typed else None
        return Connector(tag["name"], tag["kind"], typed.name if typed else "", unit, tag.get("description"))

    @staticmethod
    def _connection(tag: Tag) -> Connection:
        ends = (
            tag.get("startElement") or None,
            tag["startConnector"],
            tag.get("endElement") or None,
            tag["endConnector"],
        )
        return Connection(*ends, read_values.converts_units(tag), read_values.transformation(tag), tag.origin)

    def _binding(self, tag: Tag) -> Binding:
        values = self._content(tag, "ParameterValues/ParameterSet", "ParameterSet")
        mapping = tag.child("ParameterMapping")
        table = self._content(mapping, "ParameterMapping", "ParameterMapping") if mapping else None
        entries = read_values.mapping(table) if table else None
        return Binding(read_values.parameter_set(values), tag.get("prefix"), entries)

    @staticmethod
    def _content(tag: Tag, inline: str, root: str) -> Tag:
        if tag.get("sourceBase", "SSD") != "SSD":
            raise tag.error("sources inside a component are not supported")
        content = (
            Tag.root(locate(tag["source"], tag.file, tag.origin), root) if tag.get("source") else tag.child(inline)
        )
        if content is None:
            raise tag.error(f"{tag.name} has neither a source nor a {root}")
        return content


def _by_name(found: Iterable[tuple[Tag, Named]]) -> dict[str, Named]:
    named: dict[str, Named] = {}
    for tag, each in found:
        if named.setdefault(each.name, each) is not each:
            raise tag.error(f"the name '{each.name}' is used twice")
    return named
