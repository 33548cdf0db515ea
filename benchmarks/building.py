"""Building every component and system for all the usual platforms, as build_fmus.py does first.

These two targets are times and not ratios, since there is no peer: they are for two idle cores.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from time import perf_counter

from benchmarks.harness import FOLDER, show, target

from tierod.toolchain import platforms
from tierod.toolchain.cache import folder
from tierod.toolchain.compiler import compile_libraries

SCRIPT = "import build_fmus, pathlib, sys; build_fmus.build_all(pathlib.Path(sys.argv[1]), None)"


def build_all(cache):
    """The seconds that it takes on the clock, and on the processors."""
    command = [sys.executable, "-c", SCRIPT, FOLDER / "fmus"]
    environment = os.environ | {"TIEROD_CACHE": str(cache)}
    start, used = perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True, cwd=Path(__file__).parents[1], env=environment)
    return perf_counter() - start, sum(os.times()[2:4]) - used


def measure():
    print("Building everything for all platforms")
    # A source that no cache has seen makes Zig build whichever of its C libraries it lacks.
    compile_libraries(f"int warm; /* {FOLDER.name} */", FOLDER.name, platforms.choose(None))
    cache = FOLDER / "cache"
    shutil.copytree(folder() / "zig", cache / "zig")
    for label, repeats, limit in (("with only Zig's own libraries cached", 1, 60), ("again, with no change", 3, 3)):
        clock, processors = min(build_all(cache) for _ in range(repeats))
        show(label, clock)
        show("processor time", processors)
        yield target(f"over {limit} s", clock / limit, at_most=1)
