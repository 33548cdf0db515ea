"""FMPy's copies of the FMI and SSP schemas, and its rules for a model description."""

from functools import cache
from pathlib import Path
from typing import Any

import fmpy
from fmpy.validation import validate_fmu
from lxml import etree

# By the name of the root element. They are those of FMI 2.0 and SSP 1.0.
_SCHEMAS = {
    "fmiModelDescription": "schema/fmi2/fmi2ModelDescription.xsd",
    "SystemStructureDescription": "ssp/schema/SystemStructureDescription.xsd",
    "ParameterSet": "ssp/schema/SystemStructureParameterValues.xsd",
    "ParameterMapping": "ssp/schema/SystemStructureParameterMapping.xsd",
    "SignalDictionary": "ssp/schema/SystemStructureSignalDictionary.xsd",
}


def schema_problems(root: Any, kind: str) -> list[str]:
    schema = _schema(kind)
    return [] if schema.validate(root) else [f"line {entry.line}: {entry.message}" for entry in schema.error_log]


def rule_problems(folder: Path) -> list[str]:
    """Of an unpacked FMU whose description fits the schema."""
    return [problem.strip().partition("\n")[0] for problem in validate_fmu(str(folder))]


@cache
def _schema(kind: str) -> Any:
    return etree.XMLSchema(file=str(Path(fmpy.__file__).parent / _SCHEMAS[kind]))
