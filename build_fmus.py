"""Build every component and pack every system into fmus/. Arguments name platforms: `python build_fmus.py host`."""

import sys
from pathlib import Path

import tierod

FMUS = Path(__file__).parent / "fmus"

if __name__ == "__main__":
    shipped, platforms = tierod.list(), sys.argv[1:]
    try:
        print(*tierod.build(*shipped["components"], output=FMUS, platform=platforms), sep="\n")
        for system in shipped["systems"]:
            print(tierod.pack(system, output=FMUS / f"{system}.ssp", platform=platforms))
    except tierod.TierodError as error:
        print("error:", error, file=sys.stderr)
        sys.exit(error.exit_status)
