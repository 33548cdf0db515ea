"""Brings FMUs' log messages to Python."""

import ctypes
import logging
from collections import deque
from contextlib import suppress
from functools import cache
from importlib.resources import files as package_files
from typing import Any
from weakref import WeakValueDictionary

import fmpy
from fmpy import fmi2

from tierod import files
from tierod.errors import RunError, logger
from tierod.toolchain.cache import digest, folder
from tierod.toolchain.compiler import compile_library
from tierod.toolchain.platforms import HOST

_logs: "WeakValueDictionary[int, Log]" = WeakValueDictionary()


class Log:
    """One instance's callbacks. Warnings go to the `tierod` logger, and errors wait to explain the call that fails."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.errors: deque[str] = deque(maxlen=3)
        _logs[id(self)] = self
        self.callbacks = fmi2.fmi2CallbackFunctions(
            logger=ctypes.cast(_shim().logger, fmi2.fmi2CallbackLoggerTYPE),
            allocateMemory=ctypes.cast(fmpy.calloc, fmi2.fmi2CallbackAllocateMemoryTYPE),
            freeMemory=ctypes.cast(fmpy.free, fmi2.fmi2CallbackFreeMemoryTYPE),
            componentEnvironment=id(self),
        )


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p)  # type: ignore[untyped-decorator]
def _sink(environment: int | None, status: int, message: bytes) -> None:
    log, text = _logs.get(environment or 0), " ".join(message.decode(errors="replace").replace("##", "#").split())
    if log is not None and status > fmi2.fmi2Warning:
        log.errors.append(text)
    else:
        logger.log(logging.WARNING if status else logging.DEBUG, "%s: %s", log.name if log else "an FMU", text)


@cache
def _shim() -> Any:
    source = package_files("tierod.fmu").joinpath("log_shim.c").read_text(encoding="utf-8")
    shim = _loaded(compile_library(source, "log_shim", HOST))
    ctypes.c_void_p.in_dll(shim, "sink").value = ctypes.cast(_sink, ctypes.c_void_p).value
    return shim


def _loaded(library: bytes) -> Any:
    if HOST.system != "windows":
        with files.workspace() as scratch:
            return ctypes.CDLL(str(files.write(scratch / f"log_shim{HOST.extension}", library)))
    # A loaded library cannot be deleted there, so all processes share one file.
    file = folder() / "loaded" / f"{digest(library)[:16]}.dll"
    if not file.exists() or file.read_bytes() != library:
        with suppress(RunError):  # Another process has loaded it meanwhile.
            files.write(file, library)
    return ctypes.CDLL(str(file))
