"""Parameter values (SSV) and mappings (SSM), with the units and transformations that SSD files share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tierod.errors import InputError, unknown
from tierod.ssp.document import Linear, Location, MappingEntry, Parameter, Relabelling, Transformation
from tierod.ssp.xml import Tag, finite, truth
from tierod.units import Definition, Unit
from tierod.values import Quantity

_TYPES: dict[str, Callable[[str], Any]] = {"Real": float, "Integer": int, "Boolean": truth}
_TYPES |= {"Float32": float, "Float64": float, "Enumeration": str, "String": str}
_TYPES |= {f"{sign}Int{bits}": int for sign in ("", "U") for bits in (8, 16, 32, 64)}


def read_parameter_file(file: Path) -> list[Parameter]:
    return parameter_set(Tag.root(Location(file, str(file)), "ParameterSet"), {})


def parameter_set(tag: Tag, outer_units: Mapping[str, Unit]) -> list[Parameter]:
    defined, parameters = {**outer_units, **units(tag)}, dict[str, Parameter]()
    if stray := tag.child("Parameter"):
        raise stray.error("a Parameter must stand inside Parameters")
    for child in tag.children("Parameters/*"):
        parameter = _parameter(child, defined)
        if parameters.setdefault(parameter.name, parameter).value != parameter.value:
            raise child.error(f"'{parameter.name}' already has another value ({parameters[parameter.name].origin})")
    return list(parameters.values())


def _parameter(tag: Tag, defined: Mapping[str, Unit]) -> Parameter:
    if tag.name != "Parameter":
        raise tag.error(f"expected a Parameter, not a {tag.name}")
    typed = next((child for child in tag.children() if child.name != "Annotations"), None)
    if typed is None:
        raise tag.error(f"'{tag['name']}' must have one scalar value")
    listed = list(typed.children("Value"))
    if typed.name == "Binary" or tag.child("Dimension") or len(listed) > 1:
        # No error unless it is bound to a variable.
        return Parameter(
            tag["name"].strip(), InputError("FMI 2.0 has no arrays and no binary values"), origin=tag.origin
        )
    if typed.name not in _TYPES:
        raise typed.error(unknown("FMI 2.0 has no values of type", typed.name, _TYPES))
    if stray := set(typed.element.attrib) - {"value", "unit", "name"}:
        raise typed.error(unknown(f"{typed.name} has no attribute", stray.pop(), ("value", "unit")))
    holder = listed[0] if listed else typed
    value = holder["value"] if typed.name == "String" else holder.read("value", _TYPES[typed.name])
    if isinstance(value, float) or typed.get("unit"):
        value = Quantity(holder.read("value", float), unit(typed, defined))
    return Parameter(tag["name"].strip(), value, typed.name, tag.get("description"), tag.origin)


def mapping(tag: Tag) -> list[MappingEntry]:
    return [
        MappingEntry(entry["source"], entry["target"], converts_units(entry), transformation(entry))
        for entry in tag.children("MappingEntry")
    ]


def units(root: Tag) -> dict[str, Unit]:
    def definition(tag: Tag) -> Unit:
        base = tag.child("BaseUnit")
        try:
            return Unit(tag["name"], Definition.from_attributes(base.element.attrib) if base else None)
        except ValueError as error:
            raise tag.error(f"the unit '{tag['name']}' is ill-defined: {error}") from None

    return {tag["name"]: definition(tag) for tag in root.children("Units/Unit")}


def unit(tag: Tag, defined: Mapping[str, Unit]) -> Unit | None:
    name = tag.get("unit").strip()
    return defined.get(name, Unit(name)) if name else None


def converts_units(tag: Tag) -> bool:
    return not tag.optional("suppressUnitConversion", truth, False)


def transformation(tag: Tag) -> Transformation:
    if linear := tag.child("LinearTransformation"):
        return Linear(linear.optional("factor", finite, 1.0), linear.optional("offset", finite, 0.0))
    for kind in ("Boolean", "Integer", "Enumeration"):
        if table := tag.child(f"{kind}MappingTransformation"):
            entries, convert = table.children("MapEntry"), _TYPES[kind]
            return Relabelling({entry.read("source", convert): entry.read("target", convert) for entry in entries})
    return None
