"""Built FMUs driven through plain FMPy, as an importer would."""

import tempfile
from functools import cache
from pathlib import Path

import fmpy
import numpy as np
from fmpy import fmi2

import tierod

_SCRATCH = tempfile.TemporaryDirectory(prefix="tierod-tests-", ignore_cleanup_errors=True)
_alive = []


@cache
def built(source, **settings):
    (file,) = tierod.build(source, output=tempfile.mkdtemp(dir=_SCRATCH.name), platform="host", set=settings)
    return file


@cache
def unpacked(file):
    return fmpy.extract(file, Path(tempfile.mkdtemp(dir=_SCRATCH.name))), fmpy.read_model_description(file)


def free_all():
    while _alive:
        _alive.pop().freeInstance()


class Driven:
    """One instance, addressed by variable name. `log` collects its messages."""

    def __init__(self, source, **options):
        is_file = isinstance(source, Path) and source.suffix == ".fmu"
        self.folder, self.description = unpacked(source if is_file else built(source, **options))
        self.variables = {each.name: each for each in self.description.modelVariables}
        self.outputs = [name for name, each in self.variables.items() if each.causality == "output"]
        self.log, self.time = [], 0.0
        self.callbacks = fmi2.fmi2CallbackFunctions.from_buffer_copy(fmi2.defaultCallbacks)
        self.callbacks.logger = self._logger = fmi2.fmi2CallbackLoggerTYPE(
            lambda *given: self.log.append(given[4].decode())
        )
        self.slave = self.instantiate()

    def instantiate(self):
        identifier = self.description.coSimulation.modelIdentifier
        slave = fmi2.FMU2Slave(guid=self.description.guid, unzipDirectory=self.folder, modelIdentifier=identifier)
        slave.instantiate(callbacks=self.callbacks)
        _alive.append(slave)
        return slave

    def _access(self, verb, name):
        variable = self.variables[name]
        kind = variable.type.replace("Enumeration", "Integer")
        return getattr(self.slave, verb + kind), [variable.valueReference], {"Real": float}.get(kind, int)

    def set(self, **values):
        for name, value in values.items():
            setter, references, cast = self._access("set", name)
            setter(references, [cast(value)])
        return self

    def slope(self, **slopes):
        references = [self.variables[name].valueReference for name in slopes]
        self.slave.setRealInputDerivatives(references, [1] * len(slopes), list(slopes.values()))
        return self

    def __getitem__(self, name):
        getter, references, _ = self._access("get", name)
        return getter(references)[0]

    def get(self, *names):
        return np.array([self[name] for name in names or self.outputs], float)

    def start(self, time=0.0, **values):
        self.time = time
        self.slave.reset()
        self.slave.setupExperiment(startTime=time)
        self.slave.enterInitializationMode()
        self.set(**values)
        self.slave.exitInitializationMode()
        return self

    def step(self, length, **inputs):
        self.set(**inputs)
        self.slave.doStep(self.time, length)
        self.time += length
        return self

    def run(self, length, count=None, **inputs):
        """Each output over the steps. An input is a number, or has a value for each step."""
        count = count or max(np.size(values) for values in inputs.values())
        columns = {name: np.broadcast_to(values, count) for name, values in inputs.items()}
        rows = [self.step(length, **{name: each[k] for name, each in columns.items()}).get() for k in range(count)]
        return dict(zip(self.outputs, np.transpose(rows), strict=True))
