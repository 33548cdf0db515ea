"""Sets up .venv, and then shows tierod at work or tests it. Needs only Python 3.11 or later.

python bootstrap.py demo    run a car into run.csv and run.html, and then build fmus/
python bootstrap.py test    run the tests; further arguments go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments):
    if status := subprocess.call([PYTHON, *arguments], cwd=ROOT):
        sys.exit(status)


def set_up(requirement):
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    print("Installing into .venv", flush=True)
    python("-m", "pip", "install", "--quiet", "--editable", requirement)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before pip can say so)
        sys.exit("tierod needs Python 3.11 or later")
    if sys.argv[1:] == ["demo"]:
        set_up(".")
        python("-m", "tierod", "run", "rack_pinion_car", "-o", "run.csv", "--report", "run.html")
        print("Open run.html to see the run. Now building fmus/ for every platform, in a minute or two.", flush=True)
        python("build_fmus.py")
    elif sys.argv[1:2] == ["test"]:
        set_up(".[dev]")
        python("-m", "pytest", "-n", "auto", "--maxprocesses", "8", *sys.argv[2:])
    else:
        sys.exit(__doc__)
