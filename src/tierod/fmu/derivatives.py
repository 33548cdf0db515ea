"""The slopes of a finished FMU that shows its continuous states."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import fmpy
import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError, RunError
from tierod.fmu.archive import Fmu
from tierod.fmu.instance import Instance

NUDGE = 6e-6  # The cube root of the rounding error, which suits central differences.


@dataclass(frozen=True)
class Dynamics:
    fmu: Fmu
    rates: Mapping[str, str]  # The name of each state's derivative.
    exact: bool  # Whether the FMU gives directional derivatives.

    @classmethod
    def of(cls, fmu: Fmu) -> "Dynamics":
        model = fmpy.read_model_description(fmu.folder, validate=False)
        derivatives = (each.variable for each in model.derivatives)
        rates = {each.derivative.name: each.name for each in derivatives if each.derivative}
        return cls(fmu, rates, bool(model.coSimulation.providesDirectionalDerivative))

    def slopes(
        self, time: float, point: Mapping[str, float | str], unknowns: Sequence[str], knowns: Sequence[str]
    ) -> Array:
        """A row for each unknown. The FMU is initialised at the point, since states can be set only then."""
        about, instance = self.fmu.description, Instance(self.fmu.description.identifier, self.fmu)

        def start(values: Mapping[str, float | str]) -> None:
            inputs = {name: each for name, each in values.items() if about.variables[name].causality == "input"}
            instance.call("setupExperiment", startTime=time)
            instance.set_all({name: each for name, each in values.items() if name not in inputs})
            instance.call("enterInitializationMode")
            instance.set_all(inputs)
            instance.call("exitInitializationMode")
            self._check_states(instance, values)

        def read(name: str, value: float) -> Array:
            start({**point, name: value})
            found = instance.get_all(unknowns)
            instance.call("reset")
            return np.array([found[each] for each in unknowns])

        def difference(name: str) -> Array:
            value, limits = float(point[name]), about.variables[name].range
            nudge = NUDGE * max(abs(value), about.nominal(name))
            low, high = max(value - nudge, limits.low), min(value + nudge, limits.high)
            return (read(name, high) - read(name, low)) / (high - low)

        try:
            if not self.exact:
                return np.array([difference(name) for name in knowns]).T
            start(point)
            rows = [about.references[name] for name in unknowns]
            columns = [instance.call("getDirectionalDerivative", rows, [about.references[n]], [1.0]) for n in knowns]
            return np.array(columns).T
        finally:
            with suppress(RunError):
                instance.free()

    def _check_states(self, instance: Instance, values: Mapping[str, float | str]) -> None:
        """An FMU may take a start value as a mere guess, as initial="approx" allows."""
        about = self.fmu.description
        for name, found in instance.get_all([state for state in self.rates if state in values]).items():
            wanted = float(values[name])
            if abs(float(found) - wanted) > NUDGE / 100 * max(abs(wanted), about.nominal(name)):
                raise InputError(
                    f"the state '{name}' of {self.fmu.name} cannot be set, since the FMU works out its own start value:"
                    " linearize its source, or measure it with tierod bode"
                )
