"""Other people's checkers, the zip format, and reproducible builds."""

import os
import struct
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

import tierod
from support import cli
from support.delivery import COMPONENTS, NAMES, in_parallel, run
from tierod.toolchain import compiler
from tierod.toolchain.cache import folder
from tierod.toolchain.platforms import PLATFORMS

SCRIPTS = Path(sys.executable).parent


@pytest.mark.parametrize("backend", ["native", "python"])
def test_fmpy_and_fmutool_find_nothing(backend, delivered):
    files = [fmu.file for fmu in delivered.values()]
    if backend == "python":
        files = tierod.build(*COMPONENTS, backend="python")

    def check(file):
        assert "No problems found" in run(SCRIPTS / "fmpy", "validate", file)
        report = run(SCRIPTS / "fmutool", "-input", file, "-check")
        assert "seems to be compliant with FMI-2.0" in report, report
        assert "ERROR" not in report and "WARNING" not in report, report

    in_parallel(check, files)


def test_the_zip_is_plain_deflate(fmu):
    content = fmu.file.read_bytes()
    with zipfile.ZipFile(fmu.file) as archive:
        assert archive.testzip() is None
        entries = archive.infolist()
    for entry in entries:
        assert (entry.compress_type, entry.extract_version, entry.flag_bits, entry.extra) == (8, 20, 0, b"")
        assert struct.unpack_from("<4s3H18xH", content, entry.header_offset) == (b"PK\3\4", 20, 0, 8, 0)
    # Zip64 would put its records between the directory and the record that ends the file.
    mark, count, size, start = struct.unpack("<4s6xHII2x", content[-22:])
    assert (mark, count, start + size) == (b"PK\5\6", len(entries), len(content) - 22)


@pytest.fixture
def nothing_built(tmp_path, delivered):
    """A cache that has only Zig's own libraries."""
    cache = tmp_path / "other cache"
    cache.mkdir()
    (cache / "zig").symlink_to(folder() / "zig")
    return cache


def test_a_build_elsewhere_gives_the_same_bytes(delivered, nothing_built, tmp_path):
    scratch = tmp_path / "other" / "temp é"
    scratch.mkdir(parents=True)
    changes = {"TIEROD_CACHE": str(nothing_built), "TMPDIR": str(scratch), "PYTHONHASHSEED": "7", "TZ": "NZST-12"}
    platforms = [word for name in PLATFORMS for word in ("--platform", name)]
    done = cli("build", *reversed(NAMES), *platforms, "-o", "again", env=os.environ | changes)
    assert done.returncode == 0, done.stderr
    assert len(list((nothing_built / "built").iterdir())) > len(NAMES) * len(PLATFORMS)
    again = {name: Path("again", f"{name}.fmu").read_bytes() for name in NAMES}
    assert [name for name, fmu in delivered.items() if again[name] != fmu.file.read_bytes()] == []


def test_another_working_directory_reuses_the_windows_libraries(nothing_built, tmp_path, monkeypatch):
    def libraries():
        return {file: file.stat().st_mtime_ns for file in (nothing_built / "zig").rglob("libmingw32.lib")}

    before = libraries()
    monkeypatch.chdir(compiler.package_folder("ziglang").parent)  # From above itself, Zig spells its paths otherwise.
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TIEROD_CACHE", str(nothing_built))
    compiler.compile_library("#include <math.h>\ndouble f(double x) { return sin(x); }", "f", PLATFORMS["win64"])
    assert before and libraries() == before
