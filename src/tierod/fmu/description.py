"""What an FMU says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

import fmpy
from lxml import etree

from tierod.errors import InputError
from tierod.files import MAX_TEXT_BYTES
from tierod.model.variable import Range, Variable
from tierod.units import BASE_UNITS, Definition, Unit

Dependencies = Mapping[str, frozenset[str] | None]  # The inputs and parameters that each output reads; None means all.


@dataclass(frozen=True)
class Description:
    name: str
    summary: str
    identifier: str
    guid: str
    variables: Mapping[str, Variable]
    references: Mapping[str, int]
    units: Mapping[str, Unit]
    feed_through: Dependencies
    initial_feed_through: Dependencies
    takes_slopes: bool
    takes_any_step: bool
    once_per_process: bool
    restores_state: bool
    nominals: Mapping[str, float]
    differences: frozenset[str]  # The variables that are relative quantities.
    start_time: float | None
    stop_time: float | None
    step: float | None
    tolerance: float | None
    tool: str

    def nominal(self, name: str) -> float:
        return self.nominals.get(name) or 1.0

    def unit_of(self, name: str) -> Unit | None:
        unit = self.variables[name].unit
        return replace(self.units.get(unit, Unit(unit)), relative=name in self.differences) if unit else None


def describe(folder: Path, name: str) -> Description:
    """From an unpacked FMU, which messages call `name`."""
    file = folder / "modelDescription.xml"
    if not file.is_file() or file.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{name} has no modelDescription.xml of at most {MAX_TEXT_BYTES // 2**20} MiB")
    try:
        model = fmpy.read_model_description(folder, validate=False)
        if model.fmiVersion != "2.0" or model.coSimulation is None:
            kind = f"FMI {model.fmiVersion}" if model.fmiVersion != "2.0" else "model exchange only"
            raise InputError(f"{name} is {kind}, but tierod runs FMI 2.0 co-simulation FMUs")
        return _description(model, file)
    except InputError:
        raise
    except Exception as error:  # FMPy has no error class for a faulty description.
        reason = str(error).replace(str(folder), name)
        raise InputError(f"the modelDescription.xml of {name} cannot be read: {reason}") from error


def _description(model: Any, file: Path) -> Description:
    variables = {scalar.name: _variable(scalar) for scalar in model.modelVariables}
    simulation, experiment = model.coSimulation, model.defaultExperiment
    if not (simulation.modelIdentifier or "").isidentifier():
        raise ValueError(f"the model identifier '{simulation.modelIdentifier}' is not a name in C")
    start, stop, step = (getattr(experiment, name, None) for name in ("startTime", "stopTime", "stepSize"))
    # An output that starts at an exact value depends on nothing until the first step.
    exact = {scalar.name: frozenset[str]() for scalar in model.modelVariables if scalar.initial == "exact"}
    return Description(
        name=model.modelName,
        summary=model.description or "",
        identifier=simulation.modelIdentifier,
        guid=model.guid or "",
        variables=variables,
        references={scalar.name: scalar.valueReference for scalar in model.modelVariables},
        units={unit.name: _unit(unit) for unit in model.unitDefinitions},
        feed_through=_dependencies(model.outputs),
        initial_feed_through=exact | _dependencies(model.initialUnknowns),
        takes_slopes=bool(simulation.canInterpolateInputs),
        takes_any_step=bool(simulation.canHandleVariableCommunicationStepSize),
        once_per_process=bool(simulation.canBeInstantiatedOnlyOncePerProcess),
        restores_state=bool(simulation.canGetAndSetFMUstate),
        nominals={scalar.name: abs(float(_attribute(scalar, "nominal", 0))) for scalar in model.modelVariables},
        differences=_differences(model, file),
        start_time=None if start is None else float(start),
        stop_time=None if stop is None else float(stop),
        step=None if step is None else float(step),
        tolerance=float(getattr(experiment, "tolerance", None) or 0) or None,
        tool=model.generationTool or "",
    )


def _attribute(scalar: Any, name: str, default: Any) -> Any:
    """A variable's own, or else that of its declared type."""
    return getattr(scalar, name, None) or getattr(scalar.declaredType, name, None) or default


def _variable(scalar: Any) -> Variable:
    start = scalar.start
    if start is not None and scalar.type != "String":
        start = float(start in ("true", "1") if scalar.type == "Boolean" else start)
    return Variable(
        scalar.name,
        scalar.causality,
        scalar.type,
        _attribute(scalar, "unit", ""),
        scalar.description or "",
        0.0 if start is None and scalar.causality == "input" else start,
        Range(float(_attribute(scalar, "min", -inf)), float(_attribute(scalar, "max", inf))),
        scalar.variability,
        {item.name: int(item.value) for item in getattr(scalar.declaredType, "items", ())},
    )


def _differences(model: Any, file: Path) -> frozenset[str]:
    """FMPy drops relativeQuantity on a variable, where it beats that of the type."""
    if b"relativeQuantity" not in (text := file.read_bytes()):
        return frozenset()
    root = etree.fromstring(text, etree.XMLParser(resolve_entities=False, no_network=True))

    def stated(parents: str) -> dict[str, bool]:
        reals = root.iterfind(f"{parents}/*/Real[@relativeQuantity]")
        return {real.getparent().get("name"): real.get("relativeQuantity").strip() in ("true", "1") for real in reals}

    types, own = stated("TypeDefinitions"), stated("ModelVariables")
    typed = {scalar.name: types.get(scalar.declaredType.name) for scalar in model.modelVariables if scalar.declaredType}
    return frozenset(name for name, relative in (typed | own).items() if relative)


def _unit(unit: Any) -> Unit:
    scales = {each.name: (float(each.factor), float(each.offset)) for each in unit.displayUnits}
    displays = {name: (factor, offset) for name, (factor, offset) in scales.items() if factor}
    if unit.baseUnit is None:
        return Unit(unit.name, displays=displays)
    attributes = {name: getattr(unit.baseUnit, name) for name in (*BASE_UNITS, "factor", "offset")}
    return Unit(unit.name, Definition.from_attributes(attributes), displays=displays)


def _dependencies(unknowns: list[Any]) -> dict[str, frozenset[str] | None]:
    return {
        unknown.variable.name: None
        if unknown.dependencies is None
        else frozenset(known.name for known in unknown.dependencies if known.causality in ("input", "parameter"))
        for unknown in unknowns
    }
