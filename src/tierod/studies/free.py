"""What --free says: the parameters to fit, and their bounds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf, isfinite
from typing import Any

from tierod.analysis.calibration import Free
from tierod.arguments import listed
from tierod.errors import InputError
from tierod.master.network import Network
from tierod.model.variable import Range
from tierod.values import coerce

# NAME or NAME=LOW:HIGH; or each name with a pair of bounds or None.
FreeNames = str | Iterable[str] | Mapping[str, Sequence[Any] | None]


def free_parameters(network: Network, free: FreeNames) -> list[Free]:
    if isinstance(free, Mapping):
        asked = list(free.items())
    else:
        asked = [(name.strip(), bounds or None) for name, _, bounds in (word.partition("=") for word in listed(free))]
    if not asked:
        raise InputError("name a parameter to fit with --free")
    found: dict[str, Free] = {}
    for name, bounds in asked:
        if name in found:
            raise InputError(f"--free names '{name}' twice")
        found[name] = _free(network, name, bounds or (None, None))
    return list(found.values())


def _free(network: Network, name: str, bounds: Sequence[Any]) -> Free:
    inlet = network.settable(name)
    if inlet.variable.type != "Real":
        raise InputError(f"'{name}' is of type {inlet.variable.type}, and only a Real can be fitted")
    if not inlet.links:
        raise InputError(f"'{name}' feeds no component, so it cannot be fitted")
    network.free({link.target: 0.0 for link in inlet.links})
    ends = bounds.split(":") if isinstance(bounds, str) else bounds
    if not isinstance(ends, Sequence) or len(ends) != 2:
        raise InputError(f"the bounds of {name} are '{bounds}', but must be LOW:HIGH, of which one may be left out")
    variable, (low, high) = replace(inlet.variable, name=name), network.limits(inlet.links)
    unbounded = replace(variable, range=Range())
    least, most = (
        default if end in (None, "", default) else float(coerce(end, unbounded, inlet.unit))
        for end, default in zip(ends, (-inf, inf), strict=True)
    )
    if not max(low, least) < min(high, most):
        raise InputError(
            f"{name} has no room from {least:g} to {most:g}: LOW must be below HIGH, and it must be {variable.allowed}"
        )
    low, high, start = max(low, least), min(high, most), float(network.start_value(name))
    if not low <= start <= high:
        start = (low + high) / 2 if isfinite(high - low) else min(max(start, low), high)
    return Free(variable, start, low, high)
