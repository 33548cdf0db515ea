"""Units: what their names mean, and how a value goes from one to another."""

from tierod.units.conversion import Unit, conversion, suits
from tierod.units.definition import BASE_UNITS, Definition
from tierod.units.spelling import is_known, normalised, parse

__all__ = ["BASE_UNITS", "Definition", "Unit", "conversion", "is_known", "normalised", "parse", "suits"]
