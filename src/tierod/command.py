"""What every command does around its work."""

from collections.abc import Iterator
from contextlib import contextmanager

from tierod.files import guarding_inputs
from tierod.interrupt import tidy_ending


@contextmanager
def command() -> Iterator[None]:
    """It writes over nothing that it has read, and tidies up when the process is told to end."""
    with tidy_ending(), guarding_inputs():
        yield
