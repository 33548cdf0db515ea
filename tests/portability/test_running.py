"""The real binaries, loaded by a C program with an empty environment. win32 and macOS are only read, not run."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from support.delivery import cross_compiled, launcher, run
from tierod.toolchain.compiler import target_of
from tierod.toolchain.platforms import PLATFORMS


@pytest.mark.parametrize("platform", ["win64", "linux64", "aarch64-linux"])
def test_gives_the_results_of_this_machine(platform, delivered, record_property):
    prefix, about = launcher(platform), PLATFORMS[platform]
    host = cross_compiled("host.c", target_of(about.system, *about.machines), Path("host.exe").absolute())
    # Wine under the emulator takes an absolute path to lie in the emulator's own root.
    jobs = [
        (shutil.copy(fmu.binary(platform), "."), shutil.copy(fmu.script, "."), f"{name}.result")
        for name, fmu in delivered.items()
    ]
    run(*prefix, host, *(word for job in jobs for word in job), env={})
    errors = {name: fmu.error_of(f"{name}.result") for name, fmu in delivered.items()}
    record_property("largest error", max(errors.values()))
    assert {name: error for name, error in errors.items() if error > 1e-9} == {}


def test_the_reference_result_moves(fmu):
    assert any(np.ptp(values) > 0 for values in fmu.reference.values())
