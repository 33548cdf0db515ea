"""Checks a model's start values against its requirements before anything is built."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from tierod.model.component import Component, Requirement
from tierod.model.kernel import Kernel
from tierod.model.model import Model, start_values
from tierod.model.rehearsal import unknown_value
from tierod.model.scalar import Scalar
from tierod.model.watch import checking_equations


def _requirements(model: Model) -> list[Requirement]:
    with unknown_value() as unknown:
        signals = defaultdict[str, float](lambda: unknown)
        return Kernel(model).requirements(unknown, start_values(model.parameters), signals, signals)


def broken_requirement(model: Model) -> str | None:
    """The message of the first requirement that the parameters break, whatever the inputs and the state."""
    if model.shipped and model.exposed is None:
        choices = tuple(model.options.items()), tuple(model.starts.items())
        return _broken_in_shipped(model.component, *choices)  # type: ignore[arg-type]
    return _broken(model)


@lru_cache(maxsize=256)
def _broken_in_shipped(
    component: type[Component], options: tuple[tuple[str, Any], ...], starts: tuple[tuple[str, float], ...]
) -> str | None:
    """A test suite or an optimiser loads one system again and again, and changes few of its components."""
    return _broken(Model(component, dict(options), dict(starts)))


def _broken(model: Model) -> str | None:
    rules = []
    # Equations that fail here are reported when they are traced or run.
    with suppress(Exception), checking_equations(not model.shipped), np.errstate(all="ignore"):
        rules = _requirements(model)
    for rule in rules:
        if not isinstance(rule.holds, Scalar) and not rule.holds:
            return ("any" if isinstance(rule.value, Scalar) else f"{rule.value:.10g}").join(rule.words)
    return None
