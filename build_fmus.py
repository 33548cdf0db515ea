"""Build every component and pack every system into fmus/. Arguments name platforms: `python build_fmus.py host`."""

import sys
from pathlib import Path

import tierod
from tierod.toolchain.platforms import HOST

FMUS = Path(__file__).parent / "fmus"


def build_all(folder, platforms):
    shipped = tierod.list()
    tierod.build(*shipped["components"], output=folder, platform=platforms)
    for system in shipped["systems"]:
        tierod.pack(system, output=folder / f"{system}.ssp", platform=platforms)
    return f"{len(shipped['components'])} FMUs and {len(shipped['systems'])} systems are in {folder}"


if __name__ == "__main__":
    try:
        print(build_all(FMUS, sys.argv[1:]), flush=True)
        if not sys.argv[1:] and (HOST.system, HOST.machines) == ("linux", ("aarch64",)):
            print(f"FMPy on Arm Linux needs copies of its own: {build_all(FMUS / 'host', 'host')}")
    except tierod.TierodError as error:
        print("error:", error, file=sys.stderr)
        sys.exit(error.exit_status)
