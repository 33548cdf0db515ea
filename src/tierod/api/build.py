"""tierod build"""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from tierod import files
from tierod.api.progress import progress
from tierod.api.settings import File, Files, Settings, given
from tierod.api.sources import Target, find_source
from tierod.errors import InputError, unknown
from tierod.model.model import Model
from tierod.toolchain import compiler, platforms
from tierod.toolchain.cache import cached, digest
from tierod.toolchain.platforms import Platform

BACKENDS = ("native", "python")


def build(
    *sources: Target,
    output: File = "fmus",
    platform: str | Iterable[str] | None = None,
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
) -> list[Path]:
    """Build each source into an FMU in the folder `output`, and return the files. All are written, or none."""
    check_backend(backend)
    chosen = platforms.choose(platform) if platform else None
    settings = given(set, parameters)
    models: dict[Path, Model] = {}
    for source in sources:
        model, _ = find_source(source).model(settings)
        path = Path(output, f"{model.name}.fmu")
        files.check_destination(path)
        if any(path.name.lower() == other.name.lower() for other in models):
            raise InputError(f"two of the sources would both become {path}")
        models[path] = model
    built = {path: fmu_bytes(model, chosen, backend) for path, model in models.items()}
    return [files.write(path, content) for path, content in built.items()]


def check_backend(backend: str) -> None:
    if backend not in BACKENDS:
        raise InputError(unknown("there is no back end", backend, BACKENDS))


def fmu_bytes(model: Model, chosen: Sequence[Platform] | None, backend: str = "native") -> bytes:
    """With no platforms chosen, it has all the usual ones."""
    if backend == "python":
        from tierod.export.python import python_fmu

        return python_fmu(model, chosen)

    def make() -> bytes:
        from tierod.export.native import native_fmu

        with progress(f"Building {model.name} (the first build for a platform can take a minute)"):
            return native_fmu(model, chosen or platforms.choose(None))

    # A user's class can import or read anything, so only tracing tells whether it changed.
    if not model.component.__module__.startswith("tierod."):
        return make()
    recipe = model.component.__qualname__, model.name, model.options, sorted(model.starts.items()), chosen
    return cached(digest(_our_code(), compiler.identity(), repr(recipe)), make)


@cache
def _our_code() -> str:
    folders = [compiler.package_folder(name) for name in ("tierod", "tierod.components")]
    sources = (file for folder in folders for pattern in ("*.py", "*.c") for file in sorted(folder.rglob(pattern)))
    return digest(*(file.read_bytes() for file in sources))
