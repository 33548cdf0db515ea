"""What each binary exports, needs and holds, read from its headers."""

import hashlib
import re
import struct
import sys
import tempfile
from pathlib import Path

import lief
import pytest

from support import ROOT
from support.delivery import HEADERS

FUNCTIONS = set(re.findall(r"FMI2_Export \w+\s+(\w+);", (HEADERS / "fmi2Functions.h").read_text())) - {
    *("fmi2EnterEventMode", "fmi2NewDiscreteStates", "fmi2EnterContinuousTimeMode", "fmi2CompletedIntegratorStep"),
    *("fmi2SetTime", "fmi2SetContinuousStates", "fmi2GetDerivatives", "fmi2GetEventIndicators"),
    *("fmi2GetContinuousStates", "fmi2GetNominalsOfContinuousStates"),  # These ten are for model exchange.
}

LINKER_MARKS = {"___dso_handle", "__mh_dylib_header"}  # Both are the address of the library's own header.


def assert_exports_the_functions(names, prefix=""):
    assert len(FUNCTIONS) == 34
    assert sorted(names) == sorted(prefix + name for name in FUNCTIONS)


@pytest.mark.parametrize(("platform", "machine"), [("linux64", "X86_64"), ("aarch64-linux", "AARCH64")])
def test_linux(fmu, platform, machine):
    binary = lief.ELF.parse(fmu.binary(platform))
    assert (binary.header.machine_type.name, binary.header.file_type.name) == (machine, "DYN")
    assert_exports_the_functions(each.name for each in binary.dynamic_symbols if each.shndx and each.name)
    assert set(binary.libraries) <= {"libc.so.6", "libm.so.6"}
    assert not {each.tag.name for each in binary.dynamic_entries} & {"RPATH", "RUNPATH", "TEXTREL"}
    assert binary.has_nx
    needed = [each for each in binary.dynamic_symbols if each.name and not each.shndx and each.binding.name != "WEAK"]
    versions = {each.symbol_version.symbol_version_auxiliary.name for each in needed}
    assert max(tuple(map(int, each.removeprefix("GLIBC_").split("."))) for each in versions) <= (2, 17)


@pytest.mark.parametrize(("platform", "machine"), [("win64", "AMD64"), ("win32", "I386")])
def test_windows(fmu, platform, machine):
    binary = lief.PE.parse(fmu.binary(platform))
    assert binary.header.machine.name == machine
    assert binary.header.has_characteristic(lief.PE.Header.CHARACTERISTICS.DLL)
    assert_exports_the_functions(each.name for each in binary.get_export().entries)
    libraries = [each.name.lower() for each in binary.imports]
    assert libraries and all(re.fullmatch(r"(kernel32|api-ms-win-crt-\w+-l1-1-0)\.dll", each) for each in libraries)


@pytest.mark.parametrize(("platform", "machines"), [("darwin64", ["X86_64", "ARM64"]), ("aarch64-darwin", ["ARM64"])])
def test_macos(fmu, platform, machines):
    content, slices = fmu.binary(platform).read_bytes(), lief.MachO.parse(fmu.binary(platform))
    assert [each.header.cpu_type.name for each in slices] == machines
    for binary in slices:
        assert binary.header.file_type.name == "DYLIB" and binary.fat_offset % 2**14 == 0
        assert_exports_the_functions(exports_of(binary) - LINKER_MARKS, "_")
        libraries = {each.command.name: each.name for each in binary.libraries}
        assert len(binary.libraries) == 2 and not binary.has_rpath
        assert libraries == {"ID_DYLIB": f"@rpath/{fmu.name}.dylib", "LOAD_DYLIB": "/usr/lib/libSystem.B.dylib"}
        assert list(binary.build_version.minos) == [11, 0, 0]
        table = binary.dynamic_symbol_command
        indices = struct.unpack_from(
            f"<{table.nb_indirect_symbols}I", content, binary.fat_offset + table.indirect_symbol_offset
        )
        first = table.idx_undefined_symbol
        assert set(indices) == set(range(first, first + table.nb_undefined_symbols))
        # macOS loads unsigned x86-64 code, but no unsigned Arm code.
        if binary.header.cpu_type.name == "ARM64" or binary.has_code_signature:
            assert_signed(content[binary.fat_offset :], binary.code_signature.data_offset)


@pytest.mark.xfail(strict=True, reason="Zig's Mach-O linker exports its two marks, and ignores a list of exports")
def test_macos_exports_nothing_else(delivered):
    for binary in (slices := lief.MachO.parse(delivered["RackPinion"].binary("darwin64"))):
        assert len(slices) == 2 and not exports_of(binary) & LINKER_MARKS


def exports_of(binary):
    """What the loader finds, and what the symbol table shows."""
    loaded = {each.symbol.name for each in (binary.dyld_exports_trie or binary.dyld_info).exports}
    assert loaded == {each.name for each in binary.exported_symbols}
    return loaded


def assert_signed(content, signature):
    """The code directory holds the SHA-256 of each page that comes before the signature."""
    magic, _, count = struct.unpack_from(">3I", content, signature)
    assert magic == 0xFADE0CC0
    directory = signature + dict(struct.iter_unpack(">2I", content[signature + 12 :][: 8 * count]))[0]
    magic, _, _, flags, hashes, _, _, _, limit, _, kind, _, bits = struct.unpack_from(">9I4B", content, directory)
    assert (magic, flags & 2, limit, kind) == (0xFADE0C02, 2, signature, 2)  # Ad hoc, over all the code, by SHA-256.
    pages = (content[start : min(start + 2**bits, limit)] for start in range(0, limit, 2**bits))
    assert content[directory + hashes :].startswith(b"".join(hashlib.sha256(page).digest() for page in pages))


def test_no_file_holds_a_build_path(fmu):
    folders = {ROOT, Path(sys.prefix), Path(tempfile.gettempdir())}
    marks = [
        *(f"{folder}/" for folder in folders),
        "site-packages",
        "ziglang",
        "/model.c",
        "/model.o",
        ".pdb",
        "/libc/",
    ]
    files = [file for file in fmu.folder.rglob("*") if file.is_file()]
    assert sum("binaries" in file.parts for file in files) == 6
    assert [(file.name, mark) for file in files for mark in marks if mark.encode() in file.read_bytes()] == []
