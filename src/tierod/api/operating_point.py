"""What `linearize` and `bode` share: where a target is studied, and which of its signals may be chosen."""

from collections.abc import Collection, Iterable, Mapping
from math import isfinite

from tierod.errors import InputError, unknown
from tierod.model.variable import Variable

ROAD_SPEED = 20.0  # m/s


def on_the_road(variables: Mapping[str, Variable], chosen: Collection[str], notes: list[str]) -> dict[str, float]:
    """A speed for a lone vehicle that has been given none, since at rest it does not answer the steering."""
    for name in ("speed", "initial_speed") if "yaw_rate" in variables else ():
        if name in variables and name not in chosen and (variables[name].start, variables[name].unit) == (0, "m/s"):
            notes.append(f"{name} was not set, so it is {ROAD_SPEED:g} m/s.")
            return {name: ROAD_SPEED}
    return {}


def operating_time(at: float | None, start: float) -> float:
    if at is not None and not (isfinite(at) and at >= start):
        raise InputError(f"the operating point is at {at:g} s, but must be at or after the start, {start:g} s")
    return start if at is None else at


def signals(owner: str, role: str, names: Iterable[str], known: Mapping[str, Variable]) -> list[str]:
    """The names, each once, if all are known real signals."""
    chosen = list(dict.fromkeys(names))
    for name in chosen:
        if name not in known:
            raise InputError(unknown(f"{owner} has no {role}", name, known))
        if known[name].type != "Real":
            raise InputError(f"'{name}' is of type {known[name].type}, but the {role} must be a real signal")
    if not chosen:
        raise InputError(
            f"{owner} has no real {role}" + (f" of its own: name one, such as '{next(iter(known))}'" if known else "")
        )
    return chosen


def real(variables: Mapping[str, Variable], causality: str) -> list[str]:
    return [name for name, each in variables.items() if (each.causality, each.type) == (causality, "Real")]
