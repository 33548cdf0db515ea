import numpy as np
import pytest

from support import CASES
from support.cases import Case


@pytest.mark.parametrize("name", sorted(folder.name for folder in CASES.iterdir() if folder.is_dir()))
def test_case_is_within_its_tolerances(name):
    case = Case(CASES / name)
    for output, error in case.errors().items():
        assert error <= case.tolerances[output], output


@pytest.mark.parametrize(
    "name", sorted(file.parent.name for file in CASES.glob("*/trace.csv") if "drive_" in file.read_text())
)
def test_reactions_at_a_millisecond_are_within_one_percent(name):
    case = Case(CASES / name)
    for output, error in case.errors(step=1e-3).items():
        assert error <= 0.01 * np.abs(case.trace[output]).max(), output
