"""parts.toml, which says how to build the FMUs that a system names."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tierod.errors import InputError, unknown
from tierod.formats.toml import read_toml
from tierod.loading.bench_tables import is_table
from tierod.loading.sources import Source, find_source, identifier
from tierod.ssp.document import Location
from tierod.ssp.wires import Start


def beside(file: Path, value: Any) -> Any:
    """A value as `file` means it: the name of a table is relative to that file, wherever tierod runs."""
    return file.parent / value if isinstance(value, str) and is_table(value) else value


def read_parts(file: Location) -> Mapping[str, Source]:
    """What `parts.toml` says to build, by the stem of the FMU's file. A package holds finished FMUs instead."""
    path = file.path.with_name("parts.toml")
    if file.root or not path.exists():
        return {}
    parts = {}
    for name, table in read_toml(path).items():
        origin = f"{path}, [{name}]"
        if stray := isinstance(table, dict) and set(table) - {"source", "options"}:
            raise InputError(unknown(f"{origin}: there is no key", stray.pop(), ("source", "options")))
        match table:
            case {"source": str(text)} if isinstance(options := table.get("options", {}), dict):
                source = find_source(text, path.parent)
            case _:
                raise InputError(f'{origin} must have source = "..." and may have options = {{ ... }}')
        starts = [*source.starts, *(Start(key, beside(path, value), origin) for key, value in options.items())]
        parts[name] = replace(source, name=identifier(name, "Part"), starts=starts)
    return parts
