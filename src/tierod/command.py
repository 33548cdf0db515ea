"""What every command does around its work."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from tierod.files import guarding_inputs
from tierod.interrupt import tidy_ending
from tierod.keywords import documented

P = ParamSpec("P")
T = TypeVar("T")


def command(function: Callable[P, T]) -> Callable[P, T]:
    """It writes over nothing that it has read, and tidies up when the process is told to end."""

    @wraps(documented(function))
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> T:
        with tidy_ending(), guarding_inputs():
            return function(*arguments, **keywords)

    return guarded
