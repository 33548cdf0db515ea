"""What a check has to say."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Status = Literal["pass", "warn", "fail", "skip"]


class Verdict(NamedTuple):
    check: str
    status: Status
    message: str


class Finding(NamedTuple):
    file: str
    check: str
    status: Status
    message: str


def judge(check: str, success: str, failures: Sequence[str], warnings: Sequence[str] = ()) -> list[Verdict]:
    """A verdict for each problem, or one pass."""
    found = [Verdict(check, "fail", each) for each in _first(failures)]
    found += [Verdict(check, "warn", each) for each in _first(warnings)]
    return found or [Verdict(check, "pass", success)]


def _first(problems: Sequence[str], most: int = 10) -> list[str]:
    return [*problems[:most], *([f"and {len(problems) - most} more"] if len(problems) > most else [])]
