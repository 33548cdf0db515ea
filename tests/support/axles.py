"""Axles on the K&C rig, and the example van."""

import json
import shutil
from pathlib import Path

import numpy as np

import tierod
from support import ROOT

VAN = ROOT / "examples" / "van"


def swept(target, left, right=None, link=0.0, **settings):
    """The rig's outputs, with one row for each set of travels."""
    left, right, link = np.broadcast_arrays(left, left if right is None else right, link)
    table = {"time": np.arange(len(left)) * 1e-3, "left_travel [m]": left, "right_travel [m]": right}
    return tierod.run(target, set=settings, input=table | {"link_travel [m]": link})


def edited_van(**edits):
    """A copy of the van. Each edit is named after a file, and changes its content in place."""
    shutil.copytree(VAN, "van", dirs_exist_ok=True)
    shutil.copy(VAN.parent / "van_rack.json", ".")
    for name, edit in edits.items():
        file = Path("van", f"{name}.json")
        content = json.loads(file.read_text())
        edit(content)
        file.write_text(json.dumps(content))
    return "van/van.json"
