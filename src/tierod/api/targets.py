"""From what a user names as a TARGET to a network that is ready to run or to pack."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tierod.api.parts import read_parts
from tierod.api.recipe import Recipe
from tierod.api.settings import settable, settle
from tierod.api.sources import Source, Target, find_source, identifier, system_path
from tierod.errors import InputError
from tierod.fmu.archive import Fmu
from tierod.master.network import Member, Network
from tierod.master.wiring import connect
from tierod.model.model import Model
from tierod.ssp.document import Experiment, Location
from tierod.ssp.flatten import FlatSystem, Start
from tierod.ssp.read_structure import find_structure, read_structure
from tierod.ssp.xml import locate


@contextmanager
def workspace() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tierod-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def fmu_path(target: Target) -> Path | None:
    return Path(target) if not isinstance(target, type) and Path(target).suffix.lower() == ".fmu" else None


@dataclass
class Loader:
    """Builds and unpacks what a target needs, in `folder`.

    With `build_in`, start values become part of our own FMUs, for masters that ignore parameter bindings.
    """

    folder: Path
    recipe: Recipe = field(default_factory=Recipe)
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
        flat, parts = FlatSystem(structure.system), read_parts(file)
        for setting in settings:
            flat.bind(setting)
        members, unused = {}, list(flat.unused)
        for name, component in flat.components.items():
            place = locate(component.source, file, component.origin)
            if place.path.stem not in parts and not place.path.is_file():
                raise InputError(f"{component.origin}: the source of '{name}', {place.name}, does not exist")
            members[name], left = self._member(parts.get(place.path.stem, place), flat.starts[name], name)
            unused += left
        flat.check_settings({name: settable(each.fmu.description.variables) for name, each in members.items()})
        for start in unused:
            logging.getLogger("tierod").warning("%s: nothing called '%s' can be set", start.origin, start.name)
        return connect(structure, flat, members)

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
            content = self.recipe.make(Model(model.component, model.options, starts, name))
            return self._unpack(key, content, f"{name}.fmu")
        return self._unpacked[key]

    def _unpack(self, key: object, source: Path | bytes, name: str) -> Fmu:
        if key not in self._unpacked or self._unpacked[key].description.once_per_process:
            self._unpacked[key] = Fmu.unpack(source, name, self.folder)
        return self._unpacked[key]
