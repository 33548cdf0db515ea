"""A component made definite: its options, its start values and the name of its FMU."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tierod.errors import InputError, ModelError
from tierod.model.component import Component
from tierod.model.layout import Node
from tierod.model.variable import Variable


class Model:
    """Its variables are in the order of their value references: parameters, inputs, outputs, locals."""

    def __init__(
        self,
        component: type[Component],
        options: Mapping[str, Any] | None = None,
        starts: Mapping[str, float] | None = None,
        name: str = "",
    ) -> None:
        self.component, self.name, self.starts = component, name or component.__name__, dict(starts or {})
        self.root = Node(component, options or {})
        self.options = self.root.options
        variables = [
            replace(variable, start=self.starts[name]) if name in self.starts else variable
            for name, variable in self._public().items()
        ]
        self.parameters = [variable for variable in variables if variable.causality == "parameter"]
        self.inputs = [variable for variable in variables if variable.causality == "input"]
        self.outputs = [variable for variable in variables if variable.causality == "output"]
        self.locals = [variable for variable in variables if variable.causality == "local"]
        self.variables = [*self.parameters, *self.inputs, *self.outputs, *self.locals]
        if not self.variables:
            raise ModelError(f"{component.__name__} declares no variables")
        given = self.parameters + self.inputs
        for variable, value in zip(given, start_values(given).values(), strict=True):
            if not variable.accepts(value):
                raise InputError(variable.refusal(value))

    @property
    def description(self) -> str:
        return summary(self.component)

    def _public(self) -> dict[str, Variable]:
        """Every variable that no wire feeds. A part's outputs stay inside, and so do states that start with "_"."""
        public: dict[str, Variable] = {}
        seen = set()
        exposures = (each for each in self.root.declarations.values() if each.kind == "exposed")
        exposed = {each.attribute for each in exposures if each.default.replace(".", "_") == each.attribute}
        for node in self.root.walk():
            for name, variable in node.variables.items():
                if name in exposed and node is not self.root:
                    continue  # As in motor_speed = expose("motor.speed").
                if name in seen:
                    raise ModelError(f"{self.component.__name__} has two variables named '{name}'")
                seen.add(name)
                kind = node.declarations[node.homes[name][0]].kind
                inner = node is not self.root and kind in ("output", "exposed")
                private = variable.causality == "local" and (name.startswith("_") or "__" in name)
                if not (inner or private or name in node.wires):
                    public[name] = variable
        return public


def summary(component: type[Component]) -> str:
    """The first paragraph of the class's own docstring."""
    return " ".join(inspect.cleandoc(component.__doc__ or "").partition("\n\n")[0].split())


def start_values(variables: list[Variable]) -> dict[str, float]:
    return {variable.name: float(variable.start or 0) for variable in variables}
