import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
DATA = ROOT.parent / "shared" / "data"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="other projects' files, in ../shared/data, are absent")


def cli(*words, **keywords):
    command = [sys.executable, "-m", "tierod", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **keywords)
