"""SSP 1.0 files for one flat system."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from lxml import etree

from tierod import __version__
from tierod.files import zipped
from tierod.ssp import geometry
from tierod.ssp.document import (
    DEFAULT_VARIANT,
    Component,
    Connection,
    Element,
    Experiment,
    Linear,
    Parameter,
    Structure,
)
from tierod.text import printable
from tierod.units import Unit
from tierod.values import Quantity

_NAMESPACES = {
    "ssd": "http://ssp-standard.org/SSP1/SystemStructureDescription",
    "ssv": "http://ssp-standard.org/SSP1/SystemStructureParameterValues",
    "ssc": "http://ssp-standard.org/SSP1/SystemStructureCommon",
    "oms": "https://raw.githubusercontent.com/OpenModelica/OMSimulator/master/schema/oms.xsd",
}
_PARAMETERS = "resources/parameters.ssv"


def system_files(structure: Structure, parameters_file: str = _PARAMETERS) -> dict[str, bytes]:
    """The SSD, and the system's bindings as one SSV file."""
    parameters = [parameter for binding in structure.system.bindings for parameter in binding.parameters]
    values = {parameters_file: parameter_set(structure.name, parameters)} if parameters else {}
    return {DEFAULT_VARIANT: _structure(structure, parameters_file if parameters else ""), **values}


def package(structure: Structure, resources: Mapping[str, bytes]) -> bytes:
    """`resources` holds each component's source."""
    return zipped({**system_files(structure), **resources})


def parameter_set(name: str, parameters: Sequence[Parameter]) -> bytes:
    root = _root("ssv:ParameterSet", name)
    listed = _add(root, "ssv:Parameters")
    for parameter in parameters:
        value, tag = parameter.value, f"ssv:{parameter.type}"
        element = _add(listed, "ssv:Parameter", name=parameter.name, description=parameter.description or None)
        if isinstance(value, Quantity):
            _add(element, tag, value=repr(value.number), unit=value.unit and value.unit.name)
        else:
            _add(element, tag, value=str(value).lower() if isinstance(value, bool) else value)
    _units(root, "ssv:Units", (each.value.unit for each in parameters if isinstance(each.value, Quantity)))
    return _text(root)


def _structure(structure: Structure, parameters_file: str) -> bytes:
    system, experiment = structure.system, structure.experiment
    root = _root("ssd:SystemStructureDescription", structure.name, description=structure.description or None)
    top = _element(root, "ssd:System", system)
    if parameters_file:
        _add(_add(top, "ssd:ParameterBindings"), "ssd:ParameterBinding", source=parameters_file)
    components = [element for element in system.elements.values() if isinstance(element, Component)]
    elements = _add(top, "ssd:Elements") if components else None
    places = geometry.corners(
        list(system.elements), ((each.start_element or "", each.end_element or "") for each in system.connections)
    )
    for component in components:
        written = _element(elements, "ssd:Component", component, type=component.type, source=quote(component.source))
        x, y = places[component.name]
        _add(written, "ssd:ElementGeometry", x1=x, y1=-y - geometry.HEIGHT, x2=x + geometry.WIDTH, y2=-y)
    connections = _add(top, "ssd:Connections") if system.connections else None
    for each in system.connections:
        _connection(connections, each)
    annotations = _add(top, "ssd:Annotations")
    if system.followers:
        followers = etree.SubElement(_add(annotations, "ssc:Annotation", type="tierod"), "Followers")
        for follower in system.followers:
            _connection(followers, follower)
    _step_annotations(annotations, experiment)
    _units(root, "ssd:Units", (port.unit for owner in (system, *components) for port in owner.connectors.values()))
    _add(root, "ssd:DefaultExperiment", startTime=experiment.start_time, stopTime=experiment.stop_time)
    return _text(root)


def _connection(parent: Any, connection: Connection) -> None:
    written = _add(
        parent,
        "ssd:Connection",
        startElement=connection.start_element,
        startConnector=connection.start_connector,
        endElement=connection.end_element,
        endConnector=connection.end_connector,
        suppressUnitConversion=None if connection.converts_units else "true",
    )
    if isinstance(scale := connection.transformation, Linear):
        _add(written, "ssc:LinearTransformation", factor=scale.factor, offset=scale.offset)


def _element(parent: Any, tag: str, element: Element, **attributes: str) -> Any:
    written = _add(parent, tag, name=element.name, description=element.description or None, **attributes)
    connectors = _add(written, "ssd:Connectors") if element.connectors else None
    sides = [[each for each in element.connectors.values() if (each.kind == "output") == out] for out in (False, True)]
    heights = {each.name: round(1 - row / (len(side) + 1), 4) for side in sides for row, each in enumerate(side, 1)}
    for connector in element.connectors.values():
        port = _add(connectors, "ssd:Connector", name=connector.name, kind=connector.kind)
        _add(port, f"ssc:{connector.type}", unit=connector.unit and connector.unit.name)
        _add(port, "ssd:ConnectorGeometry", x=int(connector.kind == "output"), y=heights[connector.name])
    return written


def _step_annotations(annotations: Any, experiment: Experiment) -> None:
    step = experiment.step
    if experiment.longest_step:
        limit = etree.SubElement(_add(annotations, "ssc:Annotation", type="tierod"), "LongestStep")
        _set(limit, value=experiment.longest_step, held=experiment.longest_held_step)
    annotation = _add(annotations, "ssc:Annotation", type="org.openmodelica")
    holder = etree.SubElement(annotation, _qualified("oms:Annotations"), nsmap={"oms": _NAMESPACES["oms"]})
    information = _add(holder, "oms:SimulationInformation", name="oms_ma_default", method="oms_ma", fixedStepSize=step)
    tolerances = {"absoluteTolerance": 1e-4, "relativeTolerance": 1e-4}
    _add(information, "oms:FixedStepMaster", description="oms-ma", stepSize=step, **tolerances)


def _units(root: Any, tag: str, used: Iterable[Unit | None]) -> None:
    definitions = {unit.name: unit.definition for unit in used if unit and unit.definition}
    listed = _add(root, tag) if definitions else None
    for name, definition in sorted(definitions.items()):
        _add(_add(listed, "ssc:Unit", name=name), "ssc:BaseUnit", **definition.attributes)


def _root(tag: str, name: str, **attributes: str | None) -> Any:
    root = etree.Element(_qualified(tag), nsmap={prefix: _NAMESPACES[prefix] for prefix in (tag[:3], "ssc")})
    return _set(root, version="1.0", name=name, **attributes, generationTool=f"tierod {__version__}")


def _add(parent: Any, tag: str, **attributes: Any) -> Any:
    return _set(etree.SubElement(parent, _qualified(tag)), **attributes)


def _set(element: Any, **attributes: Any) -> Any:
    element.attrib.update({name: printable(str(value)) for name, value in attributes.items() if value is not None})
    return element


def _qualified(tag: str) -> str:
    prefix, _, name = tag.partition(":")
    return f"{{{_NAMESPACES[prefix]}}}{name}"


def _text(root: Any) -> bytes:
    text: bytes = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
    return text
