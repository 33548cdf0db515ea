"""Kills, full disks and odd places lose nothing, and the next command works."""

import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest

import tierod
from support.driving import built
from tierod.fmu.library import Library
from tierod.isolation.parent import isolated
from tierod.toolchain.compiler import compile_freestanding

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


def test_a_compiler_that_cannot_start_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("tierod.toolchain.compiler.package_folder", lambda name: tmp_path)
    with pytest.raises(tierod.RunError, match=r"the C compiler .*zig.* cannot start .* install the package ziglang"):
        compile_freestanding("")


def test_a_crash_that_windows_turns_into_an_exception_names_its_fmu(monkeypatch):
    def crash(*arguments):
        raise OSError("exception: access violation reading 0x0")

    function = Library.function
    monkeypatch.setattr(Library, "function", lambda self, name: crash if "Exit" in name else function(self, name))
    with pytest.raises(tierod.RunError, match="RackPinion crashed with access violation"):
        tierod.run(built("RackPinion"))  # A file, so that the crash spoils no other run.


def test_a_slow_compiler_is_not_taken_for_a_hanging_fmu():
    Path("slow.py").write_text(
        "import subprocess, time\nfrom tierod.toolchain.compiler import compile_freestanding\n"
        "def build():\n    run = subprocess.run\n"
        "    subprocess.run = lambda *words, **more: (time.sleep(0.6), run(*words, **more))[1]\n"
        "    return compile_freestanding('int x;')"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path.cwd())
        assert isolated(import_module("slow").build, time_limit=0.3)
