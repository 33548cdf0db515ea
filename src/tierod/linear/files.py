"""Files of linear models and of frequency responses."""

from pathlib import Path
from typing import Any

import numpy as np

from tierod.files import replacing
from tierod.linear.response import FrequencyResponse
from tierod.linear.state_space import LinearModel
from tierod.tables.frames import save_columns

MODEL_SUFFIXES = (".mat", ".npz")


def save_model(model: LinearModel, path: Path) -> None:
    """Texts are cell arrays in a MAT file, as `ss` takes them, and need no pickle in an NPZ file."""
    from scipy.io import savemat

    numbers: dict[str, Any] = {name: getattr(model, name) for name in ("A", "B", "C", "D", "x0", "u0", "y0", "time")}
    texts = {"notes": model.notes}
    for kind, names in (("state", model.states), ("input", model.inputs), ("output", model.outputs)):
        texts |= {f"{kind}s": names, f"{kind}_units": [model.units[name] for name in names]}
    with replacing(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".npz":
            numbers.update({name: np.array(text, str) for name, text in texts.items()})
            np.savez(file, **numbers)
        else:
            savemat(file, numbers | {name: np.array(text, object) for name, text in texts.items()}, oned_as="column")


def save_response(response: FrequencyResponse, path: Path) -> None:
    columns = {"frequency": response.frequency}
    for name, curve in response.curves.items():
        for part in ("gain", "gain_db", "phase_deg", "distortion", "settled"):
            columns[f"{name}.{part}"] = getattr(curve, part)
    save_columns(columns, path, {"name": response.name, "input": response.input, "amplitude": response.amplitude})
