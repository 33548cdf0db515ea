"""Brings FMUs' log messages to Python."""

import ctypes
import logging
from collections import deque
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import fmpy
from fmpy import fmi2

from tierod.errors import logger
from tierod.toolchain.host import host_library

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
    source = Path(__file__).with_name("log_shim.c").read_text(encoding="utf-8")
    shim = host_library(source, lambda: source)
    for name, function in (("sink", _sink), ("print", ctypes.pythonapi.PyOS_vsnprintf)):
        ctypes.c_void_p.in_dll(shim, name).value = ctypes.cast(function, ctypes.c_void_p).value
    return shim
