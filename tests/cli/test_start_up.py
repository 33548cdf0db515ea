"""A run pays for no library that it does not need."""

import subprocess
import sys

import tierod

HEAVY = {"casadi", "jinja2", "pint", "plotly", "polars", "rich", "scipy"}


def test_a_cached_run_with_a_value_in_a_unit_loads_no_heavy_library():
    tierod.run("rack_pinion_car", stop_time=0)
    words = ["-X", "importtime", "-m", "tierod", "run", "rack_pinion_car", "--set", "manoeuvre.speed=70km/h"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded and not loaded & HEAVY
