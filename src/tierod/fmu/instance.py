"""One running copy of an FMU."""

import ctypes
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import chdir, suppress
from typing import Any

from fmpy import fmi2
from fmpy.fmi1 import FMICallException

from tierod.errors import InputError, RunError
from tierod.fmu.archive import Fmu
from tierod.fmu.log import Log
from tierod.isolation.child import crash

ACCESS = {"Real": "Real", "Integer": "Integer", "Enumeration": "Integer", "Boolean": "Boolean", "String": "String"}


class Instance:
    """`announce` is told of each call into the FMU just before it, so that a crash can be laid at its door."""

    spoilt = False  # By a fatal error, after which FMI trusts no instance of that FMU in this process.

    def __init__(self, name: str, fmu: Fmu, announce: Callable[[str], None] = lambda call: None) -> None:
        announce("instantiate")
        self._announce, self._saved = announce, list[Any]()
        self.name, self.description = name, fmu.description
        self._log, self._fatal = Log(name), False
        self._reference, self._value = (ctypes.c_uint * 1)(), (ctypes.c_double * 1)()
        library, is_python = fmu.library(), (fmu.folder / "resources" / "slavemodule.txt").exists()
        if is_python and os.name == "nt" and not str(fmu.folder).isascii():  # PythonFMU would crash.
            raise InputError(f"{fmu.name} cannot run in {fmu.folder}: set TEMP to a folder whose path is ASCII")
        try:
            with chdir("."):  # FMPy stays in the library's folder when loading fails.
                self._slave = fmi2.FMU2Slave(
                    guid=self.description.guid,
                    modelIdentifier=self.description.identifier,
                    unzipDirectory=str(fmu.folder),
                    instanceName=name,
                    libraryPath=str(library),
                )
        except Exception as error:
            raise InputError(f"{fmu.name} cannot be loaded: {str(error).replace(str(fmu.folder), fmu.name)}") from error
        try:
            # PythonFMU says why it fails only with logging on.
            self._slave.instantiate(callbacks=self._log.callbacks, loggingOn=is_python)
        except OSError as error:
            raise self._crashed(error) from error
        except Exception as error:
            self._slave.freeLibrary()  # Or else Windows keeps its folder.
            raise RunError(self.failure(fmi2.fmi2Error, "to instantiate")) from error

    @property
    def handle(self) -> int:
        return int(self._slave.component)

    def address(self, function: str) -> int:
        return ctypes.cast(getattr(self._slave.dll, function), ctypes.c_void_p).value or 0

    def call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """One of FMPy's methods, failing with the FMU's own message."""
        self._announce(method)
        try:
            return getattr(self._slave, method)(*arguments, **keywords)
        except FMICallException as error:
            raise RunError(self.failure(error.status, f"in {error.function}")) from error
        except OSError as error:
            raise self._crashed(error) from error

    def _crashed(self, error: OSError) -> RunError:
        """On Windows, ctypes turns a crash into an OSError."""
        self._fatal, how = True, str(error).removeprefix("exception: ")
        crash(how)
        return RunError(f"{self.name} crashed with {how}")

    def get_all(self, names: Iterable[str]) -> dict[str, Any]:
        values = dict.fromkeys(names)
        for access, group, references in self._grouped(values):
            cast = _decoded if access == "String" else self.description.variables[group[0]].cast
            values.update(zip(group, map(cast, self.call("get" + access, references)), strict=True))
        return values

    def set_all(self, values: Mapping[str, float | str]) -> None:
        for access, group, references in self._grouped(values):
            cast = self.description.variables[group[0]].cast
            self.call("set" + access, references, [cast(values[name]) for name in group])

    def get(self, name: str) -> Any:
        return self.get_all([name])[name]

    def set(self, name: str, value: float | str) -> None:
        """A controller in the loop does this at every step, so a real value goes straight to the library."""
        if self.description.variables[name].type != "Real":
            self.set_all({name: value})
            return
        self._announce("setReal")
        self._reference[0], self._value[0] = self.description.references[name], float(value)
        status = self._slave.dll.fmi2SetReal(self._slave.component, self._reference, 1, self._value)
        if status > fmi2.fmi2Warning:
            raise RunError(self.failure(status, "in fmi2SetReal"))

    def _grouped(self, names: Iterable[str]) -> list[tuple[str, list[str], list[int]]]:
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(ACCESS[self.description.variables[name].type], []).append(name)
        return [
            (access, group, [self.description.references[name] for name in group]) for access, group in groups.items()
        ]

    def save(self) -> Any:
        self._saved.append(self.call("getFMUstate"))
        return self._saved[-1]

    def restore(self, state: Any) -> None:
        self.call("setFMUstate", state)

    def free_states(self, *others: int) -> None:
        """Those that `save` has given, and the others at these addresses."""
        states, self._saved = [*self._saved, *(ctypes.c_void_p(each) for each in others if each)], []
        for state in [] if self._fatal else states:
            with suppress(RunError):
                self.call("freeFMUstate", state)

    def note(self, message: str) -> None:
        self._log.errors.append(message)

    def failure(self, status: int, when: str) -> str:
        """The sentence for a call that returned this status."""
        self._fatal |= status == fmi2.fmi2Fatal
        Instance.spoilt |= self._fatal
        reason, what = "; ".join(self._log.errors) or "it gave no reason", "failed"
        if status == fmi2.fmi2Discard:
            what = "discarded its step"
            with suppress(FMICallException):
                what = "asked to stop" if self._slave.getBooleanStatus(fmi2.fmi2Terminated) else what
        self._log.errors.clear()
        return f"{self.name} {what} {when}: {reason}"

    def free(self) -> None:
        if not self._fatal:  # After a fatal error, no call is allowed.
            self.call("freeInstance")


def _decoded(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")
