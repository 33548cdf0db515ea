"""From what a user names as a TARGET to a network that is ready to run or to pack."""

import logging
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tierod import files
from tierod.api.build import fmu_bytes
from tierod.api.catalogue import components, systems
from tierod.api.settings import settle
from tierod.api.sources import Source, Target, find_source, identifier
from tierod.errors import InputError, unknown
from tierod.fmu.archive import Fmu
from tierod.master.network import Member, Network
from tierod.master.wiring import connect
from tierod.model.model import Model
from tierod.ssp.document import Experiment, Location
from tierod.ssp.flatten import FlatSystem, Port, Start
from tierod.ssp.read_structure import find_structure, read_structure
from tierod.ssp.xml import locate
from tierod.toolchain.platforms import HOST, Platform


@contextmanager
def workspace() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tierod-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def system_path(target: Target) -> Path | None:
    """The package, folder or SSD file of a target that is a system."""
    if isinstance(target, type) or str(target) in components():
        return None
    path = systems().get(str(target), Path(target))
    return path if path.suffix.lower() in (".ssp", ".ssd") or (str(target) and path.is_dir()) else None


def fmu_path(target: Target) -> Path | None:
    return Path(target) if not isinstance(target, type) and Path(target).suffix.lower() == ".fmu" else None


@dataclass
class Loader:
    """Builds and unpacks what a target needs, in `folder`.

    With `build_in`, start values become part of our own FMUs, for masters that ignore parameter bindings.
    """

    folder: Path
    platforms: Sequence[Platform] | None = (HOST,)
    backend: str = "native"
    build_in: bool = False
    _unpacked: dict[object, Fmu] = field(default_factory=dict)
    _names: Counter[str] = field(default_factory=Counter)

    def load(self, target: Target, settings: Sequence[Start]) -> Network:
        if path := system_path(target):
            return self._system(find_structure(path, self.folder), settings)
        path = fmu_path(target)
        member, _ = self._member(Location(path, str(path)) if path else find_source(target), settings, "")
        about = member.fmu.description
        experiment = Experiment(about.start_time, about.stop_time, about.step)
        return Network(about.identifier, about.summary, {about.identifier: member}, [], {}, experiment, lone=True)

    def component(self, name: str, settings: Mapping[str, Any]) -> Member:
        return self._member(find_source(name), [Start(*each) for each in settings.items()], name)[0]

    def _system(self, file: Location, settings: Sequence[Start]) -> Network:
        structure = read_structure(file)
        flat, parts = FlatSystem(structure.system), _parts(file)
        for setting in settings:
            flat.bind(setting)
        members, unused = {}, flat.unused
        for name, component in flat.components.items():
            place = locate(component.source, file, component.origin)
            if place.path.stem not in parts and not place.path.is_file():
                raise InputError(f"{component.origin}: the source of '{name}', {place.name}, does not exist")
            members[name], left = self._member(parts.get(place.path.stem, place), flat.starts[name], name)
            unused += left
        network = connect(structure, flat, members)
        for port in (Port(name, start.name) for name in members for start in flat.starts[name] if start.required):
            if port in network.sources:
                raise InputError(f"'{port}' is connected to {network.sources[port]}, so it cannot be set")
        for start in unused:
            if start.required:
                known = (name for name, port in network.ports.items() if network.variable(port).start is not None)
                problem = unknown(f"{network.name} has no parameter or input", start.name, known)
                raise InputError(f"{start.origin}: {problem}" if start.origin else problem)
            logging.getLogger("tierod").warning("%s: nothing called '%s' can be set", start.origin, start.name)
        return network

    def _member(self, source: Source | Location, starts: Sequence[Start], name: str) -> tuple[Member, list[Start]]:
        prefix = f"{name}." if name else ""
        if isinstance(source, Source):
            model, unused = source.model(starts, prefix)
            return Member(self._built(model, name), model.starts, built_in=self.build_in), unused
        fmu = self._unpack(source.path, source.path, source.name)
        about = fmu.description
        values, unused = settle(starts, about.variables, source.name, prefix, about.unit_of)
        return Member(fmu, values), unused

    def _built(self, model: Model, member: str) -> Fmu:
        starts = model.starts if self.build_in else {}
        key = model.component, model.name, repr(model.options), repr(starts)
        if key not in self._unpacked:
            # Importers tell libraries apart by name, so FMUs that differ must not share one.
            self._names[model.name] += 1
            name = model.name if self._names[model.name] == 1 else identifier(f"{model.name}_{member}", "Part")
            content = fmu_bytes(Model(model.component, model.options, starts, name), self.platforms, self.backend)
            return self._unpack(key, content, f"{name}.fmu")
        return self._unpacked[key]

    def _unpack(self, key: object, source: Path | bytes, name: str) -> Fmu:
        if key not in self._unpacked or self._unpacked[key].description.once_per_process:
            self._unpacked[key] = Fmu.unpack(source, name, self.folder)
        return self._unpacked[key]


def _parts(file: Location) -> Mapping[str, Source]:
    """What `parts.toml` says to build, by the stem of the FMU's file. A package holds finished FMUs instead."""
    path = file.path.with_name("parts.toml")
    if file.root or not path.exists():
        return {}
    try:
        tables = tomllib.loads(files.read(path, 2**24).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from error
    parts = {}
    for name, table in tables.items():
        origin = f"{path}, [{name}]"
        if stray := isinstance(table, dict) and set(table) - {"source", "options"}:
            raise InputError(unknown(f"{origin}: there is no key", stray.pop(), ("source", "options")))
        match table:
            case {"source": str(text)} if isinstance(options := table.get("options", {}), dict):
                source = find_source(text, path.parent)
            case _:
                raise InputError(f'{origin} must have source = "..." and may have options = {{ ... }}')
        starts = [*source.starts, *(Start(key, value, origin) for key, value in options.items())]
        parts[name] = replace(source, name=identifier(name, "Part"), starts=starts)
    return parts
