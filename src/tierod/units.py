"""Units as FMI and SSP define them: exponents of the base units, a factor and an offset."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from tierod.errors import InputError

BASE_UNITS = {
    "kilogram": "kg", "meter": "m", "second": "s", "ampere": "A",
    "kelvin": "K", "mole": "mol", "candela": "cd", "radian": "rad",
}  # fmt: skip

# What engineers write, where pint reads something else or nothing.
_SPELLINGS = {"Nm": "(N*m)", "kNm": "(kN*m)", "mNm": "(mN*m)", "Nms": "(N*m*s)", "Ns": "(N*s)", "kmh": "(km/h)"}
_SPELLINGS |= {"kgm": "kg*m", "rev": "revolution", "Vs": "(V*s)"}


@dataclass(frozen=True)
class Definition:
    """A value in base units is factor * value + offset."""

    exponents: Mapping[str, int]
    factor: float = 1.0
    offset: float = 0.0

    @classmethod
    def from_attributes(cls, attributes: Mapping[str, Any]) -> "Definition":
        """From a BaseUnit element."""
        exponents = {name: power for name in BASE_UNITS.values() if (power := int(attributes.get(name, 0)))}
        return cls(exponents, float(attributes.get("factor", 1)), float(attributes.get("offset", 0)))

    @property
    def attributes(self) -> dict[str, str]:
        """Those of a BaseUnit element."""
        scale = {"factor": self.factor} if self.factor != 1 else {}
        scale |= {"offset": self.offset} if self.offset else {}
        return {name: repr(value) for name, value in {**self.exponents, **scale}.items()}


@dataclass(frozen=True)
class Unit:
    name: str
    definition: Definition | None = None  # Without one from its file, the name is parsed.
    relative: bool = False  # Of a difference, to which no offset applies.

    @classmethod
    def named(cls, name: str) -> "Unit | None":
        return cls(name) if name else None

    def defined(self) -> Definition:
        return self.definition or parse(self.name)


def conversion(source: Unit, target: Unit) -> tuple[float, float]:
    """The factor and offset that take a value from one unit to the other."""
    if source.name == target.name and None in (source.definition, target.definition):
        return 1.0, 0.0
    given, wanted = source.defined(), target.defined()
    # The standards let the radian count as 1, but a hertz is not a radian per second.
    same = {**given.exponents, "rad": 0} == {**wanted.exponents, "rad": 0}
    if not same or (given.exponents != wanted.exponents and "Hz" in source.name + target.name) or not wanted.factor:
        raise InputError(f"{source.name} cannot be converted to {target.name}")
    shift = 0.0 if source.relative or target.relative else given.offset - wanted.offset
    return given.factor / wanted.factor, shift / wanted.factor


@cache
def parse(name: str) -> Definition:
    """Reads Modelica's spelling (`N.m/rad`, `kg.m2`, `s-1`) and the everyday ones (`km/h`, `m/s^2`, `Nm`)."""
    name = "1" if name == "-" else name
    # The pattern also keeps out towers of powers, which pint would try to evaluate.
    if len(name) > 60 or not re.fullmatch(r"(?:[^\W\d]|[°%·./*()\s²³]|(?:\^|\*\*)?-?\d(?![\d^]|\*\*))+", name):
        raise InputError(f"'{name}' is not a unit")
    if re.search(r"/[^(/)]*[.*·\s]\s*[^\W\d]|\btons?\b", name.replace("**", "^").replace("/ ", "/")):
        raise InputError(f"'{name}' is ambiguous: write W/(m2.K) or N.s/m for a quotient, and t for a tonne")
    text = re.sub(r"[A-Za-z]+", lambda word: _SPELLINGS.get(word[0], word[0]).replace("Ohm", "ohm"), name)
    text = re.sub(r"(?<=[A-Za-z)])(-?\d)", r"**\1", text).replace(".", "*")
    try:
        unit = _registry().Unit(text)
        zero = _registry().Quantity(0.0, unit).to_base_units()
        factor = _registry().get_base_units(unit, check_nonmult=False)[0]
        exponents = {BASE_UNITS[base]: int(power) for base, power in zero.unit_items()}
    except Exception as error:  # Pint's parser raises a dozen kinds.
        raise InputError(f"'{name}' is not a unit") from error
    ordered = {base: exponents[base] for base in BASE_UNITS.values() if base in exponents}
    return Definition(ordered, 1.0 if abs(factor - 1) < 1e-14 else float(factor), float(zero.magnitude))


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(system="SI")
