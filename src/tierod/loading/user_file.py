"""A component from a user's own Python file."""

import linecache
import sys
from pathlib import Path
from types import ModuleType

from tierod import files
from tierod.errors import InputError, unknown
from tierod.loading.catalogue import defined_in
from tierod.model.component import Component
from tierod.model.declarations import Declaration
from tierod.model.diagnosis import naming_the_line
from tierod.model.layout import members
from tierod.toolchain.cache import digest


def load_component(path: Path, name: str = "") -> type[Component]:
    """The class of that name, or else the one that no other in the file uses as a base or a part."""
    defined = {component.__name__: component for component in defined_in(_execute(path))}
    if name:
        if name not in defined:
            raise InputError(unknown(f"{path} has no component", name, defined))
        return defined[name]
    used = {base for component in defined.values() for base in component.__mro__[1:]}
    declared = (member for component in defined.values() for member in members(component).values())
    used |= {each.default for each in declared if isinstance(each, Declaration) and each.kind == "part"}
    candidates = [name for name, component in defined.items() if component not in used]
    if not candidates:
        raise InputError(f"{path} defines no subclass of tierod.model.Component")
    if len(candidates) > 1:
        raise InputError(f"{path} defines {', '.join(candidates)}: choose one, as in {path}:{candidates[0]}")
    return defined[candidates[0]]


def _execute(path: Path) -> ModuleType:
    """Run the file afresh. It may import files beside it, which are forgotten afterwards so that edits are seen."""
    source, file = files.read(path), path.resolve()
    module = ModuleType(f"tierod_user_{digest(str(file), source)[:16]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    before = set(sys.modules)
    linecache.checkcache()
    sys.path.insert(0, str(file.parent))
    # Cached bytecode would hide an edit of the same size within the same second.
    wrote, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with naming_the_line():
            exec(compile(source, file, "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = wrote
        sys.path.remove(str(file.parent))
        neighbours = sorted(name for name in set(sys.modules) - before if _lies_in(file.parent, name))
        vars(module)["__neighbours__"] = neighbours
        for name in neighbours:
            del sys.modules[name]
    return module


def _lies_in(folder: Path, module: str) -> bool:
    top, file = module.partition(".")[0], Path(getattr(sys.modules[module], "__file__", None) or "")
    return file == folder / f"{top}.py" or (top != "tierod" and file.is_relative_to(folder / top))
