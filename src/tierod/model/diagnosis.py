"""Turns an exception inside a component's code into one sentence that names the line."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sysconfig import get_paths

from tierod.errors import InputError, ModelError, TierodError

_TOOLCHAIN = Path(__file__).parents[1]
_LIBRARIES = [_TOOLCHAIN, Path(get_paths()["stdlib"])]


@contextmanager
def naming_the_line() -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        raise ModelError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except Exception as error:
        # NumPy reports a refused conversion as its own error, with ours as the cause.
        cause = error.__cause__ if isinstance(error.__cause__, TierodError) else error
        message = str(cause) if isinstance(cause, TierodError) else f"{type(cause).__name__}: {cause}"
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_users(Path(frame.filename))]
        if frames:
            raise ModelError(
                f"{frames[-1].filename}, line {frames[-1].lineno}, `{frames[-1].line}`: {message}"
            ) from error
        if isinstance(error, InputError):
            raise
        raise ModelError(message) from error


def _is_users(file: Path) -> bool:
    installed = {"site-packages", "dist-packages"} & set(file.parts)
    return file.is_absolute() and not installed and not any(file.is_relative_to(library) for library in _LIBRARIES)
