import importlib
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from fmpy import read_model_description
from fmpy.validation import validate_fmu

import tierod
from support import probes
from support.driving import Driven, built
from tierod.toolchain.platforms import HOST

HAS_BINARY = HOST.machines == ("x86_64",) and HOST.system != "darwin"

SCIPY_PART = """\
from scipy.special import j0
from tierod.model import *

class Bessel(Component):
    x = input(2.404825557695773, "1", "Argument")

    @output("1", "J0")
    def y(self):
        return float(j0(self.x)) if self.x > 0 else 1.0
"""


class WithoutBinary:
    """Calls the slave in the archive as PythonFMU's binary does, where there is none for this machine."""

    def __init__(self, resources):
        sys.path.insert(0, str(resources))
        self._class = importlib.import_module((resources / "slavemodule.txt").read_text()).Model
        self.reset()

    def reset(self):
        self.python = self._class(instance_name="test")

    def setupExperiment(self, startTime):
        self.python.setup_experiment(startTime, None, None)

    def doStep(self, time, step):
        assert self.python.do_step(time, step), self.python.log_queue[0].msg

    def __getattr__(self, name):
        return getattr(self.python, "".join(f"_{c.lower()}" if c.isupper() else c for c in name))


class DrivenPython(Driven):
    def __init__(self, source):
        super().__init__(tierod.build(source, backend="python", output=Path("python").absolute())[0])

    def instantiate(self):
        return super().instantiate() if HAS_BINARY else WithoutBinary(self.folder / "resources")


@pytest.mark.parametrize("source", [*tierod.list()["components"], probes.Counter, probes.Discrete, probes.Oscillator])
def test_gives_the_results_of_the_native_fmu(source):
    native, python = Driven(source), DrivenPython(source)
    rng = np.random.default_rng(0)
    real = {name: each for name, each in native.variables.items() if (each.causality, each.type) == ("input", "Real")}
    inputs = {
        name: float(each.start) + rng.uniform(0, 20 if name == "speed" else 0.1, 8) for name, each in real.items()
    }
    expected, got = (each.start(0.995).run(1.3e-3, 8, **inputs) for each in (native, python))
    for name, values in expected.items():
        assert got[name] == pytest.approx(values, rel=0, abs=1e-11 * np.abs(values).max()), name


def test_has_the_same_variables_and_declares_only_what_it_can_do():
    (file,) = tierod.build("LateralDynamics", backend="python")
    assert validate_fmu(str(file)) == []
    python, native = read_model_description(file), read_model_description(built("LateralDynamics"))
    facts = [[(v.name, v.valueReference, v.unit, v.start) for v in each.modelVariables] for each in (python, native)]
    assert facts[0] == facts[1]
    assert not python.coSimulation.canInterpolateInputs
    assert python.coSimulation.needsExecutionTool


def test_runs_what_cannot_be_traced():
    Path("bessel.py").write_text(SCIPY_PART)
    fmu = DrivenPython("bessel.py").start()
    assert (fmu["y"], fmu.step(1, x=-1)["y"]) == pytest.approx((0, 1))
    assert sum(name.endswith(".py") for name in zipfile.ZipFile("python/Bessel.fmu").namelist()) == 2


def test_refuses_a_file_that_needs_its_neighbour():
    Path("neighbour.py").write_text("")
    Path("bessel.py").write_text("import neighbour\n" + SCIPY_PART)
    with pytest.raises(tierod.InputError, match="imports neighbour from beside it"):
        tierod.build("bessel.py", backend="python")


def test_the_master_runs_it_or_says_why_not():
    if HAS_BINARY:
        assert tierod.run("RackPinion", backend="python", stop_time=0.01, set={"link_force": 5})["drive_force"][-1] == 5
    else:
        with pytest.raises(tierod.InputError, match="no binary for this machine"):
            tierod.run("RackPinion", backend="python")
