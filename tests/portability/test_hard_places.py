"""A full disk and a read-only home, which need root to mount them, and a compiler's cache with files missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tierod
from support import ROOT
from tierod.toolchain.compiler import compile_library
from tierod.toolchain.platforms import HOST, machines_in


def with_own_mounts(script, **environment):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("this process cannot have mounts of its own")
    given = {**os.environ, "TIEROD": f"{sys.executable} -m tierod", **environment}
    return subprocess.run(["unshare", "-m", "sh", "-c", script], capture_output=True, text=True, env=given)


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("run rack_pinion_car -o", "out.csv"),
        ("run rack_pinion_car -o", "out.parquet"),
        ("run rack_pinion_car --report", "out.html"),
        ("pack rack_pinion_car --platform host -o", "out.ssp"),
        ("sweep RackPinion --vary rack_mass=1:2:2 -o", "out.csv"),
    ],
)
def test_a_full_disk_is_named_and_loses_nothing(words, file):
    command = f"$TIEROD {words} disk/{file}"
    done = with_own_mounts(
        f"mkdir disk; mount -t tmpfs -o size=16m none disk; echo old >disk/{file};"
        "cat /dev/zero >disk/fill 2>/dev/null;"
        f"{command}; echo $?; ls -A disk; cat disk/{file}; rm disk/fill; {command} >/dev/null; echo $?"
    )
    assert done.stdout.split() == ["1", "fill", file, "old", "0"], done.stderr
    assert "cannot write disk/out" in done.stderr
    assert "No space left" in done.stderr


def test_a_home_and_an_installation_that_cannot_be_written():
    for folder, place in ("src/tierod", "tierod"), ("components", "tierod/components"), ("ssp", "tierod/systems"):
        shutil.copytree(ROOT / folder, Path("fixed", place), ignore=shutil.ignore_patterns("__pycache__"))
    fixed = str(Path("fixed").absolute())
    done = with_own_mounts(
        "mount --bind fixed fixed && mount -o remount,ro,bind fixed && unset TIEROD_CACHE XDG_CACHE_HOME && "
        "$TIEROD run RackPinion --set steering=0.5 -o out.csv",
        HOME=fixed,
        PYTHONPATH=fixed,
    )
    assert (done.returncode, done.stderr) == (0, "")
    expected = tierod.run("RackPinion", set={"steering": 0.5})["link_travel"][-1]
    assert tierod.Result.load("out.csv")["link_travel"][-1] == expected


def test_a_compilers_cache_that_a_cleaner_has_thinned_is_left_for_a_new_one(monkeypatch, tmp_path):
    monkeypatch.setenv("TIEROD_CACHE", str(tmp_path / "cache"))
    compile_library("int one(void) { return 1; }", "one", HOST)
    shutil.rmtree(tmp_path / "cache" / "zig" / "o")
    assert machines_in(compile_library("int two(void) { return 2; }", "two", HOST)) == set(HOST.machines)
