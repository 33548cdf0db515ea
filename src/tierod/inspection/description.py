"""The schema and the semantics of a modelDescription.xml."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import inf, isfinite
from pathlib import Path
from typing import Any

from tierod.fmu.validation import rule_problems, schema_problems
from tierod.inspection.archive import is_inside
from tierod.inspection.findings import Verdict, judge
from tierod.text import some


def check_description(root: Any, folder: Path) -> list[Verdict]:
    problems = schema_problems(root, "fmiModelDescription")
    schema = judge("schema", "modelDescription.xml fits the FMI 2.0 schema", problems)
    if problems:
        return [*schema, Verdict("semantics", "skip", "the description does not fit the schema")]
    failures = [*rule_problems(folder), *_interfaces(root, folder), *_experiment(root), *_values(root), *_aliases(root)]
    success = f"the rules of FMI 2.0 hold for {len(root.findall('ModelVariables/*'))} variables"
    return schema + judge("semantics", success, failures, list(_doubts(root)))


def interfaces(root: Any) -> list[Any]:
    return [each for each in root if each.tag in ("CoSimulation", "ModelExchange")]


def flags(interface: Any) -> set[str]:
    """The capabilities that it declares."""
    return {name for name, value in interface.attrib.items() if value.strip() in ("true", "1")}


def _interfaces(root: Any, folder: Path) -> Iterator[str]:
    if not root.get("guid").strip():
        yield "the GUID is empty"
    for interface in interfaces(root):
        name, declared = interface.get("modelIdentifier"), flags(interface)
        if not (name.isidentifier() and name.isascii()):
            yield f"the model identifier '{name}' is not a name in C"
        if "canSerializeFMUstate" in declared and "canGetAndSetFMUstate" not in declared:
            yield f"{interface.tag} declares canSerializeFMUstate without canGetAndSetFMUstate"
        sources = [each.get("name") for each in interface.iterfind("SourceFiles/File")]
        if missing := [source for source in sources if not is_inside(folder / "sources" / source, folder)]:
            yield f"{interface.tag} lists source files that are not in sources/: {some(missing)}"


def _experiment(root: Any) -> Iterator[str]:
    given = {name: float(text) for each in root.iterfind("DefaultExperiment") for name, text in each.items()}
    for name, value in given.items():
        if name in ("stepSize", "tolerance") and not 0 < value < inf:
            yield f"the default {name} is {value:g}, but must be positive"
    start, stop = given.get("startTime", 0.0), given.get("stopTime", inf)
    if not (isfinite(start) and start <= stop):
        yield f"the default experiment runs from {start:g} to {stop:g} s"


def _values(root: Any) -> Iterator[str]:
    types = {each.get("name"): each[0] for each in root.iterfind("TypeDefinitions/SimpleType")}
    for variable in root.iterfind("ModelVariables/*"):
        name, typed = variable.get("name"), variable[0]
        declared = types.get(typed.get("declaredType"))
        if declared is not None and declared.tag != typed.tag:
            yield f"{name} is of type {typed.tag}, but its declared type is {declared.tag}"
        elif typed.tag not in ("Boolean", "String"):
            given = {**({} if declared is None else declared.attrib), **typed.attrib}
            low, high = float(given.get("min", -inf)), float(given.get("max", inf))
            items = [] if declared is None else [float(item.get("value")) for item in declared]
            if low > high:
                yield f"{name} has a min of {low:g}, above its max of {high:g}"
            elif "start" in given and ((start := float(given["start"])) < low or start > high):
                yield f"{name} starts at {start:g}, outside its range of {low:g} to {high:g}"
            elif "start" in given and items and start not in items:
                yield f"{name} starts at {start:g}, which is no item of its enumeration"
    if len(independent := root.findall("ModelVariables/*[@causality='independent']")) > 1:
        yield f"only one variable may be independent: {some(each.get('name') for each in independent)}"
    for path, kind in ("UnitDefinitions/*", "unit"), ("TypeDefinitions/*", "type"):
        names = Counter(each.get("name") for each in root.iterfind(path))
        yield from (f"the {kind} '{name}' is defined {count} times" for name, count in names.items() if count > 1)


def _aliases(root: Any) -> Iterator[str]:
    starts: dict[tuple[str, int], dict[object, str]] = defaultdict(dict)
    for variable in root.iterfind("ModelVariables/*"):
        kind, start = variable[0].tag.replace("Enumeration", "Integer"), variable[0].get("start")
        if start is not None:
            value = {"String": str, "Boolean": lambda text: text.strip() in ("true", "1")}.get(kind, float)
            starts[kind, int(variable.get("valueReference"))][value(start)] = variable.get("name")  # type: ignore[operator]
    for (_, reference), names in starts.items():
        if len(names) > 1:
            yield f"{some(names.values())} share the value reference {reference}, but start at different values"


def _doubts(root: Any) -> Iterator[str]:
    order = [int(each.get("index")) for each in root.iterfind("ModelStructure/InitialUnknowns/*")]
    if order != sorted(order):
        yield "InitialUnknowns is not in the order of the variables, which strict importers refuse"
    if any("needsExecutionTool" in flags(each) for each in interfaces(root)):
        yield "the FMU needs its tool to be installed (needsExecutionTool)"
