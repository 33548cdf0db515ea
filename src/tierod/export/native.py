"""A native FMU: the model traced to C and compiled for each platform."""

import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

from tierod.export.c_source import c_source
from tierod.export.description import model_description
from tierod.export.trace import Trace
from tierod.files import zipped
from tierod.model.model import Model
from tierod.toolchain.cache import digest
from tierod.toolchain.compiler import compile_library
from tierod.toolchain.platforms import Platform


def guid_of(*content: str | bytes) -> str:
    return f"{{{uuid.UUID(digest(*content)[:32])}}}"


def native_fmu(model: Model, platforms: Sequence[Platform]) -> bytes:
    trace = Trace(model)
    guid = guid_of(c_source(model, trace, ""), model_description(model, trace, "", native=True))
    source = c_source(model, trace, guid)
    with ThreadPoolExecutor(cpu_count()) as pool:
        libraries = pool.map(lambda platform: compile_library(source, model.name, platform), platforms)
        binaries = {
            f"binaries/{platform.folder}/{model.name}{platform.extension}": library
            for platform, library in zip(platforms, libraries, strict=True)
        }
    description = model_description(model, trace, guid, native=True)
    return zipped({"modelDescription.xml": description, **binaries, f"sources/{model.name}.c": source.encode()})
