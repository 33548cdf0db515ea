"""An FMU unpacked into a folder."""

import hashlib
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tierod.errors import InputError
from tierod.files import unzip
from tierod.fmu.description import Description, describe
from tierod.toolchain.platforms import HOST, machines_in


@dataclass(frozen=True, eq=False)
class Fmu:
    name: str  # For messages.
    source: Path | bytes
    folder: Path
    description: Description

    @classmethod
    def unpack(cls, source: Path | bytes, name: str, workspace: Path) -> "Fmu":
        folder = unzip(source, Path(tempfile.mkdtemp(dir=workspace)), name)
        return cls(name, source, folder, describe(folder, name))

    def content(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read_bytes()

    @cached_property
    def sha256(self) -> str:
        if isinstance(self.source, bytes):
            return hashlib.sha256(self.source).hexdigest()
        with self.source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def platforms(self) -> list[str]:
        return sorted(folder.name for folder in self.folder.glob("binaries/*") if folder.is_dir())

    @property
    def runs_here(self) -> bool:
        try:
            return bool(self.library())
        except InputError:
            return False

    def library(self) -> Path:
        """The binary for this machine. Its header decides, since folder names do not tell Arm from x86-64."""
        (machine,) = HOST.machines
        for folder in (f"{machine}-{HOST.system}", HOST.folder):
            file = self.folder / "binaries" / folder / (self.description.identifier + HOST.extension)
            if file.is_file():
                with file.open("rb") as binary:
                    if machine in machines_in(binary.read(4096)):
                        return file
        held = ", ".join(self.platforms) or "none"
        raise InputError(f"{self.name} has no binary for this machine ({machine} {HOST.system}); it has {held}")
