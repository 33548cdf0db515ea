"""Reading and writing files: bad input gets a sentence, and output appears whole or not at all."""

import io
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tierod.errors import InputError, RunError, warn

MAX_TEXT_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 16 * 2**30
MAX_ARCHIVE_FILES = 200_000


def read(path: Path, limit: int = MAX_TEXT_BYTES, name: str = "") -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{name or path} is larger than the limit of {limit / 2**20:g} MiB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {name or path}: {error.strerror}") from error


def check_destination(file: str | os.PathLike[str] | None, *suffixes: str) -> None:
    """Refuse a place that cannot be written before the work is done, not after."""
    if file is None:
        return
    path = Path(file)
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: it must end in {' or '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    folder = next((parent for parent in path.absolute().parents if parent.exists()), Path(path.anchor))
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a folder that can be written")
    if os.name == "nt" and path.exists():
        try:
            path.rename(path)  # Windows refuses this, as it will the replacing, while the file is open.
        except PermissionError as error:
            raise InputError(f"cannot write {path}: it is open in another program, or protected") from error


def check_not_read(output: str | os.PathLike[str] | None, *sources: object) -> None:
    for source in (each for each in sources if isinstance(each, str | os.PathLike)):
        with suppress(OSError, ValueError):  # One of them is no file.
            if output and Path(source).samefile(output):
                raise InputError(f"the output would overwrite {source}, which this command reads")


def partial(output: str | os.PathLike[str]) -> Path:
    """Where work that ended early goes, so that it replaces no whole result."""
    return Path(output).with_suffix(".partial" + Path(output).suffix)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once it is complete."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror or error}") from error


def write(path: Path, content: bytes) -> Path:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def write_editable(path: Path, content: bytes) -> None:
    """A file that users edit by hand, so an earlier one that differs is kept beside it."""
    if path.is_file() and (earlier := read(path)) != content:
        warn(f"the earlier {path} is now {write(path.with_name(path.name + '.bak'), earlier)}")
    write(path, content)


def write_new(contents: Mapping[Path, bytes]) -> None:
    """Several files that users go on to edit, so none is overwritten."""
    for path in contents:
        check_destination(path)
        if path.exists():
            raise InputError(f"{path} exists already, and would be overwritten: choose another folder")
    for path, content in contents.items():
        write(path, content)


def zipped(members: Mapping[str, bytes]) -> bytes:
    """A plain zip archive whose bytes depend on nothing but its members."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", allowZip64=False) as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzip(source: Path | bytes, folder: Path, name: str) -> Path:
    """Unpack an archive that may come from anyone. No member lands outside the folder."""
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ARCHIVE_FILES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
                limits = f"{MAX_ARCHIVE_FILES} files and {MAX_UNPACKED_BYTES // 2**30} GiB"
                raise InputError(f"{name} holds more than the limits of {limits}")
            for entry in entries:
                entry.filename = entry.filename.replace("\\", "/")  # As some Windows tools write them.
                archive.extract(entry, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is not a sound zip archive: {error}") from error
    except OSError as error:
        raise InputError(f"cannot unpack {name}: {error.strerror}") from error
    return folder


@contextmanager
def workspace() -> Iterator[Path]:
    """A scratch folder. Windows cannot delete a library that is still loaded, which is no reason to fail."""
    with TemporaryDirectory(prefix="tierod-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)
