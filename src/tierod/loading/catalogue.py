"""The components and systems that ship with tierod, found by looking."""

import inspect
import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from tierod.model.component import Component


@cache
def components() -> dict[str, type[Component]]:
    package = import_module("tierod.components")
    modules = (import_module(each.name) for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}."))
    found = [component for module in modules for component in defined_in(module)]
    bases = {base for component in found for base in component.__mro__[1:]}
    return {component.__name__: component for component in found if component not in bases}


def defined_in(module: ModuleType) -> list[type[Component]]:
    """The components that a module defines and that can be built."""
    classes = (each for each in vars(module).values() if inspect.isclass(each) and issubclass(each, Component))
    return [
        each
        for each in dict.fromkeys(classes)
        if each.__module__ == module.__name__ and not inspect.isabstract(each) and not each.__name__.startswith("_")
    ]


def systems() -> dict[str, Path]:
    (folder,) = import_module("tierod.systems").__path__
    return {file.parent.name: file for file in sorted(Path(folder).glob("*/SystemStructure.ssd"))}
