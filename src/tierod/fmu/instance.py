"""One running copy of an FMU."""

import ctypes
from collections.abc import Iterable, Mapping
from contextlib import chdir
from typing import Any

from fmpy import fmi2
from fmpy.fmi1 import FMICallException

from tierod.errors import InputError, RunError
from tierod.fmu.archive import Fmu
from tierod.fmu.log import Log

_ACCESS = {"Real": "Real", "Integer": "Integer", "Enumeration": "Integer", "Boolean": "Boolean", "String": "String"}
_CAST = {"Real": float, "Integer": int, "Boolean": bool, "String": str}


class Instance:
    def __init__(self, name: str, fmu: Fmu) -> None:
        self.name, self.description = name, fmu.description
        self._log, self._fatal = Log(name), False
        library = fmu.library()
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
            verbose = (fmu.folder / "resources" / "slavemodule.txt").exists()
            self._slave.instantiate(callbacks=self._log.callbacks, loggingOn=verbose)
        except Exception as error:
            raise RunError(self.failure(fmi2.fmi2Error, "to instantiate")) from error

    @property
    def handle(self) -> int:
        return int(self._slave.component)

    def address(self, function: str) -> int:
        return ctypes.cast(getattr(self._slave.dll, function), ctypes.c_void_p).value or 0

    def call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """One of FMPy's methods, failing with the FMU's own message."""
        try:
            return getattr(self._slave, method)(*arguments, **keywords)
        except FMICallException as error:
            raise RunError(self.failure(error.status, f"in {error.function}")) from error

    def get_all(self, names: Iterable[str]) -> dict[str, Any]:
        values = dict.fromkeys(names)
        for access, group, references in self._grouped(values):
            got = self.call("get" + access, references)
            texts = access == "String"
            values.update(
                zip(
                    group,
                    ((each or b"").decode(errors="replace") if texts else _CAST[access](each) for each in got),
                    strict=True,
                )
            )
        return values

    def set_all(self, values: Mapping[str, float | str]) -> None:
        for access, group, references in self._grouped(values):
            self.call("set" + access, references, [_CAST[access](values[name]) for name in group])

    def get(self, name: str) -> Any:
        return self.get_all([name])[name]

    def set(self, name: str, value: float | str) -> None:
        self.set_all({name: value})

    def _grouped(self, names: Iterable[str]) -> list[tuple[str, list[str], list[int]]]:
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(_ACCESS[self.description.variables[name].type], []).append(name)
        return [
            (access, group, [self.description.references[name] for name in group]) for access, group in groups.items()
        ]

    def failure(self, status: int, when: str) -> str:
        """The sentence for a call that returned this status."""
        self._fatal |= status == fmi2.fmi2Fatal
        reason = "; ".join(self._log.errors) or ("it gave no reason" if status != fmi2.fmi2Discard else "it gave up")
        self._log.errors.clear()
        return f"{self.name} failed {when}: {reason}"

    def free(self) -> None:
        if not self._fatal:  # After a fatal error, no call is allowed.
            self._slave.freeInstance()
