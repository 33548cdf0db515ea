"""One C file to a shared library for any platform, by Zig's C compiler."""

import os
import struct
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from tierod.errors import RunError
from tierod.files import workspace, write
from tierod.isolation.child import unhurried
from tierod.toolchain.cache import cached, digest, folder
from tierod.toolchain.platforms import HOST, Platform

_TARGETS = {"windows": "{}-windows-gnu", "linux": "{}-linux-gnu.2.17", "darwin": "{}-macos.11.0"}

# Without fused multiply-adds, every platform and Python round alike. Stripping keeps build paths out.
_FLAGS = ["-fPIC", "-std=c99", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-s"]
# LLVM's usual register allocator and schedulers take time that grows with the square of a function's length.
_LONG_SOURCE = 40_000  # Lines.
_FOR_LONG_SOURCES = (
    "-fno-slp-vectorize -mllvm -optimize-regalloc=0 -mllvm -regalloc=fast "
    "-mllvm -enable-misched=0 -mllvm -enable-post-misched=0"
)


def package_folder(name: str) -> Path:
    """Where a package is installed, without the cost of importing it."""
    spec = find_spec(name)
    if spec is None or not spec.submodule_search_locations:
        raise RunError(f"the package {name} is not installed")
    return Path(spec.submodule_search_locations[0])


@cache
def identity() -> str:
    """Changes when the same source could compile to other bytes."""
    zig, headers = _zig_program(), sorted(_headers().glob("fmi2*.h"))
    # The size tells Zig's versions apart, and takes far less time to find than the package's version.
    size = zig.stat().st_size if zig.exists() else 0
    return digest(str(size), *(file.read_bytes() for file in (*headers, Path(__file__))))


def _zig_program() -> Path:
    return package_folder("ziglang") / ("zig.exe" if os.name == "nt" else "zig")


def _headers() -> Path:
    return package_folder("fmpy") / "c-code"


def target_of(system: str, machine: str) -> str:
    return _TARGETS[system].format(machine)


def compile_library(source: str, name: str, platform: Platform, data: str = "") -> bytes:
    return compile_libraries(source, name, [platform], data)[platform]


def compile_libraries(source: str, name: str, platforms: Sequence[Platform], data: str = "") -> dict[Platform, bytes]:
    """The source may include the FMI headers. It is compiled once, whatever `data` it is then linked with."""
    from concurrent.futures import ThreadPoolExecutor

    compiling = ["-c", *(_FOR_LONG_SOURCES.split() if source.count("\n") > _LONG_SOURCE else ())]

    def one(target: str, file: str) -> bytes:
        code = cached(
            digest(identity(), source, target), lambda: _zig(target, compiling, {"model.c": source.encode()}, "model.o")
        )
        flags = ["-shared", "-lm", *(["-Wl,-x", f"-Wl,-install_name,@rpath/{file}"] if "macos" in target else [])]
        inputs = {"model.o": code, "data.c": data.encode()}
        return cached(digest(identity(), code, data, file, target), lambda: _zig(target, flags, inputs, file))

    # Platforms can share a target, as both for macOS do, and it is then built once.
    targets = {each: [target_of(each.system, machine) for machine in each.machines] for each in platforms}
    files = {target: name + platform.extension for platform in platforms for target in targets[platform]}
    with ThreadPoolExecutor() as pool:
        built = dict(zip(files, pool.map(one, files, files.values()), strict=True))
    slices = {platform: [built[target] for target in targets[platform]] for platform in platforms}
    return {each: parts[0] if len(parts) == 1 else _universal(parts) for each, parts in slices.items()}


def compile_freestanding(source: str, platform: Platform = HOST) -> bytes:
    """A library for one processor that needs no C library, so that Zig has none to prepare."""
    target = target_of(platform.system, *platform.machines).replace("linux-gnu.2.17", "linux-none")
    linking = ["-dynamic", "-OReleaseFast", "-fstrip", "-fno-compiler-rt", "-fno-ubsan-rt", "-femit-bin=library"]
    flags = [*_FLAGS, "-ffreestanding", "-fno-strict-aliasing", "-w"]
    words = ["build-lib", "-target", target, "-mcpu=baseline", *linking, "-cflags", *flags, "--", "library.c"]
    return _run_zig(words, target, {"library.c": source.encode()}, "library")


def _zig(target: str, flags: list[str], inputs: dict[str, bytes], output: str) -> bytes:
    words = ["cc", "-target", target, *_FLAGS, "-I", str(_headers()), *inputs, *flags, "-o", output]
    return _run_zig(words, target, inputs, output)


def _run_zig(words: list[str], target: str, inputs: dict[str, bytes], output: str, again: bool = True) -> bytes:
    zig = _zig_program()
    # Zig keys its C libraries, a minute's work for Windows, on the path to its own sources, and spells that path
    # relative to the working directory if it lies below. It never lies below a new folder.
    with unhurried(), workspace() as scratch:
        for name, content in inputs.items():
            Path(scratch, name).write_bytes(content)
        libraries = _zig_cache()
        caches = {"ZIG_GLOBAL_CACHE_DIR": str(libraries), "ZIG_LOCAL_CACHE_DIR": str(Path(scratch, "cache"))}
        try:
            done = subprocess.run(
                [zig, *words], cwd=scratch, env=os.environ | caches, capture_output=True, errors="replace"
            )
        except OSError as error:
            raise RunError(
                f"the C compiler {zig} cannot start ({error.strerror}): install the package ziglang again, "
                "or ask for that program to be allowed"
            ) from error
        if done.returncode and again and (str(libraries) in done.stderr or "cache" in done.stderr.lower()):
            write(libraries / "damaged", b"")
            return _run_zig(words, target, inputs, output, again=False)
        if done.returncode:
            raise RunError(
                f"compiling for {target} failed: {done.stderr.strip()[-2000:] or f'exit status {done.returncode}'}"
            )
        return Path(scratch, output).read_bytes()


def _zig_cache() -> Path:
    """Zig trusts its cache even when files of it are gone. Other builds may be using one, so it is only left."""
    folders = (folder() / f"zig{number or ''}" for number in count())
    return next(each for each in folders if not (each / "damaged").exists())


def _universal(slices: list[bytes]) -> bytes:
    """Mach-O libraries joined into one, each on a boundary of 2^14 bytes."""
    page = 2**14
    header, body = struct.pack(">II", 0xCAFEBABE, len(slices)), b""
    for library in slices:
        body += bytes(-len(body) % page)
        header += struct.pack(">5I", *struct.unpack_from("<II", library, 4), page + len(body), len(library), 14)
        body += library
    return header.ljust(page, b"\0") + body
