"""The modelDescription.xml of both kinds of FMU."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

from lxml import etree

from tierod import __version__, units
from tierod.errors import InputError, ModelError
from tierod.export.supplier import Supplier
from tierod.export.trace import Trace
from tierod.model.model import Model
from tierod.model.variable import Variable
from tierod.text import printable

_EVERY_FMU = ["canHandleVariableCommunicationStepSize", "canNotUseMemoryManagementFunctions"]
_EVERY_FMU += ["canGetAndSetFMUstate", "canSerializeFMUstate"]

# Importers show and take values in these, and convert.
_DISPLAY_UNITS = {"rad": "deg", "rad/s": "deg/s", "m/s": "km/h", "m": "mm", "K": "degC"}


def model_description(model: Model, trace: Trace | None, guid: str, native: bool, supplier: Supplier) -> bytes:
    """Without a trace, each output is declared to depend on everything."""
    root = etree.Element("fmiModelDescription", fmiVersion="2.0", modelName=model.name, guid=guid)
    _set(root, description=model.description, generationTool=f"tierod {__version__}", variableNamingConvention="flat")
    _set(root, author=supplier.author, version=supplier.version, license=supplier.licence_name)
    capabilities = dict.fromkeys([*_EVERY_FMU, "canInterpolateInputs" if native else "needsExecutionTool"], "true")
    simulation = _add(root, "CoSimulation", modelIdentifier=model.name, **capabilities)
    if native and model.exposed is None:
        _add(_add(simulation, "SourceFiles"), "File", name=f"{model.name}.c")
    _unit_definitions(root, model.variables)
    _type_definitions(root, model.variables)
    _add(_add(root, "LogCategories"), "Category", name="logStatusError", description="Why a call failed")
    _add(root, "DefaultExperiment", startTime="0", stopTime=repr(model.stop_time), stepSize=repr(model.step))
    variables = _add(root, "ModelVariables")
    for reference, variable in enumerate(model.variables):
        _variable(variables, reference, variable)
    _structure(_add(root, "ModelStructure"), model, trace)
    xml: bytes = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
    return xml


def _unit_definitions(root: Any, variables: list[Variable]) -> None:
    users = {variable.unit: variable.name for variable in variables if variable.unit}
    definitions = _add(root, "UnitDefinitions") if users else None
    for name, user in sorted(users.items()):
        try:
            definition = units.parse(name)
        except InputError as error:
            raise ModelError(f"the unit of '{user}': {error}; write it as in N.m/rad, kg.m2 or 1") from error
        unit = _add(definitions, "Unit", name=name)
        _add(unit, "BaseUnit", **definition.attributes)
        if shown := _DISPLAY_UNITS.get(name):
            factor, offset = units.conversion(units.Unit(name), units.Unit(shown))
            _add(unit, "DisplayUnit", name=shown, factor=f"{factor:.15g}", offset=f"{offset:.15g}" if offset else None)


def _type_definitions(root: Any, variables: list[Variable]) -> None:
    enumerations = [variable for variable in variables if variable.items]
    definitions = _add(root, "TypeDefinitions") if enumerations else None
    for variable in enumerations:
        enumeration = _add(_add(definitions, "SimpleType", name=_type_name(variable)), "Enumeration")
        for name, value in variable.items.items():
            _add(enumeration, "Item", name=name, value=str(value))


def _type_name(variable: Variable) -> str:
    """A type may not share a variable's name, and those never hold a dot."""
    return f"Choices.{variable.name}"


def _variable(parent: Any, reference: int, variable: Variable) -> None:
    element = _add(parent, "ScalarVariable", name=variable.name, valueReference=str(reference))
    _set(element, description=variable.description, causality=variable.causality, variability=variable.variability)
    _set(element, initial={"parameter": "exact", "input": None}.get(variable.causality, "calculated"))

    def text(value: Any) -> str | None:
        if value is None or not isfinite(value):
            return None
        if variable.type == "Boolean":
            return "true" if value else "false"
        return repr(float(value)) if variable.type == "Real" else str(int(value))

    typed = _add(element, variable.type, declaredType=_type_name(variable) if variable.items else None)
    _set(typed, unit=variable.unit, min=text(variable.range.low), max=text(variable.range.high))
    _set(typed, start=text(variable.start))


def _structure(parent: Any, model: Model, trace: Trace | None) -> None:
    inputs = range(len(model.parameters), len(model.parameters) + len(model.inputs))
    outputs = range(inputs.stop, inputs.stop + len(model.outputs))
    calculated = [place for place, each in enumerate(model.variables) if each.causality == "calculatedParameter"]
    if trace:
        _check_calculated(model, calculated, trace.dependencies("finish"))
    for tag, routine, knowns, listed in (
        ("Outputs", "finish", inputs, [*outputs]),
        ("InitialUnknowns", "initialise", range(inputs.stop), [*outputs, *calculated]),
    ):
        unknowns = _add(parent, tag) if listed else None
        dependencies: Mapping[int, set[int]] = trace.dependencies(routine) if trace else {}
        # What the search for an equilibrium gives may depend on everything, which FMI says by listing nothing.
        settled = trace.dependencies("settle").keys() & outputs if trace and routine == "initialise" else set()
        for reference in listed:
            unknown = _add(unknowns, "Unknown", index=str(reference + 1))
            if trace and reference not in settled:
                indices = sorted(known + 1 for known in dependencies[reference] if known in knowns)
                unknown.set("dependencies", " ".join(map(str, indices)))


def _check_calculated(model: Model, references: list[int], dependencies: Mapping[int, set[int]]) -> None:
    for reference in references:
        if any(known >= len(model.parameters) for known in dependencies[reference]):
            name = model.variables[reference].name
            raise ModelError(f"'{name}' is @calculated, but reads an input, a state or the time: make it an @output")


def _add(parent: Any, tag: str, **attributes: str | None) -> Any:
    element = etree.SubElement(parent, tag)
    _set(element, **attributes)
    return element


def _set(element: Any, **attributes: str | None) -> None:
    for name, value in attributes.items():
        if value:
            element.set(name, printable(value))
