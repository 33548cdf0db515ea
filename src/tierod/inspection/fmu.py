"""All the checks of one FMU, in order."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tierod.errors import InputError
from tierod.files import workspace
from tierod.fmu.archive import Fmu
from tierod.fmu.description import describe
from tierod.fmu.log import Log
from tierod.inspection import behaviour, binaries, reference
from tierod.inspection.archive import read_xml, unpack
from tierod.inspection.description import check_description, flags
from tierod.inspection.findings import Verdict
from tierod.inspection.trial_runner import TrialRunner

_DYNAMIC = (*behaviour.CHECKS, reference.CHECK)
_CHECKS = ("archive", "schema", "semantics", *binaries.CHECKS, *_DYNAMIC)


def inspect_fmu(file: Path, time_limit: float) -> list[Verdict]:
    with workspace() as folder:
        return list(_inspect(file, folder, time_limit))


def was_run(verdicts: Iterable[Verdict]) -> bool:
    return any(verdict.check == _DYNAMIC[0] and verdict.status != "skip" for verdict in verdicts)


def _inspect(file: Path, folder: Path, time_limit: float) -> Iterator[Verdict]:
    check = "archive"
    try:
        yield from unpack(file, folder, "modelDescription.xml")
        check = "schema"
        root = _root(folder)
    except InputError as error:
        yield Verdict(check, "fail", str(error))
        yield from _skipped(_CHECKS[_CHECKS.index(check) + 1 :], f"the {check} check failed")
        return
    yield from check_description(root, folder)
    yield from binaries.check_binaries(root, folder)
    try:
        fmu = Fmu("the FMU", file, folder, describe(folder, "the FMU"))
        fmu.library()
    except InputError as error:
        yield from _skipped(_DYNAMIC, str(error))
        return
    Log("")  # Compiles the logger now, so that this never counts against the time limit.
    runner = TrialRunner(fmu, time_limit)
    yield from behaviour.check_behaviour(runner, flags(root.find("CoSimulation")))
    yield from reference.check_references(runner, ours=root.get("generationTool", "").lower().startswith("tierod"))


def _root(folder: Path) -> Any:
    root = read_xml(folder / "modelDescription.xml", "modelDescription.xml")
    if (version := root.get("fmiVersion")) != "2.0":
        raise InputError(f"the FMI version is {version or 'not given'}, but tierod checks FMI 2.0")
    return root


def _skipped(checks: Iterable[str], reason: str) -> list[Verdict]:
    return [Verdict(check, "skip", reason) for check in checks]
