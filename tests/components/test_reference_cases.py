import pytest

from support import CASES
from support.cases import Case


@pytest.mark.parametrize("name", sorted(folder.name for folder in CASES.iterdir() if folder.is_dir()))
def test_case_is_within_its_tolerances(name):
    case = Case(CASES / name)
    for output, error in case.errors().items():
        assert error <= case.tolerances[output], output
