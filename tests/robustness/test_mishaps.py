"""Kills, full disks and odd places lose nothing, and the next command works."""

import os
import runpy
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tierod
from support.driving import built
from tierod.master.compiling import compiled

posix = pytest.mark.skipif(os.name != "posix", reason="limits a file's size as only POSIX can")


def command(*words, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "tierod", *map(str, words)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def killed_at(process, folder, pattern):
    with process:
        while process.poll() is None and not any(folder.glob(pattern)):
            time.sleep(0.002)
        assert process.poll() is None, process.stdout.read()
        process.kill()


def test_a_run_that_is_killed_as_it_writes_leaves_the_old_result():
    Path("out.csv").write_text("old")
    killed_at(command("run", "rack_pinion_car", "--stop-time", 100, "-o", "out.csv"), Path(), ".*.part")
    assert Path("out.csv").read_text() == "old"


def test_a_build_that_is_killed_as_it_compiles_leaves_no_fmu_and_spoils_no_cache(tmp_path):
    Path("scratch").mkdir()
    Path("mine.py").write_text(
        "from tierod.model import Component, output\n"
        "class Mine(Component):\n    @output('s', 'Unseen')\n    def y(self):\n"
        f"        return self.time + {os.getpid()}.5"
    )
    building = command("build", "mine.py", "--platform", "host", TMPDIR=str(tmp_path / "scratch"))
    killed_at(building, Path("scratch"), "*/model.c")
    assert not any(Path().glob("fmus/*"))
    assert tierod.run("mine.py")["y"][-1] == os.getpid() + 1.5


@posix
@pytest.mark.parametrize(
    "option", [("-o", "out.csv"), ("-o", "out.parquet"), ("-o", "out.mat"), ("--report", "out.html")]
)
def test_a_full_disk_is_named_and_keeps_the_old_file(option):
    tierod.run("rack_pinion_car", stop_time=0)
    Path(option[1]).write_text("old")
    limited = "import resource, tierod.cli as c; resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2); c.main()"
    done = subprocess.run(
        [sys.executable, "-c", limited, "run", "rack_pinion_car", *option], capture_output=True, text=True
    )
    assert (done.returncode, f"cannot write {option[1]}" in done.stderr) == (1, True), done.stderr
    assert {each.name: each.read_text() for each in Path().iterdir()} == {option[1]: "old"}


def test_spaces_and_chinese_in_every_path(tmp_path):
    place = tmp_path / "转向 系统 #1 100%"
    (place / "临时 文件").mkdir(parents=True)
    (place / "齿条 1.fmu").write_bytes(built("RackPinion").read_bytes())
    tierod.copy("rack_pinion_car", place / "汽车")
    words = "run", place / "汽车", "--replace", f"gear={place / '齿条 1.fmu'}", "-o", place / "结果 1.csv", "--isolate"
    with command(*words, TMPDIR=str(place / "临时 文件")) as process:
        assert process.wait() == 0, process.stdout.read()
    assert (place / "结果 1.csv").read_text().startswith("time,yaw_rate")
    assert not any((place / "临时 文件").iterdir())


def test_the_loop_compiles_where_it_cannot_be_cached():
    scope = {}
    exec("def double(x): return 2 * x", scope)  # With no file, Numba finds no place for it, as in a read-only home.
    assert compiled(scope["double"])(2) == 4


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_compiled_code_that_is_damaged_is_compiled_and_cached_again(ending):
    def double():
        return compiled(runpy.run_path("double.py", run_name="os")["double"])

    Path("double.py").write_text("def double(x): return 2 * x")
    double()(1)
    (file,) = Path().rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:40])
    first, second = double(), double()
    assert (first(2), second(3), len(first.stats.cache_hits), len(second.stats.cache_hits)) == (4, 6, 0, 1)


def test_a_crash_that_windows_turns_into_an_exception_names_its_fmu(monkeypatch):
    def crash(slave):
        raise OSError("exception: access violation reading 0x0")

    monkeypatch.setattr("fmpy.fmi2.FMU2Slave.exitInitializationMode", crash)
    with pytest.raises(tierod.RunError, match="RackPinion crashed with access violation"):
        tierod.run("RackPinion")
