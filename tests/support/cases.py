"""Reference traces from other simulators and from exact solutions. Each case.json names its reference."""

import json

import numpy as np
from scipy.interpolate import CubicSpline

from support.driving import Driven


class Case:
    def __init__(self, folder):
        self.about = about = json.loads((folder / "case.json").read_text())
        self.trace = np.genfromtxt(folder / "trace.csv", delimiter=",", names=True)
        self.source = folder / about["source"] if about["source"].endswith(".json") else about["source"]
        self.tolerances = about["tolerances"]

    def input(self, name, times):
        rule, known, values = self.about["inputs"][name], self.trace["time"], self.trace[name]
        if rule == "hold":
            return values[np.searchsorted(known, times, side="right") - 1]
        return CubicSpline(known, values)(times) if rule == "cubic" else np.interp(times, known, values)

    def errors(self, step=None):
        """The largest error in each output that has a tolerance."""
        about, trace, names = self.about, self.trace, list(self.tolerances)
        fmu = Driven(self.source, **about.get("options", {}))

        def start(row):
            return fmu.start(**about.get("parameters", {}), **{name: trace[name][row] for name in about["inputs"]})

        if about.get("static"):
            rows = [start(row).get(*names) for row in range(len(trace))]
        else:
            step, rows = step or about["step"], [start(0).get(*names)]
            per_row = round(trace["time"][1] / step)
            times = (np.arange((len(trace) - 1) * per_row) + {"middle": 0.5, "end": 1}[about["sample_at"]]) * step
            references = [fmu.variables[name].valueReference for name in about["inputs"]]
            for k, inputs in enumerate(np.transpose([self.input(name, times) for name in about["inputs"]]), 1):
                fmu.slave.setReal(references, inputs)
                fmu.step(step)
                if k % per_row == 0:
                    rows.append(fmu.get(*names))
        return {
            name: np.abs(column - trace[name]).max() for name, column in zip(names, np.transpose(rows), strict=True)
        }
