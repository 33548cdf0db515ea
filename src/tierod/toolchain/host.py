"""tierod's own machine code, compiled for this machine and loaded into this process."""

import ctypes
from collections.abc import Callable
from contextlib import suppress

from tierod import files
from tierod.errors import RunError
from tierod.toolchain import compiler
from tierod.toolchain.cache import cached, digest, folder, keep
from tierod.toolchain.platforms import HOST

PRELUDE = """
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
int DllMainCRTStartup(void *library, unsigned reason, void *reserved) { return 1; }
#else
#define EXPORT __attribute__((visibility("default")))
#endif
"""

_libraries: dict[str, ctypes.CDLL] = {}


def host_library(shape: str, print_source: Callable[[], str]) -> ctypes.CDLL:
    """The source, which `shape` must determine, has no C library. It marks what Python calls with EXPORT."""
    if shape not in _libraries:
        key = digest(compiler.identity(), repr(HOST), PRELUDE, shape)
        library = cached(key, lambda: compiler.compile_freestanding(PRELUDE + print_source()))
        _libraries.setdefault(shape, _loaded(library, key[:16] + HOST.extension))
    return _libraries[shape]


def _loaded(library: bytes, name: str) -> ctypes.CDLL:
    with suppress(RunError, OSError):  # The cache may be full, or on a disk that runs no code.
        return ctypes.CDLL(str(keep(folder() / "loaded" / name, library)))
    with files.workspace() as scratch:
        return ctypes.CDLL(str(files.write(scratch / name, library)))
