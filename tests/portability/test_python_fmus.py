"""Python FMUs in PythonFMU's own binary under FMPy, all in one process."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.special import j0

import tierod
from support import ROOT, probes, python_importer
from support.delivery import COMPONENTS, largest_error, run, x86_python
from support.driving import built, unpacked

ROWS = 8

# Two users' files, with the same name and the same class.
BESSEL = """\
from scipy.special import j0
from tierod.model import *

class Bessel(Component):
    x = input(0.0, "1", "Argument")

    @output("1", "A multiple of J0")
    def y(self):
        return {factor} * float(j0(self.x))
"""
FACTORS = {"once": 1, "twice": 2}
SOURCES = {**{name: name for name in COMPONENTS}, "Discrete": probes.Discrete}


def job(file):
    folder, description = unpacked(file)
    rng = np.random.default_rng(0)
    inputs = [each for each in description.modelVariables if (each.causality, each.type) == ("input", "Real")]
    rows = [
        {each.name: float(each.start) + rng.uniform(0, 20 if each.name == "speed" else 0.1) for each in inputs}
        for _ in range(ROWS)
    ]
    return {"folder": str(folder), "rows": rows}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """The jobs, and their results."""
    python, packages = x86_python()
    work = tmp_path_factory.mktemp("python")
    files = {name: tierod.build(each, backend="python", output=work)[0] for name, each in SOURCES.items()}
    for name, factor in FACTORS.items():
        source = work / name / "bessel.py"
        source.parent.mkdir()
        source.write_text(BESSEL.format(factor=factor))
        with pytest.raises(tierod.InputError):
            tierod.build(source, platform="host", output=source.parent)
        (files[name],) = tierod.build(source, backend="python", output=source.parent)
        source.unlink()
    shutil.copytree(ROOT / "src" / "tierod", work / "site" / "tierod")
    shutil.copytree(ROOT / "components", work / "site" / "tierod" / "components")
    jobs = {name: job(file) for name, file in files.items()}
    (work / "jobs.json").write_text(json.dumps(jobs))
    environment = {"PYTHONPATH": os.pathsep.join(map(str, [work / "site", *packages])), "OPENBLAS_NUM_THREADS": "1"}
    run(python, Path(python_importer.__file__), "jobs.json", "results.json", cwd=work, env=environment)
    return jobs, json.loads((work / "results.json").read_text())


def columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.mark.parametrize("name", SOURCES)
def test_agrees_with_the_native_fmu(name, played, record_property):
    jobs, results = played
    native = job(built(SOURCES[name]))
    assert native["rows"] == jobs[name]["rows"]
    expected = python_importer.play({name: native})[name]["straight"]
    error = largest_error(columns(results[name]["straight"]), columns(expected))
    record_property("largest error", error)
    assert error <= 1e-9


@pytest.mark.parametrize("name", FACTORS)
def test_runs_scipy_beside_another_model_of_the_same_name(name, played):
    jobs, results = played
    expected = FACTORS[name] * j0(columns(jobs[name]["rows"])["x"])
    assert columns(results[name]["straight"])["y"] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", [*SOURCES, *FACTORS])
def test_restore_serialisation_and_reset_continue_bit_for_bit(name, played):
    result = played[1][name]
    assert result["restored"] == result["deserialised"] == result["straight"][ROWS // 2 :]
    assert result["reset"] == result["straight"][: ROWS // 2]
