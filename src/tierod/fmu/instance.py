"""One running copy of an FMU."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p, create_string_buffer
from typing import Any

from fmpy import fmi2

from tierod.errors import InputError, RunError
from tierod.fmu.archive import Fmu
from tierod.fmu.library import Library, load
from tierod.fmu.log import Log
from tierod.isolation.child import crash

ACCESS = {"Real": "Real", "Integer": "Integer", "Enumeration": "Integer", "Boolean": "Boolean", "String": "String"}
_C_TYPES: dict[str, Any] = {"Real": c_double, "Integer": c_int, "Boolean": c_int, "String": c_char_p}

State = c_void_p
Values = Mapping[str, float | str]


class Instance:
    """`announce` is told of each call into the FMU just before it, so that a crash can be laid at its door."""

    def __init__(self, name: str, fmu: Fmu, announce: Callable[[str], None] = lambda function: None) -> None:
        self.name, self.description = name, fmu.description
        self._fmu, self._announce, self._log = fmu, announce, Log(name)
        self._library: Library | None = None
        self._component = c_void_p()
        self._initialised = False  # And so due to be terminated.
        self._reference, self._value = (c_uint * 1)(), (c_double * 1)()
        self.instantiate()

    def instantiate(self) -> None:
        """Again, after `free`."""
        fmu = self._fmu
        if fmu.is_python and os.name == "nt" and not str(fmu.folder).isascii():  # PythonFMU would crash.
            raise InputError(f"{fmu.name} cannot run in {fmu.folder}: set TEMP to a folder whose path is ASCII")
        self._announce("fmi2Instantiate")
        self._library = self._library or load(fmu)
        function = self._function("fmi2Instantiate")
        function.restype = c_void_p
        name, guid, location = (each.encode() for each in (self.name, self.description.guid, fmu.resources_uri))
        logging_on = fmu.is_python  # Or else PythonFMU does not say why it fails.
        try:
            self._component.value = function(
                name, fmi2.fmi2CoSimulation, guid, location, byref(self._log.callbacks), False, logging_on
            )
        except OSError as error:
            raise self.crashed(error) from error
        self._texts = name, guid, location  # Some FMUs keep the addresses.
        if not self._component:
            self.free()
            raise RunError(self.failure(fmi2.fmi2Error, "to instantiate"))

    def enter(self, start_time: float, stop_time: float | None, values: Values, tolerance: float | None = None) -> None:
        """Go into initialisation mode. FMI takes parameters before that, and inputs only in it."""
        tolerance = tolerance or self.description.tolerance
        self.call(
            "fmi2SetupExperiment",
            tolerance is not None,
            c_double(tolerance or 0),
            c_double(start_time),
            stop_time is not None,
            c_double(stop_time or 0),
        )
        inputs = {name: each for name, each in values.items() if self.description.variables[name].causality == "input"}
        self._set_starts({name: value for name, value in values.items() if name not in inputs})
        self.call("fmi2EnterInitializationMode")
        self._set_starts(inputs)

    def leave(self) -> None:
        """End initialisation mode."""
        self.call("fmi2ExitInitializationMode")
        self._initialised = True

    def step(self, time: float, length: float, may_roll_back: bool = False) -> None:
        self.call("fmi2DoStep", c_double(time), c_double(length), not may_roll_back)

    def terminate(self) -> None:
        if self._initialised:
            self._initialised = False
            self.call("fmi2Terminate")

    def free(self, keep_library: bool = False) -> None:
        if not self._library or self.is_spoilt:
            return
        with suppress(RunError):  # The results are in hand.
            self.terminate()
        if self._component and not self.is_spoilt:
            self._announce("fmi2FreeInstance")
            self._function("fmi2FreeInstance")(self._component)
            self._component.value = None
        if not keep_library:
            self._library.unload()
            self._library = None

    def get_all(self, names: Iterable[str]) -> dict[str, Any]:
        values = dict.fromkeys(names)
        for access, group in self._by_access(values).items():
            found = (_C_TYPES[access] * len(group))()
            self.call("fmi2Get" + access, self.references(group), c_size_t(len(group)), found)
            convert = _decoded if access == "String" else self.description.variables[group[0]].cast
            values.update(zip(group, map(convert, found), strict=True))
        return values

    def set_all(self, values: Values) -> None:
        for access, group in self._by_access(values).items():
            convert: Any = _encoded if access == "String" else self.description.variables[group[0]].cast
            given = (_C_TYPES[access] * len(group))(*(convert(values[name]) for name in group))
            self.call("fmi2Set" + access, self.references(group), c_size_t(len(group)), given)

    def get(self, name: str) -> Any:
        return self.get_all([name])[name]

    def set(self, name: str, value: float | str) -> None:
        """A controller in the loop does this at every step, so a real value takes a shorter way."""
        if self.description.variables[name].type == "Real":
            self._reference[0], self._value[0] = self.description.references[name], float(value)
            self.call("fmi2SetReal", self._reference, _ONE, self._value)
        else:
            self.set_all({name: value})

    def set_derivative(self, name: str, value: float) -> None:
        self.call("fmi2SetRealInputDerivatives", self.references([name]), _ONE, byref(c_int(1)), byref(c_double(value)))

    def partial_derivatives(self, unknowns: Sequence[str], known: str) -> list[float]:
        found = (c_double * len(unknowns))()
        variables = self.references(unknowns), c_size_t(len(unknowns)), self.references([known]), _ONE
        self.call("fmi2GetDirectionalDerivative", *variables, byref(c_double(1)), found)
        return list(found)

    def save(self) -> State:
        self.call("fmi2GetFMUstate", byref(state := State()))
        return state

    def restore(self, state: State) -> None:
        self.call("fmi2SetFMUstate", state)
        self._initialised = True

    def free_state(self, state: State) -> None:
        self.call("fmi2FreeFMUstate", byref(state))

    def serialise(self, state: State) -> bytes:
        self.call("fmi2SerializedFMUstateSize", state, byref(size := c_size_t()))
        self.call("fmi2SerializeFMUstate", state, content := create_string_buffer(size.value), size)
        return content.raw

    def deserialise(self, content: bytes) -> State:
        self.call("fmi2DeSerializeFMUstate", content, c_size_t(len(content)), byref(state := State()))
        return state

    def asks_to_stop(self) -> bool:
        """After a step that it has discarded."""
        return bool(self._status("fmi2GetBooleanStatus", fmi2.fmi2Terminated, c_int()))

    def last_successful_time(self) -> float | None:
        """After a step that it has discarded. Not every FMU says."""
        return self._status("fmi2GetRealStatus", fmi2.fmi2LastSuccessfulTime, c_double())

    def call(self, function: str, *arguments: Any) -> None:
        """An FMI function, which fails with the FMU's own message."""
        if (status := self._call(function, *arguments)) > fmi2.fmi2Warning:
            error = Discarded if status == fmi2.fmi2Discard else RunError
            raise error(self.failure(status, f"in {function}"))

    def failure(self, status: int, when: str) -> str:
        """Take note of a call that returned this status, and give the sentence for it."""
        self._initialised &= status == fmi2.fmi2Discard
        if status == fmi2.fmi2Fatal and self._library:
            self._library.spoil()
        what = "discarded its step" if status == fmi2.fmi2Discard else "failed"
        return f"{self.name} {what} {when}: {self.last_words() or 'it gave no reason'}"

    def last_words(self) -> str:
        words = "; ".join(self._log.errors)
        self._log.errors.clear()
        return words

    def note(self, message: str) -> None:
        self._log.errors.append(message)

    @property
    def is_spoilt(self) -> bool:
        return bool(self._library and self._library.is_spoilt)

    @property
    def handle(self) -> int:
        return self._component.value or 0

    def address(self, function: str) -> int:
        return c_void_p.from_buffer(self._function(function)).value or 0

    def references(self, names: Sequence[str]) -> Any:
        return (c_uint * len(names))(*(self.description.references[name] for name in names))

    def _function(self, name: str) -> Any:
        if not self._library or self._library.is_spoilt:
            raise RunError(f"{self.name} cannot be called after {'a fatal error' if self._library else 'its end'}")
        return self._library.function(name)

    def _call(self, function: str, *arguments: Any) -> int:
        self._announce(function)
        try:
            status: int = self._function(function)(self._component, *arguments)
        except OSError as error:
            raise self.crashed(error) from error
        return status

    def _status(self, function: str, kind: int, answer: c_int | c_double) -> float | None:
        status = self._call(function, kind, byref(answer))
        if status == fmi2.fmi2Fatal:
            self.note(self.failure(status, f"in {function}"))
        return answer.value if status <= fmi2.fmi2Warning else None

    def crashed(self, error: OSError) -> RunError:
        """On Windows, ctypes turns a crash into an OSError."""
        how = str(error).removeprefix("exception: ")
        self.failure(fmi2.fmi2Fatal, how)
        crash(how)
        return RunError(f"{self.name} crashed with {how}")

    def _set_starts(self, values: Values) -> None:
        try:
            self.set_all(values)
        except RunError as error:
            raise InputError(str(error)) from error

    def _by_access(self, names: Iterable[str]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(ACCESS[self.description.variables[name].type], []).append(name)
        return groups


class Discarded(RunError):
    """The FMU did not take the whole step."""


_ONE = c_size_t(1)


def _decoded(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def _encoded(text: object) -> bytes:
    return str(text).encode()
