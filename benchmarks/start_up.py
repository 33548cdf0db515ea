"""Whole commands with a warm cache, beside the time to import FMPy."""

import compileall
import subprocess
import sys

from benchmarks.harness import FOLDER, best, show, target

from tierod.toolchain.compiler import package_folder


def command(*words):
    return best(
        lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True, cwd=FOLDER), repeats=5
    )


def measure():
    print("Whole commands")
    for package in ("tierod", "tierod.components"):
        compileall.compile_dir(package_folder(package), quiet=1)
    fmpy = command("-c", "import fmpy")
    show("import fmpy", fmpy)
    for words, limit in (
        ("--help", 2),
        ("list", 2),
        ("run rack_pinion_car", 10),
        ("run rack_pinion_car -o run.csv", 10),
    ):
        ours = command("-m", "tierod", *words.split())
        show(f"tierod {words}", ours)
        yield target("over import fmpy", ours / fmpy, at_most=limit)
