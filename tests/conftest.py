import os

import pytest

import tierod.fmu  # noqa: F401 (imports FMPy quietly)
from support import driving


def pytest_configure(config):
    # The tests keep their own cache, and leave the user's alone.
    os.environ["TIEROD_CACHE"] = str(config.rootpath / ".tests_cache")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    driving.free_all()
