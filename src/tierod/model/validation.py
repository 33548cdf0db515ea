"""Checks a model's start values against its requirements before anything is built."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from tierod.model.kernel import Kernel
from tierod.model.model import Model, start_values
from tierod.model.scalar import Scalar


class _Unknown(Scalar):
    """A value that only a run can give. Whatever it touches is unknown too."""

    def evaluate(self, operation: str, operands: tuple[Any, ...]) -> Any:
        return self


def broken_requirement(model: Model) -> str | None:
    """The message of the first requirement that the parameters break, whatever the inputs and the state."""
    unknown: Any = _Unknown()
    signals: Any = defaultdict(lambda: unknown)
    rules = []
    # Equations that fail here are reported when they are traced or run.
    with suppress(Exception), np.errstate(all="ignore"):
        rules = Kernel(model).requirements(unknown, start_values(model.parameters), signals, signals)
    for rule in rules:
        if not isinstance(rule.holds, Scalar) and not rule.holds:
            return ("any" if isinstance(rule.value, Scalar) else f"{rule.value:.10g}").join(rule.words)
    return None
