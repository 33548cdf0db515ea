"""Whole commands, start-up included, beside the time to import FMPy and beside the same job in FMPy."""

import compileall
import os
import subprocess
import sys
import tempfile

from benchmarks.harness import FOLDER, best, show, target

import tierod
from tierod.toolchain.compiler import package_folder

SYSTEM = "rack_pinion_car"
IN_FMPY = "from fmpy.ssp.simulation import simulate_ssp; simulate_ssp({0!r}, stop_time={1}, step_size={2})"


def command(*words, cache=None):
    """`cache` gives the cache's folder for each time."""

    def run():
        environment = os.environ | ({"TIEROD_CACHE": cache()} if cache else {})
        subprocess.run([sys.executable, *words], check=True, capture_output=True, cwd=FOLDER, env=environment)

    return best(run, repeats=7)


def measure():
    print("Whole commands")
    for name in ("tierod", "tierod.components"):
        compileall.compile_dir(package_folder(name), quiet=1)
    packages = {
        name: tierod.pack(name, output=FOLDER / f"{name}.ssp", platform="host") for name in tierod.list()["systems"]
    }
    fmpy = command("-c", "import fmpy")
    show("import fmpy", fmpy)
    for words, limit in (
        ("--help", 2),
        ("list", 2),
        (f"run {SYSTEM}.ssp", 2),
        (f"run {SYSTEM}.ssp --set manoeuvre.speed=70km/h -o r.csv", 3.5),
        (f"run {SYSTEM}", 2.5),
    ):
        ours = command("-m", "tierod", *words.split())
        show(f"tierod {words}", ours)
        yield target("over import fmpy", ours / fmpy, at_most=limit)

    first = command("-m", "tierod", "run", f"{SYSTEM}.ssp", cache=lambda: tempfile.mkdtemp(dir=FOLDER))
    show("the first run of that package, with an empty cache", first)
    yield target("over import fmpy", first / fmpy, at_most=10)

    masses = iter(range(2000, 3000))
    for label, values in (("again", dict), ("with a new mass", lambda: {"vehicle.mass": next(masses)})):
        ours = best(lambda values=values: tierod.run(SYSTEM, set=values()), repeats=50)
        show(f'tierod.run("{SYSTEM}") {label} in one process', ours)
        yield target("over import fmpy", ours / fmpy, at_most=0.07 if values is dict else 0.1)

    print("Each shipped system's package as a whole command, beside a script that calls simulate_ssp")
    for name, package in packages.items():
        about = tierod.info(package)
        ours = command("-m", "tierod", "run", package.name)
        theirs = command("-c", IN_FMPY.format(package.name, about["stop_time"], about["step"]))
        show(f"{name}: tierod", ours)
        show(f"{name}: FMPy", theirs)
        yield target("FMPy over tierod", theirs / ours, at_least=2)
